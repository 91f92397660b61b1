/* A kernel under its device's roof, on two logarithmic axes. */
#pragma once

#include "analysis/kernel.h"

#include <gtk/gtk.h>

#define WPL_TYPE_ROOFLINE_VIEW (wpl_roofline_view_get_type())
G_DECLARE_FINAL_TYPE(WplRooflineView, wpl_roofline_view, WPL, ROOFLINE_VIEW, GtkWidget)

void wpl_roofline_view_set(WplRooflineView *self, const WplRoofline *roofline);
