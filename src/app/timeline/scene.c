#include "app/timeline/scene.h"

#include "app/timeline/ruler.h"

#include <glib/gi18n.h>
#include <math.h>

#define MOST_KEPT_NAMES 20000
#define MOST_ARROWS 64

void wpl_scene_init(WplScene *scene, WplSession *session, WplStamps *stamps, void (*arrived)(gpointer owner),
                    gpointer owner) {
  *scene = (WplScene){
      .session = wpl_session_ref(session),
      .rows = wpl_row_list_new(session),
      .events = wpl_feed_new(session, NULL, arrived, owner),
      .overview = wpl_feed_new(session, NULL, arrived, owner),
      .names = g_hash_table_new_full(NULL, NULL, NULL, g_free),
      .list = wpl_draw_list_new(),
  };
  wpl_scene_set_stamps(scene, stamps);
  for (guint i = 0; i < scene->rows->all->len; i++)
    scene->kinds |= g_array_index(scene->rows->all, WplTimelineRow, i).kinds;
}

void wpl_scene_set_stamps(WplScene *scene, WplStamps *stamps) {
  g_clear_pointer(&scene->stamps, wpl_stamps_free);
  scene->stamps = stamps;
  scene->rows->pitch = MAX(WPL_LEAST_PITCH, wpl_stamps_line_height(stamps) + 3);
  wpl_row_list_arrange(scene->rows);
}

void wpl_scene_clear(WplScene *scene) {
  g_clear_pointer(&scene->selected.work, g_array_unref);
  g_clear_pointer(&scene->pointed.work, g_array_unref);
  g_clear_pointer(&scene->matches, wpl_feed_free);
  g_clear_pointer(&scene->events, wpl_feed_free);
  g_clear_pointer(&scene->overview, wpl_feed_free);
  g_clear_pointer(&scene->list, wpl_draw_list_free);
  g_clear_pointer(&scene->names, g_hash_table_unref);
  g_clear_pointer(&scene->stamps, wpl_stamps_free);
  g_clear_pointer(&scene->rows, wpl_row_list_free);
  g_clear_pointer(&scene->session, wpl_session_unref);
}

static void draw_rule(WplScene *scene, double y) {
  wpl_draw_fill(scene->list, (WplBox){0, y, scene->layout.width, y + 1},
                wpl_scene_color(scene, WPL_COLOR_RULE), 1);
}

static void draw_ruler(WplScene *scene, const WplAxis *axis) {
  WplBox zone = scene->layout.zones[WPL_ZONE_RULER];
  double names_width = scene->layout.names_width;
  WplRgb dim = wpl_scene_color(scene, WPL_COLOR_DIM_TEXT);
  WplRuler ruler = wpl_ruler_of(axis, scene->zero);
  draw_rule(scene, zone.top);
  draw_rule(scene, zone.bottom - 1);

  WplQuantity base = wpl_ruler_base(&ruler);
  if (ruler.base_step == 0 && scene->zero != 0)
    wpl_draw_text(scene->list, (WplBox){12, zone.top, names_width, zone.bottom}, dim, WPL_FONT_SMALL,
                  _("From the run’s start"));
  double left = names_width - 8 - wpl_stamps_width(scene->stamps, WPL_FONT_SMALL, base.text);
  wpl_draw_text(scene->list, (WplBox){left, zone.top, names_width, zone.bottom},
                wpl_scene_color(scene, WPL_COLOR_TEXT), WPL_FONT_SMALL, base.text);
  for (int64_t tick = ruler.first; wpl_axis_x(axis, tick) < zone.right; tick += ruler.step) {
    double x = floor(wpl_axis_x(axis, tick));
    if (x <= names_width)
      continue;
    wpl_draw_fill(scene->list, (WplBox){x, zone.top + 7, x + 1, zone.bottom},
                  wpl_scene_color(scene, WPL_COLOR_RULE), 1);
    WplQuantity label = wpl_ruler_label(&ruler, tick);
    if (x + 5 + wpl_stamps_width(scene->stamps, WPL_FONT_SMALL, label.text) <= zone.right)
      wpl_draw_text(scene->list, (WplBox){x + 5, zone.top, zone.right, zone.bottom}, dim, WPL_FONT_SMALL,
                    label.text);
  }
}

static void draw_legend(WplScene *scene, const WplAxis *axis) {
  WplBox zone = scene->layout.zones[WPL_ZONE_LEGEND];
  draw_rule(scene, zone.top);
  /* A copy and its call have one colour, and one entry. */
  WplKinds kinds = scene->kinds;
  if (wpl_kind_is(WPL_KIND_COPY, kinds))
    kinds &= ~WPL_KINDS(WPL_KIND_CALL_COPY);

  double widths[WPL_N_KINDS], total = 0;
  for (WplKind kind = 0; kind < WPL_N_KINDS; kind++) {
    widths[kind] = wpl_stamps_width(scene->stamps, WPL_FONT_SMALL, wpl_kind_title(kind));
    total += wpl_kind_is(kind, kinds) ? widths[kind] + 30 : 0;
  }
  double x = floor(MAX(12, MIN(axis->left, zone.right - total)));
  double middle = floor((zone.top + zone.bottom) / 2) + 1;
  for (WplKind kind = 0; kind < WPL_N_KINDS; kind++) {
    if (!wpl_kind_is(kind, kinds))
      continue;
    WplBar swatch = {(float)x, (float)x + 10, wpl_kind_rgb(kind, scene->dark)};
    wpl_draw(scene->list, (WplShape){WPL_SHAPE_BARS,
                                     {x, middle - 5, x + 10, middle + 5},
                                     .first = scene->list->bars->len,
                                     .count = 1});
    g_array_append_val(scene->list->bars, swatch);
    wpl_draw_text(scene->list, (WplBox){x + 15, zone.top + 1, zone.right, zone.bottom},
                  wpl_scene_color(scene, WPL_COLOR_DIM_TEXT), WPL_FONT_SMALL, wpl_kind_title(kind));
    x += widths[kind] + (total > zone.right ? 21 : 30);
  }
}

/* The events' part of the zones from `first` to `last`, less what a held heading covers. */
static WplBox plot_of(const WplScene *scene, WplZone first, WplZone last) {
  const WplLayout *layout = &scene->layout;
  const WplTimelineRow *heading = first == WPL_ZONE_SCROLLED ? wpl_layout_held_heading(layout) : NULL;
  return (WplBox){layout->names_width + 1, layout->zones[first].top + (heading != NULL ? heading->height : 0),
                  layout->width, layout->zones[last].bottom};
}

static void draw_outline(WplScene *scene, const WplAxis *axis, const WplEvent *event, WplId lane,
                         WplRgb color, double width) {
  gboolean may_be_covered =
      lane != event->lane && event == &scene->selected.event; /* by another stream's work */
  WplPlace place = wpl_layout_place(&scene->layout, lane);
  if (place.row == NULL)
    return;
  double left = wpl_axis_x(axis, event->start), right = MAX(left + 1, wpl_axis_x(axis, event->end));
  double outside = right - left < 6 ? width : width - 1;
  WplZone zone = place.row->pinned ? WPL_ZONE_PINNED : WPL_ZONE_SCROLLED;
  WplBox plot = plot_of(scene, zone, zone);
  wpl_draw_clip(scene->list, plot);
  if (may_be_covered)
    wpl_scene_draw_event(scene, axis, event, (WplBox){plot.left, place.top, plot.right, place.bottom});
  wpl_draw_frame(scene->list,
                 (WplBox){left - outside, place.top - width + 1, right + outside, place.bottom + width - 1},
                 color, width);
}

static void draw_arrows(WplScene *scene, const WplAxis *axis, const WplChosen *chosen, WplRgb color) {
  WplPlace from = wpl_layout_place(&scene->layout, chosen->call.lane);
  if (from.row == NULL || chosen->work == NULL)
    return;
  WplBox plot = plot_of(scene, WPL_ZONE_PINNED, WPL_ZONE_SCROLLED);
  double scrolled_top = scene->layout.zones[WPL_ZONE_SCROLLED].top;
  wpl_draw_clip(scene->list, plot);
  double call_left = wpl_axis_x(axis, chosen->call.start), call_right = wpl_axis_x(axis, chosen->call.end);
  double last_x = -G_MAXDOUBLE;
  for (guint i = 0, n_drawn = 0; i < chosen->work->len && n_drawn < MOST_ARROWS; i++) {
    const WplEvent *work = &g_array_index(chosen->work, WplEvent, i);
    WplPlace to = wpl_layout_place_event(&scene->layout, work);
    double x = wpl_axis_x(axis, work->start);
    x += MIN(4, (wpl_axis_x(axis, work->end) - x) / 2);
    /* A graph's nodes would make a solid fan. */
    if (to.row == NULL || (i > 0 && (x - last_x < 24 || x < plot.left || x > plot.right)))
      continue;
    gboolean down = to.top > from.top;
    WplBox arrow = {MIN((call_left + call_right) / 2, x), down ? from.bottom : from.top, x,
                    down ? to.top : to.bottom};
    if (!from.row->pinned && to.row->pinned && from.top < scrolled_top)
      arrow =
          (WplBox){arrow.left, scrolled_top + 12, x, to.bottom}; /* the call has scrolled under its work */
    wpl_draw(scene->list, (WplShape){WPL_SHAPE_ARROW, arrow, color});
    last_x = x;
    n_drawn++;
  }
}

static void draw_chosen(WplScene *scene, const WplAxis *axis, const WplChosen *chosen, WplRgb color,
                        double width) {
  const WplEvent *event = &chosen->event;
  if (event->lane == 0)
    return;
  draw_outline(scene, axis, event, event->lane, color, width);
  draw_outline(scene, axis, event, wpl_layout_device_lane(&scene->layout, event->lane), color, width);
  draw_arrows(scene, axis, chosen, color);
}

/* Tints a range, and says on the ruler how long it is. */
static void draw_range(WplScene *scene, const WplAxis *axis, WplRange range, WplRgb color) {
  WplBox plot = plot_of(scene, WPL_ZONE_RULER, WPL_ZONE_SCROLLED),
         ruler = scene->layout.zones[WPL_ZONE_RULER];
  double left = floor(wpl_axis_x(axis, range.start)),
         right = MAX(left + 1, ceil(wpl_axis_x(axis, range.end)));
  if (range.end <= range.start || right < plot.left || left > plot.right)
    return;
  wpl_draw_clip(scene->list, plot);
  wpl_draw_fill(scene->list, (WplBox){left, ruler.bottom, right, plot.bottom}, color, 0.1);
  wpl_draw_fill(scene->list, (WplBox){left, plot.top, left + 1, plot.bottom}, color, 1);
  wpl_draw_fill(scene->list, (WplBox){right - 1, plot.top, right, plot.bottom}, color, 1);

  WplRgb background = wpl_scene_color(scene, WPL_COLOR_BACKGROUND);
  WplQuantity length = wpl_format_time(wpl_range_duration(range));
  double width = wpl_stamps_width(scene->stamps, WPL_FONT_HEADING, length.text) + 12;
  left = MAX(left, plot.left);
  right = MIN(right, plot.right);
  double x = right - left >= width         ? floor((left + right - width) / 2)
             : right + width <= plot.right ? right
                                           : left - width;
  wpl_draw_fill(scene->list, (WplBox){MIN(left, x), ruler.top, MAX(right, x + width), ruler.bottom}, color,
                1);
  wpl_draw_text(scene->list, (WplBox){x + 6, ruler.top, x + width, ruler.bottom}, background,
                WPL_FONT_HEADING, length.text);
}

WplSceneState wpl_scene_build(WplScene *scene) {
  const WplLayout *layout = &scene->layout;
  WplAxis axis = wpl_layout_axis(layout, scene->view);
  WplRange range = wpl_axis_range(&axis, layout->names_width, layout->width);
  wpl_draw_list_clear(scene->list);
  if (g_hash_table_size(scene->names) > MOST_KEPT_NAMES)
    g_hash_table_remove_all(scene->names);
  wpl_feed_begin(scene->events, range, wpl_axis_ns_per_pixel(&axis));
  if (scene->matches != NULL)
    wpl_feed_begin(scene->matches, range, wpl_axis_ns_per_pixel(&axis));

  wpl_draw_fill(scene->list, (WplBox){0, 0, layout->width, layout->zones[WPL_ZONE_LEGEND].bottom},
                wpl_scene_color(scene, WPL_COLOR_BACKGROUND), 1);
  draw_ruler(scene, &axis);
  draw_legend(scene, &axis);
  wpl_scene_draw_overview(scene);
  wpl_scene_draw_rows(scene, &axis);

  WplRgb accent = wpl_scene_color(scene, WPL_COLOR_ACCENT), text = wpl_scene_color(scene, WPL_COLOR_TEXT);
  draw_range(scene, &axis, scene->selected_range, accent);
  draw_range(scene, &axis, scene->zoom_range, wpl_scene_color(scene, WPL_COLOR_DIM_TEXT));
  if (!wpl_event_is_same(&scene->pointed.event, &scene->selected.event))
    draw_chosen(scene, &axis, &scene->pointed, text, 1);
  draw_chosen(scene, &axis, &scene->selected, scene->dark ? text : accent, 2);

  double read = wpl_feed_end(scene->events) * wpl_feed_end(scene->overview);
  double matched = scene->matches != NULL ? wpl_feed_end(scene->matches) : 1;
  return (WplSceneState){read == 1 && matched == 1, matched};
}
