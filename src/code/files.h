/* Finds the files that line tables and tags name, and reads each once. */
#pragma once

#include "code/origins.h"
#include "code/source-paths.h"

typedef struct {
  char *path; /* absolute if found; else as it was named */
  /* These are NULL if it was not found. */
  GBytes *text;
  WplLines *lines;
  WplOrigins *origins;
  gboolean is_notes; /* made up: see WPL_ORIGIN_NOTES. `path` is then its English title */
} WplCodeFile;

typedef struct WplCodeFiles WplCodeFiles;

/* Relative paths start from `directory`. `source_dirs` may be NULL; they are searched with their subfolders
 * for what is not where it should be. If `confined`, nothing outside them is read, through links or
 * otherwise. */
WplCodeFiles *wpl_code_files_new(const char *directory, const char *const *source_dirs, gboolean confined);
void wpl_code_files_free(WplCodeFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplCodeFiles, wpl_code_files_free)

/* Never NULL, and the same pointer for the same file. It lives as long as `files`. */
const WplCodeFile *wpl_code_files_find(WplCodeFiles *files, const char *path);

/* The file that `generated` calls `name` in its origins. Generators leave folders out, so this also looks
 * beside it and in the folders above, where the source of codegen/lib/NAME/NAME.cu lies. */
const WplCodeFile *wpl_code_files_find_origin(WplCodeFiles *files, const WplCodeFile *generated,
                                              const char *name);
