/* How the variables of one loop change from one iteration to the next. */
#pragma once

#include "instrument/tree.h"

typedef enum {
  WPL_ROLE_INVARIANT,
  WPL_ROLE_COUNTER,       /* moves by the same step in every iteration */
  WPL_ROLE_INNER_COUNTER, /* of a loop inside */
  WPL_ROLE_TEMPORARY,     /* stands for one expression */
  WPL_ROLE_ELEMENT,       /* of a range-for */
  WPL_ROLE_OTHER,
} WplRole;

typedef struct {
  WplRole role;
  gboolean is_local; /* each iteration has its own */
  const WplNode
      *value; /* a temporary's expression, an inner counter's start, a counter's step (NULL for 1) */
  unsigned n_changes;
} WplVariable;

typedef struct {
  WplUnit *unit;
  const WplNode *node;
  WplLoopParts parts;
  const WplNode *repeated[4]; /* the parts that run in each iteration, in that order, then NULL */
  GHashTable *variables;
} WplLoop;

WplLoop wpl_loop_examine(WplUnit *unit, const WplNode *node);
void wpl_loop_clear(WplLoop *loop);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplLoop, wpl_loop_clear)

/* An interned text that tells apart the variable, or member of `this`, that `node` names. NULL for all else.
 */
const char *wpl_variable_key(const WplNode *node);
/* Never NULL: what is not a variable that the loop changes is invariant. */
const WplVariable *wpl_loop_variable(const WplLoop *loop, const WplNode *node);

typedef enum {
  WPL_VARIES_WITH_LOOP = 1 << 0,
  WPL_VARIES_INSIDE = 1 << 1, /* with an inner loop */
} WplVariation;

WplVariation wpl_loop_variation(const WplLoop *loop, const WplNode *expression);
