#include "scene/lane-bars.h"

#include "base/units.h"
#include "scene/titles.h"
#include "session/event-names.h"
#include "session/labels.h"

#include <math.h>

#define LEAST_NAMED_WIDTH 28
#define LEAST_NAMED_HEIGHT 14
#define TEXT_MARGIN 5
#define ICON_WIDTH 17
#define ICON_SPACING 240 /* between icons that have no bar to themselves */
#define LEAST_CROWD 100  /* spans, for one of them to count as rare */
#define RARE_FACTOR 4
#define FAINT 52 /* of 256 */

typedef struct {
  const WplCanvas *canvas;
  WplId id; /* 0 if the spans are not a lane's own */
  WplBox box;
  double pixels_per_ns;
  int64_t bucket;
  WplRgb background, ink;
  const WplQuery *query; /* NULL if every event of the lane passes */

  gboolean all_faint;
  guint first_bar;
} Lane;

static double x_of(const Lane *lane, int64_t time) {
  const WplView *view = &lane->canvas->axis.view;
  double x = lane->canvas->axis.left + ((double)(time - view->origin) - view->offset) * lane->pixels_per_ns;
  return CLAMP(x, lane->box.left - 8, lane->box.right + 8);
}

static const WplLabelLook *look_of(const Lane *lane, const WplSpan *span) {
  return wpl_event_looks_of_label(lane->canvas->looks, span->label);
}

static WplKind kind_of(Lane *lane, const WplSpan *span) {
  return look_of(lane, span)->kind;
}

/* What the program gave one range or mark; NULL if it gave nothing, or that is not read yet. */
static const WplEventLook *own_look(Lane *lane, const WplSpan *span) {
  if (lane->id == 0 || span->shared || !look_of(lane, span)->may_differ)
    return NULL;
  return wpl_event_looks_find(lane->canvas->looks, lane->id, span);
}

/* An event with a span of its own can be judged on the spot; shared spans need the cache of matches. */
static gboolean passes(Lane *lane, const WplSpan *span) {
  const WplQuery *query = lane->query;
  if (query == NULL)
    return TRUE;
  return !lane->all_faint && !span->shared && span->end - span->start >= query->least_duration &&
         (query->kinds == 0 || wpl_kind_is(kind_of(lane, span), query->kinds)) &&
         (query->labels == NULL || wpl_label_set_has(query->labels, span->label));
}

/* The WplSpan.longest from which an event is far longer than nearly all around it. */
static int rare_length(WplSpans spans) {
  int counts[256] = {0}, n_spans = 0;
  for (const WplSpan *span = spans.first; span != spans.end; span++, n_spans++)
    counts[span->shared ? span->longest : 255]++;
  if (n_spans < LEAST_CROWD)
    return G_MAXINT;
  int usual = 0;
  for (int below = counts[0]; below < n_spans - n_spans / 50; below += counts[usual])
    usual++;
  return MAX(1, usual) * RARE_FACTOR;
}

static void add_bar(Lane *lane, WplBar bar) {
  g_array_append_val(lane->canvas->list->bars, bar);
}

/* Events thinner than a pixel have the colour of the kind that takes most time, the stronger the more they
 * fill. */
static void add_specks(Lane *lane, WplSpans spans, gboolean faint) {
  WplRgb deep_of_kind[WPL_N_KIND_COLORS];
  for (WplKind kind = 0; kind < WPL_N_KIND_COLORS; kind++)
    deep_of_kind[kind] = wpl_rgb_deepen(wpl_kind_rgb(kind, lane->canvas->dark), lane->canvas->dark);
  GArray *bars = lane->canvas->list->bars;
  guint first = bars->len, count = 0;
  g_array_set_size(bars, first + (guint)(spans.end - spans.first));
  int last_weight = 0;
  float last_left = -INFINITY;
  for (const WplSpan *span = spans.first; span != spans.end; span++) {
    if (!span->shared && span->end - span->start >= lane->bucket)
      continue;
    float left = floorf((float)x_of(lane, span->start));
    int weight = span->longest * 256 + span->coverage;
    if (left == last_left && weight <= last_weight)
      continue;
    count += left != last_left;
    last_left = left;
    last_weight = weight;
    /* A bucket is wider than a pixel only while it stands in, or where pixels split nanoseconds. */
    float right = span->end - span->start > lane->bucket ? (float)x_of(lane, span->end) : 0;
    uint32_t strength = faint ? FAINT : 160 + span->coverage * 80U / 255;
    WplRgb deep = span->mostly != 0 ? deep_of_kind[span->mostly - 1] : look_of(lane, span)->deep;
    g_array_index(bars, WplBar, first + count - 1) =
        (WplBar){left, MAX(left + 1, right), wpl_rgb_mix(lane->background, deep, strength), WPL_BAR_LOW};
  }
  g_array_set_size(bars, first + count);
}

static void add_boxes(Lane *lane, WplSpans spans) {
  for (const WplSpan *span = spans.first; span != spans.end; span++) {
    if (span->shared)
      continue;
    double left = x_of(lane, span->start), right = x_of(lane, span->end);
    if (right - left >= 3 && span + 1 != spans.end && fabs(x_of(lane, span[1].start) - right) < 1)
      right = x_of(lane, span[1].start) - 1; /* parts it from the next */
    WplLabelLook look = *look_of(lane, span);
    const WplEventLook *own = own_look(lane, span);
    WplRgb color = right - left < 2 ? look.deep : look.color;
    if (own != NULL && own->has_color)
      color = right - left < 2 ? wpl_rgb_deepen(own->color, lane->canvas->dark) : own->color;
    WplBar bar = {(float)left, (float)MAX(right, left + 1), color, look.style,
                  span->label, span->end - span->start};
    if (!passes(lane, span)) {
      bar.color = wpl_rgb_mix(lane->background, color, FAINT);
      bar.style = WPL_BAR_SOLID;
    }
    add_bar(lane, bar);
  }
}

/* Marks, and the rare long events among many short ones, are drawn tall and strong. */
static void add_outliers(Lane *lane, WplSpans spans) {
  int rare = rare_length(spans);
  for (const WplSpan *span = spans.first; span != spans.end; span++) {
    gboolean is_mark = kind_of(lane, span) == WPL_KIND_MARK;
    if ((!is_mark && (span->shared ? span->longest : 255) < rare) || !passes(lane, span))
      continue;
    float left = floorf((float)x_of(lane, span->start));
    float right = span->shared ? left : (float)x_of(lane, span->end);
    if (right - left < 6)
      add_bar(lane, (WplBar){left, MAX(right, left + 2),
                             wpl_rgb_mix(look_of(lane, span)->color, lane->ink, is_mark ? 30 : 120)});
  }
}

static void draw_name(Lane *lane, const WplSpan *span, WplBox box) {
  const WplCanvas *canvas = lane->canvas;
  const WplLabel *label = wpl_session_label(canvas->session, span->label);
  WplRgb color = passes(lane, span) ? wpl_canvas_color(canvas, WPL_COLOR_ON_EVENT)
                                    : wpl_rgb_mix(lane->background, lane->ink, 110);
  g_autofree char *copy = NULL;
  if (label->kind == WPL_KIND_COPY && span->value > 0 && label->direction != WPL_COPY_UNKNOWN)
    copy = g_strjoin(" ", wpl_copy_direction_key(label->direction), wpl_format_bytes(span->value).text, NULL);
  const WplEventLook *look = own_look(lane, span);
  const char *own = look != NULL ? look->name : copy;
  wpl_draw_text(canvas->list, box, color, WPL_FONT_EVENT,
                own != NULL ? own : wpl_captions_get(canvas->captions, span->label, box.right - box.left));
}

static void draw_names_and_flags(Lane *lane, WplSpans spans) {
  const WplCanvas *canvas = lane->canvas;
  if (lane->box.bottom - lane->box.top < LEAST_NAMED_HEIGHT)
    return;
  double last_icon = -ICON_SPACING, least_named = LEAST_NAMED_WIDTH / lane->pixels_per_ns;
  for (const WplSpan *span = spans.first; span != spans.end; span++) {
    gboolean named = !span->shared && (double)(span->end - span->start) >= least_named;
    if (!named && (canvas->findings == NULL || !look_of(lane, span)->may_be_flagged))
      continue;
    WplBox box = lane->box;
    box.left = MAX(box.left, x_of(lane, span->start));
    gboolean is_covered = named && span + 1 != spans.end && span[1].start < span->end;
    box.right = MIN(box.right, x_of(lane, is_covered ? span[1].start : span->end));
    double width = box.right - box.left;
    if (width >= 0 && (width >= 3 * ICON_WIDTH || box.left - last_icon >= ICON_SPACING) &&
        wpl_findings_flagging(canvas->findings, span->label, span->shared ? span->end - 1 : span->start) !=
            NULL &&
        passes(lane, span)) {
      WplBox icon = {box.left, box.top, MIN(box.right, box.left + ICON_WIDTH + 5), box.bottom};
      wpl_draw_icon(canvas->list, icon, wpl_canvas_color(canvas, WPL_COLOR_WARNING), WPL_ICON_WARNING);
      last_icon = box.left;
      box.left += ICON_WIDTH;
    }
    if (named && box.right - box.left >= LEAST_NAMED_WIDTH)
      draw_name(lane, span, (WplBox){box.left + TEXT_MARGIN, box.top, box.right - 2, box.bottom});
  }
}

static gboolean any_shared(WplSpans spans) {
  for (const WplSpan *span = spans.first; span != spans.end; span++)
    if (span->shared)
      return TRUE;
  return FALSE;
}

static const WplQuery *query_for(const WplCanvas *canvas, WplKinds kinds) {
  const WplQuery *query = canvas->matches != NULL ? wpl_span_cache_query(canvas->matches) : NULL;
  if (query != NULL && query->labels == NULL && query->least_duration == 0 && (kinds & ~query->kinds) == 0)
    return NULL;
  return query;
}

static Lane lane_in(const WplCanvas *canvas, WplId id, WplBox box) {
  return (Lane){
      .canvas = canvas,
      .id = id,
      .box = box,
      .pixels_per_ns = 1 / wpl_axis_ns_per_pixel(&canvas->axis),
      .bucket = wpl_bucket_length(wpl_axis_ns_per_pixel(&canvas->axis)),
      .background = wpl_canvas_color(canvas, WPL_COLOR_BACKGROUND),
      .ink = wpl_canvas_color(canvas, WPL_COLOR_TEXT),
      .first_bar = canvas->list->bars->len,
  };
}

static void draw_bars(const Lane *lane) {
  WplDrawList *list = lane->canvas->list;
  wpl_draw(list, (WplShape){WPL_SHAPE_BARS, lane->box, .first = lane->first_bar,
                            .count = list->bars->len - lane->first_bar});
}

void wpl_draw_strip(const WplCanvas *canvas, WplSpans spans, WplBox box) {
  Lane lane = lane_in(canvas, 0, box);
  add_specks(&lane, spans, FALSE);
  add_boxes(&lane, spans);
  draw_bars(&lane);
}

void wpl_draw_named_strip(const WplCanvas *canvas, WplSpans spans, WplBox box) {
  WplCanvas unflagged = *canvas;
  unflagged.findings = NULL;
  Lane lane = lane_in(&unflagged, 0, box);
  lane.query = canvas->matches != NULL ? wpl_span_cache_query(canvas->matches) : NULL;
  add_specks(&lane, spans, lane.query != NULL);
  add_boxes(&lane, spans);
  draw_bars(&lane);
  draw_names_and_flags(&lane, spans);
}

void wpl_draw_event(const WplCanvas *canvas, const WplEvent *event, WplBox box) {
  WplSpan span = {event->start, event->end, event->value, event->label};
  WplSpans spans = {&span, &span + 1};
  box.left = MAX(box.left, wpl_axis_x(&canvas->axis, event->start));
  box.right = MIN(box.right, wpl_axis_x(&canvas->axis, event->end));
  Lane lane = lane_in(canvas, event->lane, box);
  add_boxes(&lane, spans);
  draw_bars(&lane);
  draw_names_and_flags(&lane, spans);
}

/* A device's lane holds only parts of events, and a span does not tell an event's own name. Such lanes'
 * matches come whole. */
static gboolean can_judge(WplSession *session, const WplQuery *query, WplId lane) {
  return wpl_session_lane(session, lane)->track != WPL_TRACK_DEVICE &&
         (query->labels == NULL || !wpl_label_set_tests_own_names(query->labels));
}

void wpl_draw_lane(const WplCanvas *canvas, WplId id, WplKinds kinds, WplBox box) {
  Lane lane = lane_in(canvas, id, box);
  const WplQuery *query = lane.query = query_for(canvas, kinds);
  lane.all_faint = query != NULL && !can_judge(canvas->session, query, id);
  WplSpans spans = wpl_span_cache_spans(canvas->events, id), matches = {0};
  if (query != NULL && (query->kinds == 0 || (query->kinds & kinds) != 0) &&
      (lane.all_faint || (query->least_duration < lane.bucket && any_shared(spans))))
    matches = wpl_span_cache_spans(canvas->matches, id);

  add_specks(&lane, spans, query != NULL);
  add_boxes(&lane, spans);
  add_outliers(&lane, spans);
  lane.query = NULL;
  add_specks(&lane, matches, FALSE);
  if (lane.all_faint)
    add_boxes(&lane, matches);
  add_outliers(&lane, matches);
  draw_bars(&lane);
  lane.query = lane.all_faint ? NULL : query;
  draw_names_and_flags(&lane, lane.all_faint ? matches : spans);
}
