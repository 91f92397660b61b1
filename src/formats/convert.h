/* Tells what a file is by its content, and has its importer read it. Messages name the file. */
#pragma once

#include "base/progress.h"
#include "session/writer.h"

typedef enum {
  WPL_FILE_TRACE,
  WPL_FILE_EXPORT, /* Warpline's own, in Chrome's format or as SQL tables */
  WPL_FILE_SESSION,
} WplFileSort;

/* Fails if the file cannot be read, or is plainly neither a session nor a trace. */
gboolean wpl_inspect_file(const char *path, WplFileSort *sort, GError **error);

/* Gives the writer all that is in a trace, and leaves it unfinished. */
gboolean wpl_convert_trace(const char *path, WplWriter *writer, const WplProgress *progress, GError **error);

/* Says which file a message about "it" means. */
void wpl_name_file_in_error(GError **error, const char *path);
