#include "scene/layout.h"
#include "scene/phases.h"
#include "scene/sessions.h"
#include "scene/titles.h"
#include "session/random-session.h"
#include "support/process.h"
#include "support/sketch.h"

static void assert_titles(const WplRowList *rows, const WplRowStack *stack, const char *expected) {
  g_autoptr(GString) titles = g_string_new(NULL);
  for (guint i = 0; i < stack->rows->len; i++) {
    const WplTimelineRow *row = stack->rows->pdata[i];
    g_autofree char *title = wpl_row_title(rows->session, row);
    g_string_append_printf(titles, "%s|", row == row->heading ? "#" : title);
  }
  g_assert_cmpstr(titles->str, ==, expected);
}

static void test_folding_pinning_and_filtering(void) {
  g_autoptr(WplSession) session = wpl_fog_like_session(1);
  g_autoptr(WplRowList) rows = wpl_row_list_new(session);
  assert_titles(rows, &rows->scrolled,
                "#|Functions|Loops|CPU Overhead|#|GPU Activities|Stream 7|Stream 14|GPU memory|");

  wpl_nth_row(rows, WPL_TRACK_DEVICE, 0)->folded = TRUE;
  wpl_nth_row(rows, WPL_TRACK_LOOPS, 0)->pinned = TRUE;
  wpl_nth_row(rows, WPL_TRACK_LOOPS, 0)->heading->folded = TRUE;
  wpl_row_list_arrange(rows);
  assert_titles(rows, &rows->pinned, "Loops|");
  assert_titles(rows, &rows->scrolled, "#|#|GPU Activities|GPU memory|");

  wpl_row_list_fold_all(rows, FALSE);
  rows->kinds = WPL_KINDS(WPL_KIND_COPY);
  wpl_row_list_arrange(rows);
  assert_titles(rows, &rows->scrolled, "#|GPU Activities|Stream 7|");
}

static void test_empty_rows_say_how_to_fill_them(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"alone", .kind = WPL_KIND_RANGE}, 0, 10, 0);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplRowList) rows = wpl_row_list_new(session);
  g_assert_null(wpl_nth_row(rows, WPL_TRACK_FUNCTIONS, 0)->hint);
  wpl_assert_contains(wpl_nth_row(rows, WPL_TRACK_LOOPS, 0)->hint, "warpline cc");
  wpl_assert_contains(wpl_nth_row(rows, WPL_TRACK_CALLS, 0)->hint, "warpline doctor");
  wpl_assert_contains(wpl_nth_row(rows, WPL_TRACK_DEVICE, 0)->hint, "No GPU work");
  g_assert_false(wpl_nth_row(rows, WPL_TRACK_LOOPS, 0)->shown);
  wpl_assert_contains(wpl_nth_row(rows, WPL_TRACK_LOOPS, 0)->heading->hint, "warpline cc");
}

static void test_a_crowd_starts_folded_with_the_gpu_in_sight(void) {
  g_autoptr(WplSession) session = wpl_crowded_session(500, 200);
  g_autoptr(WplRowList) rows = wpl_row_list_new(session);
  WplTimelineRow *stack = wpl_nth_row(rows, WPL_TRACK_FUNCTIONS, 0),
                 *gpu = wpl_nth_row(rows, WPL_TRACK_DEVICE, 0);
  g_assert_cmpuint(stack->lanes.count, ==, 201);
  g_assert_cmpfloat(stack->height, <, 4 * rows->pitch);
  g_assert_cmpfloat(gpu->top, <, 500);
  g_assert_cmpfloat(rows->scrolled.height, <, 520 * (rows->pitch + 2));

  wpl_row_list_keep_gpu_in_sight(rows, 600);
  g_assert_false(gpu->pinned);
  wpl_row_list_keep_gpu_in_sight(rows, 200);
  g_assert_true(gpu->pinned);

  WplId deepest = stack->lanes.first + 200;
  WplLayout layout = wpl_layout_of(rows, 1000, 400, 0);
  g_assert_null(wpl_layout_place(&layout, deepest).row);
  wpl_row_list_unfold_lane(rows, deepest);
  g_assert_true(wpl_layout_place(&layout, deepest).row == stack);
}

static void test_idle_threads_fold_away_under_distinct_titles(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 0, 10);
  wpl_sketch_add(&sketch, (WplLabel){"blur", .kind = WPL_KIND_KERNEL}, 20, 30, 0);
  for (int tid = 71; tid <= 73; tid++) {
    sketch.thread =
        wpl_writer_add(sketch.writer, WPL_TABLE_THREADS, &(WplThread){"pool", tid, sketch.process});
    wpl_sketch_add(&sketch, (WplLabel){"wait", .kind = WPL_KIND_SAMPLE}, 0, 30, 0);
    wpl_sketch_add(&sketch, (WplLabel){"work", .kind = WPL_KIND_FUNCTION, WPL_LABEL_INFERRED}, 0, 30, 0);
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplRowList) rows = wpl_row_list_new(session);
  assert_titles(rows, &rows->scrolled, "#|CPU Overhead|#|GPU Activities|#|");
  g_autofree char *bundle = wpl_row_title(session, rows->scrolled.rows->pdata[4]);
  g_assert_cmpstr(bundle, ==, "3 other threads");

  const WplTimelineRow *second = wpl_nth_row(rows, WPL_TRACK_SAMPLES, 1);
  g_autofree char *title = wpl_thread_title(session, second->owner, FALSE);
  g_assert_cmpstr(title, ==, "pool (72)");
  wpl_row_list_unfold_lane(rows, second->lanes.first);
  g_assert_true(second->shown);
}

static void test_the_busiest_thread_comes_first(void) {
  WplSketch sketch = wpl_sketch_new();
  static const int n_calls[] = {8, 9, 200};
  int64_t time = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(n_calls); i++) {
    sketch.thread =
        wpl_writer_add(sketch.writer, WPL_TABLE_THREADS, &(WplThread){"", 1000 + (int64_t)i, sketch.process});
    for (int call = 0; call < n_calls[i]; call++, time += 2 * US)
      wpl_sketch_call(&sketch, "cudaLaunchKernel", time, time + US);
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplRowList) rows = wpl_row_list_new(session);
  static const int64_t expected[] = {1002, 1000, 1001};
  for (guint i = 0; i < G_N_ELEMENTS(expected); i++)
    g_assert_cmpint(wpl_session_thread(session, wpl_nth_row(rows, WPL_TRACK_CALLS, i)->owner)->tid, ==,
                    expected[i]);
}

/* A step deep in a stack. The GPU runs late, and autograd's thread launches the backward pass. */
static WplSession *training_step(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId main_thread = sketch.thread;
  for (int depth = 0; depth < 12; depth++)
    wpl_sketch_add(&sketch, (WplLabel){"outer", .kind = WPL_KIND_PYTHON}, depth, 1000 * US - depth, 0);
  const char *phases[] = {"forward", "backward", "optimizer"};
  for (int64_t i = 0; i < 3; i++)
    wpl_sketch_add(&sketch, (WplLabel){phases[i], .kind = WPL_KIND_RANGE}, (100 + 300 * i) * US,
                   (390 + 300 * i) * US, 0);
  WplId autograd =
      wpl_writer_add(sketch.writer, WPL_TABLE_THREADS, &(WplThread){"pt_autograd_0", 8, sketch.process});
  WplId other = wpl_writer_add(sketch.writer, WPL_TABLE_THREADS, &(WplThread){"server", 9, sketch.process});
  const WplId launchers[] = {main_thread, main_thread, autograd, autograd, main_thread, other};
  for (int64_t i = 0; i < 6; i++) {
    sketch.thread = launchers[i];
    wpl_sketch_call(&sketch, "cudaLaunchKernel", (110 + 150 * i) * US, (120 + 150 * i) * US);
    wpl_sketch_add(&sketch, (WplLabel){"gemm", .kind = WPL_KIND_KERNEL}, (2000 + 1000 * i) * US,
                   (2900 + 1000 * i) * US, 0);
  }
  return wpl_sketch_finish(&sketch);
}

static void test_a_deep_stack_opens_at_its_phases(void) {
  g_autoptr(WplSession) session = training_step();
  g_autoptr(WplRowList) rows = wpl_row_list_new(session);
  wpl_row_list_show_phases(rows, (WplRange){0, 1000 * US});
  const WplTimelineRow *stack = wpl_nth_row(rows, WPL_TRACK_FUNCTIONS, 0);
  g_assert_cmpuint(stack->phases, ==, stack->lanes.first + 12);
  WplLayout layout = wpl_layout_of(rows, 1000, 600, 0);
  WplLanePlace place = wpl_layout_place(&layout, stack->phases);
  g_assert_cmpfloat(place.bottom - place.top, >=, 20);
  g_assert_cmpfloat(stack->height, <, 4 * rows->pitch);
  assert_titles(rows, &rows->scrolled,
                "#|Functions|CPU Overhead|#|CPU Overhead|#|CPU Overhead|#|Launched by|GPU Activities|");
}

/* A library's ranges on the autograd thread tell nothing of the step as a whole. */
static void test_only_the_first_thread_gives_the_gpu_its_phases(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"main", .kind = WPL_KIND_PYTHON}, 0, 1000 * US, 0);
  WplId threads[] = {sketch.thread, wpl_writer_add(sketch.writer, WPL_TABLE_THREADS,
                                                   &(WplThread){"pt_autograd_0", 99999, sketch.process})};
  for (int64_t i = 0; i < 8; i++) {
    sketch.thread = threads[i / 4];
    if (i >= 4)
      wpl_sketch_add(&sketch, (WplLabel){"cub::DeviceScan", .kind = WPL_KIND_RANGE}, i * 100 * US,
                     (i * 100 + 50) * US, 0);
    wpl_sketch_call(&sketch, "cudaLaunchKernel", (i * 100 + 10) * US, (i * 100 + 20) * US);
    wpl_sketch_add(&sketch, (WplLabel){"scan", .kind = WPL_KIND_KERNEL}, (i * 100 + 30) * US,
                   (i * 100 + 90) * US, 0);
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplRowList) rows = wpl_row_list_new(session);
  wpl_row_list_show_phases(rows, (WplRange){0, 1000 * US});
  g_assert_cmpuint(wpl_nth_row(rows, WPL_TRACK_FUNCTIONS, 1)->phases, !=, 0);
  assert_titles(rows, &rows->scrolled, "#|Functions|CPU Overhead|#|Functions|CPU Overhead|#|GPU Activities|");
}

static void test_phases_lie_over_the_work_that_they_launched(void) {
  g_autoptr(WplSession) session = training_step();
  g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(WplSpan));
  WplId lane = wpl_session_lanes(session, WPL_TRACK_FUNCTIONS, 1).first + 12;
  wpl_phases_on_device(session, lane, 1, (WplRange){2500 * US, 8000 * US}, spans);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < spans->len; i++) {
    const WplSpan *span = &g_array_index(spans, WplSpan, i);
    g_string_append_printf(text, "%s %d-%d|", wpl_session_label(session, span->label)->name,
                           (int)(span->start / US), (int)(span->end / US));
  }
  g_assert_cmpstr(text->str, ==, "forward 2000-3900|backward 4000-5900|optimizer 6000-6900|");
}

static void test_events_are_worded_as_in_the_panes(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId source = wpl_writer_add(sketch.writer, WPL_TABLE_SOURCES, &(WplSource){.path = "a.cu"});
  WplLabel label = {"", .kind = WPL_KIND_RANGE};
  label.site = wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){"f", .source = source});
  wpl_sketch_add(&sketch, label, 0, 10, 0);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autofree char *unnamed = wpl_label_caption(&label), *broken = wpl_label_caption(&(WplLabel){"a\nb"});
  g_autofree char *place = wpl_stack_place(session, label.site);
  g_assert_cmpstr(unnamed, ==, "Unnamed");
  g_assert_cmpstr(broken, ==, "a b");
  g_assert_cmpstr(place, ==, NULL);
}

static void shuffle(WplRowList *rows, GRand *random) {
  for (guint i = 0; i < rows->all->len; i++) {
    WplTimelineRow *row = &g_array_index(rows->all, WplTimelineRow, i);
    row->folded = g_rand_int_range(random, 0, 3) == 0;
    row->pinned = wpl_row_can_pin(row) && g_rand_int_range(random, 0, 12) == 0;
  }
  wpl_row_list_arrange(rows);
}

static const WplTimelineRow *row_by_brute_force(const WplLayout *layout, WplZone zone, double y) {
  const WplRowList *rows = layout->rows;
  double top = layout->zones[zone].top - (zone == WPL_ZONE_SCROLLED ? layout->scroll : 0);
  for (guint i = 0; i < rows->all->len; i++) {
    const WplTimelineRow *row = &g_array_index(rows->all, WplTimelineRow, i);
    if (!row->shown || row->pinned != (zone == WPL_ZONE_PINNED))
      continue;
    top += row->height;
    if (y < top)
      return row;
  }
  return NULL;
}

static void check_hits(const WplLayout *layout, WplZone zone) {
  const WplTimelineRow *held = zone == WPL_ZONE_SCROLLED ? wpl_layout_held_heading(layout) : NULL;
  for (int line = (int)layout->zones[zone].top; line < layout->zones[zone].bottom; line++) {
    double y = line + 0.5;
    WplHit hit = wpl_layout_hit(layout, 500, y);
    g_assert_cmpint(hit.zone, ==, zone);
    if (held != NULL && y < layout->zones[zone].top + held->height) {
      g_assert_true(hit.row == held && hit.lane == 0);
      continue;
    }
    g_assert_true(hit.row == row_by_brute_force(layout, zone, y));
    for (WplId lane = 1; lane <= wpl_session_count(layout->rows->session, WPL_TABLE_LANES); lane++) {
      WplLanePlace place = wpl_layout_place(layout, lane);
      if (place.row != NULL && place.row->pinned == (zone == WPL_ZONE_PINNED) && place.top <= y &&
          y < place.bottom)
        g_assert_cmpuint(hit.lane, ==, lane);
    }
  }
}

static void test_hits_equal_brute_force(void) {
  g_auto(WplRandomSession) made = wpl_random_session(7, 3000);
  g_autoptr(WplSession) crowded = wpl_crowded_session(12, 60);
  for (int i = 0; i < 60; i++) {
    g_autoptr(WplRowList) rows = wpl_row_list_new(i % 2 == 0 ? made.session : crowded);
    shuffle(rows, made.random);
    WplLayout layout = wpl_layout_of(rows, 1000, g_rand_int_range(made.random, 50, 900),
                                     g_rand_double_range(made.random, -100, rows->scrolled.height + 100));
    check_hits(&layout, WPL_ZONE_PINNED);
    check_hits(&layout, WPL_ZONE_SCROLLED);
  }
}

static void test_every_lane_has_a_place_when_unfolded(void) {
  g_auto(WplRandomSession) made = wpl_random_session(8, 3000);
  g_autoptr(WplRowList) rows = wpl_row_list_new(made.session);
  wpl_row_list_fold_all(rows, FALSE);
  WplLayout layout = wpl_layout_of(rows, 1000, wpl_layout_natural_height(rows), 1e9);
  g_assert_cmpfloat(layout.scroll, ==, 0);
  for (WplId lane = 1; lane <= wpl_session_count(made.session, WPL_TABLE_LANES); lane++) {
    if (wpl_session_lane(made.session, lane)->track == WPL_TRACK_ALLOCATIONS)
      continue;
    WplLanePlace place = wpl_layout_place(&layout, lane);
    g_assert_cmpfloat(place.bottom - place.top, >=, 20);
    g_assert_cmpuint(wpl_layout_hit(&layout, 500, place.top + 1).lane, ==, lane);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/rows/fold-pin-filter", test_folding_pinning_and_filtering);
  g_test_add_func("/rows/empty", test_empty_rows_say_how_to_fill_them);
  g_test_add_func("/rows/crowd", test_a_crowd_starts_folded_with_the_gpu_in_sight);
  g_test_add_func("/rows/idle-threads", test_idle_threads_fold_away_under_distinct_titles);
  g_test_add_func("/rows/phases", test_a_deep_stack_opens_at_its_phases);
  g_test_add_func("/rows/phases-of-the-first-thread", test_only_the_first_thread_gives_the_gpu_its_phases);
  g_test_add_func("/rows/phases-on-the-gpu", test_phases_lie_over_the_work_that_they_launched);
  g_test_add_func("/words/events", test_events_are_worded_as_in_the_panes);
  g_test_add_func("/layout/hits", test_hits_equal_brute_force);
  g_test_add_func("/layout/places", test_every_lane_has_a_place_when_unfolded);
  g_test_add_func("/rows/busiest-thread-first", test_the_busiest_thread_comes_first);
  return g_test_run();
}
