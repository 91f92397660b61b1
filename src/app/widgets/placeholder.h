/* A pane's empty state: what is missing, and how to get it. Smaller than AdwStatusPage, to fit a low pane.
 * Properties: icon-name, title, description. */
#pragma once

#include <gtk/gtk.h>

#define WPL_TYPE_PLACEHOLDER (wpl_placeholder_get_type())
G_DECLARE_FINAL_TYPE(WplPlaceholder, wpl_placeholder, WPL, PLACEHOLDER, GtkBox)

void wpl_placeholder_set_text(WplPlaceholder *self, const char *title, const char *description);
