/* Which recordings an export or a merged session holds. A recording is known by a digest of its streams, so
 * another profiler's trace needs no mark of its own. */
#pragma once

#include "analysis/focus.h"

/* Never 0. It is the same for a trace and for its import. O(lanes). */
int64_t wpl_session_digest(WplSession *session);
/* WplMadeFrom: the session's rows, or else one for the session itself, cut down to the focus. */
GArray *wpl_made_from(WplSession *session, int64_t digest, const WplFocus *focus);
/* Whether the pieces of some recording among those rows may leave time out between them. */
gboolean wpl_made_from_has_gaps(GArray *rows);
