/* Finds the loops in the files of the user's that stacks were seen in. */
#pragma once

#include "code/loop-parses.h"
#include "session/writer.h"

typedef struct {
  WplWriter *writer;
  WplCodeFiles *files;
  WplLoopParses *parses;     /* those that were started earlier, or NULL */
  const char *python;        /* the interpreter that may be run, or NULL for python3 */
  gboolean leaves_notes;     /* those that cannot be made here, to the machine that the session is for */
  GCancellable *cancellable; /* may be NULL */
} WplLoopSearch;

static inline gboolean wpl_source_is_unread(const WplSource *source) {
  return *source->path != '\0' && *source->digest == '\0';
}

/* Adds a thread's time to `times`, an array of int64_t by site. The other two hold WplStretch. */
void wpl_count_time_outside_calls(GArray *times, const GArray *stretches, const GArray *calls);

/* Returns a table from each source that was unread so far to an array of WplSite, outer loops first. */
GHashTable *wpl_find_source_loops(const WplLoopSearch *search, const GArray *times);
