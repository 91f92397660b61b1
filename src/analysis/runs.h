/* A session's runs, numbered from 1 by start. There is always at least one: with no marks, the whole session.
 * Runs of one name that mostly overlap, as those of several ranks do, are one run.
 *
 * Like everything in this folder, runs never change once made and may be used from any thread. */
#pragma once

#include "analysis/focus.h"

typedef struct WplRuns WplRuns;

/* Each occurrence of the function or range `entry` is a run. It may be given without its namespace and
 * arguments. NULL or "" means the entry that the session was recorded with, or else its run marks.
 * Fails with WPL_ERROR_NOT_FOUND if `entry` is given and never occurs, or when cancelled.
 * O(runs · log runs); with an entry it reads the blocks that hold it, so use a worker. */
WplRuns *wpl_runs_new(WplSession *session, const char *entry, GCancellable *cancellable, GError **error);
WplRuns *wpl_runs_ref(WplRuns *runs);
void wpl_runs_unref(WplRuns *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplRuns, wpl_runs_unref)

WplSession *wpl_runs_session(const WplRuns *runs); /* kept alive by `runs` */
guint wpl_runs_count(const WplRuns *runs);
gboolean wpl_runs_are_marked(const WplRuns *runs); /* FALSE if the whole session stands in */

/* The run's name, and its start and end on the CPU. O(1). */
const WplRunMark *wpl_runs_mark(const WplRuns *runs, guint number);
/* Whether two runs have the same name, apart from a trailing number. */
gboolean wpl_runs_are_alike(const WplRuns *runs, guint one, guint other);
/* The run, lasting until the GPU work that it launched has ended. O(log n). */
WplFocus wpl_runs_focus(const WplRuns *runs, guint number);
/* The last run that starts at or before `time`, or 0. O(log runs). */
guint wpl_runs_at(const WplRuns *runs, int64_t time);

/* The run to show first, since the first pays for start-up. */
static inline WplFocus wpl_runs_last(const WplRuns *runs) {
  return wpl_runs_focus(runs, wpl_runs_count(runs));
}
