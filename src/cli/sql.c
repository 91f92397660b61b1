#include "cli/command.h"
#include "cli/presentation.h"
#include "formats/import.h"
#include "formats/sql/query.h"

#include <glib/gi18n.h>

extern const WplCommand wpl_command_sql;

static int run(int argc, char **argv, GError **error) {
  static const WplRowsFormat formats[] = {
      [WPL_PRINT_TEXT] = WPL_ROWS_TEXT, [WPL_PRINT_JSON] = WPL_ROWS_JSON, [WPL_PRINT_CSV] = WPL_ROWS_CSV};
  g_auto(WplPresentation) presentation = {"text|json|csv"};
  const GOptionEntry entries[] = {
      {"format", 0, 0, G_OPTION_ARG_STRING, &presentation.format, N_("text (the default), csv or json"),
       N_("FORMAT")},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GOptionContext) context = wpl_command_options(&wpl_command_sql, entries);
  g_option_context_set_description(
      context,
      _("The table “events” has a row for each event. “SELECT name FROM sqlite_schema” lists the tables, "
        "and “PRAGMA table_info(events)” the columns of one.\n"));
  if (!wpl_command_parse(context, &argc, &argv, 2, 2, error) || !wpl_presentation_check(&presentation, error))
    return 0;
  g_autoptr(WplSession) session = wpl_open(argv[0], wpl_command_progress(), error);
  if (session == NULL)
    return 0;
  wpl_command_clear_progress();
  wpl_command_say_if_incomplete(session);
  WplFocus focus = wpl_focus_of_session(session);
  WplProgress silent = {wpl_command_progress()->cancellable}; /* a progress line would mix with the rows */
  wpl_sql_query(session, &focus, argv[1], formats[presentation.output], stdout, &silent, error);
  return 0;
}

const WplCommand wpl_command_sql = {
    .name = "sql",
    .arguments = "FILE QUERY",
    .summary = N_("Query a session or trace with read-only SQL"),
    .run = run,
};
