/* Found steps against the clock of made-up programs of many shapes. */
#include "script.h"

#include "analysis/runs.h"
#include "analysis/steps/stored.h"
#include "analysis/summary.h"
#include "analysis/totals.h"
#include "session/labels.h"
#include "session/results.h"

#define SET_UP "cpu 30( up cast ) 7( random scale ) wait cpu "
#define LAYER "norm nvjet_? softmax nvjet_? add norm nvjet_? gelu nvjet_? add "
#define FORWARD "embed 6( " LAYER ") nvjet_? loss "
#define BACKWARD                                                                                             \
  "loss_grad 6( nvjet_? nvjet_? gelu_grad nvjet_? norm_grad add nvjet_? softmax_grad nvjet_? add ) "         \
  "embed_grad "
#define HYDRO "gas halo viscosity halo limit down wait pdv gas halo revert accelerate pdv flux "
#define FETCHES(number) "fetch.block." number "[ up ] nvjet_? relu nvjet_? add mix scale "
#define UPDATE "3( multi_tensor_apply ) "
#define TRAIN FORWARD BACKWARD UPDATE
#define EVALUATE FORWARD "argmax sum down wait "

typedef struct {
  const char *name, *script;
} Shape;

static const Shape shapes[] = {
    {"one-kernel", "up 500( relax tick ) wait down"},
    {"few-steps", "up 3( up solve down wait cpu tick )"},
    {"two-steps", "2( up " TRAIN "tick )"},
    {"cpu-runs-ahead", SET_UP "40( " TRAIN "tick ) wait"},
    {"cpu-bound", SET_UP "40( 5( cpu ) up " TRAIN "tick ) wait"},
    {"logging", SET_UP "300( " TRAIN "%10( down wait ) tick )"},
    {"checkpoints", SET_UP "60( " TRAIN "%25( 200( down wait ) 9( cpu ) ) tick )"},
    {"epochs", SET_UP "6( shuffle 37( up " TRAIN "tick ) 12( up " EVALUATE ") )"},
    {"epochs-that-mostly-evaluate", SET_UP "5( 20( up " TRAIN "wait tick ) 60( up " EVALUATE ") )"},
    {"epochs-without-known-names",
     SET_UP "5( 64( up " FORWARD BACKWARD "apply down wait tick ) 8( " EVALUATE ") )"},
    {"training-then-evaluation", SET_UP "30( " TRAIN "tick ) 100( " EVALUATE ")"},
    {"evaluation-then-training", SET_UP "50( " EVALUATE ") 30( " TRAIN "tick ) wait"},
    {"accumulation", SET_UP "20( 8( up " FORWARD BACKWARD ") " UPDATE "tick ) wait"},
    {"decoding", SET_UP "100( embed 32( " LAYER ") nvjet_? argmax down wait tick )"},
    {"few-passes-of-many-layers", SET_UP "4( embed 32( " LAYER ") nvjet_? softmax argmax down wait tick )"},
    {"tuning-first", "12( cpu 200( flush attend ) wait ) 25( " TRAIN "tick ) wait"},
    {"graphs", SET_UP "200( graph:a,b,a,b,c %20( down ) wait tick )"},
    {"two-graphs", "80( graph:a,b,c graph:d,e tick ) wait"},
    {"small-copies", "50( 300( up wait ) 4( relax ) wait tick )"},
    {"only-a-wait-tells", "90( 6( sweep ) wait cpu tick )"},
    {"nothing-occurs-once", "70( 10( red black ) 15( smooth restrict ) tick ) wait"},
    {"inner-loop-varies", "120( predict 20( spmv dot axpy ) ?3( spmv dot axpy ) correct down wait tick )"},
    {"residual-now-and-then", "up 2000( stencil swap %100( norm down wait ) tick )"},
    {"many-tiny-launches", "up 60( 500( tiny ) wait tick )"},
    {"many-tiny-results", "30( solve 256( tiny down wait ) tick )"},
    {"cpu-work-then-sweeps", "40( 5( cpu ) 50( sweep ) wait tick )"},
    {"plain-layers", "8( 48( attend mix ) head wait tick )"},
    {"chunks", "50( 8( up filter down ) wait tick )"},
    {"substeps", "120( 10( force move ) draw down wait tick )"},
    {"solver-in-each-step",
     "25( predict 20( spmv dot down wait axpy ) ?40( spmv dot down wait axpy ) correct tick )"},
    {"plain-epochs",
     "5( 20( up embed 12( attend mix ) loss update wait tick ) 3( up embed 12( attend mix ) score wait ) )"},
    {"rare-output", "up 1000( flux update boundary %50( down wait 5( cpu ) ) tick )"},
    {"kernels-vary", SET_UP "90( up gather? project? pool? reduce scatter? down wait tick )"},
    {"length-varies", SET_UP "150( up embed ?3( attend mix ) pool? ?2( trim ) loss down wait tick )"},
    {"extra-at-random", "up 400( flux update boundary limit ~20( rebuild ) tick ) wait"},
    {"sweeps-swap-order", "44( " HYDRO "halo cell_x halo cell_y reset tick " HYDRO
                          "halo swapped_y halo swapped_x reset %5( summary down wait ) tick )"},
    {"only-copies", "40( up wait cpu down wait tick )"},
    {"products-between-waits", "random wait 20( nvjet_? relu nvjet_? scale tick ) wait"},
    {"products-then-a-check", "random 20( nvjet_? relu nvjet_? scale tick ) subtract largest down wait"},
    {"one-layer-timed", "random 3( " LAYER "tick ) wait 32( " LAYER "tick ) wait"},
    {"passes-then-a-score", SET_UP "12( " FORWARD "tick ) mean spread down wait"},
    {"batches-then-a-score", "24( up nvjet_? relu nvjet_? scale tick ) mean spread down wait"},
    {"model-called-in-a-loop",
     "main{ random 24( forward{ nvjet_? relu nvjet_? scale } tick ) nvjet_? mean spread wait }"},
    {"rounds-named-as-steps",
     "random 24( iteration[ nvjet_? relu nvjet_? scale ] tick ) nvjet_? mean spread wait"},
    {"two-passes-of-forty-layers", "2( embed 40( " LAYER ") norm nvjet_? argmax down wait tick )"},
    {"three-passes-of-twenty-layers", "3( embed 20( " LAYER ") norm nvjet_? tick ) wait"},
    {"five-passes-of-eighty-layers", "5( embed 80( " LAYER ") norm nvjet_? argmax down wait tick )"},
    {"a-wait-for-each-level", "100( 60( level wait ) down wait tick )"},
    {"a-loop-over-clusters", "40( square sum nvjet_? least 24( equal scan down wait gather mean store ) gap "
                             "largest down wait tick )"},
    {"longer-than-one-stretch", SET_UP "2100( " TRAIN "%100( down wait ) tick )"},
};

static const Shape stepless[] = {
    {"nothing", "wait"},
    {"each-once", "up prepare solve finish down wait"},
    {"one-big-kernel", "8( up ) 4( fill ) huge 12( trim down ) wait"},
    {"one-pass", "up embed 24( " LAYER ") nvjet_? argmax sample down wait"},
    {"twenty-layers-and-back", "up 20( nvjet_? norm relu shift clip pad ) loss 20( mask norm_grad flip "
                               "nvjet_? cast flop turn spin nvjet_? trim add fold ) pool_grad store wait"},
    {"layers-that-wait", "main{ forward{ embed 20( nvjet_? route down wait nvjet_? add ) norm } wait }"},
    {"layers-in-a-range", "forward[ 50( nvjet_? relu nvjet_? add ) ] wait"},
    {"rounds-named-as-layers", "10( layer[ nvjet_? relu nvjet_? add ] ) wait"},
    {"layers-that-fetch-their-weights",
     FETCHES("1") FETCHES("2") FETCHES("3") FETCHES("4") FETCHES("5") "wait"},
    {"one-training-step", "up " TRAIN "wait"},
};

static void check_against_ticks(const WplRuns *runs, const GArray *ticks) {
  g_autofree int64_t *times = g_new(int64_t, ticks->len);
  for (guint i = 1; i < ticks->len; i++)
    times[i - 1] = g_array_index(ticks, int64_t, i) - g_array_index(ticks, int64_t, i - 1);
  double own = (double)wpl_spread_of(times, ticks->len - 1).median;
  const WplSteps *steps = wpl_runs_steps(runs);
  g_assert_cmpint(wpl_runs_origin(runs), ==, WPL_RUNS_FOUND);
  g_assert_cmpfloat_with_epsilon(steps->count, ticks->len, 1.5);
  g_assert_cmpfloat_with_epsilon((double)steps->duration.median, own, 0.05 * own);
}

/* Found steps follow each other without a gap. On one stream, a step's period holds exactly its own work. */
static void check_figures_agree(const WplRuns *runs) {
  WplSession *session = wpl_runs_session(runs);
  for (guint number = 2; number <= wpl_runs_count(runs); number++) {
    g_assert_cmpint(wpl_runs_get(runs, number)->period.start, ==, wpl_runs_get(runs, number - 1)->period.end);
    g_assert_cmpint(wpl_runs_get(runs, number)->mark.start, ==, wpl_runs_get(runs, number - 1)->mark.end);
  }
  WplFocus typical = wpl_runs_typical(runs);
  g_autoptr(GArray) work = wpl_totals_of(session, &typical, WPL_KINDS_GPU, NULL);
  int64_t total = 0;
  for (guint i = 0; i < work->len; i++)
    total += g_array_index(work, WplTotal, i).total;
  g_assert_cmpint(wpl_summary_of(session, typical.range).gpu_busy, ==, total);
}

static WplRuns *finish(WplSketch *sketch) {
  g_autoptr(WplSession) session = wpl_sketch_finish(sketch);
  return wpl_runs_new(session, NULL, NULL, NULL);
}

static void check_script(const char *script, guint32 seed) {
  WplSketch sketch = wpl_sketch_new();
  g_autoptr(GArray) ticks = wpl_play_script(&sketch, script, seed);
  g_autoptr(WplRuns) runs = finish(&sketch);
  if (ticks->len == 0) {
    g_assert_cmpint(wpl_runs_origin(runs), ==, WPL_RUNS_WHOLE_SESSION);
    return;
  }
  check_against_ticks(runs, ticks);
  check_figures_agree(runs);
}

static void test_shape(gconstpointer data) {
  check_script(((const Shape *)data)->script, 1);
}

static void test_one_pass_of_any_depth(void) {
  static const char *const passes[][2] = {
      {"up embed", LAYER ") nvjet_? argmax sample down wait"},
      {"up embed", LAYER ") norm nvjet_? wait"},
      {"up embed", LAYER ") norm wait"},
      {"up cast", "nvjet_? shift relu ) pool nvjet_? wait"},
      {"main{ up forward{ cast", "nvjet_? shift relu ) pool } wait }"},
  };
  static const int depths[] = {5, 12, 20, 80};
  for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
    for (size_t j = 0; j < G_N_ELEMENTS(depths); j++) {
      g_autofree char *script = g_strdup_printf("%s %d( %s", passes[i][0], depths[j], passes[i][1]);
      g_test_message("%s", script);
      check_script(script, 1);
    }
  }
}

static void append_kernels(GString *script, GRand *random, const char *prefix, int most) {
  for (int left = g_rand_int_range(random, 1, most + 1); left > 0; left--)
    g_string_append_printf(script, "%s%d ", prefix, g_rand_int_range(random, 0, 12));
}

static void test_work_in_random_order(void) {
  for (guint32 seed = 1; seed <= 20; seed++) {
    GRand *random = g_rand_new_with_seed(seed);
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 300; i++)
      g_string_append_printf(script, "%sk%d", i > 0 ? " " : "", g_rand_int_range(random, 0, 40));
    g_rand_free(random);
    check_script(script->str, seed);
  }
}

static void test_random_programs(void) {
  for (guint32 seed = 1; seed <= 40; seed++) {
    GRand *random = g_rand_new_with_seed(seed);
    g_autoptr(GString) script = g_string_new("up ");
    append_kernels(script, random, "set_up", 30);
    g_string_append_printf(script, "cpu %d( %s", g_rand_int_range(random, 20, 90),
                           g_rand_boolean(random) ? "cpu up " : "");
    for (int part = g_rand_int_range(random, 2, 5); part > 0; part--) {
      append_kernels(script, random, "k", 6);
      g_string_append_printf(script, "%d( ", g_rand_int_range(random, 1, 9));
      append_kernels(script, random, "k", 5);
      g_string_append(script, ") ");
    }
    g_string_append_printf(script, "%s%%10( statistic down wait ) tick ) save down wait",
                           g_rand_boolean(random) ? "wait " : "");
    g_rand_free(random);
    g_test_message("%s", script->str);
    check_script(script->str, seed);
  }
}

static void test_threads_with_the_same_loop(void) {
  WplSketch sketch = wpl_sketch_new();
  g_autoptr(GArray) ticks = NULL;
  for (guint32 i = 0; i < 4; i++) {
    sketch.thread =
        wpl_writer_add(sketch.writer, WPL_TABLE_THREADS, &(WplThread){NULL, 500 + i, sketch.process});
    sketch.stream = wpl_writer_add(sketch.writer, WPL_TABLE_STREAMS,
                                   &(WplStream){NULL, 20 + i, sketch.process, sketch.device});
    g_clear_pointer(&ticks, g_array_unref);
    ticks = wpl_play_script(&sketch, "200( up decode filter filter encode down wait tick )", i);
  }
  g_autoptr(WplRuns) runs = finish(&sketch);
  check_against_ticks(runs, ticks);
}

static void test_step_begins_where_the_loop_does(void) {
  WplSketch sketch = wpl_sketch_new();
  g_array_unref(wpl_play_script(&sketch, SET_UP "9( first wait cpu second third wait ) cpu save", 1));
  g_autoptr(WplRuns) runs = finish(&sketch);
  g_assert_cmpuint(wpl_runs_count(runs), ==, 9);
  WplFocus focus = wpl_runs_typical(runs);
  WplQuery query = wpl_focus_query(&focus, WPL_KINDS_GPU);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(wpl_runs_session(runs), &query, NULL);
  g_assert_cmpstr(wpl_session_label(wpl_runs_session(runs), wpl_cursor_next(cursor)->label)->name, ==,
                  "first");
}

static void test_lines_that_take_turns(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId source = wpl_writer_add(sketch.writer, WPL_TABLE_SOURCES, &(WplSource){"heat.cu"});
  for (int64_t i = 0; i < 80; i++) {
    WplId site =
        wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){.source = source, .line = 20 + i % 2});
    WplLabel call = {"cudaLaunchKernel", .kind = WPL_KIND_CALL_LAUNCH, .site = site};
    WplId label = wpl_writer_add(sketch.writer, WPL_TABLE_LABELS, &call);
    wpl_writer_add_event(sketch.writer,
                         &(WplRecord){i * 10, i * 10 + 5, 0, ++sketch.correlation, label, sketch.thread});
    wpl_sketch_add(&sketch, (WplLabel){"relax", .kind = WPL_KIND_KERNEL}, i * 1000 + 9, i * 1000 + 1000, 0);
  }
  g_autoptr(WplRuns) runs = finish(&sketch);
  g_assert_cmpuint(wpl_runs_count(runs), ==, 40);
  g_assert_cmpint(wpl_runs_steps(runs)->duration.median, ==, 2000);
}

/* Each word of a script is a line. */
static guint count_steps_with_loop(const char *script, uint32_t line, uint32_t last_line) {
  WplSketch sketch = wpl_sketch_new();
  g_array_unref(wpl_play_script(&sketch, script, 1));
  WplId source = wpl_writer_add(sketch.writer, WPL_TABLE_SOURCES, &(WplSource){"script.py"});
  WplId site = wpl_writer_add(sketch.writer, WPL_TABLE_SITES,
                              &(WplSite){.source = source, .line = line, .last_line = last_line});
  wpl_sketch_add(&sketch, (WplLabel){"loop", .kind = WPL_KIND_LOOP, .site = site}, 1, 1000, 0);
  g_autoptr(WplRuns) runs = finish(&sketch);
  return wpl_runs_count(runs);
}

static void test_loops_tell_logging_from_a_step(void) {
  g_assert_cmpuint(count_steps_with_loop("main{ 40( 60( level wait ) down wait ) }", 3, 6), ==, 40);
  g_assert_cmpuint(count_steps_with_loop("main{ 2400( level wait %60( down wait ) ) }", 2, 9), ==, 2400);
}

static void test_checkpoint_is_an_outlier(void) {
  WplSketch sketch = wpl_sketch_new();
  g_array_unref(wpl_play_script(&sketch, "30( up " TRAIN "wait %20( 9( cpu down wait ) ) )", 1));
  g_autoptr(WplRuns) runs = finish(&sketch);
  g_assert_cmpuint(wpl_runs_steps(runs)->n_slow, ==, 1);
  g_assert_cmpuint(wpl_runs_steps(runs)->slowest, ==, 20);
}

static WplRunsOrigin origin_after_upload(int64_t duration) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_call(&sketch, "cudaMemcpy", 0, duration);
  wpl_sketch_add(&sketch,
                 wpl_label_of_copy(WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PAGEABLE, WPL_MEMORY_DEVICE, 0), 1000,
                 duration, 1 << 30);
  for (int64_t time = duration; time < duration + 500 * INT64_C(8000); time += 8000) {
    wpl_sketch_call(&sketch, "cudaLaunchKernel", time, time + 3000);
    wpl_sketch_add(&sketch, (WplLabel){"diagonal", .kind = WPL_KIND_KERNEL}, time + 4000, time + 9000, 0);
  }
  g_autoptr(WplRuns) runs = finish(&sketch);
  return wpl_runs_origin(runs);
}

static void test_tiny_steps_beside_huge_copies(void) {
  g_assert_cmpint(origin_after_upload(10000000), ==, WPL_RUNS_FOUND);
  g_assert_cmpint(origin_after_upload(300000000), ==, WPL_RUNS_WHOLE_SESSION);
}

static void test_stored(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_set_analysis(sketch.writer, wpl_analyse_runs);
  g_autoptr(GArray) ticks = wpl_play_script(&sketch, "20( " TRAIN "tick ) wait", 1);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(GBytes) stored = wpl_session_result(session, "runs", WPL_STORED_RUNS_VERSION);
  g_assert_nonnull(stored);
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  check_against_ticks(runs, ticks);

  /* The head begins with the count, and whether the runs are marked or found. Many cannot be neither. */
  g_autoptr(GByteArray) head = g_bytes_unref_to_array(g_bytes_ref(stored));
  head->data[2] = 0;
  g_autoptr(GBytes) of_no_origin = g_bytes_new(head->data, head->len);
  wpl_session_keep_result(session, "runs", WPL_STORED_RUNS_VERSION, of_no_origin);
  g_autoptr(WplRuns) found_anew = wpl_runs_new(session, NULL, NULL, NULL);
  check_against_ticks(found_anew, ticks);

  g_autoptr(GBytes) damaged = g_bytes_new_static("\x14\xff\xff\xff\xff\xff\x7f\x01", 8);
  wpl_session_keep_result(session, "runs", WPL_STORED_RUNS_VERSION, damaged);
  g_autoptr(WplRuns) again = wpl_runs_new(session, NULL, NULL, NULL);
  g_assert_cmpuint(wpl_runs_count(again), ==, wpl_runs_count(runs));
  for (guint number = 1; number <= wpl_runs_count(runs); number++)
    g_assert_cmpmem(&wpl_runs_get(runs, number)->period, sizeof(WplRange),
                    &wpl_runs_get(again, number)->period, sizeof(WplRange));
}

static void test_stored_in_pages(void) {
  WplSketch sketch = wpl_sketch_new();
  g_array_unref(wpl_play_script(&sketch, "5000( up relax down wait %100( cpu ) )", 1));
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplRuns) found = wpl_runs_new(session, NULL, NULL, NULL);
  g_autoptr(WplRuns) loaded = wpl_runs_new(session, NULL, NULL, NULL);
  const WplSteps *steps = wpl_runs_steps(loaded);
  g_assert_cmpmem(steps, sizeof *steps, wpl_runs_steps(found), sizeof *steps);
  g_assert_cmpuint(steps->n_slow, >=, 49);
  g_autoptr(GArray) steady = wpl_runs_steady(loaded, G_MAXUINT);
  guint n_steady = 0;
  int64_t excess = 0;
  for (guint number = 1; number <= wpl_runs_count(found); number++) {
    const WplRun *run = wpl_runs_get(loaded, number), *wanted = wpl_runs_get(found, number);
    size_t size = sizeof *run - offsetof(WplRun, mark.start);
    g_assert_cmpmem((const char *)(run + 1) - size, size, (const char *)(wanted + 1) - size, size);
    if (wpl_run_is_steady(run))
      g_assert_cmpuint(g_array_index(steady, guint, n_steady++), ==, number);
    excess += run->role == WPL_RUN_SLOW ? wpl_run_duration(run) - steps->duration.median : 0;
  }
  g_assert_cmpint(wpl_runs_slow_excess(loaded), ==, excess);
  g_autoptr(GArray) some = wpl_runs_steady_in_bursts(loaded, 100);
  g_assert_cmpuint(some->len, ==, 100);
  g_assert_cmpuint(g_array_index(some, guint, 1), ==, g_array_index(some, guint, 0) + 1);
  g_assert_cmpuint(g_array_index(some, guint, 99), ==, g_array_index(steady, guint, n_steady - 1));

  g_autoptr(GBytes) damaged = g_bytes_new_static("\x0a\xff", 2);
  wpl_session_keep_result(session, "runs/2", WPL_STORED_RUNS_VERSION, damaged);
  g_autoptr(WplRuns) again = wpl_runs_new(session, NULL, NULL, NULL);
  g_array_unref(wpl_runs_steady(again, G_MAXUINT));
  g_assert_false(wpl_session_check(session, NULL));
}

static void add_shapes(const char *folder, const Shape *all, size_t count) {
  for (size_t i = 0; i < count; i++) {
    g_autofree char *path = g_strconcat(folder, all[i].name, NULL);
    g_test_add_data_func(path, &all[i], test_shape);
  }
}

/* The CPU queues all the launches at once, and each kernel launches a graph of 10 ms. */
static void test_graphs_launched_by_kernels(void) {
  const int64_t period = 10100000;
  WplSketch sketch = wpl_sketch_new();
  for (int64_t step = 0; step < 15; step++) {
    int64_t start = 1000000 + step * period;
    wpl_sketch_call(&sketch, "cudaGraphLaunch", step * 10000, step * 10000 + 5000);
    wpl_sketch_add(&sketch, (WplLabel){"parent", .kind = WPL_KIND_KERNEL}, start, start + 50000, 0);
    WplId child =
        wpl_writer_add(sketch.writer, WPL_TABLE_LABELS, &(WplLabel){"Graph", .kind = WPL_KIND_GRAPH});
    wpl_writer_add_event(sketch.writer, &(WplRecord){start + 60000, start + period - 40000, .label = child,
                                                     .owner = sketch.stream});
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  g_assert_cmpuint(wpl_runs_steps(runs)->count, ==, 15);
  g_assert_cmpint(wpl_runs_steps(runs)->duration.median, ==, period);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_shapes("/steps/found/", shapes, G_N_ELEMENTS(shapes));
  add_shapes("/steps/none/", stepless, G_N_ELEMENTS(stepless));
  g_test_add_func("/steps/random-programs", test_random_programs);
  g_test_add_func("/steps/one-pass-of-any-depth", test_one_pass_of_any_depth);
  g_test_add_func("/steps/work-in-random-order", test_work_in_random_order);
  g_test_add_func("/steps/threads-with-the-same-loop", test_threads_with_the_same_loop);
  g_test_add_func("/steps/begins-where-the-loop-does", test_step_begins_where_the_loop_does);
  g_test_add_func("/steps/checkpoint-is-an-outlier", test_checkpoint_is_an_outlier);
  g_test_add_func("/steps/loops-tell-logging-from-a-step", test_loops_tell_logging_from_a_step);
  g_test_add_func("/steps/lines-that-take-turns", test_lines_that_take_turns);
  g_test_add_func("/steps/tiny-steps-beside-huge-copies", test_tiny_steps_beside_huge_copies);
  g_test_add_func("/steps/stored", test_stored);
  g_test_add_func("/steps/stored-in-pages", test_stored_in_pages);
  g_test_add_func("/steps/graphs-launched-by-kernels", test_graphs_launched_by_kernels);
  return g_test_run();
}
