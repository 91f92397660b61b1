/* Subscripts as polynomials in a loop's variables, and whether two of them can meet in different iterations.
 */
#pragma once

#include "instrument/variables.h"

#define WPL_MAX_TERMS 8

typedef struct {
  gint64 coefficient;
  guint factors;  /* a sum of hashes, so that equal products are equal in any order */
  guint unit;     /* the same for the invariant factors alone */
  WplRole varies; /* WPL_ROLE_INVARIANT, _COUNTER or _INNER_COUNTER */
  gint64 rounds;  /* of an inner counter's loop, or 0 if they are not a constant */
  /* Otherwise its loop may have `spare` rounds less than the product with these factors, as in j < n - 1. */
  guint length;
  gint64 spare;
} WplTerm;

typedef struct {
  WplTerm terms[WPL_MAX_TERMS];
  unsigned n_terms;
  long long cast_size;   /* of the elements that it counts, if a cast has changed that; else 0 */
  gboolean is_irregular; /* computed from data, so that any two iterations may get the same */
  gboolean is_unclear;   /* regular, but beyond this analysis */
} WplSubscript;

/* Adds `expression`, or subtracts it if `sign` is -1. A counter is counted in iterations, not in its steps.
 */
void wpl_subscript_add(WplSubscript *subscript, const WplLoop *loop, const WplNode *expression, int sign);

/* Adds the number of the iteration, for a loop that has no counter to name. */
void wpl_subscript_add_iteration(WplSubscript *subscript);
gboolean wpl_subscript_varies(const WplSubscript *subscript);

typedef enum {
  WPL_MEET_NEVER, /* or only within one iteration */
  WPL_MEET_ALWAYS,
  WPL_MEET_LATER, /* a fixed number of iterations apart */
  WPL_MEET_BY_CHANCE,
  WPL_MEET_UNKNOWN,
} WplMeeting;

WplMeeting wpl_subscripts_meet(const WplSubscript *a, const WplSubscript *b);
gboolean wpl_expressions_are_alike(const WplNode *a, const WplNode *b);
