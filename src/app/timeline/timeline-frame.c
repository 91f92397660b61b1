/* Makes each frame: fills in the scene from the model, paints it, and hands GTK the pixels. */
#include "app/timeline/timeline-private.h"

#include <adwaita.h>
#include <glib/gi18n.h>

/* Rendering a name takes about a tenth of a millisecond. */
#define MOST_NEW_NAMES 40
#define SCAN_INTERVAL_MS 200

WplStamps *wpl_timeline_make_stamps(WplTimeline *self) {
  PangoContext *context = gtk_widget_get_pango_context(GTK_WIDGET(self));
  double dpi = pango_cairo_context_get_resolution(context);
  return wpl_stamps_new(pango_context_get_font_description(context), dpi > 0 ? dpi : 96,
                        gtk_widget_get_scale_factor(GTK_WIDGET(self)));
}

static WplSceneState build(WplTimeline *self) {
  WplScene *scene = &self->scene;
  scene->dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  scene->whole =
      self->drag.moved ? wpl_view_range(self->drag.overview.view) : wpl_timeline_overview_range(self);
  scene->zero = wpl_model_get_run_range(self->model).start;
  scene->findings = wpl_model_get_findings(self->model);
  if (!wpl_model_get_selected_range(self->model, &scene->selected_range))
    scene->selected_range = (WplRange){0};
  scene->current_row = gtk_widget_has_visible_focus(GTK_WIDGET(self)) ? self->current_row : NULL;
  return wpl_scene_build(scene);
}

static cairo_surface_t *paint(WplTimeline *self) {
  int scale = wpl_stamps_scale(self->scene.stamps);
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, gtk_widget_get_width(GTK_WIDGET(self)) * scale,
                                 gtk_widget_get_height(GTK_WIDGET(self)) * scale);
  wpl_draw_list_paint(self->scene.list, self->scene.stamps, surface);
  return surface;
}

/* Takes `surface`, whose unused bytes the painter leaves opaque. */
static GdkTexture *texture_of(cairo_surface_t *surface) {
  int height = cairo_image_surface_get_height(surface);
  size_t stride = cairo_image_surface_get_stride(surface);
  g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * height,
                                                       (GDestroyNotify)cairo_surface_destroy, surface);
  return gdk_memory_texture_new(cairo_image_surface_get_width(surface), height, GDK_MEMORY_DEFAULT, bytes,
                                stride);
}

/* A GPU takes a texture as it is. GTK 4.8's cairo renderer would take each of its pixels through floats,
 * which costs three times the rest of the frame. */
static void append_pixels(WplTimeline *self, GtkSnapshot *snapshot) {
  GtkWidget *widget = GTK_WIDGET(self);
  graphene_rect_t bounds =
      GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
  cairo_surface_t *surface = paint(self);
  if (!GSK_IS_CAIRO_RENDERER(gtk_native_get_renderer(gtk_widget_get_native(widget)))) {
    g_autoptr(GdkTexture) texture = texture_of(surface);
    gtk_snapshot_append_texture(snapshot, texture, &bounds);
    return;
  }
  double scale = wpl_stamps_scale(self->scene.stamps);
  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &bounds);
  cairo_scale(cr, 1 / scale, 1 / scale);
  cairo_set_source_surface(cr, surface, 0, 0);
  cairo_paint(cr);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
}

static gboolean show_scan_progress(gpointer data) {
  WplTimeline *self = data;
  gboolean scanning = self->matched < 1 && gtk_widget_get_mapped(GTK_WIDGET(self));
  if (self->matched > 0)
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->scan_progress), self->matched);
  else
    gtk_progress_bar_pulse(GTK_PROGRESS_BAR(self->scan_progress));
  gtk_widget_set_visible(self->scan_bar, scanning);
  if (!scanning)
    self->scan_timer = 0;
  return scanning;
}

static gboolean redraw_for_names(gpointer data) {
  WplTimeline *self = data;
  self->redraw_idle = 0;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  return G_SOURCE_REMOVE;
}

void wpl_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  WplTimeline *self = WPL_TIMELINE(widget);
  if (gtk_widget_get_width(widget) <= 0 || gtk_widget_get_height(widget) <= 0)
    return;
  wpl_stamps_begin_frame(self->scene.stamps, MOST_NEW_NAMES);
  WplSceneState state = build(self);
  append_pixels(self, snapshot);
  gtk_widget_snapshot_child(widget, self->scrollbar, snapshot);
  gtk_widget_snapshot_child(widget, self->scan_bar, snapshot);
  gtk_widget_snapshot_child(widget, self->tip, snapshot);

  self->matched = state.matched;
  if (state.matched < 1 && self->scan_timer == 0)
    self->scan_timer = g_timeout_add(SCAN_INTERVAL_MS, show_scan_progress, self);
  if (wpl_stamps_were_withheld(self->scene.stamps)) {
    if (self->redraw_idle == 0)
      self->redraw_idle = g_idle_add(redraw_for_names, self);
  } else if (state.complete) {
    g_signal_emit_by_name(self, "painted");
  }
}

GdkTexture *wpl_timeline_take_picture(WplTimeline *self) {
  if (gtk_widget_get_width(GTK_WIDGET(self)) <= 0 || gtk_widget_get_height(GTK_WIDGET(self)) <= 0)
    return NULL;
  self->has_pointer = FALSE;
  wpl_timeline_update_pointing(self);
  wpl_stamps_begin_frame(self->scene.stamps, G_MAXINT);
  build(self);
  return texture_of(paint(self));
}

/* Half a filter would mislead, so giving up takes it away. */
static void cancel_scan(WplTimeline *self) {
  wpl_model_set_highlight(self->model, NULL);
  wpl_model_set_filter(self->model, &(WplFilter){0});
}

void wpl_timeline_init_frame(WplTimeline *self) {
  self->matched = 1;
  self->scan_progress = g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->scan_progress), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Progress of filtering"), -1);
  GtkWidget *cancel = gtk_button_new_with_label(_("Cancel"));
  g_signal_connect_swapped(cancel, "clicked", G_CALLBACK(cancel_scan), self);

  self->scan_bar = g_object_new(GTK_TYPE_BOX, "visible", FALSE, "spacing", 6, "css-classes",
                                (const char *[]){"osd", "toolbar", NULL}, NULL);
  gtk_box_append(GTK_BOX(self->scan_bar),
                 g_object_new(GTK_TYPE_LABEL, "label", _("Filtering…"), "margin-start", 6, NULL));
  gtk_box_append(GTK_BOX(self->scan_bar), self->scan_progress);
  gtk_box_append(GTK_BOX(self->scan_bar), cancel);
  gtk_widget_set_parent(self->scan_bar, GTK_WIDGET(self));
}
