/* Files that a test makes. They lie in one folder, which is removed when the test program ends. */
#pragma once

#include <glib.h>

/* A path ending in `name`, inside a new empty folder. The string lasts until the program ends. */
const char *wpl_scratch_path(const char *name);
/* The same, with these contents written to it. `length` may be -1. */
const char *wpl_scratch_file(const char *name, const void *contents, gssize length);

/* A new empty folder, with links resolved. The string lasts until the program ends. */
const char *wpl_scratch_folder(void);
/* Writes a file below `folder`, making the folders in `name` as needed. */
void wpl_scratch_put(const char *folder, const char *name, const char *text);

/* Of any file, which must be readable. */
char *wpl_contents_of(const char *path);
gboolean wpl_file_holds(const char *path, const char *text);
