#pragma once

#include "code/parser-process.h"
#include "session/writer.h"

/* Tells from the source why each loop is serial, for the loops that have a file and a line but no such note,
 * and moves their sites to the loop's own lines. Call it after wpl_link_sources: it reads only the files that
 * that accepted. Relative paths start at `directory`, or at the current one for NULL. Runs warpline-cc once a
 * file, which takes seconds for CUDA. Fails only when cancelled; a loop that cannot be analysed gets
 * WPL_DEPENDENCY_UNKNOWN and the reason.
 */
gboolean wpl_add_loop_notes(WplWriter *writer, const char *directory, const WplProgress *progress,
                            GError **error);

/* Every loop of a C, C++ or CUDA file, outer ones first, as WplSite with their function, lines and
 * dependency. Their texts last for good. `path` is absolute. NULL if the file cannot be analysed, and
 * `reason` then says why. Runs warpline-cc, which takes seconds for CUDA, so ask only where the answer is
 * worth that. */
GArray *wpl_source_loops(const char *path, WplParserPriority priority, GCancellable *cancellable,
                         const char **reason);
