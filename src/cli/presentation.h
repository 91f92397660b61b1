/* The options that choose how a command prints its result. */
#pragma once

#include "formats/report/report.h"

typedef enum {
  WPL_PRINT_TEXT,
  WPL_PRINT_JSON,
  WPL_PRINT_CSV,
} WplPrintFormat;

/* Set `formats` and zero the rest. */
typedef struct {
  const char *formats; /* those that the command offers, in the order of WplPrintFormat: "text|json" */
  char *format, *top;  /* as typed */
  /* Set by wpl_presentation_check */
  WplPrintFormat output;
  WplReportStyle style; /* to suit stdout */
} WplPresentation;

void wpl_presentation_clear(WplPresentation *presentation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplPresentation, wpl_presentation_clear)

void wpl_presentation_add_format_option(WplPresentation *presentation, GOptionContext *context);
void wpl_presentation_add_table_options(WplPresentation *presentation, GOptionContext *context);
/* Call it after parsing. For JSON and CSV it turns the locale off. Fails with WPL_ERROR_USAGE. */
gboolean wpl_presentation_check(WplPresentation *presentation, GError **error);
