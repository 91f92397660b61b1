#include "scene/overview.h"

#include "scene/lane-bars.h"

#include <glib/gi18n.h>
#include <math.h>

#define MOST_LANES 16
#define LEAST_LEVEL 0.06F /* so that no work vanishes */

int64_t wpl_overview_start(const WplRuns *runs) {
  WplSession *session = wpl_runs_session(runs);
  int64_t first_work = INT64_MAX, end = wpl_session_extent(session).end;
  for (WplId device = 1; device <= wpl_session_count(session, WPL_TABLE_DEVICES); device++) {
    WplLanes lanes = wpl_session_lanes(session, WPL_TRACK_DEVICE, device);
    if (lanes.count > 0)
      first_work = MIN(first_work, wpl_session_lane(session, lanes.first)->start);
  }
  int64_t first_run =
      wpl_runs_origin(runs) == WPL_RUNS_FOUND
          ? wpl_runs_get(runs, 1)->mark.start
          : wpl_session_run_mark(session, MIN(1, wpl_session_count(session, WPL_TABLE_RUNS)))->start;
  int64_t start = MAX(first_work, first_run);
  int64_t steady = wpl_runs_origin(runs) == WPL_RUNS_FOUND ? wpl_runs_steady_span(runs).start : start;
  if (steady - start > end - steady)
    start = steady;
  return start < end && start > end / 2 ? start - (end - start) / 10 : 0;
}

/* Adds the share of each pixel that the lane's events cover. */
static void add_coverage(const WplAxis *axis, WplSpans spans, float *sums, int width) {
  for (const WplSpan *span = spans.first; span != spans.end; span++) {
    if (span->end <= axis->view.origin)
      continue;
    double left = CLAMP(wpl_axis_x(axis, span->start) - axis->left, 0, width - 0.001);
    double right = CLAMP(wpl_axis_x(axis, span->end) - axis->left, left + 0.001, width);
    double coverage = span->shared ? (span->coverage + 0.01) / 255 : 1;
    for (int x = (int)left; x < right && x < width; x++)
      sums[x] = MAX(sums[x], 0) + (float)((MIN(right, x + 1) - MAX(left, x)) * coverage);
  }
}

/* The devices' lanes; with no GPU work, the first thread's. */
static guint choose_lanes(const WplRowList *rows, WplId *lanes, WplKind *kind) {
  guint count = 0;
  WplId n_devices = wpl_session_count(rows->session, WPL_TABLE_DEVICES);
  for (WplId device = 1; device <= n_devices && count < MOST_LANES; device++) {
    WplLanes own = wpl_session_lanes(rows->session, WPL_TRACK_DEVICE, device);
    if (own.count > 0)
      lanes[count++] = own.first;
  }
  *kind = count > 0 ? WPL_KIND_KERNEL : WPL_KIND_FUNCTION;
  const WplTimelineRow *thread = &g_array_index(rows->all, WplTimelineRow, 0);
  for (guint row = 1;
       *kind == WPL_KIND_FUNCTION && thread->group.kind == WPL_GROUP_THREAD && row <= thread->n_members;
       row++)
    for (WplId i = 0; i < thread[row].lanes.count && count < MOST_LANES; i++)
      lanes[count++] = thread[row].lanes.first + i;
  return count;
}

/* `canvas` has the overview's own axis and spans. */
static void draw_activity(const WplCanvas *canvas, const WplRowList *rows, WplBox zone) {
  const WplAxis *axis = &canvas->axis;
  WplId lanes[MOST_LANES];
  WplKind kind;
  guint n_lanes = choose_lanes(rows, lanes, &kind);
  int width = (int)axis->width;
  float *levels =
      wpl_draw_levels(canvas->list, (WplBox){axis->left, zone.top + 6, axis->left + width, zone.bottom - 10},
                      wpl_kind_rgb(kind, canvas->dark), 0.75);
  for (guint i = 0; i < n_lanes; i++)
    add_coverage(axis, wpl_span_cache_spans(canvas->events, lanes[i]), levels, width);
  for (int x = 0; x < width; x++)
    if (levels[x] >= 0)
      levels[x] = MAX(LEAST_LEVEL, levels[x] / (float)n_lanes);

  /* The first thread's CUDA calls tell what a long stretch with no GPU work is: most often, start-up. */
  WplRowGroup first = g_array_index(rows->all, WplTimelineRow, 0).group;
  WplLanes calls = wpl_session_lanes(canvas->session, WPL_TRACK_CALLS, first.id);
  if (first.kind == WPL_GROUP_THREAD && calls.count > 0)
    wpl_draw_strip(canvas, wpl_span_cache_spans(canvas->events, calls.first),
                   (WplBox){axis->left, zone.bottom - 9, axis->left + width, zone.bottom - 6});
}

void wpl_draw_overview(const WplCanvas *canvas, const WplLayout *layout, WplSpanCache *spans,
                       WplRange whole) {
  WplDrawList *list = canvas->list;
  WplBox zone = layout->zones[WPL_ZONE_OVERVIEW];
  WplRgb accent = wpl_canvas_color(canvas, WPL_COLOR_ACCENT);
  wpl_draw_fill(list, zone, wpl_canvas_color(canvas, WPL_COLOR_BAND), 1);
  wpl_draw_text(list, (WplBox){12, zone.top, layout->names_width, zone.bottom},
                wpl_canvas_color(canvas, WPL_COLOR_DIM_TEXT), WPL_FONT_SMALL,
                whole.start > 0 ? _("Overview, after start-up") : _("Overview"));

  wpl_draw_clip(list, (WplBox){layout->names_width, zone.top, zone.right, zone.bottom});
  WplBox viewport = wpl_layout_viewport(layout, whole, canvas->axis.view);
  wpl_draw_fill(list, (WplBox){viewport.left + 1, viewport.top + 1, viewport.right - 1, viewport.bottom - 1},
                accent, 0.13);
  WplCanvas own = *canvas;
  own.axis = wpl_layout_axis(layout, wpl_view_of_range(whole));
  own.events = spans;
  wpl_span_cache_begin(spans, whole, wpl_axis_ns_per_pixel(&own.axis));
  draw_activity(&own, layout->rows, zone);
  wpl_draw_frame(list, viewport, accent, 1);
}
