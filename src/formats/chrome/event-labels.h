/* What sort of event a record of a Chrome trace is. */
#pragma once

#include "formats/chrome/records.h"

/* FALSE for what is no event of the program's, such as the span over the whole capture. */
gboolean wpl_chrome_kind(const WplFields *fields, WplKind *kind);

/* Slow: keep the result by the category, the name, the device and the fields from WPL_FIELD_GRID to
 * WPL_FIELD_CALL_STACK. */
WplId wpl_chrome_label(WplImporter *importer, const WplFields *fields, WplKind kind, uint32_t device);
