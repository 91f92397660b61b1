/* The memory that one iteration of a loop reads and writes. */
#pragma once

#include "instrument/subscript.h"

#define WPL_MAX_SUBSCRIPTS 4

typedef struct {
  const WplNode *node;
  const WplNode *change; /* the assignment whose target this is, or NULL for a read */
  /* Both interned. `path` is the variable's key, then "[]" for each subscript or pointer followed and
   * ".name;" for each member; it is NULL if the memory belongs to no variable. `name` is for people. */
  const char *path, *name;
  const WplVariable *variable;
  /* Interned: its type and a ';', or for a member its struct's, then its name and a ';'. */
  const char *sort;
  gboolean is_private; /* to the iteration */
  gboolean is_write;
  gboolean is_linked; /* reached through a pointer that comes from data, and so may be anywhere */
  unsigned n_subscripts;
  WplSubscript subscripts[WPL_MAX_SUBSCRIPTS];
} WplAccess;

/* WplAccess, reads ahead of the writes that use them. NULL if there are more than `limit`. */
GArray *wpl_loop_accesses(const WplLoop *loop, guint limit);

/* Whether a call only picks an element, as v.at(i) and matrix(y, x) do. */
gboolean wpl_call_is_subscript(const WplNode *call);
gboolean wpl_call_is_of_lambda(const WplNode *call);

/* Whether `node` is a variable, member or element, and no function or constant. */
gboolean wpl_node_names_data(const WplNode *node);
/* Whether it, or a part of it, is assigned to or bound to a reference. */
gboolean wpl_node_is_changed(const WplNode *node);
/* Whether it is a member of a union, whose members all have one path. */
gboolean wpl_node_is_of_union(const WplNode *node);
/* Whether it is an array or a container whose elements no other object can hold. */
gboolean wpl_node_owns_elements(const WplNode *node);
const char *
wpl_node_type_name(const WplNode *node); /* interned; behind typedefs and references, without const */
const char *wpl_memory_sort(const WplNode *node);

/* The WplAccess.path of what `node` names, and of the first element that it points to. They may be NULL. */
const char *wpl_place_path(const WplLoop *loop, const WplNode *node);
const char *wpl_pointee_path(const WplLoop *loop, const WplNode *node);

/* The path without the members at its end. */
const char *wpl_path_around_members(const char *path);

static inline gboolean wpl_paths_overlap(const char *one, const char *other) {
  return g_str_has_prefix(one, other) || g_str_has_prefix(other, one);
}

/* Whether it is a pointer or an iterator that only bounds another, as `end` in `p != end`. */
gboolean wpl_access_is_only_compared(const WplAccess *access);
