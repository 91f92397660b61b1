/* Every gesture and key of the timeline, by real input. */
#include "gui/timeline/stage.h"
#include "support/process.h"
#include "support/sketch.h"

#define PIXEL 6 /* µs, and a little more, with the whole run in view */

#define assert_visible(stage, start, end, tolerance)                                                         \
  wpl_stage_assert_range(stage, wpl_model_get_visible_range((stage)->model), start, end, tolerance)

static double visible_length(const WplStage *stage) {
  return (double)wpl_range_duration(wpl_model_get_visible_range(stage->model)) / US;
}

static void test_zoom_about_the_pointer(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  assert_visible(&stage, 0, 4000, 0);
  double time = wpl_stage_time(&stage, 500), y = wpl_stage_y(&stage, WPL_TRACK_LOOPS);
  wpl_gui_wheel(stage.timeline, 500, y, 3, NULL);
  double length = visible_length(&stage);
  g_assert_cmpfloat(length, <, 2000);
  wpl_gui_key("w plus");
  g_assert_cmpfloat(visible_length(&stage), <, length / 2);
  g_assert_cmpfloat_with_epsilon(wpl_stage_time(&stage, 500), time, 0.01);
  wpl_gui_key("s minus");
  g_assert_cmpfloat_with_epsilon(visible_length(&stage), length, 0.01);

  wpl_gui_wheel(stage.timeline, 500, y, 50, NULL);
  g_assert_cmpint(wpl_range_duration(wpl_model_get_visible_range(stage.model)), ==, WPL_VIEW_LEAST_DURATION);
  g_assert_cmpfloat_with_epsilon(wpl_stage_time(&stage, 500), time, 0.01);
  wpl_gui_wheel(stage.timeline, 500, y, -50, NULL);
  assert_visible(&stage, -10000, 4000, 0.01);
  wpl_gui_key("Home");
  assert_visible(&stage, 0, 4000, 0);
}

/* An X server of our own has no touchpad, so this one gesture is told to its controller. */
static void test_pinch(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  wpl_gui_point(stage.timeline, wpl_stage_x(&stage, 1000), 200);
  g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(GTK_WIDGET(stage.timeline));
  for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
    g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
    if (GTK_IS_GESTURE_ZOOM(controller))
      g_signal_emit_by_name(controller, "scale-changed", 2.0);
  }
  assert_visible(&stage, 500, 2500, PIXEL);
}

static void test_pan_and_history(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  double y = wpl_stage_y(&stage, WPL_TRACK_LOOPS);
  wpl_gui_drag(stage.timeline, wpl_stage_x(&stage, 3000), y, wpl_stage_x(&stage, 1000), y, "shift");
  assert_visible(&stage, 1000, 3000, PIXEL);
  wpl_gui_drag(stage.timeline, wpl_stage_x(&stage, 1500), y, wpl_stage_x(&stage, 2000), y, NULL);
  assert_visible(&stage, 500, 2500, 2 * PIXEL);
  wpl_stage_assert_selected(&stage, "");

  wpl_gui_key("BackSpace");
  assert_visible(&stage, 1000, 3000, PIXEL);
  wpl_gui_key("BackSpace BackSpace");
  assert_visible(&stage, 0, 4000, 0);
  wpl_gui_key("shift+BackSpace");
  assert_visible(&stage, 1000, 3000, PIXEL);

  wpl_gui_key("d d a");
  assert_visible(&stage, 1300, 3300, 2 * PIXEL);
  wpl_gui_wheel(stage.timeline, 500, y, 1, "shift");
  assert_visible(&stage, 1060, 3060, 4 * PIXEL);
}

static void test_zoom_glides(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", TRUE, NULL);
  wpl_model_set_visible_range(stage.model, (WplRange){1000, 2000});
  g_assert_cmpfloat(wpl_timeline_get_axis(stage.timeline).view.duration, ==, WPL_RUN_LENGTH);
  wpl_gui_wait_until(wpl_timeline_get_axis(stage.timeline).view.duration == 1000);
  g_assert_cmpint(wpl_timeline_get_axis(stage.timeline).view.origin, ==, 1000);
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
}

static void test_overview(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  WplAxis axis = wpl_layout_axis(wpl_timeline_get_layout(stage.timeline), (WplView){0, 0, 14000 * US});
  double y = wpl_stage_zone_y(&stage, WPL_ZONE_OVERVIEW);
  wpl_gui_drag(stage.timeline, wpl_axis_x(&axis, 12000 * US), y, wpl_axis_x(&axis, 9000 * US), y, NULL);
  assert_visible(&stage, -3000, 1000, 4 * PIXEL);
  wpl_gui_drag(stage.timeline, wpl_axis_x(&axis, 7000 * US), y, wpl_axis_x(&axis, 9000 * US), y, NULL);
  assert_visible(&stage, -1000, 1000, 4 * PIXEL);
  wpl_gui_click_at(stage.timeline, wpl_axis_x(&axis, 2000 * US), y, 1);
  assert_visible(&stage, -9000, -7000, 8 * PIXEL);
}

static void test_range_selection(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  double y = wpl_stage_zone_y(&stage, WPL_ZONE_RULER);
  wpl_gui_drag(stage.timeline, wpl_stage_x(&stage, 1000), y, wpl_stage_x(&stage, 2000), y, NULL);
  wpl_stage_assert_range(&stage, wpl_model_get_focus(stage.model)->range, 1000, 2000, PIXEL);
  assert_visible(&stage, 0, 4000, 0);
  wpl_gui_drag(stage.timeline, wpl_stage_x(&stage, 2000), y, wpl_stage_x(&stage, 3000), y, NULL);
  wpl_stage_assert_range(&stage, wpl_model_get_focus(stage.model)->range, 1000, 3000, PIXEL);
  wpl_gui_key("z");
  assert_visible(&stage, 840, 3160, 2 * PIXEL);
  wpl_gui_click_at(stage.timeline, 600, y, 1);
  g_assert_false(wpl_model_get_selected_range(stage.model, NULL));

  wpl_gui_click_at(stage.timeline, 600, wpl_stage_y(&stage, WPL_TRACK_LOOPS), 1);
  wpl_gui_key("m");
  wpl_stage_assert_range(&stage, wpl_model_get_focus(stage.model)->range, 1400, 2900, 0);
  wpl_gui_key("Escape");
  g_assert_false(wpl_model_get_selected_range(stage.model, NULL));
}

static void test_select_and_fit(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  wpl_gui_click_at(stage.timeline, wpl_stage_x(&stage, 800), wpl_stage_y(&stage, WPL_TRACK_DEVICE), 1);
  wpl_stage_assert_selected(&stage, "blur<float>@760");
  g_assert_cmpuint(wpl_stage_count_shapes(&stage, WPL_SHAPE_ARROW), ==, 1);
  g_autofree char *other_name = gtk_test_accessible_check_property(
      GTK_ACCESSIBLE(stage.timeline), GTK_ACCESSIBLE_PROPERTY_LABEL,
      "blur<float>, Kernel · 120 µs, at 760 µs, in GPU Activities · GPU 0");
  g_assert_cmpstr(other_name, ==, NULL);
  wpl_gui_key("Right");
  wpl_stage_assert_selected(&stage, "reduce <b>&amp;@3200");
  wpl_gui_key("f");
  assert_visible(&stage, 3168, 3632, 0);

  wpl_gui_key("Home");
  wpl_gui_click_at(stage.timeline, wpl_stage_x(&stage, 200), wpl_stage_y(&stage, WPL_TRACK_LOOPS), 1);
  wpl_stage_assert_selected(&stage, "");
  g_assert_cmpuint(wpl_stage_count_shapes(&stage, WPL_SHAPE_ARROW), ==, 0);
  wpl_gui_click_at(stage.timeline, wpl_stage_x(&stage, 2000), wpl_stage_y(&stage, WPL_TRACK_LOOPS), 2);
  wpl_stage_assert_selected(&stage, "build_histogram_loop_0@1400");
  assert_visible(&stage, 1280, 3020, 0);
}

static void test_arrow_keys(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  const char *const walk[][2] = {
      {"Right", "remove_fog@0"},
      {"Down", "cudaMemcpy@100"},
      {"Right Right Down", "blur<float>@760"},
      {"Left", "blur<float>@560"},
      {"Up", "cudaLaunchKernel@500"},
      {"Up", "smooth@400"},
      {"Right Down", "build_histogram_loop_0@1400"},
      {"ctrl+Down", "cudaLaunchKernel@3100"},
      {"Up Up Up Left", "remove_fog@-10000"},
      {"Escape", ""},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(walk); i++) {
    wpl_gui_key(walk[i][0]);
    wpl_stage_assert_selected(&stage, walk[i][1]);
  }
  assert_visible(&stage, -10000, -6000, 0);

  wpl_model_set_visible_range(stage.model, (WplRange){2000 * US, 2500 * US});
  wpl_gui_key("Right Down");
  wpl_stage_assert_selected(&stage, "build_histogram@-8900");
}

static void test_tooltips_and_full_name(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  const struct {
    WplTrack row;
    double time;
    const char *text;
  } tips[] = {
      {WPL_TRACK_LOOPS, 2000, "1.50 ms · 2073600 iterations\nLong CPU loop"},
      {WPL_TRACK_DEVICE, 3300, "reduce <b>&amp;\n"},
      {WPL_TRACK_COUNTER, 2000, "6.00 MB"},
      {WPL_TRACK_STREAM, 600, "void fog::blur<float>(float const*, float*)"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(tips); i++) {
    wpl_gui_point(stage.timeline, wpl_stage_x(&stage, tips[i].time), wpl_stage_y(&stage, tips[i].row));
    g_assert_nonnull(wpl_gui_find_named(stage.timeline, "tip"));
    wpl_assert_contains(gtk_label_get_text(wpl_gui_find_named(stage.timeline, "tip")), tips[i].text);
  }
  wpl_gui_xdotool("click 3");
  g_assert_null(wpl_gui_find_named(stage.timeline, "tip"));
  wpl_gui_click_label(stage.window, "Copy Full Name");
  g_autofree char *copied = wpl_gui_clipboard();
  g_assert_cmpstr(copied, ==, "void fog::blur<float>(float const*, float*)");
}

static void test_fold_and_pin(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  WplTimelineRow *stream = wpl_nth_row(stage.rows, WPL_TRACK_STREAM, 0),
                 *loops = wpl_nth_row(stage.rows, WPL_TRACK_LOOPS, 0);
  wpl_gui_click_at(stage.timeline, 60, wpl_stage_y(&stage, WPL_TRACK_DEVICE), 1);
  g_assert_false(stream->shown);
  wpl_gui_key("space");
  g_assert_true(stream->shown);

  wpl_gui_click_at(stage.timeline, wpl_timeline_get_layout(stage.timeline)->names_width - 10,
                   wpl_stage_y(&stage, WPL_TRACK_LOOPS), 1);
  g_assert_true(loops->pinned);
  wpl_gui_click_at(stage.timeline, wpl_stage_x(&stage, 2000), wpl_stage_zone_y(&stage, WPL_ZONE_PINNED), 1);
  wpl_stage_assert_selected(&stage, "build_histogram_loop_0@1400");
  wpl_gui_key("p");
  g_assert_false(loops->pinned);
  wpl_gui_key("Menu");
  wpl_gui_click_label(stage.window, "Fold All");
  g_assert_cmpuint(stage.rows->scrolled.rows->len, ==, 2);
}

static void test_a_crowd_scrolls(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_crowded_session(500, 200));
  const WplLayout *layout = wpl_timeline_get_layout(stage.timeline);
  WplRange visible = wpl_model_get_visible_range(stage.model);
  const WplTimelineRow *others = wpl_nth_row(stage.rows, WPL_TRACK_CALLS, 499)->heading->bundle;
  g_assert_cmpuint(others->n_bundled, ==, 496);
  wpl_gui_click_at(stage.timeline, 60, wpl_layout_row_top(layout, others) + 10, 1);
  g_assert_false(others->folded);
  wpl_gui_wheel(stage.timeline, 60, 300, -5, NULL);
  g_assert_cmpfloat(layout->scroll, ==, 300);
  g_assert_cmpint(wpl_model_get_visible_range(stage.model).end, ==, visible.end);
  wpl_gui_key("Page_Down");
  g_assert_cmpfloat(layout->scroll, >, 600);
  double scroll = layout->scroll;
  wpl_gui_drag(stage.timeline, 600, 400, 600, 200, NULL);
  g_assert_cmpfloat(layout->scroll, >, scroll + 150);

  WplTimelineRow *last = wpl_nth_row(stage.rows, WPL_TRACK_CALLS, 499);
  g_autoptr(WplCursor) cursor =
      wpl_cursor_new(stage.rows->session, &(WplQuery){WPL_ALL_TIME, .lane = last->lanes.first}, NULL);
  wpl_model_reveal(stage.model, wpl_cursor_next(cursor));
  wpl_gui_settle();
  WplLanePlace place = wpl_layout_place(layout, last->lanes.first);
  g_assert_true(place.row == last);
  g_assert_true(wpl_layout_hit(layout, 600, place.bottom - 1).row == last);
}

static void test_an_idle_finding_shows_its_gap(void) {
  WplSketch sketch = wpl_sketch_new();
  const int64_t gap = 3500000 * US;
  for (int64_t start = 0; start <= gap; start += gap) {
    wpl_sketch_call(&sketch, "cudaLaunchKernel", start, start + 10 * US);
    wpl_sketch_add(&sketch, (WplLabel){start == 0 ? "before" : "after", .kind = WPL_KIND_KERNEL},
                   start + 15 * US, start + 100 * US, 0);
  }
  g_auto(WplStage) stage = wpl_stage_new(wpl_sketch_finish(&sketch));
  while (wpl_model_get_findings(stage.model) == NULL)
    wpl_gui_settle();
  const WplFinding *finding = wpl_findings_get(wpl_model_get_findings(stage.model), 0);
  g_assert_cmpstr(finding->id, ==, "gpu-gap");
  wpl_model_set_visible_range(stage.model, (WplRange){0, 200 * US});
  wpl_gui_settle();
  wpl_model_reveal(stage.model, &finding->event);
  wpl_gui_settle();
  WplRange visible = wpl_model_get_visible_range(stage.model);
  g_assert_cmpint(visible.start, <=, 100 * US);
  g_assert_cmpint(visible.end, >=, gap);
}

static void test_the_gpu_stays_in_sight_of_a_deep_event(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_crowded_session(1, 200));
  const WplTimelineRow *gpu = wpl_nth_row(stage.rows, WPL_TRACK_DEVICE, 0);
  g_assert_false(gpu->pinned);
  WplEvent deep = wpl_longest_event(stage.model, WPL_KIND_PYTHON, "model.py(100)");
  wpl_model_reveal(stage.model, &deep);
  wpl_gui_settle();
  g_assert_true(gpu->pinned);
  const WplLayout *layout = wpl_timeline_get_layout(stage.timeline);
  g_assert_cmpuint(wpl_layout_hit(layout, 600, wpl_layout_place(layout, deep.lane).top + 1).lane, ==,
                   deep.lane);
}

static void test_linked_timelines(void) {
  g_autoptr(WplSession) slow = wpl_fog_like_session(2);
  g_autoptr(WplModel) model = wpl_model_new(slow, NULL);
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  WplStage other = {model, WPL_TIMELINE(wpl_timeline_new(model))};
  gtk_box_append(GTK_BOX(gtk_widget_get_parent(stage.find_bar)), GTK_WIDGET(other.timeline));
  wpl_timeline_link(stage.timeline, other.timeline);
  wpl_gui_settle();
  assert_visible(&stage, 0, 8000, 0);
  assert_visible(&other, 0, 8000, 0);
  wpl_gui_drag(other.timeline, wpl_stage_x(&other, 5000), 120, wpl_stage_x(&other, 7000), 120, "shift");
  assert_visible(&stage, 5000, 7000, 2 * PIXEL);
  wpl_model_set_run(stage.model, 1);
  assert_visible(&stage, 0, 8000, 0);
  assert_visible(&other, 0, 8000, 0);
}

static void test_picture_of_the_view(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  g_autoptr(GdkTexture) picture = wpl_timeline_take_picture(stage.timeline);
  g_assert_nonnull(picture);
  int width = gdk_texture_get_width(picture);
  g_autofree uint32_t *pixels = g_new(uint32_t, (size_t)width * gdk_texture_get_height(picture));
  gdk_texture_download(picture, (guchar *)pixels, (gsize)width * 4);
  g_assert_cmphex(
      pixels[(int)wpl_stage_y(&stage, WPL_TRACK_LOOPS) * width + (int)wpl_stage_x(&stage, 2800)], ==,
      0xff000000 | wpl_kind_shade(WPL_KIND_LOOP, wpl_shade_of_name("build_histogram_loop_0"), FALSE));
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/timeline/zoom", test_zoom_about_the_pointer);
  g_test_add_func("/timeline/pinch", test_pinch);
  g_test_add_func("/timeline/pan-and-history", test_pan_and_history);
  g_test_add_func("/timeline/glide", test_zoom_glides);
  g_test_add_func("/timeline/overview", test_overview);
  g_test_add_func("/timeline/range", test_range_selection);
  g_test_add_func("/timeline/select-and-fit", test_select_and_fit);
  g_test_add_func("/timeline/arrow-keys", test_arrow_keys);
  g_test_add_func("/timeline/tooltips", test_tooltips_and_full_name);
  g_test_add_func("/timeline/fold-and-pin", test_fold_and_pin);
  g_test_add_func("/timeline/crowd", test_a_crowd_scrolls);
  g_test_add_func("/timeline/linked", test_linked_timelines);
  g_test_add_func("/timeline/picture", test_picture_of_the_view);
  g_test_add_func("/timeline/idle-finding", test_an_idle_finding_shows_its_gap);
  g_test_add_func("/timeline/deep-event", test_the_gpu_stays_in_sight_of_a_deep_event);
  return g_test_run();
}
