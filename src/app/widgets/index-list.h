/* A GListModel of nothing but positions, for views whose rows live in a plain array. Items are made only for
 * the rows on screen. */
#pragma once

#include <gio/gio.h>

#define WPL_TYPE_INDEX_LIST (wpl_index_list_get_type())
G_DECLARE_FINAL_TYPE(WplIndexList, wpl_index_list, WPL, INDEX_LIST, GObject)

WplIndexList *wpl_index_list_new(guint length);
/* Adds or removes at the end, so that a view keeps its row widgets. */
void wpl_index_list_set_length(WplIndexList *self, guint length);
