/* Tells the code that is too small and runs too often to be marked. Even a mark that is switched off would
 * slow it, mostly by keeping the optimizer from inlining and unrolling. */
#pragma once

#include "instrument/functions.h"

typedef struct WplHotness WplHotness;

/* Looks at all the unit's functions and calls. */
WplHotness *wpl_hotness_new(WplUnit *unit);
void wpl_hotness_free(WplHotness *hotness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplHotness, wpl_hotness_free)

gboolean wpl_hotness_skips_function(const WplHotness *hotness, const WplFunction *function);
gboolean wpl_hotness_skips_loop(const WplFunction *function, const WplNode *loop);

/* Appends a line for each skipped function on which this one may spend noticeable time. */
void wpl_hotness_list_skipped_callees(const WplHotness *hotness, const WplFunction *function, GString *names);

/* The nearest loop around `node` that repeats, or NULL. */
const WplNode *wpl_loop_around(const WplNode *node);
