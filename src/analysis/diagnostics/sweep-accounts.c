/* Activities, and the booking of costs to them. */
#include "analysis/diagnostics/sweep.h"

/* The driver queues about 1,000 launches, and frameworks use up some twenty correlation ids for each. */
#define RING_SIZE (1 << 16)

/* The program's own code that makes a call is taken to be no slower than the call, nor than this. */
#define MOST_NS_TO_ISSUE_CALL 20000

/* Idle time after a call goes away only as far as the thread would have got there sooner. */
int64_t wpl_cost_of_removing(const WplCost *cost) {
  int64_t head_start = cost->waited + MIN(cost->call_time, cost->count * MOST_NS_TO_ISSUE_CALL);
  return cost->idle + cost->exposed + MIN(cost->after, head_start);
}

static guint hash_activity(gconstpointer data) {
  const WplActivityKey *key = data;
  return ((key->loop * 8191 + key->call) * 8191 + key->work) * 67 + key->size_class;
}

static gboolean activities_equal(gconstpointer left, gconstpointer right) {
  const WplActivityKey *a = left, *b = right;
  return a->loop == b->loop && a->call == b->call && a->work == b->work && a->size_class == b->size_class;
}

GHashTable *wpl_activity_table_new(void) {
  return g_hash_table_new(hash_activity, activities_equal);
}

WplActivity *wpl_sweep_note(WplSweep *sweep, const WplActivityKey *key, const WplEvent *event, int64_t turn) {
  WplActivity *activity = g_hash_table_lookup(sweep->evidence->by_key, key);
  if (activity == NULL) {
    activity = g_new(WplActivity, 1);
    *activity = (WplActivity){.key = *key, .last_turn = turn, .first = *event, .quickest_call = INT64_MAX};
    g_hash_table_add(sweep->evidence->by_key, activity);
    g_ptr_array_add(sweep->evidence->activities, activity);
  }
  if (turn > activity->last_turn) {
    activity->turns++;
    activity->last_turn = turn;
    activity->closing = (WplCost){0};
    activity->closed_in = (WplRange){0};
  }
  if (turn == 0)
    wpl_range_include(&activity->opened_in, event->start);
  if (turn == activity->last_turn)
    wpl_range_include(&activity->closed_in, event->start);
  wpl_range_include(&activity->starts, event->start);
  wpl_keep_longest(&activity->longest, event);
  activity->last = *event;
  return activity;
}

WplSweepCall *wpl_sweep_calls_new(void) {
  return g_new0(WplSweepCall, RING_SIZE);
}

WplSweepCall *wpl_sweep_call(WplSweep *sweep, WplId process, uint64_t correlation) {
  /* Ranks count their calls in step, so each gets a distant part of the ring. */
  return &sweep->calls[(correlation + process * UINT64_C(40503)) % RING_SIZE];
}

void wpl_sweep_stop_after(WplSweep *sweep, int64_t idle) {
  wpl_account_book(&sweep->after.account, &(WplCost){.after = MAX(0, idle - sweep->after.since)});
  sweep->after.account = (WplAccount){0};
}

void wpl_sweep_stop_restart(WplSweep *sweep, int64_t idle) {
  wpl_account_book(&sweep->restart.account, &(WplCost){.restart = MAX(0, idle - sweep->restart.since)});
  sweep->restart.account = (WplAccount){0};
}
