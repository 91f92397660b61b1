/* Activities, and the booking of costs to them. */
#include "analysis/diagnostics/sweep.h"

/* The driver queues about 1,000 launches, and frameworks use up some twenty correlation ids for each. */
#define RING_SIZE (1 << 16)

/* The program's own code that makes a call is taken to be no slower than the call, nor than this. */
#define MOST_NS_TO_ISSUE_CALL 20000

void wpl_cost_add(WplCost *sum, const WplCost *cost) {
  sum->count += cost->count;
  /* Sizes are whatever the file says. */
  sum->bytes = MIN(sum->bytes + CLAMP(cost->bytes, 0, INT64_MAX / 2), INT64_MAX / 2);
  sum->duration += cost->duration;
  sum->exposed += cost->exposed;
  sum->call_time += cost->call_time;
  sum->waited += cost->waited;
  sum->idle += cost->idle;
  sum->after += cost->after;
  sum->restart += cost->restart;
  sum->drains += cost->drains;
}

/* Idle time after a call goes away only as far as the thread would have got there sooner. */
int64_t wpl_cost_of_removing(const WplCost *cost) {
  int64_t head_start = cost->waited + MIN(cost->call_time, cost->count * MOST_NS_TO_ISSUE_CALL);
  return cost->idle + cost->exposed + MIN(cost->after, head_start);
}

static guint hash_activity(gconstpointer key) {
  const WplActivity *activity = key;
  return ((activity->loop * 8191 + activity->call) * 8191 + activity->work) * 67 + activity->size_class;
}

static gboolean activities_equal(gconstpointer left, gconstpointer right) {
  const WplActivity *a = left, *b = right;
  return a->loop == b->loop && a->call == b->call && a->work == b->work && a->size_class == b->size_class;
}

GHashTable *wpl_activity_table_new(void) {
  return g_hash_table_new(hash_activity, activities_equal);
}

WplActivity *wpl_sweep_note(WplSweep *sweep, const WplActivity *key, const WplEvent *event, int64_t turn) {
  WplActivity *activity = g_hash_table_lookup(sweep->evidence->by_key, key);
  if (activity == NULL) {
    activity = g_new(WplActivity, 1);
    *activity = (WplActivity){.loop = key->loop,
                              .call = key->call,
                              .work = key->work,
                              .size_class = key->size_class,
                              .last_turn = turn,
                              .first = *event,
                              .quickest_call = INT64_MAX};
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

static WplSweepCall *call_of(const WplAccount *account) {
  return account->call != NULL && account->call->correlation == account->correlation ? account->call : NULL;
}

WplActivity *wpl_account_activity(const WplAccount *account) {
  const WplSweepCall *call = call_of(account);
  return call != NULL ? call->activity : account->activity;
}

void wpl_account_book(const WplAccount *account, const WplCost *cost) {
  WplActivity *activity = wpl_account_activity(account);
  if (activity == NULL) {
    WplSweepCall *call = call_of(account);
    if (call != NULL)
      wpl_cost_add(&call->unbooked, cost);
    return;
  }
  wpl_cost_add(&activity->all, cost);
  if (account->turn == 0)
    wpl_cost_add(&activity->opening, cost);
  if (account->turn == activity->last_turn)
    wpl_cost_add(&activity->closing, cost);
}

void wpl_sweep_stop_after(WplSweep *sweep, int64_t idle) {
  wpl_account_book(&sweep->after.account, &(WplCost){.after = MAX(0, idle - sweep->after.since)});
  sweep->after.account = (WplAccount){0};
}

void wpl_sweep_stop_restart(WplSweep *sweep, int64_t idle) {
  wpl_account_book(&sweep->restart.account, &(WplCost){.restart = MAX(0, idle - sweep->restart.since)});
  sweep->restart.account = (WplAccount){0};
}
