#include "config.h"

#include "base/error.h"
#include "formats/nvidia/call-names.h"
#include "session/database.h"
#include "session/labels.h"
#include "support/scratch.h"
#include "traces.h"

#include <glib/gstdio.h>

#if WPL_HAVE_CUDA
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#endif

#define ENDLESS                                                                                              \
  "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS start, i AS end FROM n"

static void test_nsys_events(void) {
  g_autoptr(WplSession) session = wpl_must_import(wpl_make_database("nsys.sql", NULL));
  wpl_assert_rows(
      session,
      "SELECT e.kind, e.name, start_ns, duration_ns, pid, device_index, launched_ns, bytes, domain, flags"
      " FROM events e JOIN labels ON id = label",
      "call_allocation,cudaMalloc,0,30000000,100,,,8192,,64\n"
      "range,registered,39999000,2000,100,,,,library,0\n"
      "range,\"aten::mm, sizes = [2]\",39999100,100,100,,,,,0\n"
      "mark,here,39999300,0,100,,,,,0\n"
      "range,open,40000000,8000,200,,,,,1\n"
      "call_launch,cudaLaunchKernel,40000000,1000,100,,,,,0\n"
      "function,smooth,40000100,200,200,,,,,0\n"
      "call_launch,cudaLaunchKernel,40000500,1000,200,,,,,0\n"
      "kernel,scale(float*),40002000,1000,100,0,40000000,,,0\n"
      "kernel,scale(float*),40002500,2000,200,1,40000500,,,4\n"
      "copy,Memcpy HtoD,40004000,1000,100,0,,4096,,0\n"
      "call_launch,cudaGraphLaunch,40005000,500,200,,,,,0\n"
      "graph,Graph 4,40006000,2000,200,1,40005000,,,0\n"
      "profiler,Buffer flush,40007000,1000,100,,,,,0");
}

static void test_nsys_tables(void) {
  const char *path = wpl_make_database("nsys.sql", NULL);
  g_autoptr(WplSession) session = wpl_must_import(path);
  wpl_assert_rows(session, "SELECT pid, name FROM processes", "100,first\n200,second");
  wpl_assert_rows(session, "SELECT tid, name FROM threads", "100,main\n201,worker\n0,CUPTI");
  wpl_assert_rows(session, "SELECT name, max_threads_per_multiprocessor FROM devices",
                  "GPU A,2048\nGPU B,1536");
  wpl_assert_rows(session, "SELECT from_memory, to_memory FROM labels WHERE kind = 'copy'",
                  "Pageable,Device");
  wpl_assert_rows(session, "SELECT grid_x, dynamic_shared_bytes FROM launches", "8,256\n9,0");
  wpl_assert_rows(session, "SELECT value FROM counter_values", "8192\n4096");
  wpl_assert_rows(session, "SELECT epoch_ns, dropped FROM info", "1700000000000001000,1");

  const char *output = wpl_scratch_path("out.warpline");
  g_assert_true(wpl_import((const char *[]){path, NULL}, NULL, output, NULL, NULL));
  g_autofree char *bytes = NULL;
  gsize length;
  g_assert_true(g_file_get_contents(output, &bytes, &length, NULL));
  g_assert_nonnull(memmem(bytes, length, "registered", strlen("registered")));
  g_assert_null(memmem(bytes, length, "SECRET", strlen("SECRET")));
}

#define FIRST "1 << 48 | 100 << 24"

static void test_nsys_waits(void) {
  g_autoptr(WplSession) session = wpl_must_import(wpl_make_database(
      "nsys.sql",
      "INSERT INTO StringIds VALUES (10, 'cudaEventRecord_v3020'), (11, 'cudaStreamWaitEvent_v3020'),"
      " (12, 'cudaStreamSynchronize_v3020'), (13, 'Command Buffer Full');"
      "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT column1, column1 + 5, 0, " FIRST
      " | 100, column2, column3"
      " FROM (VALUES (40003000, 20, 10), (40003010, 21, 10), (40003020, 22, 11), (40003030, 23, 10), "
      "(40003040, 24, 12));"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT AS SELECT column1 AS correlationId, " FIRST
      " AS globalPid,"
      " 7 AS streamId, column2 AS eventId FROM (VALUES (23, 1), (20, 1), (21, 2));"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT column1 AS correlationId, " FIRST
      " AS globalPid,"
      " 8 AS streamId, column2 AS eventId, 2 AS syncType FROM (VALUES (22, 1), (24, 4294967295));"
      "CREATE TABLE TARGET_INFO_CUDA_STREAM AS SELECT 100 AS processId, 7 AS streamId, 3 AS flag;"
      "INSERT INTO PROFILER_OVERHEAD VALUES (40001100, 40001900, " FIRST " | 100, 13)"));
  wpl_assert_rows(
      session,
      "SELECT kind, correlation, \"from\", number, stream_flags FROM edges JOIN streams ON id = stream",
      "event_record,20,,7,1\nevent_record,21,,7,1\nstream_waits_for_event,22,20,8,0\n"
      "event_record,23,,7,1\nhost_waits_for_stream,24,,8,0");
  wpl_assert_rows(session, "SELECT waiting_ns FROM events WHERE kind = 'call_launch' AND pid = 100", "800");
}

static void test_nsys_details(void) {
  g_autoptr(WplSession) session = wpl_must_import(wpl_make_database(
      "nsys.sql",
      "UPDATE StringIds SET value = 'void a::<unnamed>::scale(float*)' WHERE id = 1;"
      "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD migrationCause; UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET "
      "copyKind = 12, migrationCause = 2;"
      "ALTER TABLE TARGET_INFO_GPU ADD uuid; UPDATE TARGET_INFO_GPU SET uuid = '00000000-' || id;"
      "ALTER TABLE CUDA_GPU_MEMORY_USAGE_EVENTS ADD address DEFAULT 4096;"
      "ALTER TABLE NVTX_EVENTS ADD color; ALTER TABLE NVTX_EVENTS ADD category; ALTER TABLE NVTX_EVENTS ADD "
      "int64Value;"
      "UPDATE NVTX_EVENTS SET color = 0xff00ff80, category = 3, int64Value = -5 WHERE text = 'here';"
      "INSERT INTO NVTX_EVENTS (start, eventType, text, globalTid, category) VALUES (0, 33, 'io', " FIRST
      ", 3);"
      "CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value); INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES"
      " ('Hostname', 'node3'), ('DeviceEnvironment', 'A=1;LOCAL_RANK=1;RANK=9;B=2');"
      "CREATE TABLE DIAGNOSTIC_EVENT (severity, text, globalPid); INSERT INTO DIAGNOSTIC_EVENT VALUES"
      " (2, 'Not all CUDA events might have been collected.', " FIRST
      "), (1, 'CUDA injection started', " FIRST "),"
      " (2, 'No CUDA events collected.', 1 << 48 | 300 << 24)"));
  wpl_assert_rows(session, "SELECT DISTINCT name FROM labels WHERE kind = 'kernel'",
                  "void a::(anonymous namespace)::scale(float*)");
  wpl_assert_rows(session,
                  "SELECT e.name, flags, arguments ->> 'cause' FROM events e JOIN labels ON id = label WHERE "
                  "e.kind = 'copy'",
                  "Memcpy DtoH,1024,page fault");
  wpl_assert_rows(session, "SELECT uuid, host, rank FROM devices", ",node3,9\nGPU-00000000-1,node3,");
  wpl_assert_rows(session, "SELECT bytes FROM allocations", "8192\n-8192");
  wpl_assert_rows(session, "SELECT j.value FROM events, json_each(arguments) j WHERE kind = 'mark'",
                  "#00ff80\nio\n-5");
  wpl_assert_rows(session, "SELECT message FROM warnings WHERE message LIKE 'Nsight%'",
                  "Nsight Systems warned: Not all CUDA events might have been collected.");
}

static void test_nvprof_details(void) {
  g_autoptr(WplSession) session = wpl_must_import(wpl_make_database(
      "nvprof.sql",
      "CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER AS SELECT start, end, 1 AS counterKind, 4096 "
      "AS value,"
      " 2 AS flags FROM CUPTI_ACTIVITY_KIND_MEMCPY;"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER_DATA AS SELECT id, 2 AS flags, 255 AS color, 4 AS payloadKind,"
      " x'0900000000000000' AS payload FROM CUPTI_ACTIVITY_KIND_MARKER"));
  wpl_assert_rows(session, "SELECT name, bytes FROM events WHERE arguments ->> 'cause' = 'page fault'",
                  "Memcpy HtoD,4096");
  wpl_assert_rows(session, "SELECT j.value FROM events, json_each(arguments) j WHERE kind = 'mark'",
                  "#0000ff\n9");
}

static void test_nvprof(void) {
  g_autoptr(WplSession) session = wpl_must_import(wpl_make_database("nvprof.sql", NULL));
  wpl_assert_rows(session,
                  "SELECT e.kind, e.name, start_ns, end_ns, tid, launched_ns, flags FROM events e"
                  " JOIN labels ON id = label",
                  "range,step,0,650,4294967294,,0\n"
                  "call_launch,cudaLaunchKernel,100,200,4294967294,,0\n"
                  "startup,Driver Compiler,110,120,4294967294,,0\n"
                  "kernel,\"scale(float*, int)\",250,350,,100,0\n"
                  "call_copy,cudaMemcpyAsync,300,400,4294967294,,8\n"
                  "copy,Memcpy DtoH,410,420,,300,8\n"
                  "call_other,cudaCall9999,450,460,4294967294,,0\n"
                  "call_launch,cuLaunchKernel,500,600,4294967294,,32\n"
                  "mark,note,660,660,4294967294,,0\n"
                  "range,step,680,900,4294967294,,1\n"
                  "kernel,\"scale(float*, int)\",700,900,,500,0");
  wpl_assert_rows(session, "SELECT pid, name FROM processes", "258,demo");
  wpl_assert_rows(session, "SELECT name, process FROM streams", "upload,1");
  wpl_assert_rows(session, "SELECT name, memory_bytes_per_s FROM devices", "Old GPU,900000000");
  wpl_assert_rows(session, "SELECT from_memory, to_memory, domain FROM labels WHERE kind = 'copy'",
                  "Device,Pageable,");
  wpl_assert_rows(session, "SELECT value FROM counter_values", "100\n150\n100");
  wpl_assert_rows(session, "SELECT epoch_ns / 1000 FROM info", "1600000000000000");
}

static void test_call_names_match_cupti(void) {
#if WPL_HAVE_CUDA
#define RUNTIME(name)                                                                                        \
  { FALSE, CUPTI_RUNTIME_TRACE_CBID_##name, #name }
#define DRIVER(name)                                                                                         \
  { TRUE, CUPTI_DRIVER_TRACE_CBID_##name, #name }
  static const struct {
    gboolean is_driver;
    int id;
    const char *name;
  } calls[] = {
      RUNTIME(cudaDriverGetVersion_v3020),
      RUNTIME(cudaMalloc_v3020),
      RUNTIME(cudaLaunchKernel_ptsz_v7000),
      RUNTIME(cudaLaunchKernelExC_v11060),
      DRIVER(cuInit),
      DRIVER(cuMemcpyHtoD_v2),
      DRIVER(cuLaunchKernelEx),
  };
  for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
    g_autofree char *name = wpl_call_name_of_id(calls[i].is_driver, calls[i].id);
    g_assert_cmpstr(name, ==, wpl_label_of_call(calls[i].name).name);
  }
#else
  g_test_skip("There are no CUPTI headers to compare with.");
#endif
}

static void test_any_table_may_be_missing(void) {
  for (const char *const *fixture = (const char *[]){"nsys.sql", "nvprof.sql", NULL}; *fixture != NULL;
       fixture++) {
    g_autofree char *sql = wpl_fixture(*fixture);
    g_auto(GStrv) tables = g_strsplit(sql, "CREATE TABLE ", -1);
    for (char **table = tables + 2; *table != NULL; table++) { /* the strings tell the format */
      g_autofree char *drop = g_strdup_printf("DROP TABLE %.*s", (int)strcspn(*table, " "), *table);
      g_autoptr(WplSession) session = wpl_must_import(wpl_make_database(*fixture, drop));
      g_assert_cmpint(wpl_session_info(session)->n_events, >=, 7);
    }
  }
}

static void test_nothing_in_a_file_runs(void) {
  g_autoptr(WplSession) session = wpl_must_import(wpl_make_database(
      "nsys.sql",
      "CREATE VIEW CUPTI_ACTIVITY_KIND_MEMSET AS " ENDLESS ";"
      "CREATE VIRTUAL TABLE CUPTI_ACTIVITY_KIND_MEMCPY2 USING rtree(id, start, end);"
      "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY2 VALUES (1, 5, 6);"
      "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD localMemoryPerThread AS (length(zeroblob(99)));"));
  wpl_assert_rows(session, "SELECT count(*) FROM events WHERE kind IN ('memset', 'copy')", "1");
  wpl_assert_rows(session, "SELECT max(local_bytes) FROM launches", "0");
}

static void test_pages_that_repeat(void) {
  enum {
    PAGE = 512,
    INNER_TABLE_PAGE = 5,
    CELL_POINTERS = 12
  };
  const char *path = wpl_make_database(
      NULL, "CREATE TABLE StringIds (id, value); INSERT INTO StringIds SELECT start, 'x' FROM (" ENDLESS
            " LIMIT 20000)");
  g_autofree uint8_t *bytes = NULL;
  gsize length;
  g_assert_true(g_file_get_contents(path, (char **)&bytes, &length, NULL));
  /* From the table's root on, each page leads 41 times to the next, and the last to one leaf: 41^10 visits.
   */
  for (uint32_t number = 2; number < 12; number++) {
    uint8_t *page = memset(bytes + (size_t)(number - 1) * PAGE, 0, PAGE);
    uint8_t cell[] = {0, 0, 0, number == 11 ? 20 : number + 1, 1};
    memcpy(page, (uint8_t[]){INNER_TABLE_PAGE, 0, 0, 0, 40, 1, 0, 0}, 8);
    memcpy(page + 8, cell, 4);
    memcpy(page + 256, cell, sizeof cell);
    for (int i = 0; i < 40; i++)
      page[CELL_POINTERS + 2 * i] = 1;
  }
  wpl_assert_unreadable(wpl_scratch_file("endless.sqlite", bytes, (gssize)length), WPL_ERROR_DAMAGED,
                        "repeats itself");
}

static void test_long_name_in_every_row(void) {
  wpl_assert_unreadable(
      wpl_make_database(
          "nsys.sql",
          "UPDATE StringIds SET value = printf('%.*c', 200000, 'x') WHERE id = 3;"
          "INSERT INTO NVTX_EVENTS (start, end, eventType, textId) SELECT start, end, 59, 3 FROM (" ENDLESS
          " LIMIT 5000)"),
      WPL_ERROR_DAMAGED, "repeats itself");
}

static void test_bad_databases(void) {
  wpl_assert_unreadable(wpl_make_database(NULL, "CREATE TABLE songs (title)"), WPL_ERROR_UNKNOWN_FORMAT,
                        "SQLite");
  wpl_assert_unreadable(wpl_make_database("nsys.sql", "ALTER TABLE NVTX_EVENTS DROP start"),
                        WPL_ERROR_DAMAGED, "NVTX_EVENTS has no column “start”");
  const char *cut = wpl_make_database("nvprof.sql", NULL);
  g_assert_cmpint(truncate(cut, 3000), ==, 0);
  wpl_assert_unreadable(cut, WPL_ERROR_DAMAGED, "damaged");
}

static void cancel_at_step(const char *stage, double fraction, gpointer steps_left) {
  if (--*(int *)steps_left == 0)
    g_cancellable_cancel(g_cancellable_get_current());
}

/* The first row of NVTX_EVENTS has a domain that is not known yet, which starts a scan inside the scan. */
static void test_cancel_at_each_step(void) {
  const char *path = wpl_make_database("nsys.sql", NULL);
  for (int step = 1;; step++) {
    int steps_left = step;
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_cancellable_push_current(cancellable);
    g_autoptr(WplSession) session =
        wpl_open(path, &(WplProgress){cancellable, cancel_at_step, &steps_left}, &error);
    g_cancellable_pop_current(cancellable);
    if (steps_left > 0) {
      g_assert_nonnull(session);
      break;
    }
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  }
}

static void test_input_is_left_alone(void) {
  const char *path = wpl_make_database("nsys.sql", "PRAGMA journal_mode = WAL");
  g_autoptr(WplSession) session = wpl_must_import(path);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  g_assert_nonnull(g_dir_read_name(listing));
  g_assert_null(g_dir_read_name(listing));
  g_assert_false(g_file_test(wpl_session_path(session), G_FILE_TEST_EXISTS));
}

static void test_nsys_report(void) {
  const char *report = wpl_scratch_file("my report.nsys-rep", "NVIDIA Tegra Profiler Report 2025", -1);
  const char *nsys = wpl_scratch_path("nsys");
  g_autofree char *folder = g_path_get_dirname(nsys), *old_path = g_strdup(g_getenv("PATH"));
  g_setenv("PATH", folder, TRUE);
  wpl_assert_unreadable(report, WPL_ERROR_NOT_FOUND, "nsys export --type sqlite '");

  g_assert_true(g_file_set_contents_full(nsys, "#!/bin/sh\necho too old >&2; exit 1", -1, 0, 0700, NULL));
  wpl_assert_unreadable(report, WPL_ERROR_FAILED, "too old");

  g_autofree char *script =
      g_strdup_printf("#!/bin/sh\n[ -s \"$6\" ] && /bin/cp '%s' \"$5\"", wpl_make_database("nsys.sql", NULL));
  g_assert_true(g_file_set_contents_full(nsys, script, -1, 0, 0700, NULL));
  g_autoptr(WplSession) session = wpl_must_import(report);
  wpl_assert_rows(session, "SELECT title, n_events FROM info", "my report.nsys-rep,14");
  g_setenv("PATH", old_path, TRUE);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/nsys/events", test_nsys_events);
  g_test_add_func("/nsys/tables", test_nsys_tables);
  g_test_add_func("/nsys/waits", test_nsys_waits);
  g_test_add_func("/nsys/details", test_nsys_details);
  g_test_add_func("/nvprof/details", test_nvprof_details);
  g_test_add_func("/nsys/report", test_nsys_report);
  g_test_add_func("/nvprof/events", test_nvprof);
  g_test_add_func("/nvprof/call-names-match-cupti", test_call_names_match_cupti);
  g_test_add_func("/databases/any-table-may-be-missing", test_any_table_may_be_missing);
  g_test_add_func("/databases/nothing-in-a-file-runs", test_nothing_in_a_file_runs);
  g_test_add_func("/databases/pages-that-repeat", test_pages_that_repeat);
  g_test_add_func("/databases/long-name-in-every-row", test_long_name_in_every_row);
  g_test_add_func("/databases/bad", test_bad_databases);
  g_test_add_func("/databases/input-is-left-alone", test_input_is_left_alone);
  g_test_add_func("/databases/cancel-at-each-step", test_cancel_at_each_step);
  return g_test_run();
}
