#include "base/error.h"
#include "cli/command.h"
#include "formats/import.h"
#include "formats/sql/query.h"

#include <glib/gi18n.h>

extern const WplCommand wpl_command_sql;

static gboolean parse_format(const char *name, WplRowsFormat *format, GError **error) {
  static const char *const names[] = {
      [WPL_ROWS_TEXT] = "text", [WPL_ROWS_CSV] = "csv", [WPL_ROWS_JSON] = "json"};
  for (*format = 0; *format < G_N_ELEMENTS(names); ++*format)
    if (name == NULL || g_str_equal(name, names[*format]))
      return TRUE;
  g_set_error(error, WPL_ERROR, WPL_ERROR_USAGE, _("“%s” is not a format. Use text, csv or json."), name);
  return FALSE;
}

static int run(int argc, char **argv, GError **error) {
  g_autofree char *format_name = NULL;
  const GOptionEntry entries[] = {
      {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, N_("text (the default), csv or json"),
       N_("FORMAT")},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GOptionContext) context = wpl_command_options(&wpl_command_sql, entries);
  g_option_context_set_description(
      context,
      _("The table “events” has a row for each event. “SELECT name FROM sqlite_schema” lists the tables, "
        "and “PRAGMA table_info(events)” the columns of one.\n"));
  WplRowsFormat format;
  if (!wpl_command_parse(context, &argc, &argv, 2, 2, error) || !parse_format(format_name, &format, error))
    return 0;
  g_autoptr(WplSession) session = wpl_open(argv[0], wpl_command_progress(), error);
  if (session == NULL)
    return 0;
  wpl_command_clear_progress();
  WplFocus focus = wpl_focus_of_session(session);
  WplProgress silent = {wpl_command_progress()->cancellable}; /* a progress line would mix with the rows */
  wpl_sql_query(session, &focus, argv[1], format, stdout, &silent, error);
  return 0;
}

const WplCommand wpl_command_sql = {"sql", "FILE QUERY", N_("Query a session or trace with read-only SQL"),
                                    run};
