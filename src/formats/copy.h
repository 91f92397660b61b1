/* Writes sessions anew, to trim one or merge several. Linear in the rows and in the events copied. */
#pragma once

#include "analysis/focus.h"
#include "session/writer.h"

/* The whole events that the focus counts, and the runs that start in it. */
gboolean wpl_copy_part(WplSession *session, const WplFocus *focus, WplWriter *writer,
                       const WplProgress *progress, GError **error);

/* All of each WplSession, on the wall clock. */
gboolean wpl_copy_merged(GPtrArray *sessions, WplWriter *writer, const WplProgress *progress, GError **error);
