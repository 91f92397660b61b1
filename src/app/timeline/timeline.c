/* Joins the timeline's parts, and makes each frame: fills it in from them and has it painted. */
#include "app/timeline/timeline.h"

#include "app/timeline/actions.h"
#include "app/timeline/filter-progress.h"
#include "app/timeline/pixels.h"
#include "session/event-names.h"

#include <adwaita.h>

#define LEAST_WIDTH 360
#define LEAST_HEIGHT 150
#define NATURAL_HEIGHT 400
/* Rendering a name takes about a tenth of a millisecond. */
#define MOST_NEW_NAMES 40

struct _WplTimeline {
  GtkWidget parent;
  WplModel *model;
  WplScene *scene;
  WplTextCache *texts;
  WplPixels *pixels;
  gboolean is_predicted, font_changed;
  guint redraw_idle;

  WplNavigation *navigation;
  WplRowView *rows;
  WplFilterProgress *progress;
  WplHover *hover;
  WplSelector *selector;
  WplTimelineMenu *menu;
  WplGestures *gestures;
  WplTimelineActions *actions;
};

G_DEFINE_FINAL_TYPE(WplTimeline, wpl_timeline, GTK_TYPE_WIDGET)

static void redraw(gpointer widget) {
  gtk_widget_queue_draw(widget);
}

static void on_moved(gpointer widget) {
  gtk_widget_queue_draw(widget);
  wpl_hover_update(WPL_TIMELINE(widget)->hover);
}

/* Frames */

static WplSceneState build(WplTimeline *self) {
  WplFrame frame = {
      .layout = *wpl_row_view_layout(self->rows),
      .view = wpl_navigation_view(self->navigation),
      .whole = wpl_gestures_overview(self->gestures),
      .zero = wpl_model_get_run_range(self->model).start,
      .dark = adw_style_manager_get_dark(adw_style_manager_get_default()),
      .findings = wpl_model_get_findings(self->model),
      .path = wpl_model_get_path_lit(self->model) ? wpl_model_get_path(self->model, NULL) : NULL,
      .is_predicted = self->is_predicted,
      .selected = wpl_selector_event(self->selector),
      .pointed = wpl_hover_event(self->hover),
      .pointer = wpl_hover_hit(self->hover),
      .zoom_range = wpl_gestures_zoom_range(self->gestures),
  };
  wpl_model_get_selected_range(self->model, &frame.selected_range);
  if (gtk_widget_has_visible_focus(GTK_WIDGET(self)))
    frame.current_row = wpl_row_view_get_current(self->rows);
  return wpl_scene_build(self->scene, &frame, wpl_text_cache_metrics(self->texts));
}

static gboolean redraw_for_names(gpointer data) {
  WplTimeline *self = data;
  self->redraw_idle = 0;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  return G_SOURCE_REMOVE;
}

static gboolean has_size(GtkWidget *widget) {
  return gtk_widget_get_width(widget) > 0 && gtk_widget_get_height(widget) > 0;
}

static void wpl_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  WplTimeline *self = WPL_TIMELINE(widget);
  if (!has_size(widget))
    return;
  wpl_text_cache_begin_frame(self->texts, MOST_NEW_NAMES);
  WplSceneState state = build(self);
  wpl_pixels_append(self->pixels, wpl_scene_draw_list(self->scene), self->texts, snapshot);
  GTK_WIDGET_CLASS(wpl_timeline_parent_class)->snapshot(widget, snapshot);

  wpl_filter_progress_set(self->progress, state.matched);
  if (wpl_text_cache_withheld_names(self->texts)) {
    if (self->redraw_idle == 0)
      self->redraw_idle = g_idle_add(redraw_for_names, self);
  } else if (state.complete) {
    g_signal_emit_by_name(self, "painted");
  }
}

GdkTexture *wpl_timeline_take_picture(WplTimeline *self) {
  if (!has_size(GTK_WIDGET(self)))
    return NULL;
  wpl_hover_leave(self->hover);
  wpl_text_cache_begin_frame(self->texts, G_MAXINT);
  build(self);
  return wpl_pixels_to_texture(self->pixels, wpl_scene_draw_list(self->scene), self->texts);
}

/* Size */

static void wpl_timeline_measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                                 int *natural, int *minimum_baseline, int *natural_baseline) {
  *minimum = orientation == GTK_ORIENTATION_HORIZONTAL ? LEAST_WIDTH : LEAST_HEIGHT;
  *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? LEAST_WIDTH : NATURAL_HEIGHT;
}

static void load_font(WplTimeline *self) {
  PangoContext *context = gtk_widget_get_pango_context(GTK_WIDGET(self));
  double dpi = pango_cairo_context_get_resolution(context);
  g_clear_pointer(&self->texts, wpl_text_cache_free);
  self->texts = wpl_text_cache_new(pango_context_get_font_description(context), dpi > 0 ? dpi : 96,
                                   gtk_widget_get_scale_factor(GTK_WIDGET(self)));
  wpl_row_list_set_line_height(wpl_scene_rows(self->scene), wpl_text_cache_line_height(self->texts));
  self->font_changed = FALSE;
}

static void wpl_timeline_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  WplTimeline *self = WPL_TIMELINE(widget);
  if (self->texts == NULL || self->font_changed) /* the font and scale are known only inside a window */
    load_font(self);
  wpl_row_view_allocate(self->rows, width, height);
  wpl_filter_progress_allocate(self->progress, width,
                               (int)wpl_row_view_layout(self->rows)->zones[WPL_ZONE_SCROLLED].bottom);
  wpl_hover_allocate(self->hover, width, height);
  wpl_timeline_menu_allocate(self->menu);
}

static void on_font_changed(WplTimeline *self) {
  self->font_changed = TRUE;
  gtk_widget_queue_allocate(GTK_WIDGET(self));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void wpl_timeline_system_setting_changed(GtkWidget *widget, GtkSystemSetting setting) {
  GTK_WIDGET_CLASS(wpl_timeline_parent_class)->system_setting_changed(widget, setting);
  on_font_changed(WPL_TIMELINE(widget));
}

/* The model */

/* Only Find highlights events by their own names, and it has already applied the filter's words. */
static WplLabelSet *intersect(WplSession *session, WplLabelSet *highlight, const WplLabelSet *filter) {
  if (wpl_label_set_tests_own_names(highlight))
    return wpl_label_set_ref(highlight);
  WplLabelSet *both = wpl_label_set_new(session);
  for (WplId label = 1; label <= wpl_session_count(session, WPL_TABLE_LABELS); label++)
    if (wpl_label_set_has(highlight, label) && wpl_label_set_may_have(filter, label))
      wpl_label_set_add(both, label);
  return both;
}

/* The filter and the highlight look alike: what they leave out is faint. */
static void on_filter_changed(WplTimeline *self) {
  const WplFilter *filter = wpl_model_get_filter(self->model);
  WplLabelSet *highlight = wpl_model_get_highlight(self->model);
  g_autoptr(WplLabelSet) both = highlight != NULL && filter->labels != NULL
                                    ? intersect(wpl_model_get_session(self->model), highlight, filter->labels)
                                    : NULL;
  WplQuery query = {.kinds = filter->kinds, .least_duration = filter->least_duration};
  query.labels = both != NULL ? both : highlight != NULL ? highlight : filter->labels;
  wpl_scene_set_filter(self->scene, highlight != NULL || wpl_model_is_filtered(self->model) ? &query : NULL);
  wpl_row_view_filter(self->rows, filter->kinds);
}

/* The view stays where it is, and the other timeline comes to it. */
static void follow_with(WplTimeline *self, WplTimeline *other) {
  wpl_navigation_link(self->navigation, other != NULL ? other->navigation : NULL);
  if (other != NULL)
    wpl_navigation_move(self->navigation, wpl_navigation_target(self->navigation), WPL_MOVE_BACK);
}

static void observe(WplTimeline *self, gpointer object, const char *signal, GCallback callback) {
  g_signal_connect_object(object, signal, callback, self, G_CONNECT_SWAPPED);
}

static GtkWidget *make(WplModel *model, gboolean is_predicted) {
  GtkWidget *widget = g_object_new(WPL_TYPE_TIMELINE, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN,
                                   "hexpand", TRUE, "vexpand", TRUE, NULL);
  WplTimeline *self = WPL_TIMELINE(widget);
  self->model = g_object_ref(model);
  self->is_predicted = is_predicted;
  self->scene = wpl_scene_new_for_rows(wpl_model_take_rows(model), redraw, self);
  wpl_scene_rows(self->scene)->lies_under_other = is_predicted;
  self->pixels = wpl_pixels_new(widget);
  self->navigation = wpl_navigation_new(widget, model, on_moved);
  self->rows = wpl_row_view_new(widget, wpl_scene_rows(self->scene), on_moved);
  self->progress = wpl_filter_progress_new(widget, model);
  self->hover = wpl_hover_new(widget, model, wpl_row_view_layout(self->rows), self->navigation);
  self->selector = wpl_selector_new(widget, model, self->scene, self->rows, self->navigation, self->hover);
  self->menu = wpl_timeline_menu_new(widget, model, self->rows, self->hover);
  self->gestures =
      wpl_gestures_new(widget, model, self->rows, self->navigation, self->hover, self->selector, self->menu);
  self->actions = wpl_timeline_actions_new(widget, model, self->rows, self->navigation, self->selector,
                                           self->gestures, self->menu);
  if (is_predicted)
    wpl_timeline_actions_withhold_analyses(self->actions);

  observe(self, model, "selected-range-changed", G_CALLBACK(redraw));
  observe(self, model, "findings-changed", G_CALLBACK(redraw));
  observe(self, model, "path-lit-changed", G_CALLBACK(redraw));
  observe(self, model, "link-timeline", G_CALLBACK(follow_with));
  observe(self, model, "filter-changed", G_CALLBACK(on_filter_changed));
  observe(self, model, "highlight-changed", G_CALLBACK(on_filter_changed));
  observe(self, adw_style_manager_get_default(), "notify::dark", G_CALLBACK(redraw));
  observe(self, self, "notify::scale-factor", G_CALLBACK(on_font_changed));
  observe(self, self, "state-flags-changed", G_CALLBACK(redraw));
  on_filter_changed(self);
  return widget;
}

GtkWidget *wpl_timeline_new(WplModel *model) {
  return make(model, FALSE);
}

GtkWidget *wpl_timeline_new_predicted(WplModel *model) {
  wpl_model_withhold_findings(model);
  return make(model, TRUE);
}

void wpl_timeline_link(WplTimeline *self, WplTimeline *other) {
  wpl_navigation_link(self->navigation, other->navigation);
  wpl_navigation_go_home(self->navigation);
  wpl_navigation_forget_history(self->navigation);
  wpl_navigation_forget_history(other->navigation);
}

WplModel *wpl_timeline_get_model(WplTimeline *self) {
  return self->model;
}

WplNavigation *wpl_timeline_get_navigation(WplTimeline *self) {
  return self->navigation;
}

WplScene *wpl_timeline_get_scene(WplTimeline *self) {
  return self->scene;
}

const WplLayout *wpl_timeline_get_layout(WplTimeline *self) {
  return wpl_row_view_layout(self->rows);
}

WplAxis wpl_timeline_get_axis(WplTimeline *self) {
  return wpl_layout_axis(wpl_row_view_layout(self->rows), wpl_navigation_view(self->navigation));
}

static void wpl_timeline_dispose(GObject *object) {
  WplTimeline *self = WPL_TIMELINE(object);
  if (self->model != NULL)
    g_signal_handlers_disconnect_by_data(self->model, self);
  g_clear_handle_id(&self->redraw_idle, g_source_remove);
  g_clear_pointer(&self->actions, wpl_timeline_actions_free);
  g_clear_pointer(&self->gestures, wpl_gestures_free);
  g_clear_pointer(&self->menu, wpl_timeline_menu_free);
  g_clear_pointer(&self->selector, wpl_selector_free);
  g_clear_pointer(&self->hover, wpl_hover_free);
  g_clear_pointer(&self->progress, wpl_filter_progress_free);
  g_clear_pointer(&self->rows, wpl_row_view_free);
  g_clear_pointer(&self->navigation, wpl_navigation_free);
  g_clear_pointer(&self->texts, wpl_text_cache_free);
  g_clear_pointer(&self->pixels, wpl_pixels_free);
  g_clear_pointer(&self->scene, wpl_scene_free);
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
  g_signal_new("painted", WPL_TYPE_TIMELINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void wpl_timeline_init(WplTimeline *self) {}
