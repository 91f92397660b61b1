/* Two sessions: their timelines aligned at the run's start, and what changed, under the speed-up. */
#pragma once

#include "app/model.h"

#include <gtk/gtk.h>

#define WPL_TYPE_COMPARE_VIEW (wpl_compare_view_get_type())
G_DECLARE_FINAL_TYPE(WplCompareView, wpl_compare_view, WPL, COMPARE_VIEW, GtkBox)

/* The models must be the view's own: it moves their ranges. */
GtkWidget *wpl_compare_view_new(WplModel *before, const char *before_path, WplModel *after,
                                const char *after_path);
