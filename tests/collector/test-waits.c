/* Hangs, waits and polling, through the stand-in CUPTI and the real probe and recorder. */
#include "collector/gpu-checks.h"

#define SUBJECT wpl_beside_test("cuda-subject")
#define N_UNTIMED(session, kinds) wpl_count_flagged(session, kinds, WPL_LABEL_UNTIMED)
#define MS 1000000

static void test_killed_in_hang(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "hang", "killed");
  g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_CALL_LAUNCH, "*"), ==, 3 + 2 + 4);
  g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_KERNEL, "increment*"), ==, 3);
  g_assert_cmpuint(N_UNTIMED(run.session, WPL_KINDS(WPL_KIND_KERNEL)), ==, 2);
  g_assert_cmpuint(N_UNTIMED(run.session, WPL_KINDS(WPL_KIND_COPY)), ==, 3);
  g_assert_cmpuint(N_UNTIMED(run.session, WPL_KINDS(WPL_KIND_MEMSET)), ==, 1);
  g_assert_cmpuint(N_UNTIMED(run.session, WPL_KINDS(WPL_KIND_GRAPH)), ==, 4);
  g_assert_cmpstr(wpl_assert_untimed_to_the_end(run.session), ==, "increment(int*, int)");
  WplEvent wait = wpl_only_event(run.session, WPL_KIND_CALL_WAIT, "cudaDeviceSynchronize");
  g_assert_true(wpl_is_unfinished(run.session, &wait));
  g_assert_cmpint(wpl_event_duration(&wait), >, 50 * MS);
  wpl_assert_contains(wpl_warnings_of(run.session), "10 pieces of GPU work, beginning with “increment”");
  g_assert_null(strstr(wpl_warnings_of(run.session), "13.1"));
}

/* Where the probe sees the end coming, it gets the times of all that has finished. */
static void test_ending_in_hang(void) {
  for (const char *const *how = (const char *const[]){"exit", "_exit", "exec", "2", "9", NULL}; *how != NULL;
       how++) {
    g_auto(WplRecorded) run = RECORD(SUBJECT, "hang", *how);
    g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_KERNEL, "*"), ==, 11);
    g_assert_cmpuint(N_UNTIMED(run.session, WPL_KINDS_GPU), ==, 1);
    g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_UNTIMED, "increment*"), ==, 1);
    if (g_str_equal(*how, "exit"))
      g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_PROFILER, "Stopping the profiler"), ==, 1);
    g_assert_cmpint(wpl_session_info(run.session)->dropped, ==, 0);
  }
}

static void test_killed_in_graph(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "hang_in_graph");
  g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_KERNEL, "*"), ==, 9);
  WplEvent stretch = wpl_only_event(run.session, WPL_KIND_UNTIMED, "Graph");
  g_assert_cmpint(stretch.end, ==, wpl_session_info(run.session)->duration);
}

static void test_failed_exec(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "failed_exec");
  g_assert_cmpstr(run.outcome.out, ==, "zero word\n");
  wpl_assert_whole(run.session);
  g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_KERNEL, "*"), ==, 2 * 11);
}

static void test_false_end(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "false_end");
  WplEvent copy = wpl_only_event(run.session, WPL_KIND_COPY, "Memcpy DtoD");
  g_assert_cmpint(wpl_event_duration(&copy), ==, 0);
  g_assert_cmpuint(N_UNTIMED(run.session, WPL_KINDS_GPU), ==, 1);
  g_autoptr(GArray) memsets = wpl_events_named(run.session, WPL_KINDS(WPL_KIND_MEMSET), "*");
  WplEvent stretch = wpl_only_event(run.session, WPL_KIND_UNTIMED, "Memcpy DtoD");
  g_assert_cmpint(stretch.start, ==, copy.start);
  g_assert_cmpint(stretch.end, ==, g_array_index(memsets, WplEvent, 1).start);
  wpl_assert_contains(wpl_warnings_of(run.session), "false end");
}

static void test_device_graphs(void) {
  g_auto(WplRecorded) by_node = RECORD("--graphs", "nodes", SUBJECT, "device_graph");
  wpl_assert_contains(wpl_warnings_of(by_node.session), "--graphs auto");
  WplEvent unseen = wpl_only_event(by_node.session, WPL_KIND_UNTIMED, "*");
  g_assert_cmpint(wpl_event_duration(&unseen), >=, 4 * MS);
  g_auto(WplRecorded) whole = RECORD("--graphs", "whole", SUBJECT, "device_graph");
  wpl_assert_whole(whole.session);
  WplEvent graph = wpl_only_event(whole.session, WPL_KIND_GRAPH, "*");
  g_assert_cmpint(wpl_event_duration(&graph), ==, MS);
}

static void test_edges(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "waits");
  wpl_assert_whole(run.session);
  g_autoptr(GArray) records = wpl_edges_of_kind(run.session, WPL_EDGE_EVENT_RECORD);
  g_assert_cmpuint(records->len, ==, 2);
  WplEdge record = g_array_index(records, WplEdge, 1);
  g_assert_cmpuint(record.correlation, ==,
                   wpl_only_event(run.session, WPL_KIND_CALL_OTHER, "cudaEventRecord").correlation);
  g_assert_cmpint(wpl_session_stream(run.session, record.stream)->number, ==, 13);
  g_assert_cmpuint(wpl_session_stream(run.session, record.stream)->flags, ==, WPL_STREAM_NON_BLOCKING);
  WplEdge wait = wpl_only_edge(run.session, WPL_EDGE_STREAM_WAITS_FOR_EVENT);
  g_assert_cmpuint(wait.from, ==, record.correlation);
  g_assert_cmpuint(wpl_session_stream(run.session, wait.stream)->flags, ==, WPL_STREAM_LEGACY_DEFAULT);
  g_assert_cmpuint(wpl_only_edge(run.session, WPL_EDGE_HOST_WAITS_FOR_EVENT).from, ==, record.correlation);
  g_assert_cmpuint(wpl_only_edge(run.session, WPL_EDGE_HOST_WAITS_FOR_STREAM).stream, ==, record.stream);
  g_assert_cmpuint(wpl_only_edge(run.session, WPL_EDGE_HOST_WAITS_FOR_DEVICE).correlation, ==,
                   wpl_only_event(run.session, WPL_KIND_CALL_WAIT, "cudaDeviceSynchronize").correlation);
}

/* A thread that is held up for long begins a new spell, so a loaded machine gives more than one. */
static void test_polling(void) {
  for (const char *const *how = (const char *const[]){"tightly", "sleep", NULL}; *how != NULL; how++) {
    g_auto(WplRecorded) run = RECORD(SUBJECT, "polls", *how);
    guint n_spells = wpl_count_flagged(run.session, WPL_KINDS(WPL_KIND_CALL_WAIT), WPL_LABEL_POLLING);
    g_assert_cmpuint(n_spells, >=, 1);
    g_assert_cmpuint(n_spells, <, 200);
    g_autoptr(GArray) queries = wpl_events_named(run.session, WPL_KINDS_CALLS, "cudaStreamQuery");
    g_assert_cmpuint(queries->len, ==, n_spells);
  }
  g_auto(WplRecorded) working = RECORD(SUBJECT, "polls", "work");
  g_assert_cmpuint(wpl_count_named(working.session, WPL_KIND_CALL_WAIT, "*"), ==, 0);
  g_auto(WplRecorded) all = RECORD("--all-api", SUBJECT, "polls", "work");
  g_assert_cmpuint(wpl_count_named(all.session, WPL_KIND_CALL_OTHER, "cudaStreamQuery"), ==, 11);
}

static void test_full_command_buffer(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "slow_calls", "");
  WplEvent launch = wpl_only_event(run.session, WPL_KIND_CALL_LAUNCH, "cudaLaunchKernel");
  g_assert_cmpint(launch.waiting, >=, 5 * MS);
  g_assert_cmpint(launch.waiting, <, wpl_event_duration(&launch));
}

static void test_slow_calls(void) {
  const char *names = "cuMemSetAccess cuMemAddressReserve cudaGraphExecUpdate cudaGraphUpload "
                      "cudaGraphExecKernelNodeSetParams cudaMemPoolTrimTo cudaDeviceGraphMemTrim "
                      "cudaIpcOpenMemHandle cuMemImportFromShareableHandle cudaDeviceEnablePeerAccess "
                      "cudaHostRegister cuMemHostUnregister cuArray3DCreate cuLinkAddData cuModuleUnload";
  g_autofree char *with_others = g_strconcat(names, " cudaGetDevice cuGraphAddEventRecordNode", NULL);
  g_auto(WplRecorded) run = RECORD(SUBJECT, "slow_calls", with_others);
  g_autoptr(GArray) calls = wpl_events_named(run.session, WPL_KINDS_CALLS, "*");
  g_autoptr(GString) found = g_string_new(NULL);
  for (guint i = 1; i < calls->len; i++)
    g_string_append_printf(found, i > 1 ? " %s" : "%s",
                           wpl_session_label(run.session, g_array_index(calls, WplEvent, i).label)->name);
  g_assert_cmpstr(found->str, ==, names);
  wpl_only_event(run.session, WPL_KIND_CALL_ALLOCATION, "cuMemSetAccess");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autofree char *capture = g_test_build_filename(G_TEST_DIST, "collector/mixed.cupti", NULL);
  g_setenv("CAPTURE", capture, TRUE);
  const WplTest tests[] = {
      {"/waits/killed-in-hang", test_killed_in_hang},
      {"/waits/ending-in-hang", test_ending_in_hang},
      {"/waits/killed-in-graph", test_killed_in_graph},
      {"/waits/failed-exec", test_failed_exec},
      {"/waits/false-end", test_false_end},
      {"/waits/device-graphs", test_device_graphs},
      {"/waits/edges", test_edges},
      {"/waits/polling", test_polling},
      {"/waits/full-command-buffer", test_full_command_buffer},
      {"/waits/slow-calls", test_slow_calls},
      {NULL},
  };
  wpl_add_tests(tests, WPL_WITHOUT_TOOLKIT);
  return g_test_run();
}
