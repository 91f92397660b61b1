/* Moves the view: gliding, history, and keeping in step with a linked timeline. */
#include "app/timeline/timeline-private.h"

#include <adwaita.h>

#define GLIDE_US 180000
#define NUDGE_PAUSE_US 700000
#define MOST_HISTORY 200

/* What turns one of our times into the peer's. */
static int64_t shift_to_peer(WplTimeline *self) {
  return wpl_model_get_run_range(self->peer->model).start - wpl_model_get_run_range(self->model).start;
}

static WplRange own_limits(WplTimeline *self) {
  WplRange extent = wpl_session_extent(self->scene.session), run = wpl_model_get_run_range(self->model);
  return (WplRange){MIN(extent.start, run.start), MAX(extent.end, run.end)};
}

WplRange wpl_timeline_limits(WplTimeline *self) {
  WplRange own = own_limits(self);
  if (self->peer == NULL)
    return own;
  WplRange other = own_limits(self->peer);
  return (WplRange){MIN(own.start, other.start - shift_to_peer(self)),
                    MAX(own.end, other.end - shift_to_peer(self))};
}

WplRange wpl_timeline_overview_range(WplTimeline *self) {
  WplRange limits = wpl_timeline_limits(self);
  int64_t start = wpl_overview_start(self->scene.session);
  if (self->peer != NULL)
    start = MIN(start, wpl_overview_start(self->peer->scene.session) - shift_to_peer(self));
  return (WplRange){self->target.origin >= start ? start : limits.start, limits.end};
}

void wpl_timeline_remember_view(WplTimeline *self, WplView view) {
  if (self->past->len == MOST_HISTORY)
    g_array_remove_index(self->past, 0);
  g_array_append_val(self->past, view);
  g_array_set_size(self->future, 0);
  self->last_nudge = 0;
}

static gboolean glide(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  WplTimeline *self = WPL_TIMELINE(widget);
  double elapsed = (double)(gdk_frame_clock_get_frame_time(clock) - self->glide_began) / GLIDE_US;
  self->scene.view = wpl_view_between(self->glide_from, self->target,
                                      adw_easing_ease(ADW_EASE_OUT_CUBIC, CLAMP(elapsed, 0, 1)));
  gtk_widget_queue_draw(widget);
  if (elapsed < 1)
    return G_SOURCE_CONTINUE;
  self->glide_tick = 0;
  wpl_timeline_update_pointing(self);
  return G_SOURCE_REMOVE;
}

static void set_target(WplTimeline *self, WplView view, WplMove move) {
  GtkWidget *widget = GTK_WIDGET(self);
  gint64 now = g_get_monotonic_time();
  if (!wpl_view_equal(view, self->target) && move != WPL_MOVE_DRAG && move != WPL_MOVE_BACK) {
    if (move == WPL_MOVE_JUMP || self->last_nudge == 0 || now - self->last_nudge > NUDGE_PAUSE_US)
      wpl_timeline_remember_view(self, self->target);
    self->last_nudge = move == WPL_MOVE_JUMP ? 0 : now;
  }
  self->target = view;

  if (self->glide_tick != 0)
    gtk_widget_remove_tick_callback(widget, self->glide_tick);
  self->glide_tick = 0;
  if (move == WPL_MOVE_TRACK || move == WPL_MOVE_DRAG || !gtk_widget_get_mapped(widget) ||
      !adw_get_enable_animations(widget) || wpl_view_equal(view, self->scene.view)) {
    self->scene.view = view;
  } else {
    self->glide_from = self->scene.view;
    /* Counted from the last frame, so that the next one moves even while a wheel restarts this every time. */
    self->glide_began = now - 8000;
    self->glide_tick = gtk_widget_add_tick_callback(widget, glide, NULL, NULL);
  }
  gtk_widget_queue_draw(widget);
  wpl_timeline_update_pointing(self);
  wpl_model_set_visible_range(self->model, wpl_view_range(view));
}

void wpl_timeline_move(WplTimeline *self, WplView view, WplMove move) {
  view = wpl_view_clamp(view, wpl_timeline_limits(self));
  set_target(self, view, move);
  if (self->peer != NULL) {
    view.origin += shift_to_peer(self);
    set_target(self->peer, view, move);
  }
}

void wpl_timeline_zoom(WplTimeline *self, double factor, WplMove move) {
  WplAxis axis = wpl_layout_axis(&self->scene.layout, self->target);
  const WplEvent *selected = wpl_model_get_selection(self->model);
  double x = axis.left + axis.width / 2;
  if (self->has_pointer && self->pointer_x >= self->scene.layout.names_width &&
      self->pointer_y >= self->scene.layout.zones[WPL_ZONE_RULER].top) {
    x = self->pointer_x;
  } else if (selected != NULL) {
    double middle = wpl_axis_x(&axis, selected->start + wpl_event_duration(selected) / 2);
    x = middle >= axis.left && middle <= axis.left + axis.width ? middle : x;
  }
  wpl_timeline_move(
      self, wpl_view_zoom(self->target, factor, (x - axis.left) / axis.width, wpl_timeline_limits(self)),
      move);
}

void wpl_timeline_go_home(WplTimeline *self) {
  WplView view = wpl_view_of_range(wpl_model_get_run_range(self->model));
  if (self->peer != NULL)
    view.duration =
        MAX(view.duration, (double)wpl_range_duration(wpl_model_get_run_range(self->peer->model)));
  wpl_timeline_move(self, view, WPL_MOVE_JUMP);
}

void wpl_timeline_go_through_history(WplTimeline *self, gboolean forwards) {
  GArray *from = forwards ? self->future : self->past, *to = forwards ? self->past : self->future;
  while (from->len > 0) {
    WplView view = g_array_index(from, WplView, from->len - 1);
    g_array_set_size(from, from->len - 1);
    if (wpl_view_equal(view, self->target))
      continue;
    g_array_append_val(to, self->target);
    self->last_nudge = 0;
    wpl_timeline_move(self, view, WPL_MOVE_BACK);
    return;
  }
}

void wpl_timeline_link(WplTimeline *self, WplTimeline *other) {
  g_return_if_fail(self->peer == NULL && other->peer == NULL && self->model != other->model);
  self->peer = other;
  other->peer = self;
  wpl_timeline_go_home(self);
  g_array_set_size(self->past, 0);
  g_array_set_size(other->past, 0);
}
