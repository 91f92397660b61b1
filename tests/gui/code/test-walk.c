/* From a slow bar to the line that the user wrote, in the real window, on the shipped recording. */
#include "gui/code/support.h"

#include "app/timeline/timeline.h"
#include "base/units.h"

static double x_of(WplTimeline *timeline, int64_t time) {
  WplAxis axis = wpl_timeline_get_axis(timeline);
  return wpl_axis_x(&axis, time);
}

static double y_of(WplTimeline *timeline, const WplEvent *event) {
  WplLanePlace place = wpl_layout_place(wpl_timeline_get_layout(timeline), event->lane);
  g_assert_nonnull(place.row);
  return (place.top + place.bottom) / 2;
}

/* The label that follows the one that reads `title`. */
static char *figure(GtkWindow *window, GType pane, const char *title) {
  g_autofree char *text = wpl_gui_text(wpl_gui_find(window, pane));
  g_auto(GStrv) labels = g_strsplit(text, "\n", -1);
  for (char **label = labels; *label != NULL; label++)
    if (g_str_equal(*label, title))
      return g_strdup(label[1]);
  g_error("“%s” is not in “%s”.", title, text);
}

static void assert_figure(GtkWindow *window, GType pane, const char *title, const char *expected) {
  g_autofree char *value = figure(window, pane, title);
  g_assert_cmpstr(value, ==, expected);
}

static void assert_spans(const WplDocument *document, WplLineRun lines, const char *first, const char *last) {
  wpl_assert_contains(wpl_lines_get(document->lines, lines.first), first);
  g_assert_cmpstr(wpl_lines_get_trimmed(document->lines, lines.last), ==, last);
}

static void point_at_line(WplCodeSheet *sheet, WplSide side, uint32_t line) {
  WplCodeView *view = wpl_code_sheet_get_view(sheet, side);
  wpl_gui_wait_until(wpl_code_view_get_visible_lines(view).first < line &&
                     wpl_code_view_get_visible_lines(view).last > line);
  wpl_gui_settle();
  wpl_gui_point_at_line(sheet, side, line);
}

static WplLineRun only_lit(WplCodeSheet *sheet, WplSide side) {
  const GArray *runs = wpl_code_sheet_get_lit(sheet, side);
  g_assert_nonnull(runs);
  g_assert_cmpuint(runs->len, ==, 1);
  return g_array_index(runs, WplLineRun, 0);
}

static void test_fog(void) {
  GtkWindow *window = wpl_gui_open_sample("fog_serial");
  WplModel *model = wpl_gui_model(window);
  WplTimeline *timeline = wpl_gui_find(window, WPL_TYPE_TIMELINE);

  g_assert_cmpuint(wpl_model_get_run(model), ==, 2);
  g_assert_nonnull(wpl_gui_find_label(window, "Run 2 of 2"));
  g_autofree char *utilization = figure(window, g_type_from_name("WplSummaryPane"), "GPU utilization");
  g_assert_cmpstr(utilization, !=, wpl_format_percent(0).text);

  /* Select something else first, since the Code pane opens on that loop by itself. */
  WplEvent function = wpl_longest_event(model, WPL_KIND_FUNCTION, "remove_fog"),
           loop = wpl_longest_event(model, WPL_KIND_LOOP, "build_histogram_loop_0");
  wpl_gui_click_at(timeline, x_of(timeline, loop.start), y_of(timeline, &function), 1);
  WplCodeSheet *sheet = wpl_gui_find(window, WPL_TYPE_CODE_SHEET);
  const WplDocument *code = wpl_code_sheet_get_listing(sheet)->documents[WPL_SIDE_CODE];
  assert_spans(code, code->marked, "void remove_fog(", "}");

  /* The GPU does nothing while the loop runs. */
  double y = y_of(timeline, &loop);
  wpl_gui_drag(timeline, x_of(timeline, loop.start) + 3, y, x_of(timeline, loop.end) - 3, y, "shift");
  WplRange zoomed = wpl_model_get_visible_range(model);
  g_assert_cmpint(wpl_range_overlap(zoomed, wpl_event_range(&loop)), ==, wpl_range_duration(zoomed));
  assert_figure(window, g_type_from_name("WplSummaryPane"), "GPU utilization", wpl_format_percent(0).text);
  assert_figure(window, g_type_from_name("WplSummaryPane"), "CPU code running", wpl_format_percent(1).text);

  wpl_gui_click_at(timeline, x_of(timeline, (loop.start + loop.end) / 2), y_of(timeline, &loop), 1);
  g_assert_true(wpl_event_is_same(wpl_model_get_selection(model), &loop));
  assert_figure(window, g_type_from_name("WplStatisticsPane"), "Duration",
                wpl_format_time(wpl_event_duration(&loop)).text);
  assert_figure(window, g_type_from_name("WplStatisticsPane"), "Iterations",
                wpl_format_count(1920 * 1080).text);
  const WplListing *listing = wpl_code_sheet_get_listing(sheet);
  const WplDocument *source = listing->documents[WPL_SIDE_ORIGIN];
  code = listing->documents[WPL_SIDE_CODE];
  g_assert_true(g_str_has_suffix(code->path, "fog_serial.cu") && code->is_stored);
  g_assert_true(g_str_has_suffix(source->path, "fog.m") && source->is_stored);
  assert_spans(code, code->marked, "for (int p = 0; p < PIXELS; p++)", "}");

  point_at_line(sheet, WPL_SIDE_CODE, code->marked.first);
  WplLineRun lit = only_lit(sheet, WPL_SIDE_ORIGIN);
  assert_spans(source, lit, "for p = 1:numel(gray)", "end");
  point_at_line(sheet, WPL_SIDE_ORIGIN, lit.last - 1);
  wpl_assert_contains(wpl_lines_get(code->lines, only_lit(sheet, WPL_SIDE_CODE).last), "count[bin] += 1");
  wpl_gui_close(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/walk/fog", test_fog);
  return g_test_run();
}
