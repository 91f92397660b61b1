#include "formats/walk.h"

#include <glib/gi18n.h>

#define EVENTS_PER_STEP 8192

gboolean wpl_walk_step(const WplFocus *focus, int64_t time, const WplProgress *progress, GError **error) {
  double fraction = (double)(time - focus->range.start) / (double)MAX(1, wpl_range_duration(focus->range));
  return wpl_progress_step(progress, _("Copying events"), CLAMP(fraction, 0, 1), error);
}

WplFocus wpl_focus_of_queued_work(const WplFocus *focus) {
  WplRange wait = {focus->counted.start, focus->run != 0 ? focus->range.start : focus->counted.start};
  return (WplFocus){wait, wait, WPL_MATCH_OVERLAPS};
}

gboolean wpl_is_queued_work(WplSession *session, const WplFocus *queued, const WplEvent *work) {
  return wpl_event_launch_time(work, wpl_session_lane(session, work->lane)) < queued->counted.start;
}

void wpl_walk_queued_work(WplSession *session, const WplFocus *focus,
                          void (*on_event)(const WplEvent *event, gpointer user_data), gpointer user_data,
                          GCancellable *cancellable) {
  WplFocus queued = wpl_focus_of_queued_work(focus);
  if (queued.counted.end <= queued.counted.start)
    return;
  WplQuery query = wpl_focus_query(&queued, WPL_KINDS_GPU);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, cancellable);
  for (const WplEvent *work; (work = wpl_cursor_next(cursor)) != NULL;)
    if (wpl_is_queued_work(session, &queued, work))
      on_event(work, user_data);
}

void wpl_walk_counters(WplSession *session, const WplFocus *focus,
                       void (*on_interval)(const WplEvent *interval, gpointer user_data), gpointer user_data,
                       GCancellable *cancellable) {
  for (WplId counter = 1; counter <= wpl_session_count(session, WPL_TABLE_COUNTERS); counter++) {
    WplLanes lanes = wpl_session_lanes(session, WPL_TRACK_COUNTER, counter);
    if (lanes.count == 0)
      continue;
    WplQuery query = {.range = focus->range, .match = WPL_MATCH_OVERLAPS, .lane = lanes.first};
    g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, cancellable);
    for (const WplEvent *found; (found = wpl_cursor_next(cursor)) != NULL;) {
      WplEvent interval = *found;
      interval.start = MAX(interval.start, focus->range.start);
      interval.end = MIN(interval.end, focus->range.end);
      on_interval(&interval, user_data);
    }
  }
}

gboolean wpl_walk_events(WplSession *session, const WplFocus *focus,
                         void (*on_event)(const WplEvent *event, gpointer user_data), gpointer user_data,
                         const WplProgress *progress, GError **error) {
  GCancellable *cancellable = wpl_progress_cancellable(progress);
  WplQuery query = wpl_focus_query(focus, WPL_KINDS_ALL);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, cancellable);
  int64_t count = 0;
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL; count++) {
    if (count % EVENTS_PER_STEP == 0 && !wpl_walk_step(focus, event->start, progress, error))
      return FALSE;
    on_event(event, user_data);
  }
  wpl_walk_counters(session, focus, on_event, user_data, cancellable);
  return wpl_walk_step(focus, focus->range.end, progress, error) && wpl_session_check(session, error);
}
