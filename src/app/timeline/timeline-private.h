/* What the files of the timeline widget, and its tests, share. */
#pragma once

#include "app/job.h"
#include "app/timeline/scene.h"
#include "app/timeline/timeline.h"

/* How a change of view looks, and whether Backspace returns from it. */
typedef enum {
  WPL_MOVE_JUMP,  /* glides; always a step of history */
  WPL_MOVE_NUDGE, /* glides; those in quick succession are one step */
  WPL_MOVE_TRACK, /* follows the fingers at once; likewise */
  WPL_MOVE_DRAG,  /* follows the pointer at once; the drag's start makes the step */
  WPL_MOVE_BACK,  /* glides; no step */
} WplMove;

typedef enum {
  WPL_DRAG_NONE,
  WPL_DRAG_PAN,
  WPL_DRAG_ZOOM,
  WPL_DRAG_SELECT,
  WPL_DRAG_VIEWPORT,
  WPL_DRAG_VIEWPORT_EDGE,
} WplDragKind;

typedef struct {
  WplDragKind kind;
  gboolean held;
  gboolean moved; /* else it is a click */
  int n_presses;
  double x, y, scroll;
  WplView view;
  WplAxis overview;
  int64_t anchor; /* the end of a range that stays */
} WplDrag;

struct _WplTimeline {
  GtkWidget parent;
  WplModel *model;
  WplScene scene; /* its view is what is on screen */
  gboolean has_had_size, stamps_are_stale;
  GtkAdjustment *scroll;
  GtkWidget *scrollbar, *tip, *menu, *scan_bar, *scan_progress;
  double matched;
  guint scan_timer, redraw_idle;

  WplView target, glide_from;
  gint64 glide_began, last_nudge;
  guint glide_tick;
  GArray *past, *future; /* WplView */
  WplTimeline *peer;

  gboolean has_pointer;
  gboolean pointer_rests; /* the keyboard has been used since it moved, so no tip is wanted */
  double pointer_x, pointer_y;
  WplDrag drag;
  double pinch_scale; /* so far */

  WplTimelineRow *current_row;
  GQueue errands;
  WplJob errand_job, pointing_job, launch_job;
};

/* timeline.c */
void wpl_timeline_rows_changed(WplTimeline *self);
void wpl_timeline_scroll_to(WplTimeline *self, double top, double bottom);
WplAxis wpl_timeline_axis(WplTimeline *self);

/* timeline-frame.c */
void wpl_timeline_init_frame(WplTimeline *self);
WplStamps *wpl_timeline_make_stamps(WplTimeline *self);
void wpl_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot);

/* timeline-motion.c */
WplRange wpl_timeline_limits(WplTimeline *self);
/* What the overview spans: the limits, less a long start-up while the view is not in that. */
WplRange wpl_timeline_overview_range(WplTimeline *self);
void wpl_timeline_move(WplTimeline *self, WplView view, WplMove move);
void wpl_timeline_remember_view(WplTimeline *self, WplView view);
void wpl_timeline_zoom(WplTimeline *self, double factor, WplMove move); /* about the pointer */
void wpl_timeline_go_home(WplTimeline *self);
void wpl_timeline_go_through_history(WplTimeline *self, gboolean forwards);

/* timeline-pointer.c */
void wpl_timeline_init_pointer(WplTimeline *self);
void wpl_timeline_forget_drag(WplTimeline *self);

/* timeline-actions.c */
void wpl_timeline_install_actions(GtkWidgetClass *class);
void wpl_timeline_show_menu(WplTimeline *self, double x, double y);
void wpl_timeline_toggle_fold(WplTimeline *self, WplTimelineRow *row);
void wpl_timeline_toggle_pin(WplTimeline *self, WplTimelineRow *row);

/* timeline-selection.c. Errands read the session on a worker, one after another, each from the selection that
 * the one before left. */
typedef enum {
  WPL_ERRAND_PICK,    /* what lies within `tolerance` of `time` in `lane`, or nothing */
  WPL_ERRAND_NEAREST, /* to `time` in `lane` */
  WPL_ERRAND_PREVIOUS,
  WPL_ERRAND_NEXT,
  WPL_ERRAND_CALLER,
  WPL_ERRAND_CALLEE,
  WPL_ERRAND_FIT,
} WplErrandKind;

typedef struct {
  WplErrandKind kind;
  WplId lane;
  int64_t time, tolerance;
} WplErrand;

/* The errand that picks what lies at `x` in `lane`. */
WplErrand wpl_timeline_pick_at(WplTimeline *self, WplId lane, double x);
void wpl_timeline_send(WplTimeline *self, WplErrand errand);
void wpl_timeline_selection_changed(WplTimeline *self);
void wpl_timeline_reveal(WplTimeline *self, const WplEvent *event);
void wpl_timeline_update_accessible_name(WplTimeline *self);
/* Fills in `call` and `work` from `event`. On a worker. */
void wpl_chosen_find_launch(WplChosen *chosen, WplSession *session);

/* timeline-tip.c */
void wpl_timeline_init_tip(WplTimeline *self);
/* Lights and describes what now lies under the pointer. */
void wpl_timeline_update_pointing(WplTimeline *self);
void wpl_timeline_allocate_tip(WplTimeline *self, int width, int height);
