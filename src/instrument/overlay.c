#include "instrument/overlay.h"

#include "base/error.h"
#include "base/paths.h"
#include "instrument/overlay-protocol.h"
#include "instrument/rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static void close_descriptor(gpointer descriptor) {
  close(*(int *)descriptor);
}

/* Returns `descriptor`, which stays open as long as the array does. */
static int hold(GArray *descriptors, int descriptor, const char *path, GError **error) {
  if (descriptor < 0)
    g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED, _("Cannot open %s: %s."), path, g_strerror(errno));
  else
    g_array_append_val(descriptors, descriptor);
  return descriptor;
}

static int hold_copy(GArray *descriptors, const WplPlan *plan, const WplPlannedFile *file, GError **error) {
  int copy = hold(descriptors, memfd_create("warpline", MFD_CLOEXEC), file->path, error);
  if (copy < 0)
    return -1;
  g_autoptr(GString) text = wpl_rewrite(plan, file);
  if (write(copy, text->str, text->len) != (ssize_t)text->len) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED, _("There is no memory for a copy of %s."), file->path);
    return -1;
  }
  /* For __TIMESTAMP__ and `#pragma GCC dependency`. */
  futimens(copy, (struct timespec[]){file->status.st_atim, file->status.st_mtim});
  return copy;
}

static gboolean set_environment(GSubprocessLauncher *launcher, const WplPlan *plan, GArray *descriptors,
                                int witness, GError **error) {
  g_autofree char *self = g_file_read_link("/proc/self", error);
  if (self == NULL)
    return FALSE;
  g_autoptr(GString) overlay = g_string_new(NULL);
  g_string_printf(overlay, "/proc/%s/fd %d", self, witness);
  for (guint i = 0; i < plan->files->len; i++) {
    const WplPlannedFile *file = plan->files->pdata[i];
    if (file->marks->len == 0 && file->given_as == NULL)
      continue;
    int copy = hold_copy(descriptors, plan, file, error);
    if (copy < 0)
      return FALSE;
    g_string_append_printf(overlay, WPL_OVERLAY_KEY_FORMAT "%d", (uintmax_t)file->status.st_dev,
                           (uintmax_t)file->status.st_ino, copy);
  }

  /* By descriptor, since LD_PRELOAD cannot hold a path with a space in it. */
  g_autofree char *path = wpl_path_of_private(WPL_OVERLAY_LIBRARY);
  int library = hold(descriptors, open(path, O_RDONLY | O_CLOEXEC), path, error);
  if (library < 0)
    return FALSE;
  const char *others = g_getenv("LD_PRELOAD");
  g_autofree char *preload =
      g_strdup_printf("%s /proc/%s/fd/%d", others != NULL ? others : "", self, library);
  g_subprocess_launcher_setenv(launcher, "LD_PRELOAD", preload, TRUE);
  g_subprocess_launcher_setenv(launcher, WPL_OVERLAY_VARIABLE, overlay->str, TRUE);
  /* It would take the marked and the unmarked file for the same. */
  g_subprocess_launcher_setenv(launcher, "CCACHE_DISABLE", "1", TRUE);
  return TRUE;
}

gboolean wpl_overlay_run(const WplPlan *plan, const char *const *argv, WplAttempt *attempt, GError **error) {
  g_autoptr(GArray) descriptors = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_set_clear_func(descriptors, close_descriptor);
  /* make's job server is handed down in descriptors. */
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                G_SUBPROCESS_FLAGS_STDERR_PIPE | G_SUBPROCESS_FLAGS_INHERIT_FDS);
  int witness = hold(descriptors, memfd_create("warpline", MFD_CLOEXEC), argv[0], error);
  if (witness < 0 || !set_environment(launcher, plan, descriptors, witness, error))
    return FALSE;
  g_autoptr(GSubprocess) compiler = g_subprocess_launcher_spawnv(launcher, argv, error);
  if (compiler == NULL ||
      !g_subprocess_communicate(compiler, NULL, NULL, &attempt->out, &attempt->err, error))
    return FALSE;
  attempt->wait_status = g_subprocess_get_status(compiler);
  attempt->read_copies = lseek(witness, 0, SEEK_END) > 0;
  return TRUE;
}

void wpl_attempt_clear(WplAttempt *attempt) {
  g_clear_pointer(&attempt->out, g_bytes_unref);
  g_clear_pointer(&attempt->err, g_bytes_unref);
}
