#include "analysis/diagnostics/sweep.h"

#include "base/heap.h"

WplRange wpl_sweep_clip(const WplSweep *sweep, const WplEvent *event) {
  WplRange range = sweep->focus->range;
  return (WplRange){CLAMP(event->start, range.start, range.end), CLAMP(event->end, range.start, range.end)};
}

gboolean wpl_sweep_counts(const WplSweep *sweep, int64_t time) {
  return time >= sweep->focus->counted.start && time < sweep->focus->counted.end;
}

int64_t wpl_sweep_startup_until(const WplSweep *sweep, int64_t time) {
  return time - sweep->focus->range.start - wpl_clock_at(&sweep->warm, time);
}

WplOpen wpl_sweep_opening(WplSweep *sweep, const WplEvent *event, WplKind kind) {
  WplRange range = wpl_sweep_clip(sweep, event);
  return (WplOpen){.event = *event,
                   .end = range.end,
                   .order = sweep->n_opened++,
                   .kind = kind,
                   .idle = wpl_clock_at(&sweep->idle, range.start),
                   .without_kernel = wpl_clock_at(&sweep->without_kernel, range.start)};
}

/* Of two that end together, the inner one was opened later. */
#define CLOSES_BEFORE(a, b) ((a).end != (b).end ? (a).end < (b).end : (a).order > (b).order)
WPL_DEFINE_HEAP(open_heap, WplOpen, CLOSES_BEFORE)

void wpl_sweep_push(WplSweep *sweep, const WplOpen *open) {
  guint size = sweep->open->len;
  open_heap_push((WplOpen *)g_array_set_size(sweep->open, size + 1)->data, size, *open);
}

static void drop_first(GArray *open) {
  guint last = open->len - 1;
  open_heap_replace_first((WplOpen *)open->data, last, g_array_index(open, WplOpen, last));
  g_array_set_size(open, last);
}

static void close_until(WplSweep *sweep, int64_t time) {
  while (sweep->open->len > 0) {
    const WplOpen *first = &g_array_index(sweep->open, WplOpen, 0);
    if (first->end > time)
      break;
    if (wpl_kind_is(first->kind, WPL_KINDS_SCOPES))
      wpl_sweep_close_scope(sweep, first);
    else if (wpl_kind_is(first->kind, WPL_KINDS_CALLS))
      wpl_sweep_close_call(sweep, first);
    else
      wpl_sweep_close_transfer(sweep, first);
    drop_first(sweep->open);
  }
}

/* No rule may promise this time back. */
static void set_aside(WplSweep *sweep, const WplEvent *event) {
  WplRange range = wpl_sweep_clip(sweep, event);
  wpl_clock_cover(&sweep->idle, range);
  wpl_clock_cover(&sweep->without_kernel, range);
  wpl_clock_cover(&sweep->unattended, range);
}

static void open_event(WplSweep *sweep, const WplEvent *event) {
  const WplLabel *label = wpl_session_label(sweep->session, event->label);
  if (wpl_kind_is(label->kind, WPL_KINDS_GPU)) {
    wpl_sweep_open_work(sweep, event, label);
    return;
  }
  const WplLane *lane = wpl_session_lane(sweep->session, event->lane);
  if (lane->row > WPL_ROW_CALLS)
    return;
  WplSweepThread *thread = &sweep->threads[lane->owner];
  gboolean starts_up = label->kind == WPL_KIND_STARTUP || (label->flags & WPL_LABEL_STARTUP) != 0;
  if (starts_up || wpl_sweep_loads_kernel(sweep, event, label)) {
    set_aside(sweep, event);
    wpl_clock_cover(&sweep->warm, wpl_sweep_clip(sweep, event));
    wpl_keep_longest(&sweep->evidence->longest_startup, event);
    if (starts_up)
      return;
  }
  if (label->kind == WPL_KIND_PROFILER) {
    /* On a thread of the profiler's own, it holds nothing up. */
    if (thread->call.label != 0)
      set_aside(sweep, event);
  } else if (wpl_kind_is(label->kind, WPL_KINDS_CALLS)) {
    wpl_sweep_open_call(sweep, event, label, thread);
  } else if (wpl_kind_is(label->kind, WPL_KINDS_SCOPES)) {
    wpl_sweep_open_scope(sweep, event, label->kind, thread);
  }
}

static void finish(WplSweep *sweep) {
  int64_t end = sweep->focus->range.end;
  close_until(sweep, end);
  wpl_sweep_stop_after(sweep, wpl_clock_at(&sweep->idle, end));
  /* With no kernel left to launch, nothing was gained by not waiting: `restart` is dropped. */
  wpl_sweep_end_gap(sweep, end, NULL, sweep->last_launcher, NULL);

  WplEvidence *evidence = sweep->evidence;
  evidence->startup = wpl_sweep_startup_until(sweep, end);
  for (guint i = 0; i < evidence->activities->len; i++) {
    WplActivity *activity = evidence->activities->pdata[i];
    if (activity->last_turn != sweep->turn || sweep->turn == 0)
      activity->closing = (WplCost){0};
    if (sweep->turn == 0)
      activity->opening = (WplCost){0};
  }
}

WplEvidence *wpl_evidence_gather(WplSession *session, const WplFocus *focus, int64_t basis,
                                 GCancellable *cancellable) {
  WplEvidence *evidence = g_new0(WplEvidence, 1);
  evidence->activities = g_ptr_array_new_with_free_func(g_free);
  evidence->cpu_loops = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  evidence->by_key = wpl_activity_table_new();
  evidence->gaps = wpl_gaps_table_new();

  WplId n_threads = wpl_session_count(session, WPL_TABLE_THREADS) + 1;
  WplId n_devices = wpl_session_count(session, WPL_TABLE_DEVICES) + 1;
  g_autofree WplSweepThread *threads = g_new0(WplSweepThread, n_threads);
  g_autofree WplClock *devices = g_new0(WplClock, n_devices);
  g_autofree WplSweepCall *calls = wpl_sweep_calls_new();
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(WplOpen));
  WplClock clock = {.until = focus->range.start};
  WplSweep sweep = {.session = session,
                    .focus = focus,
                    .basis = basis,
                    .evidence = evidence,
                    .records_startup = wpl_records_startup(session),
                    .warm = clock,
                    .idle = clock,
                    .without_kernel = clock,
                    .unattended = clock,
                    .devices = devices,
                    .open = open,
                    .threads = threads,
                    .calls = calls,
                    .gap.number = 1};

  /* Work that an earlier run launched is not counted, but it does keep the GPU busy. */
  WplQuery query = {.range = {focus->range.start, MAX(focus->range.end, focus->counted.end)},
                    .match = WPL_MATCH_OVERLAPS};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, cancellable);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;) {
    close_until(&sweep, event->start);
    open_event(&sweep, event);
  }
  finish(&sweep);

  for (WplId id = 0; id < n_threads; id++)
    g_clear_pointer(&threads[id].scopes, g_array_unref);
  return evidence;
}

void wpl_evidence_free(WplEvidence *evidence) {
  g_ptr_array_unref(evidence->activities);
  g_hash_table_unref(evidence->cpu_loops);
  g_hash_table_unref(evidence->by_key);
  g_hash_table_unref(evidence->gaps);
  g_free(evidence);
}
