/* How long a run takes, from several of them. */
#pragma once

#include "analysis/runs.h"

typedef struct {
  int64_t median, shortest, longest;
  int64_t spread; /* the median distance from the median */
} WplSpread;

/* Sorts `values`. All zero if there are none. */
WplSpread wpl_spread_of(int64_t *values, guint count);

/* The numbers (guint, rising) of the runs that stand for the program's speed; never none. They are those
 * named like the last, apart from a trailing number, less the warm-up: the first run of each process, or only
 * the very first where that would leave none. `n_warm_up` may be NULL. O(runs + lanes). */
GArray *wpl_steady_runs(const WplRuns *runs, guint *n_warm_up);

typedef struct {
  guint n_timed, n_warm_up;
  WplSpread run;      /* duration less start-up */
  WplSpread gpu_busy; /* within a run */
  int64_t startup;    /* the median that was left out of a run */
} WplTiming;

/* Over the steady runs. O(runs · log n). */
WplTiming wpl_timing_of(const WplRuns *runs, GCancellable *cancellable);
