/* The rows of a session that go into an export. Those of a range are only the ones that its events refer to.
 * Secrets are hidden in all of them, since sessions of earlier releases hold some. */
#pragma once

#include "analysis/focus.h"
#include "base/progress.h"

typedef enum {
  WPL_WITH_USED_SOURCES = 1 << 0, /* the text of the files that the events refer to */
  WPL_WITH_ALL_SOURCES = 1 << 1,
  WPL_WITH_COMMAND = 1 << 2, /* with its options, settings and working directory */
  WPL_WITH_EVERYTHING = WPL_WITH_ALL_SOURCES | WPL_WITH_COMMAND,
} WplContentsFlags;

typedef struct WplContents WplContents;

/* Reads the events of the focus, unless that is the whole session. The session must outlive it. */
WplContents *wpl_contents_new(WplSession *session, const WplFocus *focus, WplContentsFlags flags,
                              const WplProgress *progress, GError **error);
void wpl_contents_free(WplContents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplContents, wpl_contents_free)

WplSession *wpl_contents_session(const WplContents *contents);
const WplFocus *wpl_contents_focus(const WplContents *contents);

/* As wpl_walk_events, after the queued work. Without that, a run that waits for earlier ones would find the
 * GPU idle. */
gboolean wpl_contents_walk(const WplContents *contents,
                           void (*on_event)(const WplEvent *event, gpointer user_data), gpointer user_data,
                           const WplProgress *progress, GError **error);

/* The highest id. An export has rows that the session may lack: a mark for its one run, and what it was made
 * from. */
WplId wpl_contents_count(const WplContents *contents, WplTable table);
/* NULL for what is left out. `table` comes before WPL_TABLE_LANES. Rows keep the session's ids. */
const void *wpl_contents_row(const WplContents *contents, WplTable table, WplId id);
GBytes *wpl_contents_source_text(const WplContents *contents, WplId source);
