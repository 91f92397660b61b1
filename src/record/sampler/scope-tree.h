/* The user's own functions and loops that a stack is in. Libraries' frames are left out, but for the function
 * of a Python library that the innermost of them called. */
#pragma once

#include "session/writer.h"

/* Equal paths are the same node. Calls of one function from two lines are two nodes. */
typedef struct WplScopeNode WplScopeNode;
struct WplScopeNode {
  const WplScopeNode *parent;
  WplId label; /* flagged WPL_LABEL_INFERRED */
  uint32_t calling_line;
  uint32_t depth; /* from 1 */
  WplKind kind;
  gboolean is_python;
  const char *identifier; /* of the function, or of the one around the loop; interned */
};

#define WPL_MAX_SCOPE_DEPTH 64

typedef struct WplScopeTree WplScopeTree;

/* `loops` holds, by source, arrays of WplSite with outer loops first. Other sources keep the inferred loops
 * that the writer has labels for. */
WplScopeTree *wpl_scope_tree_new(WplWriter *writer, GHashTable *loops);
void wpl_scope_tree_free(WplScopeTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplScopeTree, wpl_scope_tree_free)

/* The innermost scope of a stack, or NULL. O(1) from the second time on. */
const WplScopeNode *wpl_scope_tree_find(WplScopeTree *tree, WplId stack);

static inline gboolean wpl_site_is_users(const WplSite *site) {
  return (site->flags & (WPL_SITE_LIBRARY | WPL_SITE_OPERATOR)) == 0 && site->function != NULL &&
         *site->function != '\0';
}
