#include "scene/scene.h"

#include "scene/legend.h"
#include "scene/overview.h"
#include "scene/path-marks.h"
#include "scene/row-stack.h"
#include "scene/ruler-marks.h"

#include <glib/gi18n.h>

struct WplScene {
  WplRowList *rows;
  WplDrawList *list;
  WplSpanCache *events, *overview, *matches;
  WplEventLooks *looks;
  WplCaptions *captions;
  void (*arrived)(gpointer owner);
  gpointer owner;
};

WplScene *wpl_scene_new(WplSession *session, void (*arrived)(gpointer owner), gpointer owner) {
  return wpl_scene_new_for_rows(wpl_row_list_new(session), arrived, owner);
}

WplScene *wpl_scene_new_for_rows(WplRowList *rows, void (*arrived)(gpointer owner), gpointer owner) {
  WplSession *session = rows->session;
  WplScene *scene = g_new(WplScene, 1);
  *scene = (WplScene){
      .rows = rows,
      .list = wpl_draw_list_new(),
      .events = wpl_span_cache_new(session, NULL, arrived, owner),
      .overview = wpl_span_cache_new(session, NULL, arrived, owner),
      .looks = wpl_event_looks_new(session, arrived, owner),
      .captions = wpl_captions_new(session, arrived, owner),
      .arrived = arrived,
      .owner = owner,
  };
  return scene;
}

void wpl_scene_free(WplScene *scene) {
  wpl_scene_set_filter(scene, NULL);
  wpl_span_cache_free(scene->events);
  wpl_span_cache_free(scene->overview);
  wpl_event_looks_free(scene->looks);
  wpl_captions_free(scene->captions);
  wpl_draw_list_free(scene->list);
  wpl_row_list_free(scene->rows);
  g_free(scene);
}

WplRowList *wpl_scene_rows(const WplScene *scene) {
  return scene->rows;
}

const WplDrawList *wpl_scene_draw_list(const WplScene *scene) {
  return scene->list;
}

void wpl_scene_set_filter(WplScene *scene, const WplQuery *filter) {
  g_clear_pointer(&scene->matches, wpl_span_cache_free);
  if (filter != NULL)
    scene->matches = wpl_span_cache_new(scene->rows->session, filter, scene->arrived, scene->owner);
}

const WplQuery *wpl_scene_get_filter(const WplScene *scene) {
  return scene->matches != NULL ? wpl_span_cache_query(scene->matches) : NULL;
}

static void draw(const WplCanvas *canvas, const WplFrame *frame, WplSpanCache *overview) {
  const WplLayout *layout = &frame->layout;
  wpl_draw_fill(canvas->list, (WplBox){0, 0, layout->width, layout->zones[WPL_ZONE_LEGEND].bottom},
                wpl_canvas_color(canvas, WPL_COLOR_BACKGROUND), 1);
  wpl_draw_ruler(canvas, layout, frame->zero,
                 frame->is_predicted ? _("Predicted times")
                 : frame->zero != 0  ? _("From the run’s start")
                                     : "");
  if (!layout->rows->lies_under_other)
    wpl_draw_overview(canvas, layout, overview, frame->whole);
  wpl_draw_rows(canvas, frame);
  if (frame->path != NULL)
    wpl_draw_path(canvas, layout, frame->path);
  if (!layout->rows->lies_under_other)
    wpl_draw_legend(canvas, layout, frame->path != NULL);
  wpl_draw_range(canvas, layout, frame->selected_range, wpl_canvas_color(canvas, WPL_COLOR_ACCENT));
  wpl_draw_range(canvas, layout, frame->zoom_range, wpl_canvas_color(canvas, WPL_COLOR_DIM_TEXT));
  if (!wpl_event_is_same(&frame->pointed.event, &frame->selected.event))
    wpl_draw_pointed(canvas, layout, &frame->pointed);
  wpl_draw_selected(canvas, layout, &frame->selected);
}

WplSceneState wpl_scene_build(WplScene *scene, const WplFrame *frame, WplTextMetrics metrics) {
  WplCanvas canvas = {
      .session = scene->rows->session,
      .list = scene->list,
      .axis = wpl_layout_axis(&frame->layout, frame->view),
      .dark = frame->dark,
      .metrics = metrics,
      .events = scene->events,
      .matches = scene->matches,
      .looks = scene->looks,
      .captions = scene->captions,
      .findings = frame->findings,
  };
  wpl_draw_list_clear(scene->list);
  wpl_event_looks_begin(scene->looks, frame->dark, frame->findings);
  WplRange range = wpl_axis_range(&canvas.axis, frame->layout.names_width, frame->layout.width);
  wpl_span_cache_begin(scene->events, range, wpl_axis_ns_per_pixel(&canvas.axis));
  if (scene->matches != NULL)
    wpl_span_cache_begin(scene->matches, range, wpl_axis_ns_per_pixel(&canvas.axis));

  draw(&canvas, frame, scene->overview);

  double read = wpl_span_cache_end(scene->events) * wpl_span_cache_end(scene->overview);
  double matched = scene->matches != NULL ? wpl_span_cache_end(scene->matches) : 1;
  gboolean has_looks = wpl_event_looks_end(scene->looks) && wpl_captions_are_final(scene->captions);
  return (WplSceneState){read == 1 && matched == 1 && has_looks, matched};
}
