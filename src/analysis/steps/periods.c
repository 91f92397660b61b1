#include "analysis/steps/periods.h"

#include "session/lookup.h"

/* Looking one run's work up costs about as much as reading this many events. */
#define EVENTS_FOR_A_LOOKUP 4096

static gboolean contains(const WplRun *outer, const WplRun *inner) {
  return inner->mark.start < outer->mark.end && inner->mark.end <= outer->mark.end;
}

static void look_up_completion(WplSession *session, WplRun *run) {
  WplRange on_cpu = {run->mark.start, run->mark.end};
  g_autoptr(WplCursor) work =
      wpl_cursor_new(session, &(WplQuery){on_cpu, WPL_MATCH_LAUNCHED_IN, WPL_KINDS_GPU}, NULL);
  run->has_gpu_work = wpl_cursor_next(work) != NULL;
  if (run->has_gpu_work)
    run->period.end = wpl_session_launched_until(session, on_cpu);
}

/* The last run that starts at or before `time`, or the first. It is mostly `guess` or the next one. */
static guint find_run(const WplRun *runs, guint count, guint guess, int64_t time) {
  guint low = runs[guess].mark.start <= time ? guess : 0;
  guint high = guess + 2 < count && runs[guess + 2].mark.start > time ? guess + 2 : count;
  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    if (runs[middle].mark.start <= time)
      low = middle;
    else
      high = middle;
  }
  return low;
}

/* Gives each piece of work to the last run that began before its launch. */
static void read_completions(WplSession *session, WplRun *runs, guint count, GCancellable *cancellable) {
  for (WplId lane = 1; lane <= wpl_session_count(session, WPL_TABLE_LANES); lane++) {
    const WplLane *row = wpl_session_lane(session, lane);
    if (row->track != WPL_TRACK_STREAM)
      continue;
    g_autoptr(WplCursor) cursor =
        wpl_cursor_new(session, &(WplQuery){WPL_ALL_TIME, .kinds = WPL_KINDS_GPU, .lane = lane}, cancellable);
    guint index = 0;
    for (const WplEvent *work; (work = wpl_cursor_next(cursor)) != NULL;) {
      int64_t launched = wpl_event_launch_time(work, row);
      index = find_run(runs, count, index, launched);
      WplRun *run = &runs[index];
      if (launched >= run->mark.start && launched < run->mark.end) {
        run->period.end = MAX(run->period.end, work->end);
        run->has_gpu_work = TRUE;
      }
    }
  }
}

static void set_completions(WplSession *session, WplRun *runs, guint count, GCancellable *cancellable) {
  for (guint i = 0; i < count; i++)
    runs[i] = (WplRun){runs[i].mark, {runs[i].mark.start, runs[i].mark.end}};
  gboolean many = count > wpl_session_info(session)->n_events / EVENTS_FOR_A_LOOKUP;
  if (many)
    read_completions(session, runs, count, cancellable);
  for (guint i = 0; i < count && !g_cancellable_is_cancelled(cancellable); i++)
    if (!many || (i + 1 < count && runs[i + 1].mark.start < runs[i].mark.end))
      look_up_completion(session, &runs[i]);
}

void wpl_set_periods(WplSession *session, GArray *runs, GCancellable *cancellable) {
  if (runs->len > 0)
    set_completions(session, (WplRun *)runs->data, runs->len, cancellable);
  wpl_set_period_starts(session, runs);
}

void wpl_set_period_starts(WplSession *session, GArray *runs) {
  if (runs->len == 0)
    return;
  WplRun *all = (WplRun *)runs->data;
  /* Work that is left from before the capture is that of the run before the first, unless it outlasts that
   * one. */
  int64_t completed = wpl_session_launched_until(session, (WplRange){WPL_BEFORE_CAPTURE, 0});
  if (completed >= all->period.end)
    completed = 0;
  const WplRun *outer = NULL; /* it holds the next runs, so it does not come before them */
  for (WplRun *run = all; run < all + runs->len; run++) {
    if (outer != NULL && !contains(outer, run)) {
      completed = MAX(completed, outer->period.end);
      outer = NULL;
    }
    run->period.start = MAX(run->mark.start, completed);
    run->period.end = MAX(run->period.start, run->period.end);
    if (run + 1 == all + runs->len || !contains(run, run + 1))
      completed = run->period.end;
    else if (outer == NULL)
      outer = run;
  }
}
