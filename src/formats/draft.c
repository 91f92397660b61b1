#include "formats/draft.h"

#include "base/error.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

gboolean wpl_check_output(const char *output, const char *const *inputs, GError **error) {
  struct stat existing, input;
  if (stat(output, &existing) != 0)
    return TRUE;
  if (!S_ISREG(existing.st_mode)) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED, _("%s is not an ordinary file. Choose another name."),
                output);
    return FALSE;
  }
  for (; *inputs != NULL; inputs++) {
    if (stat(*inputs, &input) == 0 && input.st_dev == existing.st_dev && input.st_ino == existing.st_ino) {
      g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED,
                  _("%s is the file that is being read, and is never overwritten. Choose another name."),
                  output);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean fail(const WplDraft *draft, GError **error) {
  g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED,
              _("Cannot write %s: %s. Check that its folder exists, can be written to and has room."),
              draft->target, g_strerror(errno));
  return FALSE;
}

WplDraft *wpl_draft_new(const char *target, GError **error) {
  g_autoptr(WplDraft) draft = g_new0(WplDraft, 1);
  g_autofree char *folder = g_path_get_dirname(target);
  g_autofree char *path = g_build_filename(folder, ".warpline-XXXXXX", NULL);
  draft->target = g_strdup(target);
  int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    fail(draft, error);
    return NULL;
  }
  draft->path = g_steal_pointer(&path);
  draft->stream = fdopen(descriptor, "w");
  return g_steal_pointer(&draft);
}

gboolean wpl_draft_commit(WplDraft *draft, GError **error) {
  gboolean has_failed = ferror(draft->stream) != 0;
  if (fclose(g_steal_pointer(&draft->stream)) != 0 || has_failed || g_rename(draft->path, draft->target) != 0)
    return fail(draft, error);
  g_clear_pointer(&draft->path, g_free);
  return TRUE;
}

void wpl_draft_free(WplDraft *draft) {
  if (draft->stream != NULL)
    fclose(draft->stream);
  if (draft->path != NULL)
    g_unlink(draft->path);
  g_free(draft->path);
  g_free(draft->target);
  g_free(draft);
}
