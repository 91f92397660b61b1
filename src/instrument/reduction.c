#include "instrument/reduction.h"

#include "instrument/words.h"

#include <string.h>

static gboolean sets(const WplNode *node, const WplNode *target) {
  return wpl_node_is_binary(node, "=") && wpl_expressions_are_alike(node->first, target);
}

/* The operation of `node`, if the order in which values pass through its child `operand` does not matter. */
static char operation_of(const WplNode *node, const WplNode *operand) {
  if (node->kind == CXCursor_CallExpr && *node->op == '\0') {
    const char *name = wpl_node_name(node);
    return WPL_IS_ONE_OF(name, "min", "max", "fmin", "fmax", "fminf", "fmaxf") ? '<' : 0;
  }
  if (node->first == node->last)
    return 0;
  if (WPL_IS_ONE_OF(node->op, "+", "*", "&", "|", "^", "&&", "||"))
    return *node->op;
  return g_str_equal(node->op, "-") && operand == node->first ? '+' : 0;
}

static gboolean is_comparison(const WplNode *node) {
  return WPL_IS_ONE_OF(node->op, "<", ">", "<=", ">=") && node->first != node->last;
}

/* `choice` is an `if` or a `?:` that keeps the greater or lesser of `target` and another value. */
static gboolean keeps_extreme(const WplNode *choice, const WplNode *target) {
  const WplNode *test = choice->first;
  if (test == NULL || test->next == NULL || !is_comparison(test))
    return FALSE;
  gboolean on_left = wpl_expressions_are_alike(test->first, target);
  if (!on_left && !wpl_expressions_are_alike(test->last, target))
    return FALSE;
  const WplNode *other = on_left ? test->last : test->first;
  if (choice->kind == CXCursor_ConditionalOperator)
    return sets(choice->parent, target) &&
           (wpl_expressions_are_alike(test->next, other) || wpl_expressions_are_alike(choice->last, other));
  WPL_EACH_NODE(node, test->next) {
    if (choice->kind == CXCursor_IfStmt && sets(node, target) && wpl_expressions_are_alike(node->last, other))
      return TRUE;
  }
  return FALSE;
}

static char accumulation_of_read(const WplNode *read) {
  const WplNode *choice = is_comparison(read->parent) ? read->parent->parent : read->parent;
  if (keeps_extreme(choice, read))
    return '<';
  char operation = 0;
  for (const WplNode *node = read; clang_isExpression(node->parent->kind); node = node->parent) {
    if (sets(node->parent, read))
      return operation;
    if (wpl_node_without_casts(node->parent) != node->parent)
      continue;
    char next = operation_of(node->parent, node);
    if (next == 0 || (operation != 0 && next != operation))
      return 0;
    operation = next;
  }
  return 0;
}

static gboolean result_is_used(const WplNode *change) {
  const WplNode *parent = change->parent;
  return clang_isExpression(parent->kind) ? !g_str_equal(parent->op, ",")
                                          : parent->kind == CXCursor_VarDecl ||
                                                (parent->kind == CXCursor_IfStmt && parent->first == change);
}

char wpl_access_accumulation(const WplAccess *access) {
  const WplNode *change = access->change;
  if (change == NULL)
    return accumulation_of_read(access->node);
  if (result_is_used(change) || g_str_equal(change->op, "=") || strchr("+-*&|^", *change->op) == NULL)
    return 0;
  return *change->op == '-' ? '+' : *change->op;
}

static gboolean surely_sets(const WplNode *node, const WplNode *target) {
  if (sets(node, target))
    return TRUE;
  const WplNode *then = node->kind == CXCursor_IfStmt && node->first != NULL ? node->first->next : NULL;
  if (then != NULL && then->next != NULL && surely_sets(then, target) && surely_sets(then->next, target))
    return TRUE;
  WPL_EACH_CHILD(child, node) {
    if ((child == node->first || !wpl_node_branches(node)) && surely_sets(child, target))
      return TRUE;
  }
  return FALSE;
}

gboolean wpl_access_follows_own_write(const WplLoop *loop, const WplAccess *access) {
  const WplNode *node = access->node;
  for (; node->parent != loop->node; node = node->parent)
    for (const WplNode *earlier = node->previous; earlier != NULL; earlier = earlier->previous)
      if ((earlier->previous == NULL || !wpl_node_branches(node->parent)) &&
          surely_sets(earlier, access->node))
        return TRUE;
  for (const WplNode *const *part = loop->repeated; *part != NULL && *part != node; part++)
    if (surely_sets(*part, access->node))
      return TRUE;
  return FALSE;
}
