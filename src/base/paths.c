#include "base/paths.h"

#include "config.h"

/* WARPLINE_PROGRAM_DIR serves programs that lie elsewhere, such as tests. */
static char *program_folder(void) {
  const char *chosen = g_getenv("WARPLINE_PROGRAM_DIR");
  if (chosen != NULL)
    return g_canonicalize_filename(chosen, NULL);
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  return g_path_get_dirname(program != NULL ? program : ".");
}

/* Installed programs lie in one of two folders of their prefix. A build folder or bundle may have the name of
 * either, but not the other one beside it. */
static char *installation_prefix(const char *folder) {
  static const char *const places[] = {"/" WPL_BIN_DIR, "/" WPL_PRIVATE_DIR};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    if (!g_str_has_suffix(folder, places[i]))
      continue;
    g_autofree char *prefix = g_strndup(folder, strlen(folder) - strlen(places[i]) + 1);
    g_autofree char *other = g_build_filename(prefix, places[1 - i], NULL);
    if (g_file_test(other, G_FILE_TEST_IS_DIR))
      return g_steal_pointer(&prefix);
  }
  return NULL;
}

/* In a build folder or bundle everything lies beside the programs. */
static char *find(const char *beside_programs, const char *under_prefix, const char *name) {
  g_autofree char *folder = program_folder();
  g_autofree char *prefix = installation_prefix(folder);
  g_autofree char *path = prefix != NULL ? g_build_filename(prefix, under_prefix, name, NULL)
                                         : g_build_filename(folder, beside_programs, name, NULL);
  return g_canonicalize_filename(path, NULL);
}

char *wpl_path_of_program(const char *name) {
  return find(".", WPL_BIN_DIR, name);
}

char *wpl_path_of_private(const char *name) {
  return find(".", WPL_PRIVATE_DIR, name);
}

char *wpl_path_of_data(const char *name) {
  return find("data", WPL_DATA_DIR, name);
}

char *wpl_path_of_translations(void) {
  return find("po", WPL_LOCALE_DIR, NULL);
}

char *wpl_path_absolute(const char *path) {
  g_autofree char *here = g_get_current_dir();
  g_autofree char *whole = g_build_filename(g_path_is_absolute(path) ? "/" : here, path, "/", NULL);
  const char *last_step_up = g_strrstr(whole, "/../");
  if (last_step_up == NULL)
    return g_canonicalize_filename(whole, NULL);
  const char *rest = last_step_up + strlen("/../");
  g_autofree char *folder = g_strndup(whole, rest - whole);
  g_autofree char *resolved = realpath(folder, NULL);
  if (resolved == NULL) /* there is no such file, and opening this name says why */
    return g_strndup(whole, strlen(whole) - 1);
  return g_canonicalize_filename(rest + strspn(rest, "/"), resolved);
}
