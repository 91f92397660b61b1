/* Clicks, drags, the wheel and pinches. */
#include "app/timeline/timeline-private.h"

#include <math.h>

#define DRAG_THRESHOLD 4
#define GRIP 5           /* how near an edge must be grabbed */
#define SIDEWAYS_PLAY 16 /* a pan that strays less than this does not scroll the rows */
#define WHEEL_ZOOM 1.4
#define WHEEL_PIXELS 60

static int64_t time_within_limits(WplTimeline *self, const WplAxis *axis, double x) {
  WplRange limits = wpl_timeline_limits(self);
  /* The nearest edge between two nanoseconds. */
  int64_t time = wpl_axis_time(axis, x + 0.5 / wpl_axis_ns_per_pixel(axis));
  return CLAMP(time, limits.start, limits.end);
}

static WplRange range_between(int64_t a, int64_t b) {
  return (WplRange){MIN(a, b), MAX(a, b)};
}

/* Whether `x` is at one end of a range; `anchor` gets the other. */
static gboolean grips(const WplAxis *axis, WplRange range, double x, int64_t *anchor) {
  double to_start = fabs(x - wpl_axis_x(axis, range.start)), to_end = fabs(x - wpl_axis_x(axis, range.end));
  if (MIN(to_start, to_end) > GRIP)
    return FALSE;
  *anchor = to_start < to_end ? range.end : range.start;
  return TRUE;
}

/* What a drag from here would do, and the cursor that says so. */
static WplDrag drag_from(WplTimeline *self, double x, double y, gboolean shift, const char **cursor) {
  WplHit hit = wpl_layout_hit(&self->scene.layout, x, y);
  WplAxis axis = wpl_timeline_axis(self);
  WplDrag drag = {
      .held = TRUE, .x = x, .y = y, .scroll = self->scene.layout.scroll, .view = self->scene.view};
  drag.overview = wpl_layout_axis(&self->scene.layout, wpl_view_of_range(wpl_timeline_overview_range(self)));
  drag.anchor = time_within_limits(self, &axis, x);
  WplRange selected;
  *cursor = NULL;
  if (hit.on_name || hit.zone == WPL_ZONE_LEGEND)
    return drag;
  if (hit.zone == WPL_ZONE_OVERVIEW) {
    gboolean is_wide = drag.view.duration / wpl_axis_ns_per_pixel(&drag.overview) >= 4 * GRIP;
    gboolean on_edge = is_wide && grips(&drag.overview, wpl_view_range(drag.view), x, &drag.anchor);
    drag.kind = on_edge ? WPL_DRAG_VIEWPORT_EDGE : WPL_DRAG_VIEWPORT;
    *cursor = on_edge ? "ew-resize" : "grab";
  } else if (shift) {
    drag.kind = WPL_DRAG_ZOOM;
  } else if (hit.zone == WPL_ZONE_RULER) {
    drag.kind = WPL_DRAG_SELECT;
    gboolean on_edge =
        wpl_model_get_selected_range(self->model, &selected) && grips(&axis, selected, x, &drag.anchor);
    *cursor = on_edge ? "ew-resize" : "text";
  } else {
    drag.kind = WPL_DRAG_PAN;
  }
  return drag;
}

static void set_cursor(WplTimeline *self, const char *name) {
  GdkCursor *cursor = gtk_widget_get_cursor(GTK_WIDGET(self));
  if (g_strcmp0(cursor != NULL ? gdk_cursor_get_name(cursor) : NULL, name) != 0)
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), name);
}

static gboolean is_over_child(WplTimeline *self, double x, double y) {
  return gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT) != GTK_WIDGET(self);
}

static void on_motion(WplTimeline *self, double x, double y) {
  /* GTK repeats the last motion after every layout. */
  if (x == self->pointer_x && y == self->pointer_y && self->has_pointer)
    return;
  self->has_pointer = !is_over_child(self, x, y);
  self->pointer_rests = FALSE;
  self->pointer_x = x;
  self->pointer_y = y;
  if (!self->drag.moved) {
    const char *cursor;
    drag_from(self, x, y, FALSE, &cursor);
    set_cursor(self, cursor);
  }
  wpl_timeline_update_pointing(self);
}

static void on_leave(WplTimeline *self) {
  self->has_pointer = FALSE;
  if (self->model != NULL)
    wpl_timeline_update_pointing(self);
}

static gboolean holds(GtkEventController *controller, GdkModifierType modifier) {
  return (gtk_event_controller_get_current_event_state(controller) & modifier) != 0;
}

static void on_drag_begin(WplTimeline *self, double x, double y, GtkGesture *gesture) {
  if (is_over_child(self, x, y)) {
    gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_DENIED);
    return;
  }
  gtk_widget_grab_focus(GTK_WIDGET(self));
  const char *cursor;
  int n_presses = self->drag.n_presses;
  self->drag = drag_from(self, x, y, holds(GTK_EVENT_CONTROLLER(gesture), GDK_SHIFT_MASK), &cursor);
  self->drag.n_presses = n_presses;

  WplRange whole = wpl_view_range(self->drag.overview.view);
  WplBox viewport = wpl_layout_viewport(&self->scene.layout, whole, self->scene.view);
  if (self->drag.kind == WPL_DRAG_VIEWPORT && (x < viewport.left || x > viewport.right)) {
    WplView there = {wpl_axis_time(&self->drag.overview, x), 0, self->target.duration};
    wpl_timeline_move(self, wpl_view_clamp(wpl_view_pan(there, -there.duration / 2), whole), WPL_MOVE_JUMP);
    self->drag.view = self->target;
  }
}

static void on_drag_update(WplTimeline *self, double dx, double dy) {
  WplDrag *drag = &self->drag;
  if (drag->kind == WPL_DRAG_NONE || (!drag->moved && hypot(dx, dy) < DRAG_THRESHOLD))
    return;
  if (!drag->moved && drag->kind != WPL_DRAG_ZOOM && drag->kind != WPL_DRAG_SELECT)
    wpl_timeline_remember_view(self, self->target);
  drag->moved = TRUE;

  WplAxis axis = wpl_timeline_axis(self), overview = drag->overview;
  WplRange range = range_between(drag->anchor, time_within_limits(self, &axis, drag->x + dx));
  switch (drag->kind) {
  case WPL_DRAG_PAN:
    set_cursor(self, "grabbing");
    gtk_adjustment_set_value(self->scroll, drag->scroll - (dy - CLAMP(dy, -SIDEWAYS_PLAY, SIDEWAYS_PLAY)));
    wpl_timeline_move(self, wpl_view_pan(drag->view, -dx * drag->view.duration / axis.width), WPL_MOVE_DRAG);
    break;
  case WPL_DRAG_VIEWPORT:
    set_cursor(self, "grabbing");
    wpl_timeline_move(self, wpl_view_pan(drag->view, dx * wpl_axis_ns_per_pixel(&overview)), WPL_MOVE_DRAG);
    break;
  case WPL_DRAG_VIEWPORT_EDGE:
    range = range_between(drag->anchor, time_within_limits(self, &overview, drag->x + dx));
    wpl_timeline_move(self, wpl_view_of_range(range), WPL_MOVE_DRAG);
    break;
  case WPL_DRAG_SELECT:
    wpl_model_set_selected_range(self->model, range.end > range.start ? &range : NULL);
    break;
  case WPL_DRAG_ZOOM:
    self->scene.zoom_range = range;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    break;
  case WPL_DRAG_NONE: break;
  }
  wpl_timeline_update_pointing(self);
}

static void pick(WplTimeline *self, const WplHit *hit, double x) {
  self->current_row = hit->row;
  wpl_timeline_send(self, wpl_timeline_pick_at(self, hit->lane, x));
}

static void click(WplTimeline *self, const WplDrag *drag) {
  WplHit hit = wpl_layout_hit(&self->scene.layout, drag->x, drag->y);
  if (hit.zone == WPL_ZONE_RULER) {
    wpl_model_set_selected_range(self->model, NULL);
  } else if (hit.on_pin) {
    wpl_timeline_toggle_pin(self, hit.row);
  } else if (hit.row != NULL && (hit.on_name || (hit.row == hit.row->heading && hit.lane == 0))) {
    wpl_timeline_toggle_fold(self, hit.row);
  } else if (hit.zone == WPL_ZONE_PINNED || hit.zone == WPL_ZONE_SCROLLED) {
    pick(self, &hit, drag->x);
    if (drag->n_presses == 2)
      wpl_timeline_send(self, (WplErrand){WPL_ERRAND_FIT});
  }
}

void wpl_timeline_forget_drag(WplTimeline *self) {
  self->drag = (WplDrag){0};
  self->scene.zoom_range = (WplRange){0};
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_drag_end(WplTimeline *self, double dx, double dy) {
  WplDrag drag = self->drag;
  WplRange zoom_range = self->scene.zoom_range;
  wpl_timeline_forget_drag(self);
  if (!drag.held) /* cancelled */
    return;
  set_cursor(self, NULL);
  if (!drag.moved && hypot(dx, dy) < DRAG_THRESHOLD)
    click(self, &drag);
  else if (drag.kind == WPL_DRAG_ZOOM && fabs(dx) >= DRAG_THRESHOLD)
    wpl_timeline_move(self, wpl_view_of_range(zoom_range), WPL_MOVE_JUMP);
  wpl_timeline_update_pointing(self);
}

static void on_pressed(WplTimeline *self, int n_presses, double x, double y, GtkGestureSingle *gesture) {
  guint button = gtk_gesture_single_get_current_button(gesture);
  self->drag.n_presses = n_presses;
  if (button == 8 || button == 9) { /* a mouse's back and forward */
    wpl_timeline_go_through_history(self, button == 9);
  } else if (button == GDK_BUTTON_SECONDARY) {
    gtk_widget_grab_focus(GTK_WIDGET(self));
    WplHit hit = wpl_layout_hit(&self->scene.layout, x, y);
    self->current_row = hit.row;
    if (!hit.on_name && hit.lane != 0)
      pick(self, &hit, x);
    wpl_timeline_show_menu(self, x, y);
  }
}

static gboolean on_scroll(WplTimeline *self, double dx, double dy, GtkEventControllerScroll *controller) {
  gboolean is_wheel = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL;
  WplMove move = is_wheel ? WPL_MOVE_NUDGE : WPL_MOVE_TRACK;
  double pixels = is_wheel ? WHEEL_PIXELS : 2.5;
  if (holds(GTK_EVENT_CONTROLLER(controller), GDK_SHIFT_MASK) || fabs(dx) > fabs(dy)) {
    double share =
        (fabs(dx) > fabs(dy) ? dx : dy) * pixels * (is_wheel ? 2 : 1) / wpl_timeline_axis(self).width;
    wpl_timeline_move(self, wpl_view_pan(self->target, share * self->target.duration), move);
  } else if (self->pointer_x < self->scene.layout.names_width) {
    gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) + dy * pixels);
    wpl_timeline_update_pointing(self);
  } else {
    wpl_timeline_zoom(self, pow(WHEEL_ZOOM, dy * pixels / WHEEL_PIXELS), move);
  }
  return GDK_EVENT_STOP;
}

static void on_pinch_begin(WplTimeline *self, GdkEventSequence *sequence, GtkGesture *gesture) {
  gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  wpl_timeline_forget_drag(self);
  self->pinch_scale = 1;
}

static void on_pinch(WplTimeline *self, double scale, GtkGesture *gesture) {
  if (gtk_gesture_is_recognized(gesture))
    self->has_pointer = gtk_gesture_get_bounding_box_center(gesture, &self->pointer_x, &self->pointer_y);
  wpl_timeline_zoom(self, self->pinch_scale / scale, WPL_MOVE_TRACK);
  self->pinch_scale = scale;
}

void wpl_timeline_init_pointer(WplTimeline *self) {
  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);

  GtkEventController *scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);

  GtkGesture *drag = gtk_gesture_drag_new();
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  g_signal_connect_swapped(drag, "cancel", G_CALLBACK(wpl_timeline_forget_drag), self);

  GtkGesture *press = gtk_gesture_click_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(press), 0);
  g_signal_connect_swapped(press, "pressed", G_CALLBACK(on_pressed), self);

  self->pinch_scale = 1;
  GtkGesture *pinch = gtk_gesture_zoom_new();
  g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_pinch_begin), self);
  g_signal_connect_swapped(pinch, "scale-changed", G_CALLBACK(on_pinch), self);

  gpointer controllers[] = {motion, scroll, drag, press, pinch};
  for (size_t i = 0; i < G_N_ELEMENTS(controllers); i++)
    gtk_widget_add_controller(GTK_WIDGET(self), controllers[i]);
}
