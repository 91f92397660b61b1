#include "cli/command.h"
#include "cli/presentation.h"
#include "cli/selection.h"
#include "formats/import.h"

#include <glib/gi18n.h>

extern const WplCommand wpl_command_report;

static WplReport *gather(const char *path, const WplSelection *selection, GError **error) {
  g_autoptr(WplSession) session = wpl_open(path, wpl_command_progress(), error);
  WplFocus focus;
  g_autoptr(WplRuns) runs = session != NULL ? wpl_selection_apply(selection, session, &focus, error) : NULL;
  return runs != NULL ? wpl_report_new(runs, &focus, wpl_command_progress(), error) : NULL;
}

static int run(int argc, char **argv, GError **error) {
  g_auto(WplSelection) selection = {0};
  g_auto(WplPresentation) presentation = {"text|json|csv"};
  const GOptionEntry entries[] = {
      {"minor-findings", 0, 0, G_OPTION_ARG_NONE, &presentation.style.minor_findings,
       N_("Also show the findings that could save under 2 %")},
      {0},
  };
  g_autoptr(GOptionContext) context = wpl_command_options(&wpl_command_report, NULL);
  wpl_selection_add_options(&selection, context);
  wpl_presentation_add_format_option(&presentation, context);
  wpl_presentation_add_table_options(&presentation, context);
  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
  if (!wpl_command_parse(context, &argc, &argv, 1, 1, error) || !wpl_selection_check(&selection, error) ||
      !wpl_presentation_check(&presentation, error))
    return 0;

  g_autoptr(WplReport) report = gather(argv[0], &selection, error);
  if (report == NULL)
    return 0;
  wpl_command_clear_progress();
  switch (presentation.output) {
  case WPL_PRINT_TEXT: wpl_report_write_text(report, &presentation.style, stdout); break;
  case WPL_PRINT_JSON: wpl_report_write_json(report, &presentation.style, stdout); break;
  case WPL_PRINT_CSV: wpl_report_write_csv(report, &presentation.style, stdout); break;
  }
  /* Writing reads a little more of the session. */
  wpl_session_check(report->session, error);
  return 0;
}

const WplCommand wpl_command_report = {
    .name = "report",
    .arguments = "FILE",
    .summary = N_("Print the summary, tables and diagnostics of a session or trace"),
    .run = run,
};
