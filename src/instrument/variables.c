#include "instrument/variables.h"

#include "instrument/effects.h"
#include "instrument/words.h"

#define MAX_FOLLOWED_VARIABLES 64

const char *wpl_variable_key(const WplNode *node) {
  gboolean is_own_member = node->kind == CXCursor_MemberRefExpr &&
                           (node->first == NULL || node->first->kind == CXCursor_CXXThisExpr);
  if (node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_VarDecl &&
      node->kind != CXCursor_UnexposedDecl && !is_own_member)
    return NULL;
  CXCursor declaration = clang_getCursorReferenced(node->cursor);
  if (!is_own_member && declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl &&
      declaration.kind != CXCursor_UnexposedDecl)
    return NULL;
  g_autofree char *key =
      g_strdup_printf("%s@%x;", wpl_node_name(node),
                      is_own_member ? 0 : clang_hashCursor(clang_getCanonicalCursor(declaration)));
  return g_intern_string(key);
}

const WplVariable *wpl_loop_variable(const WplLoop *loop, const WplNode *node) {
  static const WplVariable invariant = {WPL_ROLE_INVARIANT};
  const WplVariable *variable = g_hash_table_lookup(loop->variables, wpl_variable_key(node));
  return variable != NULL ? variable : &invariant;
}

static WplVariable *changed_variable(WplLoop *loop, const WplNode *node) {
  const char *key = wpl_variable_key(node);
  if (key != NULL && !g_hash_table_contains(loop->variables, key))
    g_hash_table_insert(loop->variables, (gpointer)key, g_new0(WplVariable, 1));
  return g_hash_table_lookup(loop->variables, key);
}

static WplVariation variation_of(const WplLoop *loop, const WplNode *expression, int *budget) {
  WplVariation variation = 0;
  WPL_EACH_NODE(node, expression) {
    const WplVariable *variable = wpl_loop_variable(loop, node);
    gboolean follows = variable->role == WPL_ROLE_TEMPORARY || variable->role == WPL_ROLE_INNER_COUNTER;
    if (variable->role == WPL_ROLE_INNER_COUNTER)
      variation |= WPL_VARIES_INSIDE;
    if (follows && variable->value != NULL && --*budget > 0)
      variation |= variation_of(loop, variable->value, budget);
    else if (variable->role != WPL_ROLE_INVARIANT ||
             (node->kind == CXCursor_CallExpr && wpl_effects_of_call(loop->unit, node).writes))
      variation |= WPL_VARIES_WITH_LOOP;
  }
  return variation;
}

WplVariation wpl_loop_variation(const WplLoop *loop, const WplNode *expression) {
  int budget = MAX_FOLLOWED_VARIABLES;
  return variation_of(loop, expression, &budget);
}

/* Whether `change` is v++, v += step, v = v + step or the same downwards. */
static gboolean is_step(const WplNode *change, const WplNode **step) {
  *step = change->first != change->last ? change->last : NULL;
  if (WPL_IS_ONE_OF(change->op, "++", "--", "+=", "-="))
    return TRUE;
  const WplNode *sum = wpl_node_without_casts(change->last);
  *step = sum->last;
  return g_str_equal(change->op, "=") && (wpl_node_is_binary(sum, "+") || wpl_node_is_binary(sum, "-")) &&
         wpl_variable_key(sum->first) == wpl_variable_key(change->first);
}

static gboolean runs_once_an_iteration(const WplLoop *loop, const WplNode *node, gboolean has_continue) {
  if (has_continue && wpl_node_contains(loop->parts.body, node))
    return FALSE;
  for (node = node->parent; node != loop->node; node = node->parent)
    if (wpl_node_branches(node))
      return FALSE;
  return TRUE;
}

static gboolean steps_inner_loop(const WplLoop *loop, const WplNode *change) {
  while (g_str_equal(change->parent->op, ","))
    change = change->parent;
  return change->parent != loop->node && change->parent->kind == CXCursor_ForStmt &&
         wpl_loop_parts(change->parent).step == change;
}

static void note_value(WplVariable *variable, const WplNode *value) {
  /* Generated code uses one counter for several inner loops in turn. */
  if (variable->role != WPL_ROLE_INNER_COUNTER)
    variable->role = variable->n_changes == 0 ? WPL_ROLE_TEMPORARY : WPL_ROLE_OTHER;
  variable->value = value;
  variable->n_changes++;
}

static void note_change(WplLoop *loop, const WplNode *change, gboolean has_continue) {
  WplVariable *variable = changed_variable(loop, change->first);
  const WplNode *step = NULL;
  if (variable == NULL || variable->role == WPL_ROLE_ELEMENT)
    return;
  gboolean steps = is_step(change, &step);
  if (!steps && g_str_equal(change->op, "=")) {
    note_value(variable, change->last);
    return;
  }
  gboolean is_first = variable->n_changes++ == 0;
  if (steps && steps_inner_loop(loop, change)) {
    variable->role = WPL_ROLE_INNER_COUNTER;
  } else if (steps && is_first && !variable->is_local && runs_once_an_iteration(loop, change, has_continue)) {
    variable->role = WPL_ROLE_COUNTER;
    variable->value = step;
  } else {
    variable->role = WPL_ROLE_OTHER;
  }
}

static void note_declaration(WplLoop *loop, const WplNode *declaration) {
  if (clang_Cursor_hasVarDeclGlobalStorage(declaration->cursor) == 1)
    return;
  WplVariable *variable = changed_variable(loop, declaration);
  variable->is_local = TRUE;
  variable->role = WPL_ROLE_OTHER;
  if (declaration == loop->parts.element)
    variable->role = WPL_ROLE_ELEMENT;
  else if (declaration->parent->kind == CXCursor_CXXForRangeStmt && declaration->next != NULL)
    *variable = (WplVariable){WPL_ROLE_INNER_COUNTER, TRUE, declaration->next, 1};
  else if (!clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration->cursor)) &&
           declaration->last != NULL)
    note_value(variable, declaration->last);
}

/* A temporary may then change under another name. */
static gboolean is_lent(const WplNode *use) {
  CXType type = clang_getCanonicalType(clang_getCursorType(use->parent->cursor));
  return wpl_node_is_unary(use->parent, "&") ||
         (use->parent->kind == CXCursor_VarDecl && type.kind == CXType_LValueReference &&
          !clang_isConstQualifiedType(clang_getPointeeType(type)));
}

WplLoop wpl_loop_examine(WplUnit *unit, const WplNode *node) {
  WplLoop loop = {unit, node, wpl_loop_parts(node)};
  loop.variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  const WplNode *in_order[] = {node->kind != CXCursor_DoStmt ? loop.parts.condition : NULL, loop.parts.body,
                               node->kind != CXCursor_DoStmt ? loop.parts.step : loop.parts.condition};
  for (size_t i = 0, n = 0; i < G_N_ELEMENTS(in_order); i++)
    if (in_order[i] != NULL)
      loop.repeated[n++] = in_order[i];

  if (loop.parts.element != NULL && loop.parts.element->kind == CXCursor_VarDecl)
    note_declaration(&loop, loop.parts.element);
  gboolean has_continue = FALSE;
  for (const WplNode **part = loop.repeated; *part != NULL; part++) {
    WPL_EACH_NODE(inner, *part) {
      has_continue |= inner->kind == CXCursor_ContinueStmt;
      if (inner->kind == CXCursor_VarDecl)
        note_declaration(&loop, inner);
      else if (wpl_node_assigns(inner))
        note_change(&loop, inner, has_continue);
      else if (inner->kind == CXCursor_DeclRefExpr &&
               wpl_type_of(clang_getCursorReferenced(inner->cursor)) != CXType_LValueReference &&
               wpl_loop_variable(&loop, inner)->role == WPL_ROLE_TEMPORARY && is_lent(inner))
        changed_variable(&loop, inner)->role = WPL_ROLE_OTHER;
    }
  }

  GHashTableIter all;
  gpointer value;
  for (g_hash_table_iter_init(&all, loop.variables); g_hash_table_iter_next(&all, NULL, &value);) {
    WplVariable *variable = value;
    if (variable->role == WPL_ROLE_COUNTER && variable->value != NULL &&
        wpl_loop_variation(&loop, variable->value) != 0)
      variable->role = WPL_ROLE_OTHER;
  }
  return loop;
}

void wpl_loop_clear(WplLoop *loop) {
  g_clear_pointer(&loop->variables, g_hash_table_unref);
}
