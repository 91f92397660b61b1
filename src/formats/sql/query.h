/* Runs a user's SQL and prints the rows as they come, in constant memory. */
#pragma once

#include "formats/sql/events.h"

#include <stdio.h>

typedef enum {
  WPL_ROWS_TEXT, /* aligned by the first rows, and safe for a terminal */
  WPL_ROWS_CSV,  /* safe for a spreadsheet */
  WPL_ROWS_JSON, /* an array of objects */
} WplRowsFormat;

/* `sql` is one statement, which may only read. */
gboolean wpl_sql_query(WplSession *session, const WplFocus *focus, const char *sql, WplRowsFormat format,
                       FILE *stream, const WplProgress *progress, GError **error);
