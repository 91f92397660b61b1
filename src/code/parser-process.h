/* Runs a program that parses sources, such as warpline-cc or Python. */
#pragma once

#include <gio/gio.h>

typedef enum {
  WPL_PARSER_SUCCEEDED,
  WPL_PARSER_MISSING,   /* it, or a library that it needs, is not there */
  WPL_PARSER_FAILED,    /* it gave up or crashed */
  WPL_PARSER_CUT_SHORT, /* it was killed, cancelled or out of time */
} WplParserOutcome;

typedef enum {
  WPL_PARSER_NORMAL,
  WPL_PARSER_IDLE, /* it gets only processors that nothing else wants */
} WplParserPriority;

/* Waits for it, on any thread, and sets `output` if it succeeded. It runs in the root folder. It ignores the
 * signals that are sent to a whole job, is the first to be killed when memory runs out, and ends with this
 * process. SIGCHLD is left to the caller. */
WplParserOutcome wpl_run_parser(const char *const *argv, WplParserPriority priority, guint limit_s,
                                GCancellable *cancellable, char **output);
