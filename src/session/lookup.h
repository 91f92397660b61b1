/* Finds single events. Each takes O(log n) for each lane that it looks at, and returns FALSE if there is
 * none. */
#pragma once

#include "session/reader.h"

/* Neighbours in a lane are at index - 1 and index + 1. */
gboolean wpl_session_event(WplSession *session, WplId lane, uint64_t index, WplEvent *event);

/* The event under way at `time`; failing that, the longest within `tolerance` of it. For a device's lane this
 * gives the stream's event that is drawn there. */
gboolean wpl_session_event_at(WplSession *session, WplId lane, int64_t time, int64_t tolerance,
                              WplEvent *event);

/* The innermost scope (WPL_KINDS_SCOPES) or call of `kinds` around a CPU event, on its thread. `outer` may be
 * `inner`. */
gboolean wpl_session_enclosing(WplSession *session, const WplEvent *inner, WplKinds kinds, WplEvent *outer);

/* The outermost call that launched this GPU work. */
gboolean wpl_session_call_of(WplSession *session, const WplEvent *work, WplEvent *call);

/* The GPU work that a call launched, as WplEvent by start; a graph launch has many. May be empty. */
GArray *wpl_session_work_of(WplSession *session, const WplEvent *call);

/* When the GPU work launched in `range` has ended; never before range.end. */
int64_t wpl_session_launched_until(WplSession *session, WplRange range);
