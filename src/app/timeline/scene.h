/* Turns what a timeline shows into a draw list, in time that depends on its pixels and not on the session.
 * Needs no display. */
#pragma once

#include "analysis/diagnostics/findings.h"
#include "app/timeline/draw-list.h"
#include "app/timeline/feed.h"

/* An event that is pointed at or selected. */
typedef struct {
  WplEvent event; /* lane 0 for none */
  WplEvent call;  /* the launch that it is, or came from; lane 0 for none */
  GArray *work;   /* WplEvent that the arrows from `call` lead to, or NULL */
} WplChosen;

/* Set the members, then build. All but the first group may stay zero. */
typedef struct {
  WplSession *session;
  WplRowList *rows;
  WplStamps *stamps;
  WplFeed *events, *overview;
  GHashTable *names; /* short ones, by label */
  WplKinds kinds;    /* that the session has */
  WplDrawList *list;

  WplLayout layout;
  WplView view;
  WplRange whole; /* what the overview spans */

  int64_t zero; /* of the ruler */
  gboolean dark;

  WplFeed *matches; /* events that it does not supply are faint */
  const WplFindings *findings;
  WplChosen selected, pointed;
  WplHit pointer;
  const WplTimelineRow *current_row; /* where the keyboard is */
  WplRange selected_range;           /* empty for none */
  WplRange zoom_range;               /* being dragged out */
} WplScene;

/* Takes `stamps`. `arrived` is as for wpl_feed_new. */
void wpl_scene_init(WplScene *scene, WplSession *session, WplStamps *stamps, void (*arrived)(gpointer owner),
                    gpointer owner);
/* Frees the first group, `matches` and the arrows. */
void wpl_scene_clear(WplScene *scene);
void wpl_scene_set_stamps(WplScene *scene, WplStamps *stamps);

typedef struct {
  gboolean complete; /* nothing stood in for what is still being read */
  double matched;    /* the share of the lanes that `matches` has finished */
} WplSceneState;

/* Fills `list`. */
WplSceneState wpl_scene_build(WplScene *scene);

/* The parts of a scene. */

static inline WplRgb wpl_scene_color(const WplScene *scene, WplColor color) {
  return wpl_palette_color_rgb(color, scene->dark);
}

/* `box` spans the events' part of a track. */
void wpl_scene_draw_lane(WplScene *scene, const WplAxis *axis, WplId id, WplBox box);
/* Bars alone, whatever the filter. */
void wpl_scene_draw_strip(WplScene *scene, const WplAxis *axis, WplSpans spans, WplBox box);
/* One event, over whatever is there. */
void wpl_scene_draw_event(WplScene *scene, const WplAxis *axis, const WplEvent *event, WplBox box);
void wpl_scene_draw_counter(WplScene *scene, const WplAxis *axis, const WplTimelineRow *row, WplBox box);
void wpl_scene_draw_rows(WplScene *scene, const WplAxis *axis);
void wpl_scene_draw_overview(WplScene *scene);

/* Where the overview should begin. Most recordings are mostly start-up, which would leave the runs a few
 * pixels; then this is shortly before the first run's first GPU work, and otherwise 0. */
int64_t wpl_overview_start(WplSession *session);
