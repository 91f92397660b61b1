/* The three times of lines and stacks. */
#include "analysis/commands.h"
#include "analysis/lines/line-times.h"
#include "analysis/summary.h"
#include "session/labels.h"
#include "support/open.h"
#include "support/scratch.h"
#include "support/sketch.h"

#define US INT64_C(1000)

static WplId add_frame(WplSketch *sketch, const char *path, uint32_t line, uint32_t flags, WplId caller) {
  WplId source = wpl_writer_add(sketch->writer, WPL_TABLE_SOURCES, &(WplSource){path});
  return wpl_writer_add(sketch->writer, WPL_TABLE_SITES,
                        &(WplSite){"step", .source = source, .line = line, .caller = caller, .flags = flags});
}

/* A library that this line calls, which another line of the user's calls. Line 0 is the library alone. */
static WplId add_stack(WplSketch *sketch, uint32_t line) {
  WplId own = line != 0 ? add_frame(sketch, "train.py", line, 0, add_frame(sketch, "train.py", 99, 0, 0)) : 0;
  return add_frame(sketch, "torch.py", 3, WPL_SITE_LIBRARY, own);
}

static void add_sample(WplSketch *sketch, WplId stack, uint32_t flags, int64_t start, int64_t end) {
  wpl_sketch_add(sketch, (WplLabel){"step", .kind = WPL_KIND_SAMPLE, .flags = flags, .site = stack}, start,
                 end, 0);
}

static void add_call(WplSketch *sketch, WplId stack, int64_t start, int64_t end) {
  WplLabel call = wpl_label_of_call("cudaLaunchKernel");
  call.site = stack;
  wpl_writer_add_event(sketch->writer,
                       &(WplRecord){start, end, 0, ++sketch->correlation,
                                    wpl_writer_add(sketch->writer, WPL_TABLE_LABELS, &call), sketch->thread});
}

static void add_kernel(WplSketch *sketch, int64_t start, int64_t end) {
  wpl_sketch_add(sketch, (WplLabel){"add", .kind = WPL_KIND_KERNEL}, start, end, 0);
}

static void use_new_thread(WplSketch *sketch, int64_t tid) {
  sketch->thread =
      wpl_writer_add(sketch->writer, WPL_TABLE_THREADS, &(WplThread){NULL, tid, sketch->process});
}

static GArray *lines_of(WplSession *session, WplFocus focus, int64_t most_events) {
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  g_autoptr(WplStackTimes) times = wpl_stack_times_new(runs, &focus, most_events, NULL);
  return wpl_line_times(times);
}

static WplLineTime line_at(const GArray *lines, uint32_t line) {
  for (guint i = 0; i < lines->len; i++)
    if (g_array_index(lines, WplLineTime, i).line == line)
      return g_array_index(lines, WplLineTime, i);
  return (WplLineTime){0};
}

#define assert_times(lines, line, cpu, idle, gpu)                                                            \
  G_STMT_START {                                                                                             \
    g_assert_cmpint(line_at(lines, line).ns[WPL_MEASURE_CPU], ==, cpu);                                      \
    g_assert_cmpint(line_at(lines, line).ns[WPL_MEASURE_GPU_IDLE], ==, idle);                                \
    g_assert_cmpint(line_at(lines, line).ns[WPL_MEASURE_GPU], ==, gpu);                                      \
  }                                                                                                          \
  G_STMT_END

/* Random sessions, against a count of every tick. Process 0 and 1 share a GPU, 2 has its own, and 3 has none.
 */

enum {
  N_TICKS = 300,
  TICK = 840, /* any number of threads shares it without a remainder */
  N_LINES = 6,
  N_THREADS = 8,
};

typedef struct {
  int line; /* -1 for nowhere */
  gboolean waits;
} Moment;

typedef struct {
  Moment moments[N_THREADS][N_TICKS];
  gboolean busy[2][N_TICKS];
  gboolean drives[N_THREADS];
  int64_t launched[N_TICKS][N_LINES]; /* by the start of the work */
} Truth;

static int gpu_of_thread(int thread) {
  return (const int[]){0, 0, 1, -1}[thread / 2];
}

static void invent_thread(WplSketch *sketch, GRand *random, Truth *truth, int thread, gboolean makes_calls) {
  for (int64_t at = 0, end; at < N_TICKS; at = end) {
    end = at + g_rand_int_range(random, 1, 20);
    end = MIN(end, N_TICKS);
    Moment moment = {g_rand_int_range(random, -1, N_LINES), g_rand_boolean(random)};
    if (moment.line >= 0)
      add_sample(sketch, add_stack(sketch, moment.line), moment.waits ? WPL_LABEL_OFF_CPU : 0, at * TICK,
                 end * TICK);
    for (int64_t tick = at; tick < end; tick++)
      truth->moments[thread][tick] = moment;
  }
  truth->drives[thread] = makes_calls;
  for (int64_t at = g_rand_int_range(random, 0, 30); makes_calls && at < N_TICKS - 30;
       at += g_rand_int_range(random, 6, 60)) {
    int line = g_rand_int_range(random, 0, N_LINES);
    int64_t end = at + g_rand_int_range(random, 1, 6), begin = at + g_rand_int_range(random, 1, 10);
    int64_t length = g_rand_int_range(random, 1, 12);
    add_call(sketch, add_stack(sketch, line), at * TICK, end * TICK);
    add_kernel(sketch, begin * TICK, (begin + length) * TICK);
    for (int64_t tick = at; tick < end; tick++)
      truth->moments[thread][tick] = (Moment){line};
    for (int64_t tick = begin; tick < begin + length; tick++)
      truth->busy[gpu_of_thread(thread)][tick] = TRUE;
    truth->launched[begin][line] += length * TICK;
  }
}

static WplSession *invent_session(GRand *random, Truth *truth) {
  WplSketch sketch = wpl_sketch_new();
  WplId devices[] = {sketch.device,
                     wpl_writer_add(sketch.writer, WPL_TABLE_DEVICES, &(WplDevice){.index = 1})};
  wpl_writer_cover(sketch.writer, (WplRange){0, (int64_t)N_TICKS * TICK});
  for (int thread = 0; thread < N_THREADS; thread++) {
    int gpu = gpu_of_thread(thread);
    if (thread % 2 == 0)
      sketch.process = wpl_writer_add(sketch.writer, WPL_TABLE_PROCESSES, &(WplProcess){.pid = 200 + thread});
    use_new_thread(&sketch, 200 + thread);
    if (gpu >= 0)
      sketch.stream = wpl_writer_add(sketch.writer, WPL_TABLE_STREAMS,
                                     &(WplStream){NULL, thread, sketch.process, devices[gpu]});
    invent_thread(&sketch, random, truth, thread, gpu >= 0 && (thread % 2 == 0 || g_rand_boolean(random)));
  }
  return wpl_sketch_finish(&sketch);
}

/* The lowest gets the idle time. 3 is for time that is not counted. */
static int rank_of(const Truth *truth, int thread, int tick) {
  Moment moment = truth->moments[thread][tick];
  if (moment.line < 0 || (moment.waits && (moment.line == 0 || !truth->drives[thread])))
    return 3;
  return moment.waits ? 1 : moment.line == 0 ? 2 : 0;
}

static void count_tick(const Truth *truth, int tick, int64_t expected[N_LINES][WPL_N_MEASURES]) {
  for (int thread = 0; thread < N_THREADS; thread++) {
    int rank = rank_of(truth, thread, tick), gpu = gpu_of_thread(thread), n_equal = 1, n_better = 0;
    if (rank == 3)
      continue;
    for (int other = 0; other < N_THREADS; other++) {
      n_equal += other != thread && gpu_of_thread(other) == gpu && rank_of(truth, other, tick) == rank;
      n_better += gpu_of_thread(other) == gpu && rank_of(truth, other, tick) < rank;
    }
    int64_t *times = expected[truth->moments[thread][tick].line];
    times[WPL_MEASURE_CPU] += TICK;
    if (gpu >= 0 && !truth->busy[gpu][tick] && n_better == 0)
      times[WPL_MEASURE_GPU_IDLE] += TICK / n_equal;
  }
  for (int line = 0; line < N_LINES; line++)
    expected[line][WPL_MEASURE_GPU] += truth->launched[tick][line];
}

static void test_brute_force(void) {
  for (guint32 seed = 1; seed <= 12; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree Truth *truth = g_new0(Truth, 1);
    g_autoptr(WplSession) session = invent_session(random, truth);
    for (int round = 0; round < 8; round++) {
      int first = g_rand_int_range(random, 0, N_TICKS),
          end = g_rand_int_range(random, first + 1, N_TICKS + 1);
      int64_t expected[N_LINES][WPL_N_MEASURES] = {0}, idle = 0;
      for (int tick = first; tick < end; tick++) {
        count_tick(truth, tick, expected);
        idle += (int64_t)TICK * (!truth->busy[0][tick] + !truth->busy[1][tick]);
      }
      WplFocus focus = wpl_focus_of_range((WplRange){(int64_t)first * TICK, (int64_t)end * TICK});
      g_autoptr(GArray) lines = lines_of(session, focus, WPL_STACK_TIMES_EVENTS);
      g_autoptr(GArray) rough = lines_of(session, focus, 20);
      int64_t exact_idle = 0, rough_idle = 0;
      for (uint32_t line = 1; line < N_LINES; line++) {
        assert_times(lines, line, expected[line][0], expected[line][1], expected[line][2]);
        exact_idle += line_at(lines, line).ns[WPL_MEASURE_GPU_IDLE];
        rough_idle += line_at(rough, line).ns[WPL_MEASURE_GPU_IDLE];
      }
      g_assert_cmpint(MAX(exact_idle, rough_idle), <=, idle);
      g_assert_cmpuint(line_at(lines, 99).line, ==, 0);
    }
  }
}

/* Line 1 runs for 100 µs in every fourth run and line 2 in the others. Line 3 then launches 50 µs and waits.
 */
static const char *write_steps(int count) {
  WplSketch sketch = wpl_sketch_new();
  for (int64_t i = 0, at = 0; i < count; i++, at += 200 * US) {
    wpl_writer_add(sketch.writer, WPL_TABLE_RUNS, &(WplRunMark){"step", at, at + 200 * US});
    add_sample(&sketch, add_stack(&sketch, i % 4 == 0 ? 1 : 2), 0, at, at + 100 * US);
    add_call(&sketch, add_stack(&sketch, 3), at + 100 * US, at + 200 * US);
    add_kernel(&sketch, at + 140 * US, at + 190 * US);
  }
  wpl_session_unref(wpl_sketch_finish(&sketch));
  return sketch.path;
}

static void test_pooled(void) {
  g_autoptr(WplSession) session = wpl_must_open(write_steps(400));
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  g_autoptr(GArray) pooled = lines_of(session, wpl_runs_typical(runs), WPL_STACK_TIMES_EVENTS);
  g_assert_cmpfloat_with_epsilon(line_at(pooled, 1).ns[WPL_MEASURE_GPU_IDLE], 25 * US, US);
  g_assert_cmpfloat_with_epsilon(line_at(pooled, 2).ns[WPL_MEASURE_CPU], 75 * US, US);
  assert_times(pooled, 3, 100 * US, 50 * US, 50 * US);
  g_assert_true(line_at(pooled, 1).sampled);
  g_assert_false(line_at(pooled, 3).sampled);

  g_autoptr(GArray) fifth = lines_of(session, wpl_runs_focus(runs, 5), WPL_STACK_TIMES_EVENTS);
  assert_times(fifth, 1, 100 * US, 100 * US, 0);
  assert_times(fifth, 2, 0, 0, 0);
}

static void test_too_many_events(void) {
  g_autoptr(WplSession) session = wpl_must_open(write_steps(4000));
  WplFocus focus = wpl_focus_of_session(session);
  g_autoptr(GArray) lines = lines_of(session, focus, 3000);
  g_assert_true(line_at(lines, 3).estimated);
  g_assert_cmpfloat_with_epsilon(line_at(lines, 2).ns[WPL_MEASURE_CPU], 300000 * US, 15000 * US);
  g_assert_cmpfloat_with_epsilon(line_at(lines, 3).ns[WPL_MEASURE_GPU_IDLE], 200000 * US, 10000 * US);
  g_assert_cmpfloat_with_epsilon(line_at(lines, 3).ns[WPL_MEASURE_GPU], 200000 * US, US);
}

static void test_backward_pass_counts_once(void) {
  WplSketch sketch = wpl_sketch_new();
  add_sample(&sketch, add_stack(&sketch, 8), WPL_LABEL_OFF_CPU | WPL_LABEL_LOCK, 0, 100);
  use_new_thread(&sketch, 101);
  uint32_t flags = WPL_SITE_OPERATOR | WPL_SITE_BORROWED;
  add_call(&sketch, add_frame(&sketch, "", 0, flags, add_stack(&sketch, 5)), 10, 40);
  add_kernel(&sketch, 30, 50);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(GArray) lines = lines_of(session, wpl_focus_of_session(session), WPL_STACK_TIMES_EVENTS);
  assert_times(lines, 5, 30, 20, 20);
  assert_times(lines, 8, 70, 60, 0);
}

static void add_generated_loop(WplSketch *sketch, uint32_t line, WplId origin, int64_t start, int64_t end) {
  WplId source = wpl_writer_add(sketch->writer, WPL_TABLE_SOURCES, &(WplSource){"fog.cu"});
  WplId site = wpl_writer_add(sketch->writer, WPL_TABLE_SITES,
                              &(WplSite){.source = source, .line = line, .origin = origin});
  wpl_sketch_add(sketch, (WplLabel){"loop", .kind = WPL_KIND_LOOP, .site = site}, start, end, 1);
}

static void test_scopes_without_samples(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId written = add_frame(&sketch, "fog.m", 3, 0, 0);
  add_generated_loop(&sketch, 10, written, 0, 100);
  add_generated_loop(&sketch, 11, written, 10, 90);
  add_call(&sketch, add_stack(&sketch, 12), 20, 50);
  add_kernel(&sketch, 40, 60);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(GArray) lines = lines_of(session, wpl_focus_of_session(session), WPL_STACK_TIMES_EVENTS);
  assert_times(lines, 10, 20, 20, 0);
  assert_times(lines, 11, 50, 40, 0);
  assert_times(lines, 12, 30, 20, 20);
  assert_times(lines, 3, 0, 0, 0);
  g_autoptr(GArray) all = wpl_line_times_with_origins(session, lines);
  assert_times(all, 3, 70, 60, 0);
}

static void test_imported_python(void) {
  static const char trace[] =
      "{'traceEvents':["
      "{'ph':'X','cat':'python_function','name':'train.py(7): main','pid':1,'tid':1,'ts':1000,'dur':100},"
      "{'ph':'X','cat':'python_function','name':'train.py(2): step','pid':1,'tid':1,'ts':1020,'dur':60},"
      "{'ph':'X','cat':'python_function','name':'/lib/python3.11/site-packages/torch/a.py(9): "
      "f','pid':1,'tid':1,'ts':1030,'dur':30},"
      "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':1,'tid':1,'ts':1040,'dur':10,'args':{'"
      "correlation':4}},"
      "{'ph':'X','cat':'kernel','name':'add','pid':0,'tid':7,'ts':1070,'dur':25,'args':{'device':0,'stream':"
      "7,'correlation':4}}]}";
  g_autofree char *text = g_strdelimit(g_strdup(trace), "'", '"');
  g_autoptr(WplJsonValue) json = wpl_json_of("report", wpl_scratch_file("trace.json", text, -1));
  wpl_assert_json(json, "lines", "[2]");
  wpl_assert_json(json, "lines.0.line", "2");
  wpl_assert_json(json, "lines.0.cpu_ns", "60000");
  wpl_assert_json(json, "lines.0.gpu_idle_ns", "50000");
  wpl_assert_json(json, "lines.0.gpu_ns", "25000");
  wpl_assert_json(json, "lines.0.sampled", "false");
  wpl_assert_json(json, "lines.1.cpu_ns", "40000");
  wpl_assert_json(json, "lines.1.gpu_idle_ns", "25000");
}

static void test_training_sample(void) {
  g_autoptr(WplJsonValue) json =
      wpl_json_of("report", g_test_get_filename(G_TEST_DIST, "../data/samples/train.warpline", NULL));
  wpl_assert_json(json, "lines.0.file", "train.py");
  wpl_assert_json(json, "lines.0.function", "encode");
  int64_t idle = 0, whole = g_ascii_strtoll(wpl_json_at(json, "summary.gpu_idle_ns"), NULL, 10);
  for (int i = 0; i < g_ascii_strtoll(wpl_json_at(json, "lines") + 1, NULL, 10); i++) {
    g_autofree char *key = g_strdup_printf("lines.%d.gpu_idle_ns", i);
    idle += g_ascii_strtoll(wpl_json_at(json, key), NULL, 10);
  }
  g_assert_cmpint(idle, <=, whole);
  g_assert_cmpint(idle, >, whole * 9 / 10);
}

static void test_reports(void) {
  const char *path = write_steps(8);
  g_autoptr(WplJsonValue) json = wpl_json_of("report", path, "--run=5");
  wpl_assert_json(json, "lines.0.file", "train.py");
  wpl_assert_json(json, "lines.0.line", "1");
  wpl_assert_json(json, "lines.0.sampled", "true");
  wpl_assert_json(json, "lines.1.gpu_ns", "50000");
  g_autofree char *text = wpl_text_of("report", path, "--run=5");
  g_assert_true(g_regex_match_simple("≈ 100 µs +≈ 100 µs +– +train.py:1 ", text, 0, 0));
  g_autofree char *csv = wpl_text_of("report", path, "--run=5", "--format=csv");
  wpl_assert_contains(csv, "lines,gpu_idle,50.00,,100000,,,,,,train.py,1,sampled\n");
  wpl_assert_contains(csv, "lines,gpu,25.00,,50000,,,,,,train.py,3,\n");
  g_auto(WplOutcome) html = wpl_run("warpline", "export", path, "--format=html", "-o", "-");
  wpl_assert_contains(html.out,
                      "train.py:3 <small>step</small></td><td>100 µs</td><td>50.0 µs</td><td>50.0 µs</td>");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/lines/brute-force", test_brute_force);
  g_test_add_func("/lines/pooled", test_pooled);
  g_test_add_func("/lines/too-many-events", test_too_many_events);
  g_test_add_func("/lines/backward-pass-counts-once", test_backward_pass_counts_once);
  g_test_add_func("/lines/scopes-without-samples", test_scopes_without_samples);
  g_test_add_func("/lines/imported-python", test_imported_python);
  g_test_add_func("/lines/training-sample", test_training_sample);
  g_test_add_func("/lines/reports", test_reports);
  return g_test_run();
}
