#include "scene/layout.h"

#include <math.h>

#define OVERVIEW_HEIGHT 32
#define AXIS_MARGIN 10 /* so that the ends of a run do not touch the edges */
#define LEAST_VIEWPORT 8
#define POINTER_TOLERANCE 3
#define MOST_PINNED 0.7 /* of the rows' height */

static double fixed_height(const WplRowList *rows) {
  return rows->lies_under_other ? rows->pitch + 2 : OVERVIEW_HEIGHT + 2 * (rows->pitch + 2);
}

double wpl_layout_natural_height(const WplRowList *rows) {
  return fixed_height(rows) + rows->pinned.height + rows->scrolled.height;
}

WplLayout wpl_layout_of(const WplRowList *rows, double width, double height, double scroll) {
  double room = MAX(0, height - fixed_height(rows));
  double pinned = MIN(rows->pinned.height, MAX(floor(room * MOST_PINNED), room - rows->scrolled.height));
  const double heights[WPL_N_ZONES] = {rows->lies_under_other ? 0 : OVERVIEW_HEIGHT, rows->pitch + 2, pinned,
                                       room - pinned, rows->lies_under_other ? 0 : rows->pitch + 2};
  WplLayout layout = {
      .rows = rows,
      .width = width,
      .names_width = floor(MIN(rows->pitch * 8.5, width * 0.3)),
      .scroll = round(MAX(0, MIN(scroll, rows->scrolled.height - (room - pinned)))),
  };
  double top = 0;
  for (WplZone zone = 0; zone < WPL_N_ZONES; zone++) {
    layout.zones[zone] = (WplBox){0, top, width, top + heights[zone]};
    top += heights[zone];
  }
  return layout;
}

WplAxis wpl_layout_axis(const WplLayout *layout, WplView view) {
  double left = layout->names_width + AXIS_MARGIN;
  return (WplAxis){view, left, MAX(1, layout->width - AXIS_MARGIN - left)};
}

WplBox wpl_layout_viewport(const WplLayout *layout, WplRange whole, WplView view) {
  WplAxis axis = wpl_layout_axis(layout, wpl_view_of_range(whole));
  WplRange range = wpl_view_range(view);
  double left = wpl_axis_x(&axis, range.start), right = wpl_axis_x(&axis, range.end);
  double lacking = MAX(0, LEAST_VIEWPORT - (right - left)) / 2;
  const WplBox *zone = &layout->zones[WPL_ZONE_OVERVIEW];
  return (WplBox){left - lacking, zone->top + 3, right + lacking, zone->bottom - 3};
}

double wpl_layout_row_top(const WplLayout *layout, const WplTimelineRow *row) {
  if (row->pinned)
    return layout->zones[WPL_ZONE_PINNED].top + row->top;
  return layout->zones[WPL_ZONE_SCROLLED].top + row->top - layout->scroll;
}

static WplTimelineRow *row_in(const WplRowStack *stack, double y) {
  guint index = wpl_row_stack_find(stack, y);
  return index < stack->rows->len ? stack->rows->pdata[index] : NULL;
}

WplTimelineRow *wpl_layout_held_heading(const WplLayout *layout) {
  const WplTimelineRow *row = row_in(&layout->rows->scrolled, layout->scroll + layout->rows->pitch + 1);
  return row != NULL && row != row->heading && row->heading->top < layout->scroll ? row->heading : NULL;
}

WplBox wpl_layout_plot(const WplLayout *layout, WplZone first, WplZone last) {
  const WplTimelineRow *heading = first == WPL_ZONE_SCROLLED ? wpl_layout_held_heading(layout) : NULL;
  return (WplBox){layout->names_width + 1, layout->zones[first].top + (heading != NULL ? heading->height : 0),
                  layout->width, layout->zones[last].bottom};
}

WplLanePlace wpl_layout_place(const WplLayout *layout, WplId lane) {
  const WplTimelineRow *row = layout->rows->by_lane[lane];
  if (row == NULL)
    return (WplLanePlace){0};
  guint index = lane - row->lanes.first;
  if (!row->shown && index == 0) {
    index = row->group.kind == WPL_GROUP_THREAD ? row - row->heading - 1 : 0;
    row = row->heading;
  }
  if (!row->shown || index >= wpl_row_n_bands(row))
    return (WplLanePlace){0};
  WplLaneBand band = wpl_row_band(row, layout->rows->pitch, index);
  if (band.lane != lane)
    return (WplLanePlace){0};
  double top = wpl_layout_row_top(layout, row) + band.top;
  return (WplLanePlace){row, top, top + band.height};
}

WplId wpl_layout_device_lane(const WplLayout *layout, WplId lane) {
  const WplTimelineRow *row = layout->rows->by_lane[lane];
  return row != NULL && row->parent != NULL ? row->parent->lanes.first : 0;
}

static gboolean is_in_sight(const WplLayout *layout, WplLanePlace place) {
  const WplBox *zone = &layout->zones[WPL_ZONE_SCROLLED];
  return place.row != NULL && (place.row->pinned || (place.top >= zone->top && place.bottom <= zone->bottom));
}

WplLanePlace wpl_layout_place_event(const WplLayout *layout, const WplEvent *event) {
  WplLanePlace own = wpl_layout_place(layout, event->lane);
  WplLanePlace shared = wpl_layout_place(layout, wpl_layout_device_lane(layout, event->lane));
  return own.row == NULL || (!is_in_sight(layout, own) && is_in_sight(layout, shared)) ? shared : own;
}

static WplId lane_at(const WplRowList *rows, const WplTimelineRow *row, double y) {
  guint low = 0, high = wpl_row_n_bands(row);
  if (high == 0)
    return 0;
  while (high - low > 1) {
    guint middle = (low + high) / 2;
    if (wpl_row_band(row, rows->pitch, middle).top <= y)
      low = middle;
    else
      high = middle;
  }
  return wpl_row_band(row, rows->pitch, low).lane;
}

WplHit wpl_layout_hit(const WplLayout *layout, double x, double y) {
  WplHit hit = {.on_name = x < layout->names_width};
  while (hit.zone < WPL_ZONE_LEGEND && y >= layout->zones[hit.zone].bottom)
    hit.zone++;
  y -= layout->zones[hit.zone].top;
  if (hit.zone == WPL_ZONE_PINNED) {
    hit.row = row_in(&layout->rows->pinned, y);
  } else if (hit.zone == WPL_ZONE_SCROLLED) {
    hit.row = wpl_layout_held_heading(layout);
    if (hit.row != NULL && y < hit.row->height)
      return hit;
    y += layout->scroll;
    hit.row = row_in(&layout->rows->scrolled, y);
  }
  if (hit.row == NULL)
    return hit;
  hit.lane = lane_at(layout->rows, hit.row, y - hit.row->top);
  hit.on_pin = hit.on_name && x >= layout->names_width - WPL_PIN_WIDTH && wpl_row_can_pin(hit.row);
  return hit;
}

WplSpot wpl_layout_spot(const WplLayout *layout, WplView view, WplId lane, double x) {
  WplAxis axis = wpl_layout_axis(layout, view);
  return (WplSpot){lane, wpl_axis_time(&axis, x), llround(POINTER_TOLERANCE * wpl_axis_ns_per_pixel(&axis))};
}
