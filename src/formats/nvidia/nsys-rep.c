#include "formats/nvidia/nsys-rep.h"

#include "base/error.h"
#include "base/paths.h"

#include <glib/gi18n.h>

gboolean wpl_is_nsys_rep(const char *head) {
  return g_str_has_prefix(head, "NVIDIA Tegra Profiler Report");
}

char *wpl_export_nsys_rep(const char *path, const char *folder, const WplProgress *progress, GError **error) {
  g_autofree char *nsys = g_find_program_in_path("nsys");
  if (nsys == NULL) {
    g_autofree char *quoted = g_shell_quote(path);
    g_set_error(
        error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
        _("%s is a report of Nsight Systems, which only its own “nsys” can read, and that is not on the "
          "PATH. Run this where it is installed, then open the .sqlite file:\n"
          "nsys export --type sqlite %s"),
        path, quoted);
    return NULL;
  }
  if (!wpl_progress_step(progress, _("Converting the report with nsys"), -1, error))
    return NULL;

  /* nsys goes by the name's ending, and a name could pass for an option. */
  g_autofree char *absolute = wpl_path_absolute(path);
  g_autoptr(GFile) link = g_file_new_build_filename(folder, "report.nsys-rep", NULL);
  g_autofree char *exported = g_build_filename(folder, "report.sqlite", NULL);
  if (!g_file_make_symbolic_link(link, absolute, NULL, error))
    return NULL;
  g_autoptr(GSubprocess) child =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE, error, nsys,
                       "export", "--type", "sqlite", "--output", exported, g_file_peek_path(link), NULL);
  if (child == NULL)
    return NULL;
  g_autoptr(GBytes) complaints = NULL;
  if (!g_subprocess_communicate(child, NULL, wpl_progress_cancellable(progress), NULL, &complaints, error)) {
    g_subprocess_force_exit(child);
    g_subprocess_wait(child, NULL, NULL);
    return NULL;
  }
  if (g_subprocess_get_successful(child) && g_file_test(exported, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&exported);

  gsize length;
  const char *bytes = g_bytes_get_data(complaints, &length);
  g_autofree char *text = g_utf8_make_valid(length > 0 ? bytes : "", (gssize)length);
  g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED,
              _("nsys could not export %s. It must be at least as new as the one that made the report.\n%s"),
              path, g_strstrip(text));
  return NULL;
}
