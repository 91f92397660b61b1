#include "scene/row-stack.h"

#include "scene/ruler.h"
#include "scene/titles.h"

#include <glib/gi18n.h>
#include <math.h>

#define INDENT 12
#define CHEVRON_WIDTH 16

static void draw_grid(const WplCanvas *canvas, const WplFrame *frame, WplBox zone) {
  WplRuler ruler = wpl_ruler_of(&canvas->axis, frame->zero);
  for (int64_t tick = ruler.first; wpl_axis_x(&canvas->axis, tick) < zone.right; tick += ruler.step) {
    double x = floor(wpl_axis_x(&canvas->axis, tick));
    if (x > frame->layout.names_width)
      wpl_draw_fill(canvas->list, (WplBox){x, zone.top, x + 1, zone.bottom},
                    wpl_canvas_color(canvas, WPL_COLOR_GRID), 1);
  }
}

/* Of "GPU Activities · rank 3 · GPU 0", the end tells it from the others. */
static char *pinned_title(const WplCanvas *canvas, const WplTimelineRow *row, double width) {
  g_autofree char *title = wpl_row_full_title(canvas->session, row);
  if (row->track == WPL_TRACK_DEVICE && wpl_canvas_text_width(canvas, WPL_FONT_NAME, title) > width)
    return wpl_device_title(canvas->session, row->owner, FALSE);
  return g_steal_pointer(&title);
}

static void draw_name(const WplCanvas *canvas, const WplFrame *frame, const WplTimelineRow *row, WplBox box,
                      WplBox zone) {
  WplDrawList *list = canvas->list;
  double names_width = frame->layout.names_width, pitch = frame->layout.rows->pitch;
  WplRgb dim = wpl_canvas_color(canvas, WPL_COLOR_DIM_TEXT);
  gboolean is_heading = row == row->heading;
  gboolean pointed = frame->pointer.on_name && frame->pointer.row == row;
  if (pointed && (wpl_row_can_fold(row) || wpl_row_can_pin(row)))
    wpl_draw_fill(list,
                  (WplBox){0, box.top, is_heading && !row->folded ? box.right : names_width, box.bottom}, dim,
                  0.08);
  if (row == frame->current_row)
    wpl_draw_fill(list, (WplBox){0, box.top, 3, box.bottom}, wpl_canvas_color(canvas, WPL_COLOR_ACCENT), 1);

  /* A tall row's name stays in sight, below the held heading, for as long as the row does. */
  g_autofree char *subtitle = row->type->subtitle != NULL ? row->type->subtitle(canvas->session, row) : NULL;
  double top = is_heading ? box.top + 1 : box.top + 3;
  if (!is_heading && !row->pinned && subtitle == NULL)
    top = MAX(top, MIN(zone.top + pitch + 5, box.bottom - pitch - 3));
  int depth = is_heading || row->pinned ? 0 : row->parent != NULL ? 2 : 1;
  WplBox line = {5 + depth * INDENT, top, 5 + depth * INDENT + CHEVRON_WIDTH, top + pitch};
  if (wpl_row_can_fold(row))
    wpl_draw_icon(list, line, dim, row->folded ? WPL_ICON_FOLDED : WPL_ICON_UNFOLDED);

  line.left = line.right + 1;
  line.right = is_heading && !row->folded ? box.right : names_width - 4;
  if (row->pinned || (pointed && wpl_row_can_pin(row))) {
    line.right = names_width - WPL_PIN_WIDTH;
    WplRgb color = pointed && frame->pointer.on_pin ? wpl_canvas_color(canvas, WPL_COLOR_ACCENT) : dim;
    wpl_draw_icon(list, (WplBox){line.right, line.top, names_width, line.bottom}, color, WPL_ICON_PIN);
  }
  g_autofree char *title =
      row->pinned ? pinned_title(canvas, row, line.right - line.left) : wpl_row_title(canvas->session, row);
  if (is_heading && !row->folded && row->hint != NULL && !frame->is_predicted) {
    double left = box.right - 16 - wpl_canvas_text_width(canvas, WPL_FONT_SMALL, row->hint);
    if (left > line.left + wpl_canvas_text_width(canvas, WPL_FONT_HEADING, title) + 24)
      wpl_draw_text(list, (WplBox){left, line.top, box.right, line.bottom}, dim, WPL_FONT_SMALL, row->hint);
  }
  wpl_draw_text(list, line, row->hint != NULL && !is_heading ? dim : wpl_canvas_color(canvas, WPL_COLOR_TEXT),
                is_heading ? WPL_FONT_HEADING : WPL_FONT_NAME, title);
  double shift = round(pitch * 0.65);
  if (subtitle != NULL)
    wpl_draw_text(list, (WplBox){line.left, line.top + shift, line.right, line.bottom + shift}, dim,
                  WPL_FONT_SMALL, subtitle);
}

static void draw_lanes(const WplCanvas *canvas, const WplFrame *frame, const WplTimelineRow *row, WplBox box,
                       WplBox zone) {
  box.left = frame->layout.names_width + 1;
  if (row->lanes.count == 0 && row->type->draw != NULL)
    row->type->draw(
        canvas, row, 0,
        (WplBox){box.left, box.top + WPL_ROW_PADDING + 1, box.right, box.bottom - WPL_ROW_PADDING - 1});
  if (row->hint != NULL && row != row->heading)
    wpl_draw_text(canvas->list, (WplBox){canvas->axis.left, box.top, box.right, box.bottom},
                  wpl_canvas_color(canvas, WPL_COLOR_DIM_TEXT), WPL_FONT_SMALL, row->hint);
  for (guint i = 0; i < wpl_row_n_bands(row); i++) {
    WplLaneBand band = wpl_row_band(row, frame->layout.rows->pitch, i);
    WplBox lane = {box.left, box.top + band.top, box.right, box.top + band.top + band.height};
    if (band.lane != 0 && band.height > 0 && lane.bottom > zone.top && lane.top < zone.bottom)
      wpl_row_draw_lane(canvas, frame->layout.rows->by_lane[band.lane], band.lane, lane);
  }
}

static void draw_ground(const WplCanvas *canvas, const WplTimelineRow *row, WplBox box) {
  if (row == row->heading)
    wpl_draw_fill(canvas->list, box, wpl_canvas_color(canvas, WPL_COLOR_BAND), 1);
  /* Streams read as one block with GPU Activities. */
  if (row->parent == NULL || row->pinned)
    wpl_draw_fill(canvas->list, (WplBox){0, box.top - 1, box.right, box.top},
                  wpl_canvas_color(canvas, WPL_COLOR_RULE), 1);
}

static WplBox box_of(const WplFrame *frame, const WplTimelineRow *row) {
  double top = wpl_layout_row_top(&frame->layout, row);
  return (WplBox){0, top, frame->layout.width, top + row->height};
}

static void draw_stack(const WplCanvas *canvas, const WplFrame *frame, const WplRowStack *stack, WplBox zone,
                       double scroll) {
  double names_width = frame->layout.names_width;
  guint first = wpl_row_stack_find(stack, scroll);
  guint end = MIN(stack->rows->len, wpl_row_stack_find(stack, scroll + zone.bottom - zone.top) + 1);
  wpl_draw_clip(canvas->list, zone);
  draw_grid(canvas, frame, zone);
  wpl_draw_fill(canvas->list, (WplBox){names_width, zone.top, names_width + 1, zone.bottom},
                wpl_canvas_color(canvas, WPL_COLOR_RULE), 1);
  for (guint i = first; i < end; i++) {
    const WplTimelineRow *row = stack->rows->pdata[i];
    draw_ground(canvas, row, box_of(frame, row));
    draw_name(canvas, frame, row, box_of(frame, row), zone);
  }
  wpl_draw_clip(canvas->list, (WplBox){names_width + 1, zone.top, zone.right, zone.bottom});
  for (guint i = first; i < end; i++)
    draw_lanes(canvas, frame, stack->rows->pdata[i], box_of(frame, stack->rows->pdata[i]), zone);
}

void wpl_draw_rows(const WplCanvas *canvas, const WplFrame *frame) {
  WplBox pinned = frame->layout.zones[WPL_ZONE_PINNED], scrolled = frame->layout.zones[WPL_ZONE_SCROLLED];
  draw_stack(canvas, frame, &frame->layout.rows->pinned, pinned, 0);
  draw_stack(canvas, frame, &frame->layout.rows->scrolled, scrolled, frame->layout.scroll);

  wpl_draw_clip(canvas->list, scrolled);
  const WplTimelineRow *heading = wpl_layout_held_heading(&frame->layout);
  if (heading != NULL) {
    WplBox box = {0, scrolled.top, frame->layout.width, scrolled.top + heading->height};
    draw_ground(canvas, heading, box);
    draw_name(canvas, frame, heading, box, scrolled);
  }
  if (pinned.bottom > pinned.top)
    wpl_draw_fill(canvas->list, (WplBox){0, scrolled.top, frame->layout.width, scrolled.top + 1},
                  wpl_canvas_color(canvas, WPL_COLOR_DIM_TEXT), 0.5);
  if (frame->layout.rows->scrolled.rows->len == 0)
    wpl_draw_text(canvas->list,
                  (WplBox){canvas->axis.left, scrolled.top, scrolled.right,
                           scrolled.top + 2 * frame->layout.rows->pitch},
                  wpl_canvas_color(canvas, WPL_COLOR_DIM_TEXT), WPL_FONT_NAME,
                  _("No row has events of the kinds that the filter lets through."));
}
