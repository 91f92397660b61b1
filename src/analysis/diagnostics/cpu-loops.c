#include "analysis/diagnostics/cpu-loops.h"

#include "analysis/diagnostics/copies.h"
#include "analysis/summary.h"
#include "base/compare.h"
#include "session/lookup.h"

#define LONG_LOOP_SHARE 0.10
/* An inner loop with this share of its outer loop's time is the same piece of work. */
#define SAME_WORK_SHARE 0.9

#define MOST_OCCURRENCES_READ 200
#define MOST_COPIES_READ 64
/* A copy is next to a loop within a quarter of the loop's length and this. */
#define NEAR_NS 50000

static gboolean is_long(const WplDiagnosis *diagnosis, const WplCpuLoop *loop) {
  return loop != NULL && wpl_share(loop->idle, diagnosis->basis) >= LONG_LOOP_SHARE;
}

static WplCpuLoop *outer_of(const WplDiagnosis *diagnosis, const WplCpuLoop *loop) {
  WplCpuLoop *outer = g_hash_table_lookup(diagnosis->evidence->cpu_loops, GUINT_TO_POINTER(loop->outer));
  return outer != loop && is_long(diagnosis, outer) && outer->longest.start <= loop->starts.end &&
                 wpl_event_duration(&outer->longest) >= wpl_event_duration(&loop->longest)
             ? outer
             : NULL;
}

static gboolean could_be_kernel(const WplDiagnosis *diagnosis, const WplCpuLoop *loop) {
  WplId site = wpl_label(diagnosis, loop->label)->site;
  WplDependency dependency = wpl_session_site(diagnosis->session, site)->dependency;
  return dependency == WPL_DEPENDENCY_NONE || dependency == WPL_DEPENDENCY_SCATTER ||
         dependency == WPL_DEPENDENCY_REDUCTION;
}

static int compare_labels(gconstpointer left, gconstpointer right) {
  WplId a = (*(WplCpuLoop *const *)left)->label, b = (*(WplCpuLoop *const *)right)->label;
  return WPL_COMPARE(a, b);
}

/* A nest is named by its outermost loop, unless the work is in an inner one that is easier to move. */
static WplCpuLoop *loop_to_name(const WplDiagnosis *diagnosis, const GPtrArray *long_loops,
                                WplCpuLoop *outermost) {
  WplCpuLoop *loop = outermost;
  for (guint depth = 0; depth < long_loops->len && loop != NULL && !could_be_kernel(diagnosis, loop);
       depth++) {
    WplCpuLoop *inner = NULL;
    for (guint i = 0; i < long_loops->len; i++) {
      WplCpuLoop *other = long_loops->pdata[i];
      if (outer_of(diagnosis, other) == loop && wpl_share(other->idle, outermost->idle) >= SAME_WORK_SHARE)
        inner = other;
    }
    loop = inner;
  }
  return loop != NULL ? loop : outermost;
}

GPtrArray *wpl_long_cpu_loops(const WplDiagnosis *diagnosis) {
  g_autoptr(GPtrArray) long_loops = g_ptr_array_new();
  GHashTableIter loops;
  gpointer loop;
  for (g_hash_table_iter_init(&loops, diagnosis->evidence->cpu_loops);
       g_hash_table_iter_next(&loops, NULL, &loop);) {
    if (is_long(diagnosis, loop))
      g_ptr_array_add(long_loops, loop);
  }
  g_ptr_array_sort(long_loops, compare_labels);

  GPtrArray *named = g_ptr_array_new();
  for (guint i = 0; i < long_loops->len; i++) {
    if (outer_of(diagnosis, long_loops->pdata[i]) == NULL)
      g_ptr_array_add(named, loop_to_name(diagnosis, long_loops, long_loops->pdata[i]));
  }
  return named;
}

/* How long the program was held up by this copy alone. */
static int64_t time_of_copy(const WplDiagnosis *diagnosis, const WplEvent *copy) {
  WplRange range = wpl_event_range(copy);
  WplEvent call;
  if (wpl_session_call_of(diagnosis->session, copy, &call))
    range = (WplRange){MIN(call.start, copy->start), MAX(call.end, copy->end)};
  WplTimes times = wpl_session_times(diagnosis->session, range);
  return MAX(0, wpl_range_duration(range) - times.ns[WPL_TIME_KERNELS] - times.ns[WPL_TIME_STARTUP]);
}

/* Walks away from the loop over the GPU's work, until a kernel or a pause. `copies->starts` keeps an earlier
 * occurrence's copies from being counted again. */
static void add_copies_next_to(const WplDiagnosis *diagnosis, const WplEvent *loop,
                               WplCopyDirection direction, WplLoopCopies *copies) {
  gboolean before = direction == WPL_COPY_DEVICE_TO_HOST;
  int64_t near = wpl_event_duration(loop) / 4 + NEAR_NS, edge = before ? loop->start : loop->end;
  WplRange focus = diagnosis->focus->range;
  int64_t earliest = MAX(focus.start, copies->starts.end);
  WplQuery query = {.range = before ? (WplRange){earliest, loop->start + wpl_event_duration(loop) / 2}
                                    : (WplRange){MAX(earliest, loop->end), focus.end},
                    .kinds = WPL_KINDS_GPU,
                    .process = wpl_session_lane_process(diagnosis->session, loop->lane),
                    .backwards = before};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(diagnosis->session, &query, diagnosis->cancellable);
  const WplEvent *work;
  for (int n = 0; n < MOST_COPIES_READ && (work = wpl_cursor_next(cursor)) != NULL; n++) {
    const WplLabel *label = wpl_label(diagnosis, work->label);
    if (label->kind != WPL_KIND_COPY || (before ? edge - work->end : work->start - edge) > near)
      break;
    edge = before ? MIN(edge, work->start) : work->end;
    if (label->direction != direction || work->value < WPL_LARGE_COPY_BYTES)
      continue;
    copies->count++;
    copies->bytes += MIN(work->value, INT64_MAX / MOST_OCCURRENCES_READ / MOST_COPIES_READ);
    copies->time += time_of_copy(diagnosis, work);
    wpl_keep_longest(&copies->longest, work);
    wpl_range_include(&copies->starts, work->start);
  }
}

static int64_t scaled(int64_t value, double factor) {
  return (int64_t)MIN(value * factor, 0x1p62);
}

WplLoopCopies wpl_copies_next_to(const WplDiagnosis *diagnosis, const WplCpuLoop *loop,
                                 WplCopyDirection direction) {
  g_autoptr(WplLabelSet) labels = wpl_label_set_new(diagnosis->session);
  wpl_label_set_add(labels, loop->label);
  WplQuery query = {.range = loop->starts, .labels = labels};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(diagnosis->session, &query, diagnosis->cancellable);
  WplLoopCopies copies = {0};
  int64_t n_read = 0;
  for (const WplEvent *event; n_read < MOST_OCCURRENCES_READ && (event = wpl_cursor_next(cursor)) != NULL;
       n_read++)
    add_copies_next_to(diagnosis, event, direction, &copies);

  if (copies.count > 0 && loop->count > n_read) {
    double factor = wpl_share(loop->count, n_read);
    copies.count = scaled(copies.count, factor);
    copies.bytes = scaled(copies.bytes, factor);
    copies.time = scaled(copies.time, factor);
    wpl_range_include(&copies.starts, loop->starts.end);
  }
  return copies;
}
