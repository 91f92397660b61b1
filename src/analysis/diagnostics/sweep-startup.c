/* Most profilers do not record the loading of a kernel, so it shows only as a first launch that takes far too
 * long. */
#include "analysis/diagnostics/sweep.h"

#include "session/lookup.h"

#define LEAST_KERNEL_LOADING_NS 1000000

gboolean wpl_records_startup(WplSession *session) {
  for (WplId lane = 1; lane <= wpl_session_count(session, WPL_TABLE_LANES); lane++) {
    if (wpl_kind_is(WPL_KIND_STARTUP, wpl_session_lane(session, lane)->kinds))
      return TRUE;
  }
  return FALSE;
}

static gboolean launches_new_kernel(const WplSweep *sweep, const WplEvent *call) {
  g_autoptr(GArray) work = wpl_session_work_of(sweep->session, call);
  if (work->len != 1)
    return FALSE;
  g_autoptr(WplLabelSet) labels = wpl_label_set_new(sweep->session);
  wpl_label_set_add(labels, g_array_index(work, WplEvent, 0).label);
  WplQuery query = {.range = {0, call->start},
                    .labels = labels,
                    .process = wpl_session_lane_process(sweep->session, call->lane)};
  g_autoptr(WplCursor) earlier = wpl_cursor_new(sweep->session, &query, NULL);
  return wpl_cursor_next(earlier) == NULL;
}

gboolean wpl_sweep_loads_kernel(const WplSweep *sweep, const WplEvent *call, const WplLabel *label) {
  /* With the GPU at work, a long launch may be waiting for room in the queue. */
  return !sweep->records_startup && label->kind == WPL_KIND_CALL_LAUNCH &&
         wpl_event_duration(call) >= LEAST_KERNEL_LOADING_NS && sweep->idle.until <= call->start &&
         launches_new_kernel(sweep, call);
}
