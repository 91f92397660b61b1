#include "support/scratch.h"

#include <ftw.h>
#include <glib/gstdio.h>

static char *root;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  return remove(path);
}

static void remove_root(void) {
  if (getpid() == owner)
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *wpl_scratch_path(const char *name) {
  static int count;
  if (root == NULL) {
    root = g_dir_make_tmp("warpline-test-XXXXXX", NULL);
    g_assert_nonnull(root);
    owner = getpid();
    atexit(remove_root);
  }
  g_autofree char *path = g_strdup_printf("%s/%d/%s", root, ++count, name);
  g_autofree char *folder = g_path_get_dirname(path);
  g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
  return g_intern_string(path);
}

const char *wpl_scratch_file(const char *name, const void *contents, gssize length) {
  const char *path = wpl_scratch_path(name);
  g_assert_true(g_file_set_contents_full(path, contents, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}

const char *wpl_scratch_folder(void) {
  g_autofree char *folder = g_path_get_dirname(wpl_scratch_path("any"));
  g_autofree char *resolved = realpath(folder, NULL);
  return g_intern_string(resolved);
}

void wpl_scratch_put(const char *folder, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname(path);
  g_assert_no_errno(g_mkdir_with_parents(parent, 0700));
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

char *wpl_contents_of(const char *path) {
  char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  return text;
}

gboolean wpl_file_holds(const char *path, const char *text) {
  g_autofree char *bytes = NULL;
  gsize length = 0;
  g_assert_true(g_file_get_contents(path, &bytes, &length, NULL));
  return memmem(bytes, length, text, strlen(text)) != NULL;
}
