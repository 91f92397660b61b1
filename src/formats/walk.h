/* What belongs to an export of a focus. */
#pragma once

#include "analysis/focus.h"
#include "base/progress.h"

/* Calls `on_event` for each event that the focus counts, by start, then for each counter's intervals, clipped
 * to it. Fails when cancelled, or if the session turns out to be damaged. */
gboolean wpl_walk_events(WplSession *session, const WplFocus *focus,
                         void (*on_event)(const WplEvent *event, gpointer user_data), gpointer user_data,
                         const WplProgress *progress, GError **error);
/* The GPU work of earlier runs that is still queued or running when a run's code begins. */
void wpl_walk_queued_work(WplSession *session, const WplFocus *focus,
                          void (*on_event)(const WplEvent *event, gpointer user_data), gpointer user_data,
                          GCancellable *cancellable);
/* The same in two parts: where to look for it, which may be an empty range, and the test of what is there. */
WplFocus wpl_focus_of_queued_work(const WplFocus *focus);
gboolean wpl_is_queued_work(WplSession *session, const WplFocus *queued, const WplEvent *work);
void wpl_walk_counters(WplSession *session, const WplFocus *focus,
                       void (*on_interval)(const WplEvent *interval, gpointer user_data), gpointer user_data,
                       GCancellable *cancellable);

/* Reports that an export has come as far as `time`. */
gboolean wpl_walk_step(const WplFocus *focus, int64_t time, const WplProgress *progress, GError **error);
