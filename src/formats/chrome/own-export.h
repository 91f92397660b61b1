/* Warpline's own export carries the session's rows and edges as metadata events, which viewers pass over.
 * Each of its events names its rows in the member "warpline". This reads it back by those alone. */
#pragma once

#include "formats/chrome/fields.h"
#include "formats/importer.h"

#define WPL_CHROME_ROW "warpline_row"                 /* "cat" is the table, and "args" the columns */
#define WPL_CHROME_SOURCE_TEXT "warpline_source_text" /* a piece of it, in Base64 */
#define WPL_CHROME_EDGE "warpline_edge"

/* The numbers in the member "warpline", between spaces. Zeros at the end are left out. */
enum {
  WPL_CHROME_OWNER,
  WPL_CHROME_LABEL,
  WPL_CHROME_VALUE,
  WPL_CHROME_STACK,
  WPL_CHROME_WAITING,
  WPL_CHROME_DURATION, /* of an asynchronous event */
  WPL_CHROME_N_NUMBERS
};

/* Whether a file that begins with this text is one. */
gboolean wpl_own_export_begins(const char *head);

typedef struct WplOwnExport WplOwnExport;

WplOwnExport *wpl_own_export_new(WplImporter *importer);
void wpl_own_export_free(WplOwnExport *own);

void wpl_own_export_add(WplOwnExport *own, const WplFields *fields);
void wpl_own_export_finish(WplOwnExport *own);
