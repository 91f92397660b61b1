/* The importers, one a format. Their messages speak of the file as "it": the caller names it. */
#pragma once

#include "formats/importer.h"
#include "formats/scanner.h"

gboolean wpl_read_chrome(WplImporter *importer, GError **error);
gboolean wpl_read_nsys(WplImporter *importer, WplScanner *scanner, GError **error);
gboolean wpl_read_nvprof(WplImporter *importer, WplScanner *scanner, GError **error);
/* What `warpline export --format sqlite` wrote. */
gboolean wpl_read_rows(WplImporter *importer, WplScanner *scanner, GError **error);
