/* The virtual tables `session_NAME`: one row an event, in the order of start. Conditions on start_ns,
 * duration_ns, kind, name, label, thread and stream are handed to the cursor, which skips the blocks that
 * cannot match. */
#pragma once

#include "analysis/focus.h"
#include "base/progress.h"
#include "session/database.h"

/* "events", a table for each track that queries pass over unless asked, such as "samples", and "queued_work"
 * for what wpl_walk_queued_work gives. */
GStrv wpl_sql_event_tables(void);

/* The table holds what `focus` counts. The session and `progress` must outlive the connection. */
void wpl_sql_add_events(sqlite3 *connection, const char *name, WplSession *session, const WplFocus *focus,
                        const WplProgress *progress);
