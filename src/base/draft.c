#include "base/draft.h"

#include "base/error.h"
#include "base/paths.h"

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

gboolean wpl_draft_fail(const WplDraft *draft, const char *cause, GError **error) {
  g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED,
              _("Cannot write %s: %s. Choose a file in a folder that you may write to and that has room."),
              draft->target, cause);
  return FALSE;
}

/* The name does not grow with the target's, which may already be as long as a name can be. */
static int create_beside(const WplDraft *draft, int mode, char **created, GError **error) {
  g_autofree char *folder = g_path_get_dirname(draft->target);
  g_autofree char *absolute = wpl_path_absolute(folder);
  g_autofree char *path = g_build_filename(absolute, ".warpline-XXXXXX.partial", NULL);
  int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, mode);
  if (descriptor < 0)
    wpl_draft_fail(draft, g_strerror(errno), error);
  else
    *created = g_steal_pointer(&path);
  return descriptor;
}

WplDraft *wpl_draft_new(const char *target, GError **error) {
  if (!wpl_check_output(target, (const char *[]){NULL}, error))
    return NULL;
  g_autoptr(WplDraft) draft = g_new0(WplDraft, 1);
  draft->target = g_strdup(target);
  int descriptor = create_beside(draft, 0666, &draft->path, error);
  if (descriptor < 0)
    return NULL;
  draft->stream = fdopen(descriptor, "w");
  return g_steal_pointer(&draft);
}

int wpl_draft_open_scratch(const WplDraft *draft, GError **error) {
  g_autofree char *path = NULL;
  int descriptor = create_beside(draft, 0600, &path, error);
  if (path != NULL)
    g_unlink(path);
  return descriptor;
}

gboolean wpl_draft_commit(WplDraft *draft, GError **error) {
  if (fflush(draft->stream) != 0 || ferror(draft->stream) || fsync(fileno(draft->stream)) != 0 ||
      g_rename(draft->path, draft->target) != 0)
    return wpl_draft_fail(draft, g_strerror(errno), error);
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
