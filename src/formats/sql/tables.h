/* A session as ordinary SQL tables: `events`, `counter_values`, and the plain tables with their text and
 * words written out. */
#pragma once

#include "formats/sql/events.h"

#define WPL_ROWS_APPLICATION_ID 0x57504c52 /* "WPLR": the file that wpl_sql_save writes */

/* A database in memory. It copies the plain tables and the counters; events are read when asked for.
 * The session and `progress` must outlive it. */
sqlite3 *wpl_sql_open(WplSession *session, const WplFocus *focus, const WplProgress *progress);

/* Writes the same tables, and the stored sources, to the empty file `path`. */
gboolean wpl_sql_save(WplSession *session, const WplFocus *focus, const char *path,
                      const WplProgress *progress, GError **error);
