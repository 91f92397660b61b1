#include "scene/phases.h"

#include "session/lookup.h"

#define MOST_DEPTH 64
#define RESOLUTION 128
#define MOST_PHASES 400
#define MOST_FOREIGN_WORK 32 /* passed over at each end of a phase */

static gboolean splits(WplSession *session, WplId lane, WplRange range) {
  int64_t whole = wpl_range_duration(range);
  g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(WplSpan));
  wpl_session_spans(session, lane, range, MAX(1, (double)whole / RESOLUTION), WPL_FETCH_WAIT, spans);
  guint n_parts = 0, n_large = 0;
  WplId first_large = 0;
  for (guint i = 0; i < spans->len; i++) {
    const WplSpan *span = &g_array_index(spans, WplSpan, i);
    int64_t length = span->shared ? 0 : wpl_range_overlap((WplRange){span->start, span->end}, range);
    n_parts += length > whole / RESOLUTION;
    /* A run may begin and end in the same function. */
    if (length > whole / 20 && span->label != first_large && n_large++ == 0)
      first_large = span->label;
  }
  return n_parts >= 3 || n_large >= 2;
}

WplId wpl_find_phase_lane(WplSession *session, WplLanes lanes, WplRange range) {
  for (WplId i = 0; i < MIN(lanes.count, MOST_DEPTH); i++)
    if (splits(session, lanes.first + i, range))
      return lanes.first + i;
  return 0;
}

/* Traces that do not name PyTorch's autograd thread still name its operators. */
static gboolean is_autograd(WplSession *session, WplId thread, int64_t time) {
  WplLanes lanes = wpl_session_lanes(session, WPL_TRACK_FUNCTIONS, thread);
  WplEvent outer;
  return strstr(wpl_session_thread(session, thread)->name, "autograd") != NULL ||
         (lanes.count > 0 && wpl_session_event_at(session, lanes.first, time, 0, &outer) &&
          g_str_has_prefix(wpl_session_label(session, outer.label)->name, "autograd::"));
}

/* The backward pass runs on a thread of its own, while its caller waits. */
static gboolean works_for(WplSession *session, const WplEvent *work, WplId thread) {
  WplEvent call;
  if (!wpl_session_call_of(session, work, &call))
    return FALSE;
  WplId launcher = wpl_session_lane(session, call.lane)->owner;
  return launcher == thread || is_autograd(session, launcher, call.start);
}

static gboolean find_work(WplSession *session, const WplQuery *query, WplId thread, WplEvent *found) {
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, query, NULL);
  const WplEvent *work;
  for (int i = 0; i < MOST_FOREIGN_WORK && (work = wpl_cursor_next(cursor)) != NULL; i++) {
    if (works_for(session, work, thread)) {
      *found = *work;
      return TRUE;
    }
  }
  return FALSE;
}

/* The CPU may be far ahead, so the phases whose work is in `range` may lie well before it. */
static WplRange launch_times(WplSession *session, WplQuery work, WplRange range) {
  work.range = range;
  work.match = WPL_MATCH_OVERLAPS;
  int64_t launched[2];
  for (int backwards = FALSE; backwards <= TRUE; backwards++) {
    work.backwards = backwards;
    g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &work, NULL);
    const WplEvent *event = wpl_cursor_next(cursor);
    if (event == NULL || event->launched == WPL_NO_TIME)
      return range;
    launched[backwards] = event->launched;
  }
  return (WplRange){MIN(range.start, MIN(launched[0], launched[1])), MAX(launched[0], launched[1]) + 1};
}

void wpl_phases_on_device(WplSession *session, WplId lane, WplId device, WplRange range, GArray *spans) {
  WplId thread = wpl_session_lane(session, lane)->owner;
  WplQuery work = {.match = WPL_MATCH_LAUNCHED_IN,
                   .kinds = WPL_KINDS_GPU,
                   .process = wpl_session_thread(session, thread)->process,
                   .device = device};
  WplQuery query = {launch_times(session, work, range), WPL_MATCH_OVERLAPS, .lane = lane};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, NULL);
  g_autoptr(GArray) phases = g_array_new(FALSE, FALSE, sizeof(WplEvent));
  for (const WplEvent *phase; phases->len <= MOST_PHASES && (phase = wpl_cursor_next(cursor)) != NULL;)
    g_array_append_vals(phases, phase, 1);

  if (phases->len > MOST_PHASES) {
    g_array_append_vals(spans, &(WplSpan){range.start, range.end, .shared = TRUE}, 1);
    return;
  }

  int64_t taken = INT64_MIN;
  for (guint i = 0; i < phases->len; i++) {
    const WplEvent *phase = &g_array_index(phases, WplEvent, i);
    WplQuery from_end = work;
    work.range = from_end.range = wpl_event_range(phase);
    from_end.backwards = TRUE;
    WplEvent first, last;
    if (!find_work(session, &work, thread, &first) || !find_work(session, &from_end, thread, &last))
      continue;
    /* Phases may overlap on different streams. The earlier one keeps its time. */
    WplSpan span = {MAX(first.start, taken), MAX(first.end, last.end), 0, phase->label, FALSE, 255, 255};
    if (span.end > span.start)
      g_array_append_val(spans, span);
    taken = MAX(taken, span.end);
  }
}
