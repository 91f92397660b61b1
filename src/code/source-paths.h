/* The paths by which compilers and generators name files of code. */
#pragma once

#include <glib.h>

/* Whether a path is in the system's, the toolkit's or a compiler's own files rather than the user's. */
gboolean wpl_path_is_library(const char *path);

/* "/app/build/../a.cu" becomes "/app/a.cu", so that a file is one source however each tool spells it.
 * Relative paths, libraries' paths and those whose ".." lies behind a symbolic link come back as they are. */
char *wpl_path_tidy(const char *path);

/* How many of their last components two paths share. */
guint wpl_path_common_tail(const char *a, const char *b);
