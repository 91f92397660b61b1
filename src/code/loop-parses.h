/* Runs wpl_source_loops for several files side by side, and keeps the answers while the files stay the same.
 * Any thread may use it. */
#pragma once

#include "code/files.h"
#include "code/parser-process.h"

/* Clang takes seconds for a file, so only those that matter are given to it. */
#define WPL_MAX_PARSED_FILES 8

static inline gboolean wpl_is_worth_parsing(int64_t time_ns, int64_t busiest_time_ns) {
  return time_ns >= 20000000 && time_ns >= busiest_time_ns / 100;
}

typedef struct WplLoopParses WplLoopParses;

WplLoopParses *wpl_loop_parses_new(void);
/* Kills the parses that still run, and those that start later. Freeing does that too, and waits for them. */
void wpl_loop_parses_cancel(WplLoopParses *parses);
void wpl_loop_parses_free(WplLoopParses *parses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplLoopParses, wpl_loop_parses_free)

/* Does nothing if this text's loops are known, or were asked for at this priority. An idle parse may never
 * get a processor, and only root could raise its priority, so a normal one runs beside it. */
void wpl_loop_parses_start(WplLoopParses *parses, const WplCodeFile *file, WplParserPriority priority);
gboolean wpl_loop_parses_are_running(WplLoopParses *parses);

/* As wpl_source_loops, for a file that was started at the normal priority. */
GArray *wpl_loop_parses_wait(WplLoopParses *parses, const WplCodeFile *file, GCancellable *cancellable,
                             const char **reason);
