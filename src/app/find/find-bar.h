/* Find by name. Typing highlights and counts the session's matches among what the filter lets through; Enter
 * and Shift+Enter reveal them one by one.
 *
 * The boolean property "active" shows the bar and gives it the keyboard. On closing, the keyboard goes to the
 * widget after it. */
#pragma once

#include "app/model.h"

#include <adwaita.h>

#define WPL_TYPE_FIND_BAR (wpl_find_bar_get_type())
G_DECLARE_FINAL_TYPE(WplFindBar, wpl_find_bar, WPL, FIND_BAR, AdwBin)

GtkWidget *wpl_find_bar_new(WplModel *model);
