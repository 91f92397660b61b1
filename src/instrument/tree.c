#include "instrument/tree.h"

#include "instrument/tokens.h"
#include "instrument/words.h"

#include <string.h>

static void append(WplNode *parent, WplNode *child) {
  child->parent = parent;
  child->previous = parent->last;
  child->next = NULL;
  *(parent->last != NULL ? &parent->last->next : &parent->first) = child;
  parent->last = child;
}

static void unlink_child(WplNode *child) {
  *(child->previous != NULL ? &child->previous->next : &child->parent->first) = child->next;
  *(child->next != NULL ? &child->next->previous : &child->parent->last) = child->previous;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent_cursor, CXClientData data) {
  WplNode *parent = data;
  enum CXCursorKind kind = clang_getCursorKind(cursor);
  /* A default argument is not shown where it is used, so it counts as part of its function. */
  if (kind == CXCursor_ParmDecl && clang_isDeclaration(parent->kind) && parent->kind != CXCursor_VarDecl) {
    cursor = clang_Cursor_getVarDeclInitializer(cursor);
    kind = clang_getCursorKind(cursor);
  }
  /* Local classes' methods are found as functions of their own. */
  gboolean matters = clang_isStatement(kind) || clang_isExpression(kind) || kind == CXCursor_VarDecl ||
                     kind == CXCursor_UnexposedDecl || kind == CXCursor_LabelRef;
  /* libclang shows some children twice. */
  if (matters && (parent->last == NULL || !clang_equalCursors(parent->last->cursor, cursor)))
    append(parent, wpl_node_new(cursor));
  return CXChildVisit_Continue;
}

static const char *operator_in(const char *name) {
  const char *op = g_str_has_prefix(name, "operator") ? name + strlen("operator") : "";
  return g_ascii_ispunct(*op) && *op != '_' ? op : "";
}

static enum CXChildVisitResult name_overload_set(CXCursor cursor, CXCursor parent, CXClientData name) {
  if (clang_getCursorKind(cursor) == CXCursor_OverloadedDeclRef)
    *(const char **)name = wpl_intern(clang_getCursorSpelling(cursor));
  return CXChildVisit_Continue;
}

const char *wpl_node_name(const WplNode *node) {
  const char *name = wpl_intern(clang_getCursorSpelling(node->cursor));
  if (*name == '\0' && node->kind == CXCursor_CallExpr && node->first != NULL)
    return wpl_node_name(node->first);
  if (*name == '\0' && clang_isExpression(node->kind))
    clang_visitChildren(node->cursor, name_overload_set, (CXClientData)&name);
  return name;
}

/* An overloaded operator is a call, with the operator's function among its children. */
static void recognize_operator_call(WplNode *call) {
  for (WplNode *child = call->first; child != NULL; child = child->next) {
    const char *op = child->kind == CXCursor_DeclRefExpr ? operator_in(wpl_node_name(child)) : "";
    if (*op == '\0')
      continue;
    call->op = op;
    unlink_child(child);
    wpl_node_free(child);
    /* The postfix forms have a second operand that only tells them apart. */
    if (WPL_IS_ONE_OF(op, "++", "--") && call->first != call->last) {
      WplNode *dummy = call->last;
      unlink_child(dummy);
      wpl_node_free(dummy);
    }
    if (call->first == NULL)
      call->op = "";
    return;
  }
}

WplNode *wpl_node_new(CXCursor cursor) {
  WplNode *node = g_new0(WplNode, 1);
  *node = (WplNode){.cursor = cursor, .kind = clang_getCursorKind(cursor), .op = ""};
  clang_visitChildren(cursor, add_child, node);
  if (node->first == NULL)
    return node;

  switch (node->kind) {
  case CXCursor_UnexposedExpr:
  case CXCursor_UnexposedStmt:
  case CXCursor_ParenExpr:
    if (node->first == node->last) {
      WplNode *only = node->first;
      g_free(node);
      only->parent = NULL;
      return only;
    }
    break;
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator:
    node->op = wpl_intern(clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
    break;
  case CXCursor_UnaryOperator:
    node->op = wpl_intern(clang_getUnaryOperatorKindSpelling(clang_getCursorUnaryOperatorKind(cursor)));
    break;
  case CXCursor_ArraySubscriptExpr: node->op = "[]"; break;
  case CXCursor_CallExpr: recognize_operator_call(node); break;
  default: break;
  }
  return node;
}

void wpl_node_free(WplNode *root) {
  for (WplNode *child = root->first, *next; child != NULL; child = next) {
    next = child->next;
    wpl_node_free(child);
  }
  g_free(root);
}

const WplNode *wpl_node_walk(const WplNode *node, const WplNode *root) {
  return node->first != NULL ? node->first : wpl_node_walk_past(node, root);
}

const WplNode *wpl_node_walk_past(const WplNode *node, const WplNode *root) {
  for (; node != NULL && node != root; node = node->parent)
    if (node->next != NULL)
      return node->next;
  return NULL;
}

gboolean wpl_node_contains(const WplNode *outer, const WplNode *node) {
  while (node != NULL && node != outer)
    node = node->parent;
  return node != NULL;
}

gboolean wpl_node_is_unary(const WplNode *node, const char *op) {
  return g_str_equal(node->op, op) && node->first == node->last;
}

gboolean wpl_node_is_binary(const WplNode *node, const char *op) {
  return g_str_equal(node->op, op) && node->first != node->last;
}

gboolean wpl_node_assigns(const WplNode *node) {
  return *node->op != '\0' && WPL_IS_ONE_OF(node->op, "=", "++", "--",
                                            "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=");
}

gboolean wpl_node_is_loop(const WplNode *node) {
  return node->first != NULL && (node->kind == CXCursor_ForStmt || node->kind == CXCursor_CXXForRangeStmt ||
                                 node->kind == CXCursor_WhileStmt || node->kind == CXCursor_DoStmt);
}

gboolean wpl_node_branches(const WplNode *node) {
  return wpl_node_is_loop(node) || node->kind == CXCursor_IfStmt || node->kind == CXCursor_SwitchStmt ||
         node->kind == CXCursor_ConditionalOperator || node->kind == CXCursor_LambdaExpr ||
         WPL_IS_ONE_OF(node->op, "&&", "||");
}

enum CXTypeKind wpl_type_of(CXCursor cursor) {
  return clang_getCanonicalType(clang_getCursorType(cursor)).kind;
}

const WplNode *wpl_node_without_casts(const WplNode *node) {
  while (node->first != NULL &&
         (node->kind == CXCursor_CStyleCastExpr || node->kind == CXCursor_CXXStaticCastExpr ||
          node->kind == CXCursor_CXXReinterpretCastExpr || node->kind == CXCursor_CXXConstCastExpr ||
          node->kind == CXCursor_CXXFunctionalCastExpr))
    node = node->last;
  return node;
}

gboolean wpl_node_integer(const WplNode *node, gint64 *value) {
  if (!clang_isExpression(node->kind))
    return FALSE;
  /* libclang cannot evaluate what depends on a template's parameters, and may crash if asked to. */
  WPL_EACH_NODE(part, node) {
    enum CXTypeKind type = wpl_type_of(part->cursor);
    if (type == CXType_Dependent || type == CXType_Unexposed || part->kind == CXCursor_CallExpr ||
        part->kind == CXCursor_UnaryExpr)
      return FALSE;
  }
  CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
  if (result == NULL)
    return FALSE;
  gboolean is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
  if (is_integer)
    *value = clang_EvalResult_getAsLongLong(result);
  clang_EvalResult_dispose(result);
  return is_integer;
}

unsigned wpl_node_begin(const WplNode *node) {
  unsigned offset = 0;
  clang_getExpansionLocation(clang_getRangeStart(clang_getCursorExtent(node->cursor)), NULL, NULL, NULL,
                             &offset);
  return offset;
}

unsigned wpl_node_end(const WplNode *node, const WplFile *file) {
  CXSourceLocation end = clang_getRangeEnd(clang_getCursorExtent(node->cursor));
  unsigned expanded = 0, written = 0;
  clang_getExpansionLocation(end, NULL, NULL, NULL, &expanded);
  clang_getFileLocation(end, NULL, NULL, NULL, &written);
  /* These differ inside a macro's argument, and the first is then where the macro's use begins. */
  return expanded == written ? expanded : wpl_macro_use_end(file, expanded);
}

static gboolean reads_own_target(const WplNode *assignment) {
  CXCursor target = clang_getCursorReferenced(assignment->first->cursor);
  WPL_EACH_NODE(node, assignment->last) {
    if (node->kind == CXCursor_DeclRefExpr &&
        clang_equalCursors(clang_getCursorReferenced(node->cursor), target))
      return TRUE;
  }
  return FALSE;
}

/* libclang does not say which parts of a `for` are missing, so their shapes must. */
static void tell_for_parts(const WplNode *loop, WplLoopParts *parts) {
  const WplNode *part = loop->first;
  if (part != parts->body) {
    const WplNode *first = part;
    while (wpl_node_is_binary(first, ","))
      first = first->first;
    gboolean has_all = part->next != parts->body && part->next->next != parts->body;
    if (has_all || first->kind == CXCursor_DeclStmt ||
        (wpl_node_is_binary(first, "=") && !reads_own_target(first))) {
      parts->init = part;
      part = part->next;
    }
  }
  if (part != parts->body && (part->next != parts->body || !(wpl_node_assigns(part) || *part->op == ','))) {
    parts->condition = part;
    part = part->next;
  }
  if (part != parts->body)
    parts->step = parts->body->previous;
}

WplLoopParts wpl_loop_parts(const WplNode *loop) {
  WplLoopParts parts = {.body = loop->kind == CXCursor_DoStmt ? loop->first : loop->last};
  if (loop->first == loop->last)
    return parts;
  if (loop->kind == CXCursor_ForStmt)
    tell_for_parts(loop, &parts);
  else if (loop->kind == CXCursor_CXXForRangeStmt)
    parts.element = loop->first;
  else
    parts.condition = loop->kind == CXCursor_DoStmt ? loop->last : loop->first;
  const WplNode *start =
      parts.init != NULL && parts.init->kind == CXCursor_DeclStmt ? parts.init->first : parts.init;
  parts.first_value = start != NULL ? start->last : NULL;
  return parts;
}
