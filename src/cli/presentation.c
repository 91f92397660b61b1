#include "cli/presentation.h"

#include "base/error.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <sys/ioctl.h>

#define DEFAULT_ROWS 15

void wpl_presentation_clear(WplPresentation *presentation) {
  g_free(presentation->format);
  g_free(presentation->top);
}

void wpl_presentation_add_format_option(WplPresentation *presentation, GOptionContext *context) {
  const GOptionEntry entries[] = {
      {"format", 0, 0, G_OPTION_ARG_STRING, &presentation->format, N_("How to print the result"),
       presentation->formats},
      {0},
  };
  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
}

void wpl_presentation_add_table_options(WplPresentation *presentation, GOptionContext *context) {
  const GOptionEntry entries[] = {
      {"top", 0, 0, G_OPTION_ARG_STRING, &presentation->top,
       N_("How many rows of each table to show as text"), "N|all"},
      {"full-names", 0, 0, G_OPTION_ARG_NONE, &presentation->style.full_names,
       N_("Do not shorten names in text")},
      {0},
  };
  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
}

static gboolean check_format(WplPresentation *presentation, GError **error) {
  g_auto(GStrv) formats = g_strsplit(presentation->formats, "|", -1);
  for (WplPrintFormat output = 0; formats[output] != NULL; output++) {
    if (presentation->format == NULL || g_str_equal(presentation->format, formats[output])) {
      presentation->output = output;
      return TRUE;
    }
  }
  g_set_error(error, WPL_ERROR, WPL_ERROR_USAGE, _("“%s” is not a format of this command. Use --format %s."),
              presentation->format, presentation->formats);
  return FALSE;
}

gboolean wpl_presentation_check(WplPresentation *presentation, GError **error) {
  guint64 rows = DEFAULT_ROWS;
  if (g_strcmp0(presentation->top, "all") == 0) {
    rows = 0;
  } else if (presentation->top != NULL &&
             !g_ascii_string_to_unsigned(presentation->top, 10, 1, G_MAXUINT, &rows, NULL)) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_USAGE,
                _("“%s” is not a number of rows. Write a number from 1, or “all”."), presentation->top);
    return FALSE;
  }
  presentation->style.most_rows = rows;

  struct winsize terminal;
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0) {
    const char *no_color = g_getenv("NO_COLOR");
    presentation->style.width = terminal.ws_col;
    presentation->style.bold =
        (no_color == NULL || no_color[0] == '\0') && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
  }
  if (!check_format(presentation, error))
    return FALSE;
  /* JSON and CSV hold sentences too, with numbers in them. */
  if (presentation->output != WPL_PRINT_TEXT) {
    setlocale(LC_NUMERIC, "C");
    setlocale(LC_MESSAGES, "C");
  }
  return TRUE;
}
