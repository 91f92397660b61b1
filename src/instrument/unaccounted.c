#include "instrument/unaccounted.h"

#include "instrument/aliases.h"
#include "instrument/callees.h"
#include "instrument/effects.h"

#include <glib/gi18n.h>

#define EACH_ACCESS(access, array)                                                                           \
  for (const WplAccess *(access) = (const WplAccess *)(array)->data;                                         \
       (array)->len > 0 && (access) < (const WplAccess *)(array)->data + (array)->len; (access)++)

/* A pointer from data may lead to any memory of its sort, and so to the members of a struct written whole. */
static gboolean may_be_linked(const WplAccess *write, const WplAccess *other) {
  if (!write->is_linked && !other->is_linked)
    return FALSE;
  if (write->node != NULL && write->n_subscripts == 0 && !write->is_linked)
    return FALSE;
  gboolean may_point_at_member = other->is_linked && write->node != NULL && other->node != NULL &&
                                 other->node->kind != CXCursor_MemberRefExpr &&
                                 wpl_node_type_name(write->node) == wpl_node_type_name(other->node);
  return may_point_at_member || write->sort == other->sort || g_str_has_prefix(other->sort, write->sort) ||
         g_str_has_prefix(write->sort, other->sort);
}

static char *check_node(const WplLoop *loop, const WplNode *node, GArray *hidden) {
  if (node->kind == CXCursor_CallExpr)
    wpl_call_hidden_accesses(node, hidden);
  if (node->first != NULL && wpl_call_is_subscript(node) &&
      !wpl_subscript_call_is_regular(loop->unit, node) &&
      (wpl_node_is_changed(node) || strstr(wpl_node_type_name(node->first), "map<") != NULL))
    return g_strdup_printf(_("two indices of “%s” may lead to the same memory"), wpl_node_name(node->first));
  if (node->first != NULL && wpl_node_is_of_union(node) && wpl_node_is_changed(node) &&
      !wpl_loop_variable(loop, node->first)->is_local &&
      (wpl_node_owns_elements(node) || wpl_type_of(node->cursor) == CXType_Record))
    return g_strdup_printf(_("two indices of “%s” may lead to the same memory"), wpl_node_name(node->first));
  if (wpl_object_writes(loop->unit, node))
    return g_strdup_printf(_("it calls “%s”, which may change what other iterations use"),
                           wpl_node_type_name(node));
  gboolean is_volatile = wpl_node_names_data(node) &&
                         clang_isVolatileQualifiedType(clang_getCursorType(node->cursor)) &&
                         node->kind != CXCursor_DeclRefExpr;
  /* libclang has no kind of its own for an atomic operation. */
  gboolean is_atomic = node->kind == CXCursor_UnexposedExpr && node->first != NULL &&
                       node->first != node->last && wpl_type_of(node->first->cursor) == CXType_Pointer;
  return is_volatile || is_atomic ? g_strdup(_("it uses volatile or atomic memory")) : NULL;
}

static char *check_hidden(WplAliases *aliases, const WplAccess *hidden, const GArray *accesses) {
  if (hidden->is_write)
    return g_strdup_printf(_("it calls “%s”, which may change what other iterations use"), hidden->name);
  EACH_ACCESS(write, accesses) {
    if (write->is_write && write->path != NULL &&
        (may_be_linked(write, hidden) ||
         (hidden->path != NULL && wpl_aliases_may_meet(aliases, write->path, hidden->path))))
      return g_strdup_printf(_("it calls “%s”, which may read what other iterations write to “%s”"),
                             hidden->name, write->name);
  }
  return NULL;
}

static char *check_write(WplAliases *aliases, const WplAccess *write, const GArray *accesses) {
  if (write->is_linked)
    return g_strdup_printf(_("it writes through pointers held in “%s”, and two of them may be the same"),
                           write->name);
  EACH_ACCESS(other, accesses) {
    if (may_be_linked(write, other))
      return g_strdup_printf(_("it reads through a pointer that may lead into “%s”, which it writes"),
                             write->name);
    /* Stepping a pointer does not change what it points to. */
    gboolean is_own_variable = write->n_subscripts == 0 && write->variable->role != WPL_ROLE_INVARIANT &&
                               strchr(write->sort, '*') != NULL;
    if (other->path != NULL && !is_own_variable && !wpl_paths_overlap(write->path, other->path) &&
        wpl_aliases_may_meet(aliases, write->path, other->path) &&
        !(other->n_subscripts == 0 && other->variable->role == WPL_ROLE_COUNTER) &&
        !wpl_access_is_only_compared(other))
      return g_strdup_printf(_("“%s” and “%s” may lead to the same memory"), write->name, other->name);
  }
  return NULL;
}

char *wpl_loop_unaccounted(const WplFunction *function, const WplLoop *loop, const GArray *accesses) {
  char *reason = NULL;
  g_autoptr(GArray) hidden = g_array_new(FALSE, FALSE, sizeof(WplAccess));
  for (const WplNode *const *part = loop->repeated; *part != NULL; part++) {
    WPL_EACH_NODE(node, *part) {
      if ((reason = check_node(loop, node, hidden)) != NULL)
        return reason;
    }
  }
  g_autoptr(WplAliases) aliases = wpl_aliases_new(function, loop);
  EACH_ACCESS(access, hidden) {
    if ((reason = check_hidden(aliases, access, accesses)) != NULL)
      return reason;
  }
  EACH_ACCESS(write, accesses) {
    if (write->is_write && write->path != NULL && (reason = check_write(aliases, write, accesses)) != NULL)
      return reason;
  }
  return NULL;
}
