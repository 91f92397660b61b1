/* A thread's phases again under each of its GPUs, over the work that they launched. */
#include "scene/rows/launched.h"

#include "scene/lane-bars.h"

#include <glib/gi18n.h>

static void list(WplSession *session, GArray *rows) {
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_DEVICES); id++) {
    WplTimelineRow row = {&wpl_launched_rows, {WPL_GROUP_DEVICE, id}, WPL_N_TRACKS, id, .is_empty = TRUE};
    if (wpl_session_lanes(session, WPL_TRACK_DEVICE, id).count > 0)
      g_array_append_val(rows, row);
  }
}

static char *title(WplSession *session, const WplTimelineRow *row, gboolean in_full) {
  return g_strdup(_("Launched by"));
}

static void draw(const WplCanvas *canvas, const WplTimelineRow *row, WplId lane, WplBox box) {
  WplSpans spans = wpl_span_cache_phases(canvas->events, row->phases, row->owner);
  if (spans.first != spans.end && spans.first->shared)
    wpl_draw_text(canvas->list, (WplBox){canvas->axis.left, box.top, box.right, box.bottom},
                  wpl_canvas_color(canvas, WPL_COLOR_DIM_TEXT), WPL_FONT_SMALL,
                  _("Zoom in to see which part of the program launched the work"));
  else
    wpl_draw_named_strip(canvas, spans, box);
}

const WplRowType wpl_launched_rows = {list, .title = title, .draw = draw};
