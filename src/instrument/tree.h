/* A syntax tree that is easier to walk than libclang's: parentheses, implicit conversions, statement
 * attributes and mentions of types are left out, and overloaded operators look like built-in ones. */
#pragma once

#include "instrument/unit.h"

typedef struct WplNode WplNode;
struct WplNode {
  CXCursor cursor;
  enum CXCursorKind kind;
  const char *op; /* an operator's spelling, as "+=", "[]" or "()"; else "". Its operands are the children */
  WplNode *parent, *first, *last, *previous, *next;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is the name to declare */
#define WPL_EACH_CHILD(child, node)                                                                          \
  for (const WplNode *child = (node)->first; child != NULL; child = child->next)
/* `root` and all below it, in the order of the source. */
#define WPL_EACH_NODE(node, root)                                                                            \
  for (const WplNode *node = (root); node != NULL; node = wpl_node_walk(node, root))
/* NOLINTEND(bugprone-macro-parentheses) */

WplNode *wpl_node_new(CXCursor cursor);
void wpl_node_free(WplNode *root);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplNode, wpl_node_free)

const WplNode *wpl_node_walk(const WplNode *node, const WplNode *root);
/* The next in that order that is not below `node`. */
const WplNode *wpl_node_walk_past(const WplNode *node, const WplNode *root);
gboolean wpl_node_contains(const WplNode *outer, const WplNode *node);

const char *wpl_node_name(const WplNode *node); /* interned */
gboolean wpl_node_is_unary(const WplNode *node, const char *op);
gboolean wpl_node_is_binary(const WplNode *node, const char *op);
/* "=", "+=", "++" and their like, which change their first child. */
gboolean wpl_node_assigns(const WplNode *node);
gboolean wpl_node_is_loop(const WplNode *node);
/* Whether only its first child is sure to run. */
gboolean wpl_node_branches(const WplNode *node);
enum CXTypeKind wpl_type_of(CXCursor cursor); /* behind any typedefs */
const WplNode *wpl_node_without_casts(const WplNode *node);
gboolean wpl_node_integer(const WplNode *node, gint64 *value);

/* Where it stands in its file. What comes from a macro stands where that is used. */
unsigned wpl_node_begin(const WplNode *node);
unsigned wpl_node_end(const WplNode *node, const WplFile *file);

/* Any part but the body may be NULL. */
typedef struct {
  const WplNode *init, *condition, *step, *body;
  const WplNode *first_value; /* that `init` gives to its first variable */
  const WplNode *element;     /* a range-for's variable */
} WplLoopParts;

WplLoopParts wpl_loop_parts(const WplNode *loop);
