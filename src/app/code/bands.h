/* Paints runs of lines behind code views, and the bands that join them across the gaps between the views. */
#pragma once

#include "app/code/code-view.h"

/* `views` are descendants of `widget`, from left to right; those that are not mapped are left out. Each has a
 * GArray of WplLineRun, or NULL. The cost is that of the runs in view. */
void wpl_bands_snapshot(GtkWidget *widget, GtkSnapshot *snapshot, WplCodeView *const views[WPL_N_SIDES],
                        GArray *const runs[WPL_N_SIDES], const GdkRGBA *color);
