/* Draw lists and their pixels, with no display. */
#include "analysis/runs.h"
#include "base/job.h"
#include "scene/overview.h"
#include "scene/path-times.h"
#include "scene/raster/paint.h"
#include "scene/raster/png.h"
#include "scene/scene.h"
#include "scene/sessions.h"
#include "scene/titles.h"
#include "session/lookup.h"
#include "session/random-session.h"
#include "support/open.h"
#include "support/scratch.h"
#include "support/sketch.h"

#include <math.h>

#define WIDTH 1000

typedef struct {
  WplScene *scene;
  WplRowList *rows;
  const WplDrawList *list;
  WplTextCache *texts;
  WplFrame frame;
} Fixture;

static void fixture_clear(Fixture *fixture) {
  wpl_scene_free(fixture->scene);
  wpl_text_cache_free(fixture->texts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_surface_t, cairo_surface_destroy)

/* Fontconfig keeps its settings by offsets, which LeakSanitizer takes for lost pointers. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
  return "leak:libfontconfig\n";
}

static void set_up(Fixture *fixture, WplSession *session, int scale, void (*arrived)(gpointer)) {
  PangoFontDescription *font = pango_font_description_from_string("Sans 10");
  *fixture = (Fixture){wpl_scene_new(session, arrived, NULL), .texts = wpl_text_cache_new(font, 96, scale)};
  fixture->rows = wpl_scene_rows(fixture->scene);
  fixture->list = wpl_scene_draw_list(fixture->scene);
  pango_font_description_free(font);
  wpl_row_list_fold_all(fixture->rows, FALSE);
  fixture->frame.layout = wpl_layout_of(fixture->rows, WIDTH, wpl_layout_natural_height(fixture->rows), 0);
  fixture->frame.whole = wpl_session_extent(session);
  fixture->frame.view = wpl_view_clamp(wpl_view_of_range(fixture->frame.whole), fixture->frame.whole);
}

static WplSceneState build(Fixture *fixture) {
  return wpl_scene_build(fixture->scene, &fixture->frame, wpl_text_cache_metrics(fixture->texts));
}

static cairo_surface_t *paint(Fixture *fixture) {
  int scale = wpl_text_cache_scale(fixture->texts);
  cairo_surface_t *surface = cairo_image_surface_create(
      CAIRO_FORMAT_RGB24, WIDTH * scale, (int)fixture->frame.layout.zones[WPL_ZONE_LEGEND].bottom * scale);
  build(fixture);
  wpl_draw_list_paint(fixture->list, fixture->texts, surface);
  return surface;
}

static WplRgb pixel(cairo_surface_t *surface, double x, double y) {
  const uint8_t *line =
      cairo_image_surface_get_data(surface) + (ptrdiff_t)y * cairo_image_surface_get_stride(surface);
  return ((const uint32_t *)line)[(int)x] & 0xffffff;
}

/* The largest difference in any channel. */
static int distance(WplRgb a, WplRgb b) {
  int most = 0;
  for (int shift = 0; shift < 24; shift += 8)
    most = MAX(most, abs((int)(a >> shift & 255) - (int)(b >> shift & 255)));
  return most;
}

/* How far the lane differs from the background at `time`, give or take a pixel, `depth` below its top. */
static int ink_at(const Fixture *fixture, cairo_surface_t *surface, WplId lane, int64_t time, double depth) {
  WplAxis axis = wpl_layout_axis(&fixture->frame.layout, fixture->frame.view);
  double x = wpl_axis_x(&axis, time), y = wpl_layout_place(&fixture->frame.layout, lane).top + depth;
  int most = 0;
  for (int shift = -1; shift <= 1; shift++)
    most = MAX(most, distance(pixel(surface, x + shift, y),
                              wpl_palette_color_rgb(WPL_COLOR_BACKGROUND, fixture->frame.dark)));
  return most;
}

static void test_no_event_vanishes(void) {
  g_auto(WplRandomSession) made = wpl_random_session(11, 20000);
  g_auto(Fixture) fixture;
  set_up(&fixture, made.session, 1, NULL);
  int64_t n_checked = 0;
  for (int i = 0; i < 12; i++) {
    fixture.frame.dark = i % 2;
    g_autoptr(cairo_surface_t) surface = paint(&fixture);
    WplRange range = wpl_view_range(fixture.frame.view);
    g_autoptr(WplCursor) cursor = wpl_cursor_new(made.session, &(WplQuery){range}, NULL);
    for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL; n_checked++)
      g_assert_cmpint(ink_at(&fixture, surface, event->lane, event->start, 16), >=, 20);
    fixture.frame.view = wpl_view_clamp(wpl_view_of_range(wpl_random_range(&made)), fixture.frame.whole);
  }
  g_assert_cmpint(n_checked, >=, 20000);
}

static void test_a_pinned_gpu_keeps_its_number(void) {
  g_autoptr(WplSession) session = wpl_fog_like_session(1);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, NULL);
  wpl_nth_row(fixture.rows, WPL_TRACK_DEVICE, 0)->pinned = TRUE;
  wpl_row_list_arrange(fixture.rows);
  fixture.frame.layout = wpl_layout_of(fixture.rows, 400, 600, 0);
  build(&fixture);
  const GString *texts = fixture.list->text;
  g_assert_nonnull(memmem(texts->str, texts->len, "\0GPU 0", sizeof "\0GPU 0"));
  g_assert_null(memmem(texts->str, texts->len, "GPU Activities", strlen("GPU Activities")));
}

/* 200,000 kernels of 1 µs back to back, and one of 60 µs: a quarter of a pixel. */
static WplSession *dense_session(int64_t *rare_start) {
  WplSketch sketch = wpl_sketch_new();
  WplId labels[2];
  for (int i = 0; i < 2; i++)
    labels[i] = wpl_writer_add(sketch.writer, WPL_TABLE_LABELS,
                               &(WplLabel){i ? "rare" : "usual", .kind = WPL_KIND_KERNEL});
  for (int64_t i = 0, time = 0; i < 200000; i++) {
    gboolean is_rare = i == 123456;
    *rare_start = is_rare ? time : *rare_start;
    WplRecord record = {time, time + (is_rare ? 60 : 1) * US, .label = labels[is_rare],
                        .owner = sketch.stream};
    wpl_writer_add_event(sketch.writer, &record);
    time = record.end + 10;
  }
  return wpl_sketch_finish(&sketch);
}

static void test_a_shared_gpu_is_no_one_ranks(void) {
  g_autoptr(WplSession) session =
      wpl_must_open(g_test_get_filename(G_TEST_DIST, "ranks", "late-rank.warpline", NULL));
  g_autofree char *title = wpl_device_title(session, 1, FALSE);
  g_assert_cmpstr(title, ==, "GPU 0");
}

static void test_a_rare_long_event_stands_out_and_can_be_filtered_for(void) {
  int64_t rare = 0;
  g_autoptr(WplSession) session = dense_session(&rare);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, NULL);
  WplId lane = wpl_nth_row(fixture.rows, WPL_TRACK_STREAM, 0)->lanes.first;
  g_autoptr(cairo_surface_t) surface = paint(&fixture);
  g_assert_cmpint(ink_at(&fixture, surface, lane, rare, 1), >, 100);
  for (int64_t time = 0; time < rare - 1000 * US; time += 100 * US) {
    g_assert_cmpint(ink_at(&fixture, surface, lane, time, 1), <, 20);
    g_assert_cmpint(ink_at(&fixture, surface, lane, time, 10), >, 100);
  }

  wpl_scene_set_filter(fixture.scene, &(WplQuery){.least_duration = 50 * US});
  g_autoptr(cairo_surface_t) filtered = paint(&fixture);
  g_assert_cmpint(ink_at(&fixture, filtered, lane, rare, 10), >, 100);
  g_assert_cmpint(ink_at(&fixture, filtered, lane, rare / 2, 10), <, 50);
}

static void ignore_arrival(gpointer owner) {}

static void test_frames_that_never_wait_end_up_exact(void) {
  g_auto(WplRandomSession) made = wpl_random_session(12, 20000);
  g_autoptr(WplSession) cold = wpl_must_open(wpl_session_path(made.session));
  g_auto(Fixture) waiting, live;
  set_up(&waiting, made.session, 1, NULL);
  set_up(&live, cold, 1, ignore_arrival);
  g_assert_false(build(&live).complete);
  for (int i = 0; i < 8; i++) {
    if (i == 4) {
      wpl_scene_set_filter(waiting.scene, &(WplQuery){.least_duration = 3});
      wpl_scene_set_filter(live.scene, &(WplQuery){.least_duration = 3});
    }
    while (!build(&live).complete)
      g_main_context_iteration(NULL, TRUE);
    g_autoptr(cairo_surface_t) expected = paint(&waiting), got = paint(&live);
    size_t size = (size_t)cairo_image_surface_get_stride(got) * cairo_image_surface_get_height(got);
    g_assert_cmpmem(cairo_image_surface_get_data(got), size, cairo_image_surface_get_data(expected), size);
    live.frame.view = waiting.frame.view =
        wpl_view_clamp(wpl_view_of_range(wpl_random_range(&made)), live.frame.whole);
  }
  while (wpl_jobs_are_busy())
    g_main_context_iteration(NULL, TRUE);
}

static void test_edges_are_crisp_at_twice_the_scale(void) {
  g_autoptr(WplSession) session = wpl_fog_like_session(1);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 2, NULL);
  g_autoptr(cairo_surface_t) surface = paint(&fixture);
  WplAxis axis = wpl_layout_axis(&fixture.frame.layout, fixture.frame.view);
  WplLanePlace place =
      wpl_layout_place(&fixture.frame.layout, wpl_nth_row(fixture.rows, WPL_TRACK_LOOPS, 0)->lanes.first);
  double x = rint(2 * wpl_axis_x(&axis, 1400 * US));
  WplRgb loop = wpl_kind_shade(WPL_KIND_LOOP, wpl_shade_of_name("build_histogram_loop_0"), FALSE),
         background = wpl_palette_color_rgb(WPL_COLOR_BACKGROUND, FALSE);
  g_assert_cmphex(pixel(surface, x, 2 * place.top + 20), ==, loop);
  g_assert_cmphex(pixel(surface, x - 1, 2 * place.top + 20), ==, background);
  g_assert_cmphex(pixel(surface, x + 20, 2 * place.top), ==, loop);
  g_assert_cmphex(pixel(surface, x + 20, 2 * place.top - 1), ==, background);
}

static const WplShape *find_text(const WplDrawList *list, const char *text) {
  for (guint i = 0; i < list->shapes->len; i++) {
    const WplShape *shape = &g_array_index(list->shapes, WplShape, i);
    if (shape->type == WPL_SHAPE_TEXT && g_str_equal(list->text->str + shape->first, text))
      return shape;
  }
  return NULL;
}

static void test_names_legend_and_warnings(void) {
  g_autoptr(WplSession) session = wpl_fog_like_session(1);
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  WplFocus run = wpl_runs_focus(runs, 2);
  g_autoptr(WplFindings) findings = wpl_diagnose(runs, &run, NULL);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, NULL);
  fixture.frame.view = wpl_view_of_range(run.range);
  fixture.frame.zero = run.range.start;
  build(&fixture);
  const char *const texts[] = {"smooth", "HtoD 6.00 MB", "0.5 ms", "Kernel", "Loop", "peak 6.00 MB"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    g_assert_nonnull(find_text(fixture.list, texts[i]));
  g_assert_null(find_text(fixture.list, "Python"));

  WplBox plain = find_text(fixture.list, "build_histogram_loop_0")->box;
  fixture.frame.findings = findings;
  build(&fixture);
  const WplShape *name = find_text(fixture.list, "build_histogram_loop_0"), *icon = name - 1;
  g_assert_true(icon->type == WPL_SHAPE_ICON && icon->icon == WPL_ICON_WARNING);
  g_assert_cmpfloat(name->box.left, >, plain.left + 10);
}

static void test_covered_work_shows_when_it_matches_or_is_selected(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"above", .kind = WPL_KIND_COPY}, 0, 1000, 0);
  sketch.stream =
      wpl_writer_add(sketch.writer, WPL_TABLE_STREAMS, &(WplStream){NULL, 9, sketch.process, sketch.device});
  wpl_sketch_add(&sketch, (WplLabel){"beneath", .kind = WPL_KIND_KERNEL}, 400, 600, 0);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, NULL);
  WplAxis axis = wpl_layout_axis(&fixture.frame.layout, fixture.frame.view);
  double y =
      wpl_layout_place(&fixture.frame.layout, wpl_nth_row(fixture.rows, WPL_TRACK_DEVICE, 0)->lanes.first)
          .top +
      10;
  for (int pass = 0; pass < 3; pass++) {
    wpl_scene_set_filter(fixture.scene, NULL);
    if (pass == 1)
      wpl_scene_set_filter(fixture.scene, &(WplQuery){.kinds = WPL_KINDS(WPL_KIND_KERNEL)});
    if (pass == 2)
      wpl_session_event(session, wpl_nth_row(fixture.rows, WPL_TRACK_STREAM, 1)->lanes.first, 0,
                        &fixture.frame.selected.event);
    g_autoptr(cairo_surface_t) surface = paint(&fixture);
    g_assert_cmphex(
        pixel(surface, wpl_axis_x(&axis, 580), y), ==,
        wpl_kind_shade(pass == 0 ? WPL_KIND_COPY : WPL_KIND_KERNEL, wpl_shade_of_name("beneath"), FALSE));
  }
}

static void test_overview_leaves_out_a_long_start_up(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_call(&sketch, "cudaMalloc", 0, 9000);
  wpl_sketch_add(&sketch, (WplLabel){"work", .kind = WPL_KIND_KERNEL}, 9000, 10000, 0);
  g_autoptr(WplSession) late = wpl_sketch_finish(&sketch), prompt = wpl_fog_like_session(1);
  g_autoptr(WplRuns) late_runs = wpl_runs_new(late, NULL, NULL, NULL),
                     prompt_runs = wpl_runs_new(prompt, NULL, NULL, NULL);
  g_assert_cmpint(wpl_overview_start(late_runs), ==, 8900);
  g_assert_cmpint(wpl_overview_start(prompt_runs), ==, 0);
}

static void test_overview_leaves_out_a_long_warm_up(void) {
  WplSketch sketch = wpl_sketch_new();
  int64_t time = 0;
  for (int step = 0; step < 20; step++) {
    for (int i = 0; i < 3; i++) {
      const char *names[] = {"forward", "backward", "update"};
      int64_t length = (step == 0 ? 4000 : 100) * US;
      wpl_sketch_call(&sketch, "cudaLaunchKernel", time, time + 5 * US);
      wpl_sketch_add(&sketch, (WplLabel){names[i], .kind = WPL_KIND_KERNEL}, time + 10 * US, time + length,
                     0);
      time += length;
    }
    wpl_sketch_call(&sketch, "cudaDeviceSynchronize", time - 50 * US, time + 5 * US);
    time += 10 * US;
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  g_assert_cmpuint(wpl_runs_count(runs), ==, 20);
  g_assert_cmpint(wpl_overview_start(runs), >, 11000 * US);
  g_assert_cmpint(wpl_overview_start(runs), <, 12000 * US);
}

static void test_export(void) {
  WplSketch nothing = wpl_sketch_new();
  g_autoptr(WplSession) empty = wpl_sketch_finish(&nothing), crowded = wpl_crowded_session(500, 200);
  WplSession *sessions[] = {empty, crowded};
  g_autoptr(GError) error = NULL;
  for (int i = 0; i < 2; i++) {
    const char *path = wpl_scratch_path("view.png");
    g_autoptr(WplRuns) runs = wpl_runs_new(sessions[i], NULL, NULL, NULL);
    WplFocus focus = wpl_focus_of_session(sessions[i]);
    FILE *stream = fopen(path, "we");
    g_assert_nonnull(stream);
    wpl_write_png(runs, &focus, stream, &error);
    fclose(stream);
    g_assert_no_error(error);
    g_autoptr(cairo_surface_t) picture = cairo_image_surface_create_from_png(path);
    g_assert_cmpint(cairo_image_surface_get_width(picture), ==, 3200);
    g_assert_cmpint(cairo_image_surface_get_height(picture), <=, 3200);
  }
}

static guint count_colors(const Fixture *fixture, cairo_surface_t *surface, WplId lane, int64_t from,
                          double depth) {
  WplAxis axis = wpl_layout_axis(&fixture->frame.layout, fixture->frame.view);
  double left = wpl_axis_x(&axis, from), y = wpl_layout_place(&fixture->frame.layout, lane).top + depth;
  g_autoptr(GHashTable) colors = g_hash_table_new(NULL, NULL);
  for (int x = 0; x < 30; x++)
    g_hash_table_add(colors, GUINT_TO_POINTER(pixel(surface, left + x, y)));
  return g_hash_table_size(colors);
}

static void test_inferred_and_untimed_events_are_marked(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"exact", .kind = WPL_KIND_FUNCTION}, 0, 1000, 0);
  wpl_sketch_add(&sketch, (WplLabel){"guessed", .kind = WPL_KIND_FUNCTION, WPL_LABEL_INFERRED}, 1000, 2000,
                 0);
  wpl_sketch_add(&sketch, (WplLabel){"timed", .kind = WPL_KIND_KERNEL}, 0, 1000, 0);
  wpl_sketch_add(&sketch, (WplLabel){"unknown", .kind = WPL_KIND_UNTIMED}, 1000, 2000, 0);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, NULL);
  g_autoptr(cairo_surface_t) surface = paint(&fixture);
  g_autoptr(WplRowList) at_first = wpl_row_list_new(session);
  g_assert_true(wpl_nth_row(at_first, WPL_TRACK_STREAM, 0)->shown);
  const char *const texts[] = {"exact", "≈ guessed", "≈ Inferred", "Untimed work"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    g_assert_nonnull(find_text(fixture.list, texts[i]));

  WplId functions = wpl_nth_row(fixture.rows, WPL_TRACK_FUNCTIONS, 0)->lanes.first;
  WplId stream = wpl_nth_row(fixture.rows, WPL_TRACK_STREAM, 0)->lanes.first;
  g_assert_cmpuint(count_colors(&fixture, surface, functions, 700, 0), ==, 1);
  g_assert_cmpuint(count_colors(&fixture, surface, functions, 1700, 0), ==, 2);
  g_assert_cmpuint(count_colors(&fixture, surface, stream, 700, 10), ==, 1);
  g_assert_cmpuint(count_colors(&fixture, surface, stream, 1700, 10), ==, 2);
}

static WplRgb color_of_bar(const Fixture *fixture, int64_t duration) {
  for (guint i = 0; i < fixture->list->bars->len; i++)
    if (g_array_index(fixture->list->bars, WplBar, i).duration == duration)
      return g_array_index(fixture->list->bars, WplBar, i).color;
  g_assert_not_reached();
}

static void test_ranges_have_the_colours_that_the_program_gave(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId label = wpl_writer_add(sketch.writer, WPL_TABLE_LABELS, &(WplLabel){"load", .kind = WPL_KIND_RANGE});
  const char *colors[] = {"#ff8000", "#00c0c0"};
  for (int64_t i = 0; i < 2; i++) {
    WplId arguments =
        wpl_writer_add_arguments(sketch.writer, &(WplArgument){WPL_ARGUMENT_COLOR, colors[i]}, 1);
    wpl_writer_add_event(sketch.writer, &(WplRecord){i * 1000, i * 1100 + 500, .label = label,
                                                     .owner = sketch.thread, .arguments = arguments});
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, ignore_arrival);
  while (!build(&fixture).complete)
    g_main_context_iteration(NULL, TRUE);
  g_assert_cmphex(color_of_bar(&fixture, 500), ==, 0xff8000);
  g_assert_cmphex(color_of_bar(&fixture, 600), ==, 0x00c0c0);
  while (wpl_jobs_are_busy())
    g_main_context_iteration(NULL, TRUE);
}

/* The CPU queues a thousand phases in a tenth of the time that the GPU takes for them. */
static void test_launched_by_asks_to_zoom_in_on_many_phases(void) {
  WplSketch sketch = wpl_sketch_new();
  for (int64_t i = 0; i < 1000; i++) {
    wpl_sketch_add(&sketch, (WplLabel){i % 2 ? "backward" : "forward", .kind = WPL_KIND_RANGE}, i * 10 * US,
                   (i * 10 + 9) * US, 0);
    wpl_sketch_call(&sketch, "cudaLaunchKernel", (i * 10 + 1) * US, (i * 10 + 5) * US);
    wpl_sketch_add(&sketch, (WplLabel){"gemm", .kind = WPL_KIND_KERNEL}, (i * 100 + 6) * US,
                   (i * 100 + 96) * US, 0);
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, ignore_arrival);
  wpl_row_list_show_phases(fixture.rows, (WplRange){0, 40 * US});
  fixture.frame.layout = wpl_layout_of(fixture.rows, WIDTH, 600, 0);
  const char *hint = "Zoom in to see which part of the program launched the work";
  while (!build(&fixture).complete)
    g_main_context_iteration(NULL, TRUE);
  g_assert_nonnull(find_text(fixture.list, hint));

  fixture.frame.view = wpl_view_of_range((WplRange){20000 * US, 20400 * US});
  while (!build(&fixture).complete)
    g_main_context_iteration(NULL, TRUE);
  g_assert_null(find_text(fixture.list, hint));
  g_assert_nonnull(find_text(fixture.list, "backward"));
  while (wpl_jobs_are_busy())
    g_main_context_iteration(NULL, TRUE);
}

static void test_named_counters_have_rows_with_their_unit(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"work", .kind = WPL_KIND_KERNEL}, 0, 1000, 0);
  const WplCounter counters[] = {{WPL_COUNTER_OTHER, sketch.device, 0, "Power", "W", 1},
                                 {WPL_COUNTER_OTHER, 0, sketch.process, "Queue length"}};
  for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
    wpl_writer_set_counter(sketch.writer, wpl_writer_add(sketch.writer, WPL_TABLE_COUNTERS, &counters[i]), 0,
                           125);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, NULL);
  build(&fixture);
  const char *const texts[] = {"Power", "peak 12.5 W", "Queue length", "peak 125"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    g_assert_nonnull(find_text(fixture.list, texts[i]));
}

/* The CPU waits for the long kernel, and the short one beside it holds nothing up. */
static void test_the_critical_path_is_lit(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 0, 10 * US);
  wpl_sketch_add(&sketch, (WplLabel){"long", .kind = WPL_KIND_KERNEL}, 15 * US, 1000 * US, 0);
  sketch.stream =
      wpl_writer_add(sketch.writer, WPL_TABLE_STREAMS, &(WplStream){NULL, 9, sketch.process, sketch.device});
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 12 * US, 22 * US);
  wpl_sketch_add(&sketch, (WplLabel){"short", .kind = WPL_KIND_KERNEL}, 27 * US, 600 * US, 0);
  wpl_sketch_call(&sketch, "cudaDeviceSynchronize", 30 * US, 1005 * US);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  WplFocus focus = wpl_focus_of_session(session);
  g_autoptr(WplFindings) findings = wpl_diagnose(runs, &focus, NULL);
  g_auto(Fixture) fixture;
  set_up(&fixture, session, 1, NULL);
  fixture.frame.path = wpl_findings_path(findings);
  g_autoptr(cairo_surface_t) surface = paint(&fixture);
  g_assert_nonnull(find_text(fixture.list, "Critical path"));

  WplAxis axis = wpl_layout_axis(&fixture.frame.layout, fixture.frame.view);
  double x = wpl_axis_x(&axis, 500 * US);
  for (guint i = 0; i < 2; i++) {
    WplId lane = wpl_nth_row(fixture.rows, WPL_TRACK_STREAM, i)->lanes.first;
    WplLanePlace place = wpl_layout_place(&fixture.frame.layout, lane);
    WplEvent kernel;
    g_assert_true(wpl_session_event(session, lane, 0, &kernel));
    guint shade = wpl_shade_of_name(wpl_session_label(session, kernel.label)->name);
    g_assert_cmpint(pixel(surface, x, place.top + 10) == wpl_kind_shade(WPL_KIND_KERNEL, shade, FALSE), ==,
                    i == 0);
    g_assert_cmpint(pixel(surface, x, place.bottom + 1) == wpl_palette_color_rgb(WPL_COLOR_PATH, FALSE), ==,
                    i == 0);
    g_assert_cmpint(wpl_path_time_in_event(fixture.frame.path, &kernel), ==, i == 0 ? 985 * US : 0);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/scene/nothing-vanishes", test_no_event_vanishes);
  g_test_add_func("/scene/rare-long-event", test_a_rare_long_event_stands_out_and_can_be_filtered_for);
  g_test_add_func("/scene/never-waiting", test_frames_that_never_wait_end_up_exact);
  g_test_add_func("/scene/crisp", test_edges_are_crisp_at_twice_the_scale);
  g_test_add_func("/scene/names", test_names_legend_and_warnings);
  g_test_add_func("/scene/covered", test_covered_work_shows_when_it_matches_or_is_selected);
  g_test_add_func("/scene/overview", test_overview_leaves_out_a_long_start_up);
  g_test_add_func("/scene/overview-after-warm-up", test_overview_leaves_out_a_long_warm_up);
  g_test_add_func("/scene/inferred-and-untimed", test_inferred_and_untimed_events_are_marked);
  g_test_add_func("/scene/counters", test_named_counters_have_rows_with_their_unit);
  g_test_add_func("/scene/critical-path", test_the_critical_path_is_lit);
  g_test_add_func("/scene/export", test_export);
  g_test_add_func("/scene/own-colours", test_ranges_have_the_colours_that_the_program_gave);
  g_test_add_func("/scene/pinned-gpu", test_a_pinned_gpu_keeps_its_number);
  g_test_add_func("/scene/shared-gpu", test_a_shared_gpu_is_no_one_ranks);
  g_test_add_func("/scene/many-phases", test_launched_by_asks_to_zoom_in_on_many_phases);
  return g_test_run();
}
