/* Most profilers record no start-up, so it shows only as a call that takes far too long. */
#include "analysis/diagnostics/sweep.h"

#include "session/lookup.h"

#include <string.h>

#define LEAST_CONTEXT_CREATION_NS 20000000
#define LEAST_KERNEL_LOADING_NS 1000000

gboolean wpl_records_startup(WplSession *session) {
  for (WplId lane = 1; lane <= wpl_session_count(session, WPL_TABLE_LANES); lane++) {
    if (wpl_kind_is(WPL_KIND_STARTUP, wpl_session_lane(session, lane)->kinds))
      return TRUE;
  }
  return FALSE;
}

static gboolean any_kernel_before(const WplSweep *sweep, const WplEvent *call, const WplLabelSet *labels) {
  WplQuery query = {.range = {0, call->start},
                    .kinds = WPL_KINDS(WPL_KIND_KERNEL),
                    .labels = labels,
                    .process = wpl_session_lane_process(sweep->session, call->lane)};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(sweep->session, &query, NULL);
  return wpl_cursor_next(cursor) != NULL;
}

static gboolean launches_new_kernel(const WplSweep *sweep, const WplEvent *call) {
  g_autoptr(GArray) work = wpl_session_work_of(sweep->session, call);
  if (work->len != 1)
    return FALSE;
  g_autoptr(WplLabelSet) labels = wpl_label_set_new(sweep->session);
  wpl_label_set_add(labels, g_array_index(work, WplEvent, 0).label);
  return !any_kernel_before(sweep, call, labels);
}

gboolean wpl_sweep_looks_like_startup(const WplSweep *sweep, const WplEvent *call, const WplLabel *label) {
  int64_t duration = wpl_event_duration(call);
  /* With the GPU at work, a long call may be waiting for it. */
  if (sweep->records_startup || duration < LEAST_KERNEL_LOADING_NS || sweep->idle.until > call->start ||
      !wpl_kind_is(label->kind, WPL_KINDS_CALLS))
    return FALSE;
  if (label->kind == WPL_KIND_CALL_LAUNCH)
    return launches_new_kernel(sweep, call);
  /* Pinning host memory is slow in its own right. */
  gboolean is_quick_when_warm =
      label->kind == WPL_KIND_CALL_OTHER ||
      (label->kind == WPL_KIND_CALL_ALLOCATION && strstr(label->name, "Host") == NULL);
  return is_quick_when_warm && duration >= LEAST_CONTEXT_CREATION_NS && !any_kernel_before(sweep, call, NULL);
}
