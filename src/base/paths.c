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

/* Installed programs lie in PREFIX/bin; in a build folder or bundle everything lies beside them. */
static char *find(const char *beside_programs, const char *under_prefix, const char *name) {
  g_autofree char *folder = program_folder();
  g_autofree char *path = g_str_has_suffix(folder, "/bin")
                              ? g_build_filename(folder, "..", under_prefix, name, NULL)
                              : g_build_filename(folder, beside_programs, name, NULL);
  return g_canonicalize_filename(path, NULL);
}

char *wpl_path_of_program(const char *name) {
  return find(".", "bin", name);
}

char *wpl_path_of_private(const char *name) {
  return find(".", WPL_PRIVATE_DIR, name);
}

char *wpl_path_of_data(const char *name) {
  return find("data", WPL_DATA_DIR, name);
}
