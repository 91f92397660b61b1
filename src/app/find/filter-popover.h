/* Sets a model's filter: by name, least duration and kind. */
#pragma once

#include "app/model.h"

#include <gtk/gtk.h>

#define WPL_TYPE_FILTER_POPOVER (wpl_filter_popover_get_type())
G_DECLARE_FINAL_TYPE(WplFilterPopover, wpl_filter_popover, WPL, FILTER_POPOVER, GtkPopover)

GtkWidget *wpl_filter_popover_new(WplModel *model);
