#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "code/files.h"

#include <glib/gi18n.h>
#include <stdio.h>

extern const WplCommand wpl_command_source;

/* A column after the line, as compilers print it, is ignored. */
static char *parse_place(const char *place, uint32_t *line, GError **error) {
  g_auto(GStrv) parts =
      g_regex_split_simple("^(.+?):([1-9][0-9]{0,8})(?::[0-9]+)?:?$", place, G_REGEX_RAW | G_REGEX_DOTALL, 0);
  if (g_strv_length(parts) < 3) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_USAGE, _("“%s” is not a file and a line, such as kernel.cu:88."),
                place);
    return NULL;
  }
  *line = strtoul(parts[2], NULL, 10);
  return g_strdup(parts[1]);
}

static void print_place(const WplCodeFile *file, uint32_t line) {
  g_autofree char *text =
      wpl_text_for_terminal(file->is_notes ? wpl_lines_get(file->lines, line) : file->path);
  if (file->is_notes)
    puts(text);
  else
    printf("%s:%u\n", text, line);
}

static void explain_no_origin(const WplCodeFile *file, const char *path, uint32_t line, GError **error) {
  uint32_t count = wpl_lines_count(file->lines);
  if (line > count)
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                ngettext("“%s” has only %u line.", "“%s” has only %u lines.", count), path, count);
  else if (wpl_origins_are_switched_off(file->origins))
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                _("“%s” was generated without source comments. Set MATLABSourceComments to true in the coder "
                  "configuration and generate it again."),
                path);
  else if (wpl_origins_files(file->origins)[0] == NULL)
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                _("“%s” names no source: it has no generator's tags, #line or .loc. For PTX, compile with "
                  "-lineinfo."),
                path);
  else
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND, _("Line %u of “%s” names no source line."), line,
                path);
}

static int run(int argc, char **argv, GError **error) {
  g_auto(GStrv) source_dirs = NULL;
  gboolean whole_chain = FALSE;
  const GOptionEntry entries[] = {
      {"source-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &source_dirs,
       N_("Also look for sources in DIR and its subfolders"), N_("DIR")},
      {"chain", 0, 0, G_OPTION_ARG_NONE, &whole_chain, N_("Print each step on the way, not only the last")},
      {NULL},
  };
  g_autoptr(GOptionContext) context = wpl_command_options(&wpl_command_source, entries);
  if (!wpl_command_parse(context, &argc, &argv, 1, 1, error))
    return 0;
  uint32_t line = 0;
  g_autofree char *path = parse_place(argv[0], &line, error);
  if (path == NULL)
    return 0;
  for (char **folder = source_dirs; folder != NULL && *folder != NULL; folder++)
    if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
      wpl_command_say(_("The source folder “%s” does not exist."), *folder);

  g_autoptr(WplCodeFiles) files = wpl_code_files_new(NULL, (const char *const *)source_dirs, FALSE);
  const WplCodeFile *file = wpl_code_files_find(files, path);
  if (file->text == NULL) {
    g_autoptr(GBytes) unread = wpl_source_read(path, error);
    return 1;
  }
  int steps = 0;
  for (; steps < WPL_MAX_ORIGIN_STEPS && file->text != NULL && !file->is_notes; steps++) {
    WplOrigin origin = wpl_origins_at(file->origins, line);
    if (origin.line == 0)
      break;
    if (whole_chain && steps > 0)
      print_place(file, line);
    file = wpl_code_files_find_origin(files, file, origin.file);
    line = origin.line;
  }
  if (steps == 0) {
    explain_no_origin(file, path, line, error);
    return 1;
  }
  print_place(file, line);
  if (file->text == NULL)
    wpl_command_say(_("“%s” was not found. Name its folder with --source-dir."), file->path);
  return 0;
}

const WplCommand wpl_command_source = {
    "source",
    "FILE:LINE [--source-dir DIR] [--chain]",
    N_("Print the source line that a generated line came from"),
    run,
};
