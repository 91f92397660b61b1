/* The gutter that shows each line's time, redder for a larger share of the range. */
#pragma once

#include "analysis/line-times.h"

#include <gtksourceview/gtksource.h>

#define WPL_TYPE_TIME_GUTTER (wpl_time_gutter_get_type())
G_DECLARE_FINAL_TYPE(WplTimeGutter, wpl_time_gutter, WPL, TIME_GUTTER, GtkSourceGutterRenderer)

/* Copies those of `times`, which is from wpl_line_times or NULL, that are of `source`. */
void wpl_time_gutter_set_times(WplTimeGutter *self, const GArray *times, WplId source, int64_t duration);

/* What the gutter shows on a line, and the same in full sentences. NULL for a line with no time. */
char *wpl_time_gutter_get_text(WplTimeGutter *self, uint32_t line);
char *wpl_time_gutter_explain(WplTimeGutter *self, uint32_t line);
