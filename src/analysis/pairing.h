/* Decides which items of two sessions are the same thing, for comparison.c. */
#pragma once

#include "analysis/comparison.h"

typedef struct WplPairable WplPairable;
struct WplPairable {
  const char *name;
  WplKind kind;
  WplPairable *partner;
};

/* Sets `partner` in the WplPairable of both arrays: first as `pairs` ask, then by kind and name, then by kind
 * and identifier where only one on each side is left with it. O(items · (1 + pairs)). */
gboolean wpl_pair_up(GPtrArray *before, GPtrArray *after, const WplPair *pairs, guint n_pairs,
                     GError **error);
