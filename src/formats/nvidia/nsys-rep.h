/* The reports of Nsight Systems are in a closed format, which only its own `nsys export` can read. */
#pragma once

#include "base/progress.h"

/* `head` is the start of a file, ending in a NUL. */
gboolean wpl_is_nsys_rep(const char *head);

/* Runs the `nsys` on the PATH, and returns the path of the SQLite file that it wrote in `folder`. Without
 * one, the error gives the command to run elsewhere. */
char *wpl_export_nsys_rep(const char *path, const char *folder, const WplProgress *progress, GError **error);
