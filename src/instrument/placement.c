#include "instrument/placement.h"

#include "instrument/tokens.h"

/* The last token of the code ahead of `statement`. Between them stand only preprocessor lines, and macros
 * that left nothing in the syntax tree, which are taken for pragmas. -1 if the code ahead reaches into it. */
static int token_ahead(const WplFile *file, const WplNode *statement) {
  unsigned begin = wpl_node_begin(statement);
  unsigned floor = statement->previous != NULL ? wpl_node_end(statement->previous, file)
                                               : wpl_node_begin(statement->parent) + 1;
  if (begin < floor)
    return -1;
  int ahead = wpl_token_step(file, wpl_token_at(file, begin), -1);
  for (;;) {
    int name =
        wpl_token_is(file, ahead, ")") ? wpl_token_step(file, wpl_token_partner(file, ahead), -1) : ahead;
    if (!wpl_token(file, name)->is_identifier || wpl_token(file, name)->begin < floor)
      return ahead;
    ahead = wpl_token_step(file, name, -1);
  }
}

static gboolean is_pragma(const WplFile *file, int index) {
  return wpl_token(file, index)->directive == (unsigned)index + 1 && wpl_token_is(file, index + 1, "pragma");
}

static gboolean is_code(const WplFile *file, int index) {
  return wpl_token(file, index)->directive == 0 && !wpl_token(file, index)->is_skipped;
}

/* Clang's extent of such a statement stops short of its semicolon. */
static gboolean ends_before_semicolon(const WplNode *statement) {
  switch (statement->kind) {
  case CXCursor_ForStmt:
  case CXCursor_CXXForRangeStmt:
  case CXCursor_WhileStmt:
  case CXCursor_IfStmt:
  case CXCursor_SwitchStmt:
  case CXCursor_LabelStmt:
  case CXCursor_CaseStmt:
  case CXCursor_DefaultStmt: return statement->last == NULL || ends_before_semicolon(statement->last);
  case CXCursor_CompoundStmt:
  case CXCursor_CXXTryStmt:
  case CXCursor_DeclStmt:
  case CXCursor_NullStmt: return FALSE;
  default: return TRUE;
  }
}

gboolean wpl_statement_bounds(const WplFunction *function, const WplNode *statement, WplBounds *bounds) {
  const WplFile *file = function->file;
  int ahead = token_ahead(file, statement);
  /* An attribute must stay with its statement. */
  if (ahead < 0 || wpl_token_is(file, ahead, "]"))
    return FALSE;
  bounds->begin = wpl_node_begin(statement);
  for (int index = ahead + 1, first = wpl_token_at(file, bounds->begin); index < first; index++)
    if (is_pragma(file, index) || is_code(file, index))
      bounds->begin = wpl_token(file, ahead)->end;

  bounds->end = wpl_node_end(statement, file);
  int behind = wpl_token_step(file, wpl_token_at(file, bounds->end) - 1, 1);
  if (ends_before_semicolon(statement) && wpl_token_is(file, behind, ";"))
    bounds->end = wpl_token(file, behind)->end;

  const WplNode *following = wpl_node_walk_past(statement, function->body);
  return function->begin < bounds->begin && bounds->begin < bounds->end && bounds->end < function->end &&
         (following == NULL || wpl_node_begin(following) >= bounds->end);
}

static gboolean is_reached_from_outside(const WplFunction *function, const WplNode *loop,
                                        const WplNode *label) {
  if (label->kind != CXCursor_LabelStmt) {
    const WplNode *owner = label;
    while (owner != loop && owner->kind != CXCursor_SwitchStmt)
      owner = owner->parent;
    return owner == loop;
  }
  WPL_EACH_NODE(node, function->body) {
    if (node->kind == CXCursor_LabelRef && wpl_node_name(node) == wpl_node_name(label) &&
        !wpl_node_contains(loop, node))
      return TRUE;
  }
  return FALSE;
}

gboolean wpl_loop_has_side_entrance(const WplFunction *function, const WplNode *loop) {
  WPL_EACH_NODE(node, loop) {
    /* A computed goto may lead anywhere, and runs no cleanup when it leaves. */
    if (node->kind == CXCursor_IndirectGotoStmt)
      return TRUE;
    if ((node->kind == CXCursor_LabelStmt || node->kind == CXCursor_CaseStmt ||
         node->kind == CXCursor_DefaultStmt) &&
        is_reached_from_outside(function, loop, node))
      return TRUE;
  }
  return FALSE;
}

static const WplLoopPragmas untouchable = {.counting = WPL_COUNT_NOTHING, .forbids_inner_marks = TRUE};

/* `hash` is the first token of a "#pragma omp". */
static WplLoopPragmas read_openmp_pragma(const WplFile *file, int hash) {
  int last = hash;
  gboolean has_simd = FALSE, takes_nest = FALSE;
  while (wpl_token(file, last + 1)->directive == (unsigned)hash + 1) {
    last++;
    has_simd |= wpl_token_is(file, last, "simd");
    takes_nest |= wpl_token_is(file, last, "collapse") || wpl_token_is(file, last, "ordered");
  }
  int construct = hash + 3;
  if (takes_nest)
    return untouchable;
  if (wpl_token_is(file, construct, "parallel") || wpl_token_is(file, construct, "simd"))
    return (WplLoopPragmas){WPL_COUNT_BY_REDUCTION, wpl_token(file, last)->end, has_simd};
  /* Each thread that meets a lone `omp for` has a mark and a count of its own. */
  return wpl_token_is(file, construct, "for") && !has_simd ? (WplLoopPragmas){WPL_COUNT_PLAINLY}
                                                           : untouchable;
}

WplLoopPragmas wpl_loop_pragmas(const WplFunction *function, const WplNode *loop,
                                gboolean has_parallel_pragmas) {
  const WplFile *file = function->file;
  WplLoopPragmas pragmas = {WPL_COUNT_PLAINLY};
  int ahead = token_ahead(file, loop), n_parallel = 0;
  if (!has_parallel_pragmas)
    return pragmas;
  if (ahead < 0)
    return untouchable;
  for (int index = ahead + 1, first = wpl_token_at(file, wpl_node_begin(loop)); index < first; index++) {
    if (is_code(file, index) || (is_pragma(file, index) && wpl_token_is(file, index + 2, "acc")))
      return untouchable;
    if (is_pragma(file, index) && wpl_token_is(file, index + 2, "omp") &&
        !wpl_token_is(file, index + 3, "barrier") && !wpl_token_is(file, index + 3, "taskwait")) {
      pragmas = read_openmp_pragma(file, index);
      n_parallel++;
    }
  }
  /* A loop that a macro makes may bring its pragma along. */
  int first = wpl_token_at(file, wpl_node_begin(loop));
  return n_parallel > 1 || wpl_token(file, first)->is_identifier ? untouchable : pragmas;
}
