/* The memory that one iteration of a loop reads and writes. Different pointers are taken not to overlap. */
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
  gboolean is_private; /* to the iteration */
  unsigned n_subscripts;
  WplSubscript subscripts[WPL_MAX_SUBSCRIPTS];
} WplAccess;

/* WplAccess, reads ahead of the writes that use them. NULL if there are more than `limit`. */
GArray *wpl_loop_accesses(const WplLoop *loop, guint limit);

/* Whether a call only picks an element, as v.at(i) and matrix(y, x) do. */
gboolean wpl_call_is_subscript(const WplNode *call);
