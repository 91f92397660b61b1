/* The timeline as a PNG file, with no display. */
#pragma once

#include "session/reader.h"

/* Draws `range` in light colours, with the rows as the window first shows them and its findings flagged.
 * Reads the range's events, and waits for them. */
gboolean wpl_timeline_export_png(WplSession *session, WplRange range, const char *path, GError **error);
