/* The gathering pass's handling of long idle stretches: what the launching thread did meanwhile. */
#include "analysis/diagnostics/sweep.h"

/* A gap is long from a hundredth of the run, and always from this. */
#define ALWAYS_LONG_GAP_NS 1000000

#define MOST_UNPACKING_FACTOR 3

static guint hash_gaps(gconstpointer key) {
  const WplGaps *gaps = key;
  return gaps->culprit * 8191 + gaps->queued + g_direct_hash(gaps->partly);
}

static gboolean gaps_equal(gconstpointer left, gconstpointer right) {
  const WplGaps *a = left, *b = right;
  return a->culprit == b->culprit && a->queued == b->queued && a->partly == b->partly;
}

GHashTable *wpl_gaps_table_new(void) {
  return g_hash_table_new_full(hash_gaps, gaps_equal, g_free, NULL);
}

static void suspect(WplSweep *sweep, const WplOpen *open, int64_t time) {
  WplSweepThread *thread = open->thread;
  int64_t idle = wpl_clock_at(&sweep->idle, time) - MAX(open->idle, sweep->gap.idle);
  if (thread->culprit_gap != sweep->gap.number) {
    thread->culprit_gap = sweep->gap.number;
    thread->culprit_idle = 0;
  }
  /* What lies inside it has ended before it, and says more unless it is under half of it. */
  gboolean holds_culprit = open->event.start <= thread->culprit.start;
  if (idle / (holds_culprit ? 2 : 1) > thread->culprit_idle) {
    thread->culprit = open->event;
    thread->culprit_idle = idle;
  }
}

void wpl_sweep_suspect(WplSweep *sweep, const WplOpen *open) {
  suspect(sweep, open, open->end);
}

/* A blocking copy's transfer starts, and so ends the gap, before its call returns. */
static void suspect_open_call(WplSweep *sweep, const WplSweepThread *thread, int64_t time) {
  if (thread == NULL || thread->in_call == NULL || thread->in_call->end <= time)
    return;
  const WplOpen *call = thread->in_call;
  suspect(sweep, call, time);
  if (wpl_account_activity(&call->account) != NULL)
    wpl_sweep_blame(sweep, &call->account,
                    wpl_clock_at(&sweep->idle, time) - MAX(call->idle, sweep->gap.idle));
}

void wpl_sweep_blame(WplSweep *sweep, const WplAccount *account, int64_t time) {
  sweep->gap.in_calls += time;
  if (time >= sweep->gap.longest_call) {
    sweep->gap.longest_call = time;
    sweep->gap.account = *account;
  }
}

/* Libraries unpack their code between the loads that are recorded, and set themselves up before the first
 * kernel. That is taken to last no longer than a few times the start-up next to it. */
static gboolean is_around_startup(const WplSweep *sweep, int64_t time, int64_t length) {
  int64_t startup = wpl_sweep_startup_until(sweep, time);
  return length / MOST_UNPACKING_FACTOR < startup - sweep->gap.startup ||
         (!sweep->seen_kernel && sweep->evidence->around_startup + length <= startup);
}

/* A scope or call that ended in the gap and fills much of it. */
static const WplEvent *ended_culprit(const WplSweep *sweep, const WplSweepThread *thread, int64_t length) {
  return thread != NULL && thread->culprit_gap == sweep->gap.number && thread->culprit_idle >= length / 3
             ? &thread->culprit
             : NULL;
}

/* The innermost scope that has been open for most of the gap. */
static const WplEvent *open_culprit(const WplSweep *sweep, const WplSweepThread *thread, int64_t length) {
  for (const WplOpen *scope = thread != NULL ? thread->scopes : NULL; scope != NULL; scope = scope->next) {
    if (scope->idle - sweep->gap.idle <= length / 2)
      return &scope->event;
  }
  return NULL;
}

/* A range around the whole run, with no line of its own, tells nothing of what the CPU did. */
static gboolean is_just_the_run(const WplSweep *sweep, const WplEvent *scope) {
  return sweep->focus->run != 0 && scope->start <= sweep->focus->counted.start &&
         scope->end >= sweep->focus->counted.end &&
         wpl_session_label(sweep->session, scope->label)->site == 0;
}

static void note_gap(WplSweep *sweep, WplGaps key, const WplEvent *event, int64_t length, int64_t accounted) {
  if (length < CLAMP(sweep->basis / 100, WPL_LEAST_LONG_GAP_NS, ALWAYS_LONG_GAP_NS))
    return;
  WplGaps *gaps = g_hash_table_lookup(sweep->evidence->gaps, &key);
  if (gaps == NULL) {
    gaps = g_memdup2(&key, sizeof key);
    g_hash_table_add(sweep->evidence->gaps, gaps);
  }
  gaps->count++;
  gaps->idle += length;
  gaps->accounted += MIN(length, accounted);
  wpl_range_include(&gaps->starts, event->start);
  if (length > gaps->longest) {
    gaps->longest = length;
    gaps->event = *event;
  }
}

void wpl_sweep_end_gap(WplSweep *sweep, int64_t time, const WplEvent *work, WplSweepThread *launcher,
                       WplActivity *paced) {
  int64_t length = wpl_clock_at(&sweep->idle, time) - sweep->gap.idle - sweep->gap.queued;
  if (work != NULL && sweep->gap.queued > 0)
    note_gap(sweep, (WplGaps){.queued = TRUE}, work, sweep->gap.queued, 0);

  suspect_open_call(sweep, launcher, time);
  const WplEvent *culprit = ended_culprit(sweep, launcher, length);
  gboolean in_own_code =
      culprit != NULL &&
      wpl_kind_is(wpl_session_label(sweep->session, culprit->label)->kind, WPL_KINDS_SCOPES);
  if (is_around_startup(sweep, time, length) && !in_own_code) {
    sweep->evidence->around_startup += length;
    return;
  }
  /* What follows the last work of a program is its shutting down. */
  if (length < WPL_LEAST_LONG_GAP_NS || (work == NULL && sweep->focus->run == 0 && !in_own_code))
    return;

  culprit = culprit != NULL ? culprit : open_culprit(sweep, launcher, length);
  if (culprit != NULL && is_just_the_run(sweep, culprit))
    culprit = NULL;
  WplGaps key = {.culprit = culprit != NULL ? culprit->label : 0,
                 .partly = paced != NULL ? paced : wpl_account_activity(&sweep->gap.account)};
  const WplEvent *neighbour = work != NULL ? work : &sweep->last_work;
  note_gap(sweep, key, culprit != NULL ? culprit : neighbour, length,
           paced != NULL ? length : sweep->gap.in_calls);
}
