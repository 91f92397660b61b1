#include "app/code/editor.h"

#include "base/error.h"

#include <glib/gi18n.h>

typedef enum {
  FILE_ALONE,
  PLUS_LINE,      /* +12 FILE */
  LINE_OPTION,    /* --line 12 FILE */
  FILE_COLON,     /* FILE:12 */
  GOTO_FILE_COLON /* --goto FILE:12 */
} Style;

typedef struct {
  const char *programs;
  Style style;
  gboolean needs_terminal;
} Editor;

static const Editor editors[] = {
    {" vi vim nvim nano micro joe kak hx ", PLUS_LINE, TRUE},
    {" gnome-text-editor gedit pluma xed geany gvim emacs emacsclient ", PLUS_LINE},
    {" kate kwrite mousepad clion pycharm idea ", LINE_OPTION},
    {" subl sublime_text zed qtcreator ", FILE_COLON},
    {" code code-oss code-insiders codium cursor ", GOTO_FILE_COLON},
};

static Editor recognize(const char *command) {
  g_auto(GStrv) words = NULL;
  g_autofree char *program =
      g_shell_parse_argv(command, NULL, &words, NULL) ? g_path_get_basename(words[0]) : NULL;
  g_autofree char *key = g_strdup_printf(" %s ", program != NULL ? program : "");
  for (size_t i = 0; i < G_N_ELEMENTS(editors); i++)
    if (strstr(editors[i].programs, key) != NULL)
      return editors[i];
  return (Editor){.style = FILE_ALONE};
}

char *wpl_editor_command(const char *editor, const char *file, uint32_t line) {
  g_autofree char *quoted = g_shell_quote(file);
  switch (recognize(editor).style) {
  case PLUS_LINE: return g_strdup_printf("%s +%u %s", editor, line, quoted);
  case LINE_OPTION: return g_strdup_printf("%s --line %u %s", editor, line, quoted);
  case FILE_COLON: return g_strdup_printf("%s %s:%u", editor, quoted, line);
  case GOTO_FILE_COLON: return g_strdup_printf("%s --goto %s:%u", editor, quoted, line);
  default: return g_strdup_printf("%s %s", editor, quoted);
  }
}

static char *write_copy(const WplDocument *document, GError **error) {
  g_autofree char *digest = wpl_source_digest(document->text);
  g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "warpline", "sources", digest, NULL);
  g_autofree char *name = g_path_get_basename(document->path);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  gsize size = 0;
  const char *bytes = g_bytes_get_data(document->text, &size);
  g_mkdir_with_parents(folder, 0700);
  return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0400, error)
             ? g_steal_pointer(&path)
             : NULL;
}

/* Never the application for the file's own type: the path is a session's, and that might run the file. */
gboolean wpl_editor_open(const WplDocument *document, uint32_t line, GAppLaunchContext *context,
                         GError **error) {
  const char *visual = g_getenv("VISUAL");
  g_autoptr(GAppInfo) desktop =
      visual == NULL || *visual == '\0' ? g_app_info_get_default_for_type("text/plain", FALSE) : NULL;
  const char *editor = desktop != NULL ? g_app_info_get_executable(desktop) : visual;
  if (editor == NULL || *editor == '\0') {
    g_set_error_literal(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                        _("No text editor was found. Set VISUAL to the command that starts yours."));
    return FALSE;
  }
  g_autofree char *file = document->file != NULL ? g_strdup(document->file) : write_copy(document, error);
  if (file == NULL)
    return FALSE;
  Editor known = recognize(editor);
  if (desktop != NULL && known.style == FILE_ALONE) {
    /* An editor that is not known here may need the rest of its desktop entry, as a Flatpak does. */
    g_autoptr(GFile) location = g_file_new_for_path(file);
    return g_app_info_launch(desktop, &(GList){.data = location}, context, error);
  }
  g_autofree char *text = wpl_editor_command(editor, file, line);
  g_autoptr(GString) command = g_string_new(text);
  g_string_replace(command, "%", "%%", 0);
  g_autoptr(GAppInfo) application = g_app_info_create_from_commandline(
      command->str, NULL, known.needs_terminal ? G_APP_INFO_CREATE_NEEDS_TERMINAL : G_APP_INFO_CREATE_NONE,
      error);
  return application != NULL && g_app_info_launch(application, NULL, context, error);
}
