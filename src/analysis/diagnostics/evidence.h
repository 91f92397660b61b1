/* What one pass over a focus's events tells the rules. Its size grows with the distinct things that the
 * program does, not with how often it does them.
 *
 * "Idle" here is time in which no device works. Start-up and the profiler's own work never count as idle. */
#pragma once

#include "analysis/focus.h"
#include "base/progress.h"

/* Sums over occurrences. */
typedef struct {
  int64_t count, bytes;
  int64_t duration;  /* of the GPU work */
  int64_t exposed;   /* the part of that which no kernel hides; for a kernel, no earlier one on its device */
  int64_t call_time; /* of the calls, with the wait that directly follows a copy */
  int64_t waited;    /* the part of that in which a kernel ran */
  int64_t idle;      /* in the calls, and next to work that was queued; for a kernel, before it */
  int64_t after;     /* idle from a call's return until the next copy, allocation, wait or kernel */
  int64_t restart;   /* idle from a blocking call's return until the next such call or kernel */
  int64_t drains;    /* calls that left the GPU with nothing queued */
} WplCost;

static inline void wpl_cost_add(WplCost *sum, const WplCost *cost) {
  sum->count += cost->count;
  /* Sizes are whatever the file says. */
  if (cost->bytes > 0)
    sum->bytes = MIN(sum->bytes + MIN(cost->bytes, INT64_MAX / 2), INT64_MAX / 2);
  sum->duration += cost->duration;
  sum->exposed += cost->exposed;
  sum->call_time += cost->call_time;
  sum->waited += cost->waited;
  sum->idle += cost->idle;
  sum->after += cost->after;
  sum->restart += cost->restart;
  sum->drains += cost->drains;
}

/* The most time that not making these copies, allocations or waits could save. */
int64_t wpl_cost_of_removing(const WplCost *cost);

typedef struct {
  WplId loop; /* the innermost around the call, or 0 */
  WplId call; /* 0 if not recorded */
  WplId work; /* 0 for an allocation or a wait */
  guint size_class;
} WplActivityKey;

/* One operation that the program repeats: the same call, GPU work and rough size, in the same loop. */
typedef struct {
  WplActivityKey key; /* first, so that an activity can be looked up by it */
  WplCost all;
  WplCost opening;       /* those before the first launch */
  WplCost closing;       /* those after the last */
  int64_t last_turn;     /* how many launches came before the latest occurrence */
  int64_t turns;         /* occurrences with a launch since the one before */
  int64_t reallocations; /* allocations that directly follow a release */
  int64_t quickest_call;
  int64_t unawaited; /* kernels: the part of `exposed` that nothing waited for */
  WplId stream;      /* of the first */
  gboolean several_streams;
  WplEvent first, last, longest;         /* the GPU work, or else the call */
  WplRange starts, opened_in, closed_in; /* when all, the opening and the closing ones start */

  /* Set by rules, for later rules. */
  gboolean reported; /* a finding is about it */
  gboolean claimed;  /* and has named its cause, so that its other symptoms are not findings of their own */
} WplActivity;

/* The occurrences of a loop in which it launched no kernel. */
typedef struct {
  WplId label;
  WplId outer; /* the loop around `longest`, or 0 */
  int64_t count, iterations, duration;
  int64_t idle;       /* outside CUDA calls */
  int64_t idle_until; /* keeps threads that run it at once from counting the same time twice */
  WplEvent longest;
  WplRange starts;
  gboolean reported;
} WplCpuLoop;

/* Long idle stretches that have the same culprit. */
typedef struct {
  WplId culprit;       /* the scope or call that the launching thread spent most of the stretch in, or 0 */
  gboolean queued;     /* instead, the next work had been launched and did not start */
  WplActivity *partly; /* what else may account for them, or NULL */
  int64_t count, idle;
  int64_t accounted; /* the part of `idle` that `partly` accounts for */
  int64_t longest;
  WplEvent event; /* the culprit of the longest; failing that, the GPU work next to it */
  WplRange starts;
} WplGaps;

typedef struct {
  GPtrArray *activities;  /* WplActivity, in the order first seen */
  GHashTable *by_key;     /* the same as a set, to find one of another focus in */
  GHashTable *cpu_loops;  /* label → WplCpuLoop */
  GHashTable *gaps;       /* a set of WplGaps */
  int64_t n_work;         /* kernels, copies, memsets and graphs */
  int64_t startup;        /* recorded, or else told from first launches that take far too long */
  int64_t around_startup; /* idle next to start-up, before the first kernel */
  WplEvent longest_startup;
  WplEvent longest_scope; /* of those that start in the focus */
} WplEvidence;

/* O(events · log depth). Partial if cancelled. `basis` is the focus less its start-up. */
WplEvidence *wpl_evidence_gather(WplSession *session, const WplFocus *focus, int64_t basis,
                                 const WplProgress *progress);
void wpl_evidence_free(WplEvidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplEvidence, wpl_evidence_free)

/* Grows `starts`, which may be empty, to hold `time`. */
static inline void wpl_range_include(WplRange *starts, int64_t time) {
  *starts = starts->end > starts->start ? (WplRange){MIN(starts->start, time), MAX(starts->end, time + 1)}
                                        : (WplRange){time, time + 1};
}

static inline void wpl_keep_longest(WplEvent *longest, const WplEvent *event) {
  if (longest->lane == 0 || wpl_event_duration(event) > wpl_event_duration(longest))
    *longest = *event;
}
