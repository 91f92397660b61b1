/* A folder of files for one test. */
#pragma once

#include "support/scratch.h"

#include <stdlib.h>

/* With links resolved, as the paths under test are. */
static inline char *wpl_project_new(void) {
  g_autofree char *folder = g_path_get_dirname(wpl_scratch_path("any"));
  return realpath(folder, NULL);
}

static inline void wpl_project_put(const char *project, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(project, name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}
