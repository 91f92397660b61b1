/* The timeline's actions, their keys and its menu. */
#include "app/timeline/timeline-private.h"

#include <glib/gi18n.h>

#define KEY_ZOOM 1.5
#define KEY_PAN 0.15 /* of the view */

static void scroll_to_row(WplTimeline *self, const WplTimelineRow *row) {
  double top = wpl_layout_row_top(&self->scene.layout, row);
  if (row->shown && !row->pinned)
    wpl_timeline_scroll_to(self, top, top + MIN(row->height, 2 * self->scene.rows->pitch));
}

void wpl_timeline_toggle_fold(WplTimeline *self, WplTimelineRow *row) {
  if (row == NULL || !wpl_row_can_fold(row))
    return;
  row->folded = !row->folded;
  self->current_row = row;
  wpl_timeline_rows_changed(self);
  if (row->top < self->scene.layout.scroll) /* its name was held in sight */
    scroll_to_row(self, row);
}

void wpl_timeline_toggle_pin(WplTimeline *self, WplTimelineRow *row) {
  if (row == NULL || !wpl_row_can_pin(row))
    return;
  row->pinned = !row->pinned;
  wpl_timeline_rows_changed(self);
}

static void zoom_in(WplTimeline *self) {
  wpl_timeline_zoom(self, 1 / KEY_ZOOM, WPL_MOVE_NUDGE);
}

static void zoom_out(WplTimeline *self) {
  wpl_timeline_zoom(self, KEY_ZOOM, WPL_MOVE_NUDGE);
}

static void pan_left(WplTimeline *self) {
  wpl_timeline_move(self, wpl_view_pan(self->target, -KEY_PAN * self->target.duration), WPL_MOVE_NUDGE);
}

static void pan_right(WplTimeline *self) {
  wpl_timeline_move(self, wpl_view_pan(self->target, KEY_PAN * self->target.duration), WPL_MOVE_NUDGE);
}

static void go_back(WplTimeline *self) {
  wpl_timeline_go_through_history(self, FALSE);
}

static void go_forward(WplTimeline *self) {
  wpl_timeline_go_through_history(self, TRUE);
}

static void show_whole_session(WplTimeline *self) {
  wpl_timeline_move(self, wpl_view_of_range(wpl_timeline_limits(self)), WPL_MOVE_JUMP);
}

static void zoom_to_range(WplTimeline *self) {
  WplRange range;
  if (wpl_model_get_selected_range(self->model, &range))
    wpl_timeline_move(self, wpl_view_around(range), WPL_MOVE_JUMP);
}

static void select_range(WplTimeline *self) {
  WplRange range = wpl_event_range(wpl_model_get_selection(self->model));
  range.end = MAX(range.end, range.start + 1);
  wpl_model_set_selected_range(self->model, &range);
}

static const WplLabel *selected_label(WplTimeline *self) {
  return wpl_session_label(self->scene.session, wpl_model_get_selection(self->model)->label);
}

static void copy_name(WplTimeline *self) {
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), selected_label(self)->name);
}

static void highlight(WplTimeline *self) {
  WplSession *session = self->scene.session;
  const char *name = selected_label(self)->name;
  g_autoptr(WplLabelSet) labels = wpl_label_set_new(session);
  for (WplId label = 1; label <= wpl_session_count(session, WPL_TABLE_LABELS); label++)
    if (wpl_session_label(session, label)->name == name)
      wpl_label_set_add(labels, label);
  wpl_model_set_highlight(self->model, labels);
}

/* One thing at a time, the most fleeting first. */
static void dismiss(WplTimeline *self) {
  if (self->drag.held) {
    wpl_timeline_forget_drag(self);
  } else if (wpl_model_get_highlight(self->model) != NULL) {
    wpl_model_set_highlight(self->model, NULL);
  } else if (wpl_model_get_selected_range(self->model, NULL)) {
    wpl_model_set_selected_range(self->model, NULL);
  } else {
    wpl_model_select(self->model, NULL);
  }
}

static void move_to_row(WplTimeline *self, int direction) {
  const WplRowList *rows = self->scene.rows;
  g_autoptr(GPtrArray) order = g_ptr_array_copy(rows->pinned.rows, NULL, NULL);
  g_ptr_array_extend(order, rows->scrolled.rows, NULL, NULL);
  guint index = 0;
  if (g_ptr_array_find(order, self->current_row, &index))
    index += direction;
  if (index >= order->len)
    return;
  WplTimelineRow *row = self->current_row = order->pdata[index];
  scroll_to_row(self, row);

  const WplEvent *selected = wpl_model_get_selection(self->model);
  WplRange near = selected != NULL ? wpl_event_range(selected) : wpl_view_range(self->target);
  WplRange visible = wpl_view_range(self->target);
  int64_t time = CLAMP(near.start + wpl_range_duration(near) / 2, visible.start, visible.end);
  if (row->lanes.count > 0 && row->kinds != 0)
    wpl_timeline_send(self, (WplErrand){WPL_ERRAND_NEAREST, row->lanes.first, time});
  else
    wpl_model_select(self->model, NULL);
  wpl_timeline_update_accessible_name(self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void previous_row(WplTimeline *self) {
  move_to_row(self, -1);
}

static void next_row(WplTimeline *self) {
  move_to_row(self, 1);
}

static void scroll_by_pages(WplTimeline *self, double pages) {
  gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) +
                                             pages * gtk_adjustment_get_page_increment(self->scroll));
  wpl_timeline_update_pointing(self);
}

static void page_up(WplTimeline *self) {
  scroll_by_pages(self, -1);
}

static void page_down(WplTimeline *self) {
  scroll_by_pages(self, 1);
}

static void fold(WplTimeline *self) {
  wpl_timeline_toggle_fold(self, self->current_row);
}

static void pin(WplTimeline *self) {
  wpl_timeline_toggle_pin(self, self->current_row);
}

static void fold_all(WplTimeline *self) {
  wpl_row_list_fold_all(self->scene.rows, TRUE);
  wpl_timeline_rows_changed(self);
}

static void unfold_all(WplTimeline *self) {
  wpl_row_list_fold_all(self->scene.rows, FALSE);
  wpl_timeline_rows_changed(self);
}

static void show_menu(WplTimeline *self) {
  const WplLayout *layout = &self->scene.layout;
  double y =
      self->current_row != NULL ? wpl_layout_row_top(layout, self->current_row) + self->scene.rows->pitch : 0;
  wpl_timeline_show_menu(self, layout->names_width,
                         CLAMP(y, layout->zones[WPL_ZONE_PINNED].top, layout->zones[WPL_ZONE_LEGEND].top));
}

typedef struct {
  const char *name;
  const char *keys; /* a GtkShortcutTrigger; the menu shows the first */
  void (*run)(WplTimeline *self);
  WplErrandKind errand; /* where `run` is NULL */
} Action;

static const Action actions[] = {
    {"timeline.zoom-in", "w|plus|equal|KP_Add", zoom_in},
    {"timeline.zoom-out", "s|minus|KP_Subtract", zoom_out},
    {"timeline.pan-left", "a", pan_left},
    {"timeline.pan-right", "d", pan_right},
    {"timeline.home", "Home|KP_Home", wpl_timeline_go_home},
    {"timeline.whole-session", "<Shift>Home", show_whole_session},
    {"timeline.back", "BackSpace", go_back},
    {"timeline.forward", "<Shift>BackSpace", go_forward},
    {"timeline.fit", "f", .errand = WPL_ERRAND_FIT},
    {"timeline.previous-event", "Left|KP_Left", .errand = WPL_ERRAND_PREVIOUS},
    {"timeline.next-event", "Right|KP_Right", .errand = WPL_ERRAND_NEXT},
    {"timeline.caller", "Up|KP_Up", .errand = WPL_ERRAND_CALLER},
    {"timeline.callee", "Down|KP_Down", .errand = WPL_ERRAND_CALLEE},
    {"timeline.select-range", "m", select_range},
    {"timeline.zoom-to-range", "z", zoom_to_range},
    {"timeline.highlight", "h", highlight},
    {"timeline.copy-name", "<Control>c", copy_name},
    {"timeline.dismiss", "Escape", dismiss},
    {"timeline.previous-row", "<Control>Up", previous_row},
    {"timeline.next-row", "<Control>Down", next_row},
    {"timeline.page-up", "Page_Up", page_up},
    {"timeline.page-down", "Page_Down", page_down},
    {"timeline.fold", "space|Return", fold},
    {"timeline.pin", "p", pin},
    {"timeline.fold-all", NULL, fold_all},
    {"timeline.unfold-all", NULL, unfold_all},
    {"timeline.menu", "Menu|<Shift>F10", show_menu},
};

static void activate(GtkWidget *widget, const char *name, GVariant *parameter) {
  const Action *action = actions;
  while (!g_str_equal(action->name, name))
    action++;
  if (action->run != NULL)
    action->run(WPL_TIMELINE(widget));
  else
    wpl_timeline_send(WPL_TIMELINE(widget), (WplErrand){action->errand});
}

void wpl_timeline_install_actions(GtkWidgetClass *class) {
  for (const Action *action = actions; action < actions + G_N_ELEMENTS(actions); action++) {
    gtk_widget_class_install_action(class, action->name, NULL, activate);
    g_auto(GStrv) keys = g_strsplit(action->keys != NULL ? action->keys : "", "|", -1);
    for (guint i = g_strv_length(keys); i > 0; i--) {
      g_autoptr(GtkShortcut) shortcut = gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys[i - 1]),
                                                         gtk_named_action_new(action->name));
      gtk_widget_class_add_shortcut(class, shortcut);
    }
  }
}

static GMenu *add_section(GMenu *menu) {
  g_autoptr(GMenu) section = g_menu_new();
  g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
  return section;
}

static GMenu *make_menu(WplTimeline *self) {
  GMenu *menu = g_menu_new(), *section = add_section(menu);
  g_menu_append(section, _("_Fit Event"), "timeline.fit");
  g_menu_append(section, _("_Select Its Range"), "timeline.select-range");
  g_menu_append(section, _("_Highlight Same Name"), "timeline.highlight");
  g_menu_append(section, _("_Copy Full Name"), "timeline.copy-name");

  section = add_section(menu);
  if (wpl_model_get_selected_range(self->model, NULL))
    g_menu_append(section, _("_Zoom to Selected Range"), "timeline.zoom-to-range");
  g_menu_append(section, _("Whole _Run"), "timeline.home");
  g_menu_append(section, _("_Whole Session"), "timeline.whole-session");
  g_menu_append(section, _("Previous _View"), "timeline.back");

  section = add_section(menu);
  const WplTimelineRow *row = self->current_row;
  if (row != NULL && wpl_row_can_pin(row))
    g_menu_append(section, row->pinned ? _("Un_pin Row") : _("_Pin Row to Top"), "timeline.pin");
  g_menu_append(section, _("Fold _All"), "timeline.fold-all");
  g_menu_append(section, _("_Unfold All"), "timeline.unfold-all");
  return menu;
}

void wpl_timeline_show_menu(WplTimeline *self, double x, double y) {
  if (self->menu == NULL) {
    self->menu = gtk_popover_menu_new_from_model(NULL);
    gtk_popover_set_has_arrow(GTK_POPOVER(self->menu), FALSE);
    gtk_widget_set_halign(self->menu, GTK_ALIGN_START);
    gtk_widget_set_cursor_from_name(self->menu, "default");
    gtk_widget_set_parent(self->menu, GTK_WIDGET(self));
  }
  g_autoptr(GMenu) menu = make_menu(self);
  gtk_popover_menu_set_menu_model(GTK_POPOVER_MENU(self->menu), G_MENU_MODEL(menu));
  gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){(int)x, (int)y, 1, 1});
  gtk_popover_popup(GTK_POPOVER(self->menu));
  wpl_timeline_update_pointing(self);
}
