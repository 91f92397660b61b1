/* The end of a program's output, as a plain terminal would show it. Its cost is bounded however much comes.
 */
#pragma once

#include <adwaita.h>

#define WPL_TYPE_OUTPUT_VIEW (wpl_output_view_get_type())
G_DECLARE_FINAL_TYPE(WplOutputView, wpl_output_view, WPL, OUTPUT_VIEW, AdwBin)

void wpl_output_view_append(WplOutputView *self, GBytes *bytes);
void wpl_output_view_clear(WplOutputView *self);
