/* What a session holds beside its events' times: arguments, stacks, edges, allocations and results. */
#include "session/database.h"
#include "session/lookup.h"
#include "session/results.h"
#include "session/sums.h"
#include "session/warnings.h"
#include "support/open.h"
#include "support/sketch.h"

static WplEvent first_event(WplSession *session, WplKind kind, int64_t from) {
  g_autoptr(WplCursor) cursor =
      wpl_cursor_new(session, &(WplQuery){{from, WPL_ALL_TIME.end}, .kinds = WPL_KINDS(kind)}, NULL);
  const WplEvent *event = wpl_cursor_next(cursor);
  g_assert_nonnull(event);
  return *event;
}

static int64_t count_launched(WplSession *session, WplRange range) {
  g_autoptr(GArray) tallies =
      wpl_session_tally_kinds(session, range, WPL_MATCH_LAUNCHED_IN, WPL_KINDS_GPU, NULL);
  int64_t tallied = 0, walked = 0;
  for (guint i = 0; i < tallies->len; i++)
    tallied += g_array_index(tallies, WplTally, i).count;
  g_autoptr(WplCursor) cursor =
      wpl_cursor_new(session, &(WplQuery){range, WPL_MATCH_LAUNCHED_IN, WPL_KINDS_GPU}, NULL);
  while (wpl_cursor_next(cursor) != NULL)
    walked++;
  g_assert_cmpint(tallied, ==, walked);
  return walked;
}

static void add_kernel(WplSketch *sketch, const char *name, int64_t start, int64_t end) {
  wpl_sketch_add(sketch, (WplLabel){name, .kind = WPL_KIND_KERNEL}, start, end, 0);
}

static void test_arguments(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId label = wpl_writer_add(sketch.writer, WPL_TABLE_LABELS, &(WplLabel){"op", .kind = WPL_KIND_OPERATOR});
  const WplArgument given[] = {{"size", "-1.5e3", TRUE}, {"odd", "01", TRUE}, {"", "caf\xe9"}};
  WplId set = wpl_writer_add_arguments(sketch.writer, given, 3);
  g_assert_cmpuint(wpl_writer_add_arguments(sketch.writer, given, 3), ==, set);
  wpl_writer_add_event(sketch.writer,
                       &(WplRecord){0, 1, .label = label, .owner = sketch.thread, .arguments = set});
  for (int i = 1; i < 3000; i++) {
    g_autofree char *value = g_strdup_printf("%d", i);
    set = i % 3 != 0 ? wpl_writer_add_arguments(sketch.writer, &(WplArgument){"i", value, TRUE}, 1) : 0;
    wpl_writer_add_event(sketch.writer,
                         &(WplRecord){i, i + 1, .label = label, .owner = sketch.thread, .arguments = set});
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_LABELS), ==, 1);
  g_autofree WplArguments *first =
      wpl_session_arguments(session, first_event(session, WPL_KIND_OPERATOR, 0).arguments);
  g_assert_cmpuint(first->count, ==, 3);
  g_assert_true(first->items[0].is_number && !first->items[1].is_number);
  g_assert_cmpstr(wpl_arguments_find(first, ""), ==, "caf\xef\xbf\xbd");
  g_autofree WplArguments *late =
      wpl_session_arguments(session, first_event(session, WPL_KIND_OPERATOR, 2999).arguments);
  g_assert_cmpstr(wpl_arguments_find(late, "i"), ==, "2999");
  g_assert_cmpuint(first_event(session, WPL_KIND_OPERATOR, 2997).arguments, ==, 0);
}

static void test_work_has_the_stack_of_its_call(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId inner = wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){"inner"});
  WplId captured = wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){"captured"});
  /* A caller that is added later makes the writer renumber the sites. */
  WplId outer = wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){"outer"});
  wpl_writer_set(sketch.writer, WPL_TABLE_SITES, inner, &(WplSite){"inner", .caller = outer});
  wpl_sketch_call(&sketch, "cudaGraphLaunch", 0, 10);
  wpl_writer_add_call_site(sketch.writer, sketch.thread, 2, inner);
  add_kernel(&sketch, "plain", 20, 30);
  WplId node = wpl_writer_add(sketch.writer, WPL_TABLE_LABELS, &(WplLabel){"node", .kind = WPL_KIND_KERNEL});
  wpl_writer_add_event(sketch.writer,
                       &(WplRecord){30, 40, 0, sketch.correlation, node, sketch.stream, .stack = captured});
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  const WplSite *site = wpl_session_site(session, first_event(session, WPL_KIND_KERNEL, 0).stack);
  g_assert_cmpstr(site->function, ==, "inner");
  g_assert_cmpstr(wpl_session_site(session, site->caller)->function, ==, "outer");
  g_assert_cmpstr(wpl_session_site(session, first_event(session, WPL_KIND_KERNEL, 30).stack)->function, ==,
                  "captured");
}

static void test_skewed_and_left_over_work(void) {
  WplSketch sketch = wpl_sketch_new();
  sketch.correlation = 5;
  add_kernel(&sketch, "left over", 1, 50);
  sketch.correlation = 100;
  for (int64_t start = 1000; start < 40000000; start += 1000) {
    wpl_sketch_call(&sketch, "cudaLaunchKernel", start + 1, start + 11);
    add_kernel(&sketch, "early", start - 4, start + 501);
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  WplEvent early = first_event(session, WPL_KIND_KERNEL, 100), call;
  g_assert_cmpint(early.launched, ==, early.start + 5);
  g_assert_true(wpl_session_call_of(session, &early, &call));
  g_assert_cmpint(count_launched(session, (WplRange){0, 1000}), ==, 0);
  g_assert_cmpint(count_launched(session, (WplRange){1000, 1001}), ==, 1);
  g_assert_cmpint(count_launched(session, (WplRange){0, 39000000}), ==, 38999);
  g_assert_cmpint(count_launched(session, (WplRange){2000, 39000001}), ==, 38999);
  g_assert_cmpint(count_launched(session, WPL_ALL_TIME), ==, 40000);
}

static void test_edges(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_call(&sketch, "cudaDeviceSynchronize", 100, 5100);
  for (int i = 14999; i >= 0; i--)
    wpl_writer_add_edge(sketch.writer, &(WplEdge){100 + i / 3, i, UINT64_MAX - i, i % WPL_N_EDGE_KINDS,
                                                  sketch.process, sketch.stream});
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  for (int64_t start = -7; start < 5000; start += 97) {
    g_autoptr(GArray) edges = wpl_session_edges(session, (WplRange){start, start + 400});
    g_assert_cmpint(edges->len, ==,
                    3 * wpl_range_overlap((WplRange){start, start + 400}, (WplRange){0, 5000}));
    for (const WplEdge *edge = (const WplEdge *)edges->data; edge < (const WplEdge *)edges->data + edges->len;
         edge++)
      g_assert_true(edge->time == (int64_t)edge->correlation / 3 &&
                    edge->from == UINT64_MAX - edge->correlation &&
                    edge->kind == edge->correlation % WPL_N_EDGE_KINDS && edge->stream == 1);
  }
}

static int64_t bytes_held(WplSession *session, const char *function, int64_t time) {
  g_autoptr(GArray) tallies = wpl_session_tally_kinds(session, (WplRange){0, time}, WPL_MATCH_STARTS_IN,
                                                      WPL_KINDS(WPL_KIND_ALLOCATION), NULL);
  for (const WplTally *tally = (const WplTally *)tallies->data;
       tally < (const WplTally *)tallies->data + tallies->len; tally++)
    if (g_str_equal(wpl_session_site(session, wpl_session_label(session, tally->label)->site)->function,
                    function))
      return tally->value;
  return 0;
}

static void test_allocations(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId counter =
      wpl_writer_add(sketch.writer, WPL_TABLE_COUNTERS, &(WplCounter){WPL_COUNTER_GPU_MEMORY, sketch.device});
  wpl_sketch_call(&sketch, "cudaMalloc", 0, 100);
  wpl_writer_add_call_site(sketch.writer, sketch.thread, 1,
                           wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){"caller"}));
  WplId given = wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){"given"});
  const WplAllocation changes[] = {
      {5, 0, 0x9000, counter, sketch.process},
      {10, 64, 0x1000, counter, sketch.process, 0, sketch.correlation},
      {20, 0, 0x1000, counter, sketch.process},
      {30, 8, 0x1000, counter, sketch.process, given},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
    wpl_writer_add_allocation(sketch.writer, &changes[i]);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_assert_cmpint(bytes_held(session, "caller", 15), ==, 64);
  g_assert_cmpint(bytes_held(session, "caller", 50), ==, 0);
  g_assert_cmpint(bytes_held(session, "given", 50), ==, 8);
  g_assert_cmpint(bytes_held(session, "", 50), ==, 0);
  g_assert_cmpint(wpl_session_info(session)->n_events, ==, 1);
  g_autoptr(GArray) tallies = wpl_session_tally(session, WPL_ALL_TIME, WPL_MATCH_STARTS_IN, NULL);
  g_assert_cmpuint(tallies->len, ==, 1);
}

static void test_each_device_has_its_times(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 0, 10);
  add_kernel(&sketch, "void gemm<ncclHalf>(ncclComm*)", 30, 100);
  add_kernel(&sketch, "(anonymous namespace)::ncclDevKernel_AllReduce(int)", 80, 150);
  sketch.process = wpl_writer_add(sketch.writer, WPL_TABLE_PROCESSES, &(WplProcess){.pid = 2});
  sketch.thread = wpl_writer_add(sketch.writer, WPL_TABLE_THREADS, &(WplThread){NULL, 2, sketch.process});
  sketch.device = wpl_writer_add(sketch.writer, WPL_TABLE_DEVICES, &(WplDevice){.uuid = "GPU-2"});
  sketch.stream =
      wpl_writer_add(sketch.writer, WPL_TABLE_STREAMS, &(WplStream){NULL, 7, sketch.process, sketch.device});
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 100, 140);
  wpl_writer_add_call_wait(sketch.writer, sketch.thread, (WplRange){105, 135});
  wpl_sketch_add(&sketch, (WplLabel){"hangs", .kind = WPL_KIND_UNTIMED}, 140, 200, 0);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);

  WplTimes first = wpl_session_device_times(session, 1, (WplRange){0, 200});
  const int64_t expected_first[WPL_N_TIMES] = {[WPL_TIME_GPU_BUSY] = 120,
                                               [WPL_TIME_KERNELS] = 120,
                                               [WPL_TIME_COMPUTE] = 70,
                                               [WPL_TIME_COMMUNICATION] = 70,
                                               [WPL_TIME_EXPOSED_COMMUNICATION] = 50,
                                               [WPL_TIME_CALL_LAUNCH] = 10,
                                               [WPL_TIME_IDLE_IN_CALL] = 10,
                                               [WPL_TIME_IDLE_LAUNCH_LATENCY] = 20,
                                               [WPL_TIME_IDLE_CPU_CODE] = 50};
  g_assert_cmpmem(first.ns, sizeof first.ns, expected_first, sizeof expected_first);
  WplTimes second = wpl_session_device_times(session, 2, (WplRange){0, 200});
  const int64_t expected_second[WPL_N_TIMES] = {[WPL_TIME_CALL_LAUNCH] = 10,
                                                [WPL_TIME_CALL_WAIT] = 30,
                                                [WPL_TIME_IDLE_IN_CALL] = 40,
                                                [WPL_TIME_IDLE_CPU_CODE] = 100,
                                                [WPL_TIME_GPU_UNKNOWN] = 60};
  g_assert_cmpmem(second.ns, sizeof second.ns, expected_second, sizeof expected_second);
  g_assert_cmpint(wpl_session_times(session, (WplRange){0, 200}).ns[WPL_TIME_GPU_UNKNOWN], ==, 50);
}

static void keep_duration(WplSession *session, GCancellable *cancellable) {
  g_autoptr(GBytes) result = g_bytes_new(&wpl_session_info(session)->duration, sizeof(int64_t));
  wpl_session_keep_result(session, "duration", 3, result);
}

static void test_results(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_set_analysis(sketch.writer, keep_duration);
  wpl_sketch_call(&sketch, "cudaFree", 5, 47);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(GBytes) stored = wpl_session_result(session, "duration", 3);
  g_assert_cmpint(*(const int64_t *)g_bytes_get_data(stored, NULL), ==, 42);
  g_assert_null(wpl_session_result(session, "duration", 4));
  wpl_session_keep_result(session, "duration", 4, stored);
  g_autoptr(GBytes) kept = wpl_session_result(session, "duration", 4);
  g_assert_true(kept == stored);
}

static void test_warnings_keep_their_arguments(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_warn(sketch.writer, "%s lost %.1f %% of %u.", "a%n", 2.25, 7U);
  wpl_writer_note_n(sketch.writer, "%d thing.", "%d things.", 1, 1);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_assert_cmpstr(wpl_session_warning(session, 1)->message, ==, "a%n lost 2.2 % of 7.");
  g_assert_cmpstr(wpl_session_warning(session, 2)->message, ==, "1 thing.");
  WplWarning reordered = *wpl_session_warning(session, 1);
  reordered.message_id = "%3$u, %1$s, %9$n";
  g_autofree char *text = wpl_warning_text(&reordered);
  g_assert_cmpstr(text, ==, "7, a%n, ");
}

static void test_missing_tables_and_columns(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_call(&sketch, "cudaFree", 0, 10);
  wpl_session_unref(wpl_sketch_finish(&sketch));
  g_autoptr(sqlite3) database = NULL;
  sqlite3_open(sketch.path, &database);
  g_assert_cmpint(sqlite3_exec(database,
                               "DROP TABLE metrics; DROP TABLE edges; DROP TABLE argument_sets; ALTER TABLE "
                               "devices DROP COLUMN name;"
                               "ALTER TABLE labels ADD COLUMN newer; CREATE TABLE newer (id)",
                               NULL, NULL, NULL),
                  ==, SQLITE_OK);
  g_autoptr(WplSession) session = wpl_must_open(sketch.path);
  g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_METRICS), ==, 0);
  g_assert_cmpstr(wpl_session_device(session, 1)->name, ==, "");
  g_assert_cmpuint(wpl_session_device(session, 1)->multiprocessors, ==, 132);
  g_assert_cmpstr(wpl_session_label(session, first_event(session, WPL_KIND_CALL_ALLOCATION, 0).label)->name,
                  ==, "cudaFree");
  g_autoptr(GArray) edges = wpl_session_edges(session, WPL_ALL_TIME);
  g_assert_cmpuint(edges->len, ==, 0);
  g_assert_true(wpl_session_check(session, NULL));
}

/* Each event is put below those that contain it, which would take more lanes than there may be. */
static void test_crossing_ranges_fit(void) {
  WplSketch sketch = wpl_sketch_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int64_t i = 0; i < 30000; i++)
    wpl_sketch_add(&sketch, (WplLabel){"request", .kind = WPL_KIND_RANGE}, i,
                   i + g_rand_int_range(random, 1, 7000), 0);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_assert_cmpint(wpl_session_info(session)->n_events, ==, 30000);
  g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_LANES), ==, WPL_MAX_DEPTH);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/parts/arguments", test_arguments);
  g_test_add_func("/parts/work-has-the-stack-of-its-call", test_work_has_the_stack_of_its_call);
  g_test_add_func("/parts/skewed-and-left-over-work", test_skewed_and_left_over_work);
  g_test_add_func("/parts/edges", test_edges);
  g_test_add_func("/parts/allocations", test_allocations);
  g_test_add_func("/parts/each-device-has-its-times", test_each_device_has_its_times);
  g_test_add_func("/parts/results", test_results);
  g_test_add_func("/parts/warnings-keep-their-arguments", test_warnings_keep_their_arguments);
  g_test_add_func("/parts/missing-tables-and-columns", test_missing_tables_and_columns);
  g_test_add_func("/parts/crossing-ranges-fit", test_crossing_ranges_fit);
  return g_test_run();
}
