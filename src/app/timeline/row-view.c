#include "app/timeline/row-view.h"

struct WplRowView {
  GtkWidget *widget, *scrollbar;
  void (*changed)(gpointer widget);
  WplRowList *rows;
  WplLayout layout;
  GtkAdjustment *scroll;
  WplTimelineRow *current;
  int least_height; /* that it has had; 0 until it has a size */
  gboolean laying_out;
};

const WplLayout *wpl_row_view_layout(const WplRowView *self) {
  return &self->layout;
}

static void lay_out(WplRowView *self, double width, double height) {
  WplLayout *layout = &self->layout;
  *layout = wpl_layout_of(self->rows, width, height, gtk_adjustment_get_value(self->scroll));
  double page = layout->zones[WPL_ZONE_SCROLLED].bottom - layout->zones[WPL_ZONE_SCROLLED].top;
  self->laying_out = TRUE;
  gtk_adjustment_configure(self->scroll, layout->scroll, 0, MAX(page, self->rows->scrolled.height),
                           2 * self->rows->pitch, page * 0.85, page);
  self->laying_out = FALSE;
}

static void lay_out_again(WplRowView *self) {
  if (self->laying_out)
    return;
  lay_out(self, self->layout.width, self->layout.zones[WPL_ZONE_LEGEND].bottom);
  self->changed(self->widget);
}

static void rearrange(WplRowView *self) {
  wpl_row_list_arrange(self->rows);
  lay_out_again(self);
  gtk_widget_queue_allocate(self->widget);
}

void wpl_row_view_allocate(WplRowView *self, int width, int height) {
  lay_out(self, width, height);
  if (self->least_height == 0 || height < self->least_height) {
    self->least_height = height;
    if (self->rows->pinned.rows->len == 0)
      wpl_row_list_keep_gpu_in_sight(self->rows, gtk_adjustment_get_page_size(self->scroll));
    lay_out(self, width, height);
  }

  const WplBox *zone = &self->layout.zones[WPL_ZONE_SCROLLED];
  int page = (int)(zone->bottom - zone->top);
  GtkRequisition size;
  gtk_widget_get_preferred_size(self->scrollbar, &size, NULL);
  gtk_widget_set_child_visible(self->scrollbar, self->rows->scrolled.height > page && page >= size.height);
  gtk_widget_size_allocate(
      self->scrollbar,
      &(GtkAllocation){width - size.width, (int)zone->top, size.width, MAX(page, size.height)}, -1);
}

void wpl_row_view_scroll_to(WplRowView *self, double scroll) {
  gtk_adjustment_set_value(self->scroll, scroll);
}

void wpl_row_view_scroll_by_pages(WplRowView *self, double pages) {
  wpl_row_view_scroll_to(self, self->layout.scroll + pages * gtk_adjustment_get_page_increment(self->scroll));
}

static void bring_into_sight(WplRowView *self, double top, double bottom) {
  double shift = self->layout.scroll - self->layout.zones[WPL_ZONE_SCROLLED].top;
  double held_heading = self->rows->pitch + 6;
  if (self->least_height > 0)
    gtk_adjustment_clamp_page(self->scroll, top + shift - held_heading, bottom + shift + 4);
}

static void scroll_to_row(WplRowView *self, const WplTimelineRow *row) {
  double top = wpl_layout_row_top(&self->layout, row);
  if (row->shown && !row->pinned)
    bring_into_sight(self, top, top + MIN(row->height, 2 * self->rows->pitch));
}

void wpl_row_view_scroll_to_event(WplRowView *self, const WplEvent *event) {
  WplLanePlace place = wpl_layout_place_event(&self->layout, event);
  if (place.row != NULL && !place.row->pinned)
    bring_into_sight(self, place.top, place.bottom);
}

WplTimelineRow *wpl_row_view_get_current(const WplRowView *self) {
  return self->current;
}

void wpl_row_view_set_current(WplRowView *self, WplTimelineRow *row) {
  self->current = row;
}

WplTimelineRow *wpl_row_view_move_current(WplRowView *self, int direction) {
  g_autoptr(GPtrArray) order = g_ptr_array_copy(self->rows->pinned.rows, NULL, NULL);
  g_ptr_array_extend(order, self->rows->scrolled.rows, NULL, NULL);
  guint index = 0;
  if (g_ptr_array_find(order, self->current, &index))
    index += direction;
  if (index >= order->len)
    return NULL;
  self->current = order->pdata[index];
  scroll_to_row(self, self->current);
  self->changed(self->widget);
  return self->current;
}

void wpl_row_view_toggle_fold(WplRowView *self, WplTimelineRow *row) {
  if (row == NULL || !wpl_row_can_fold(row))
    return;
  row->folded = !row->folded;
  self->current = row;
  rearrange(self);
  if (row->top < self->layout.scroll) /* its name was held in sight */
    scroll_to_row(self, row);
}

void wpl_row_view_toggle_pin(WplRowView *self, WplTimelineRow *row) {
  if (row == NULL || !wpl_row_can_pin(row))
    return;
  row->pinned = !row->pinned;
  rearrange(self);
}

void wpl_row_view_fold_all(WplRowView *self, gboolean folded) {
  wpl_row_list_fold_all(self->rows, folded);
  rearrange(self);
}

void wpl_row_view_unfold_lane(WplRowView *self, WplId lane) {
  double before = self->rows->scrolled.height;
  wpl_row_list_unfold_lane(self->rows, lane);
  /* A deep stack would push out of sight the idle GPU that its event is shown for. */
  if (self->least_height > 0 && self->rows->scrolled.height > before && self->rows->pinned.rows->len == 0)
    wpl_row_list_keep_gpu_in_sight(self->rows, gtk_adjustment_get_page_size(self->scroll));
  rearrange(self);
}

void wpl_row_view_filter(WplRowView *self, WplKinds kinds) {
  self->rows->kinds = kinds;
  rearrange(self);
}

/* As in a scrolled window, the bar is thin until it is pointed at. */
static void on_scrollbar_crossed(GtkEventControllerMotion *motion, GParamSpec *property,
                                 GtkWidget *scrollbar) {
  (gtk_event_controller_motion_contains_pointer(motion) ? gtk_widget_add_css_class
                                                        : gtk_widget_remove_css_class)(scrollbar, "hovering");
}

WplRowView *wpl_row_view_new(GtkWidget *widget, WplRowList *rows, void (*changed)(gpointer widget)) {
  WplRowView *self = g_new(WplRowView, 1);
  *self = (WplRowView){
      .widget = widget,
      .changed = changed,
      .rows = rows,
      .layout = wpl_layout_of(rows, 0, 0, 0),
      .scroll = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0)),
  };
  g_signal_connect_swapped(self->scroll, "value-changed", G_CALLBACK(lay_out_again), self);

  self->scrollbar = gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, self->scroll);
  gtk_widget_add_css_class(self->scrollbar, "overlay-indicator");
  gtk_widget_add_css_class(self->scrollbar, "right");
  gtk_widget_set_cursor_from_name(self->scrollbar, "default");
  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect(motion, "notify::contains-pointer", G_CALLBACK(on_scrollbar_crossed), self->scrollbar);
  gtk_widget_add_controller(self->scrollbar, motion);
  gtk_widget_set_parent(self->scrollbar, widget);
  return self;
}

void wpl_row_view_free(WplRowView *self) {
  g_signal_handlers_disconnect_by_data(self->scroll, self);
  gtk_widget_unparent(self->scrollbar);
  g_object_unref(self->scroll);
  g_free(self);
}
