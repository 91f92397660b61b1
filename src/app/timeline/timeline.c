#include "app/timeline/timeline-private.h"

#include <adwaita.h>

#define LEAST_WIDTH 360
#define LEAST_HEIGHT 150
#define NATURAL_HEIGHT 400

G_DEFINE_FINAL_TYPE(WplTimeline, wpl_timeline, GTK_TYPE_WIDGET)

WplAxis wpl_timeline_axis(WplTimeline *self) {
  return wpl_layout_axis(&self->scene.layout, self->scene.view);
}

static void lay_out(WplTimeline *self, int width, int height) {
  WplLayout *layout = &self->scene.layout;
  *layout = wpl_layout_of(self->scene.rows, width, height, gtk_adjustment_get_value(self->scroll));
  double page = layout->zones[WPL_ZONE_SCROLLED].bottom - layout->zones[WPL_ZONE_SCROLLED].top;
  gtk_adjustment_configure(self->scroll, layout->scroll, 0, MAX(page, self->scene.rows->scrolled.height),
                           2 * self->scene.rows->pitch, page * 0.85, page);
}

void wpl_timeline_rows_changed(WplTimeline *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  wpl_row_list_arrange(self->scene.rows);
  lay_out(self, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
  wpl_timeline_update_pointing(self);
  gtk_widget_queue_allocate(widget);
  gtk_widget_queue_draw(widget);
}

void wpl_timeline_scroll_to(WplTimeline *self, double top, double bottom) {
  const WplLayout *layout = &self->scene.layout;
  double shift = layout->scroll - layout->zones[WPL_ZONE_SCROLLED].top;
  double held_heading = self->scene.rows->pitch + 6;
  if (self->has_had_size)
    gtk_adjustment_clamp_page(self->scroll, top + shift - held_heading, bottom + shift + 4);
}

static void on_scrolled(WplTimeline *self) {
  WplLayout *layout = &self->scene.layout;
  *layout = wpl_layout_of(self->scene.rows, layout->width, layout->zones[WPL_ZONE_LEGEND].bottom,
                          gtk_adjustment_get_value(self->scroll));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void wpl_timeline_measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                                 int *natural, int *minimum_baseline, int *natural_baseline) {
  *minimum = orientation == GTK_ORIENTATION_HORIZONTAL ? LEAST_WIDTH : LEAST_HEIGHT;
  *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? LEAST_WIDTH : NATURAL_HEIGHT;
}

static void allocate_overlays(WplTimeline *self, int width) {
  const WplBox *zone = &self->scene.layout.zones[WPL_ZONE_SCROLLED];
  int page = (int)(zone->bottom - zone->top);
  GtkRequisition size;
  gtk_widget_get_preferred_size(self->scrollbar, &size, NULL);
  gtk_widget_set_child_visible(self->scrollbar,
                               self->scene.rows->scrolled.height > page && page >= size.height);
  gtk_widget_size_allocate(
      self->scrollbar,
      &(GtkAllocation){width - size.width, (int)zone->top, size.width, MAX(page, size.height)}, -1);
  gtk_widget_get_preferred_size(self->scan_bar, NULL, &size);
  gtk_widget_size_allocate(self->scan_bar,
                           &(GtkAllocation){(width - size.width) / 2, (int)zone->bottom - size.height - 8,
                                            size.width, size.height},
                           -1);
}

static void wpl_timeline_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  WplTimeline *self = WPL_TIMELINE(widget);
  if (self->stamps_are_stale)
    wpl_scene_set_stamps(&self->scene, wpl_timeline_make_stamps(self));
  self->stamps_are_stale = FALSE;
  lay_out(self, width, height);
  if (!self->has_had_size) {
    wpl_row_list_keep_gpu_in_sight(self->scene.rows, gtk_adjustment_get_page_size(self->scroll));
    lay_out(self, width, height);
  }
  self->has_had_size = TRUE;
  allocate_overlays(self, width);
  wpl_timeline_allocate_tip(self, width, height);
  if (self->menu != NULL)
    gtk_popover_present(GTK_POPOVER(self->menu));
}

static void on_font_changed(WplTimeline *self) {
  self->stamps_are_stale = TRUE;
  gtk_widget_queue_allocate(GTK_WIDGET(self));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void wpl_timeline_system_setting_changed(GtkWidget *widget, GtkSystemSetting setting) {
  GTK_WIDGET_CLASS(wpl_timeline_parent_class)->system_setting_changed(widget, setting);
  on_font_changed(WPL_TIMELINE(widget));
}

static void on_visible_range_changed(WplTimeline *self) {
  WplRange asked = wpl_model_get_visible_range(self->model), shown = wpl_view_range(self->target);
  if (asked.start != shown.start || asked.end != shown.end)
    wpl_timeline_move(self, wpl_view_of_range(asked), WPL_MOVE_JUMP);
}

static void redraw(gpointer widget) {
  gtk_widget_queue_draw(widget);
}

static WplLabelSet *intersect(WplSession *session, const WplLabelSet *a, const WplLabelSet *b) {
  WplLabelSet *both = wpl_label_set_new(session);
  for (WplId label = 1; label <= wpl_session_count(session, WPL_TABLE_LABELS); label++)
    if (wpl_label_set_has(a, label) && wpl_label_set_has(b, label))
      wpl_label_set_add(both, label);
  return both;
}

/* The filter and the highlight look alike: what they leave out is faint. */
static void on_matches_changed(WplTimeline *self) {
  WplScene *scene = &self->scene;
  const WplFilter *filter = wpl_model_get_filter(self->model);
  const WplLabelSet *highlight = wpl_model_get_highlight(self->model);
  g_autoptr(WplLabelSet) both = highlight != NULL && filter->labels != NULL
                                    ? intersect(scene->session, highlight, filter->labels)
                                    : NULL;
  WplQuery query = {.kinds = filter->kinds, .least_duration = filter->least_duration};
  query.labels = both != NULL ? both : highlight != NULL ? highlight : filter->labels;
  g_clear_pointer(&scene->matches, wpl_feed_free);
  if (highlight != NULL || wpl_model_is_filtered(self->model))
    scene->matches = wpl_feed_new(scene->session, &query, redraw, self);
  scene->rows->kinds = filter->kinds;
  wpl_timeline_rows_changed(self);
}

static void observe(WplTimeline *self, gpointer object, const char *signal, GCallback callback) {
  g_signal_connect_object(object, signal, callback, self, G_CONNECT_SWAPPED);
}

GtkWidget *wpl_timeline_new(WplModel *model) {
  WplTimeline *self = g_object_new(WPL_TYPE_TIMELINE, NULL);
  self->model = g_object_ref(model);
  wpl_scene_init(&self->scene, wpl_model_get_session(model), wpl_timeline_make_stamps(self), redraw, self);
  self->scene.layout = wpl_layout_of(self->scene.rows, 0, 0, 0);
  self->target =
      wpl_view_clamp(wpl_view_of_range(wpl_model_get_visible_range(model)), wpl_timeline_limits(self));
  self->scene.view = self->target;

  observe(self, model, "run-changed", G_CALLBACK(wpl_timeline_go_home));
  observe(self, model, "visible-range-changed", G_CALLBACK(on_visible_range_changed));
  observe(self, model, "selected-range-changed", G_CALLBACK(redraw));
  observe(self, model, "findings-changed", G_CALLBACK(redraw));
  observe(self, model, "selection-changed", G_CALLBACK(wpl_timeline_selection_changed));
  observe(self, model, "reveal-event", G_CALLBACK(wpl_timeline_reveal));
  observe(self, model, "filter-changed", G_CALLBACK(on_matches_changed));
  observe(self, model, "highlight-changed", G_CALLBACK(on_matches_changed));
  observe(self, adw_style_manager_get_default(), "notify::dark", G_CALLBACK(redraw));
  observe(self, self, "notify::scale-factor", G_CALLBACK(on_font_changed));
  observe(self, self, "state-flags-changed", G_CALLBACK(redraw));
  observe(self, self->scroll, "value-changed", G_CALLBACK(on_scrolled));
  on_matches_changed(self);
  wpl_timeline_selection_changed(self);
  return GTK_WIDGET(self);
}

static void wpl_timeline_dispose(GObject *object) {
  WplTimeline *self = WPL_TIMELINE(object);
  if (self->model != NULL) {
    g_signal_handlers_disconnect_by_data(self->model, self);
    g_signal_handlers_disconnect_by_data(self->scroll, self);
  }
  if (self->peer != NULL)
    self->peer->peer = NULL;
  self->peer = NULL;
  wpl_job_cancel(&self->errand_job);
  wpl_job_cancel(&self->pointing_job);
  wpl_job_cancel(&self->launch_job);
  g_queue_clear_full(&self->errands, g_free);
  g_clear_handle_id(&self->scan_timer, g_source_remove);
  g_clear_handle_id(&self->redraw_idle, g_source_remove);
  for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self))) != NULL;)
    gtk_widget_unparent(child);
  wpl_scene_clear(&self->scene);
  g_clear_pointer(&self->past, g_array_unref);
  g_clear_pointer(&self->future, g_array_unref);
  g_clear_object(&self->scroll);
  g_clear_object(&self->model);
  G_OBJECT_CLASS(wpl_timeline_parent_class)->dispose(object);
}

static void wpl_timeline_class_init(WplTimelineClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = wpl_timeline_dispose;
  widget_class->measure = wpl_timeline_measure;
  widget_class->size_allocate = wpl_timeline_size_allocate;
  widget_class->snapshot = wpl_timeline_snapshot;
  widget_class->system_setting_changed = wpl_timeline_system_setting_changed;
  gtk_widget_class_set_css_name(widget_class, "timeline");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  wpl_timeline_install_actions(widget_class);
  g_signal_new("painted", WPL_TYPE_TIMELINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

/* As in a scrolled window, the bar is thin until it is pointed at. */
static void on_scrollbar_crossed(GtkEventControllerMotion *motion, GParamSpec *property,
                                 GtkWidget *scrollbar) {
  (gtk_event_controller_motion_contains_pointer(motion) ? gtk_widget_add_css_class
                                                        : gtk_widget_remove_css_class)(scrollbar, "hovering");
}

static void wpl_timeline_init(WplTimeline *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  gtk_widget_set_focusable(widget, TRUE);
  gtk_widget_set_overflow(widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_hexpand(widget, TRUE);
  gtk_widget_set_vexpand(widget, TRUE);
  self->stamps_are_stale = TRUE; /* the font and scale are known only inside a window */
  self->past = g_array_new(FALSE, FALSE, sizeof(WplView));
  self->future = g_array_new(FALSE, FALSE, sizeof(WplView));

  self->scroll = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
  self->scrollbar = gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, self->scroll);
  gtk_widget_add_css_class(self->scrollbar, "overlay-indicator");
  gtk_widget_add_css_class(self->scrollbar, "right");
  gtk_widget_set_cursor_from_name(self->scrollbar, "default");
  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect(motion, "notify::contains-pointer", G_CALLBACK(on_scrollbar_crossed), self->scrollbar);
  gtk_widget_add_controller(self->scrollbar, motion);
  gtk_widget_set_parent(self->scrollbar, widget);

  wpl_timeline_init_frame(self);
  wpl_timeline_init_tip(self);
  wpl_timeline_init_pointer(self);
}
