#include "formats/export.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "traces.h"

#include <sqlite3.h>

#include <glib/gstdio.h>

#define MILLISECOND INT64_C(1000000)

static const WplExportFormat importable[] = {WPL_EXPORT_CHROME, WPL_EXPORT_SQLITE, WPL_EXPORT_SESSION};

static const char *export(WplSession *session, WplExportFormat format, WplFocus focus) {
  const char *path = wpl_scratch_path("export");
  g_autoptr(GError) error = NULL;
  wpl_export(session, &(WplExport){format, focus}, path, NULL, &error);
  g_assert_no_error(error);
  return path;
}

static int count_files_beside(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  int count = 0;
  while (g_dir_read_name(listing) != NULL)
    count++;
  return count;
}

static const char *lifelike(guint32 seed) {
  const char *path = wpl_scratch_path("lifelike.warpline");
  wpl_write_lifelike_session(path, 3000, seed);
  return path;
}

static void assert_round_trips(const char *path) {
  g_autoptr(WplSession) session = wpl_must_import(path);
  g_autofree char *description = wpl_describe_session(session);
  g_auto(GStrv) expected = g_strsplit(description, "\n", -1);
  for (size_t i = 0; i < G_N_ELEMENTS(importable); i++) {
    g_autoptr(WplSession) again =
        wpl_must_import(export(session, importable[i], wpl_focus_of_session(session)));
    g_autofree char *description_again = wpl_describe_session(again);
    g_auto(GStrv) found = g_strsplit(description_again, "\n", -1);
    g_assert_cmpstrv(found, expected);
  }
}

static void test_round_trips(void) {
  g_autofree char *pytorch = wpl_fixture("pytorch.json");
  assert_round_trips(wpl_scratch_file("pytorch.json", pytorch, -1));
  assert_round_trips(wpl_scratch_file("cut.json", pytorch, 1500));
  g_autofree char *linked = wpl_fixture("pytorch-links.json");
  assert_round_trips(wpl_scratch_file("links.json", linked, -1));
  assert_round_trips(wpl_make_database("nsys.sql", NULL));
  assert_round_trips(wpl_make_database("nvprof.sql", NULL));
  assert_round_trips(
      wpl_scratch_file("instant.json", "[{\"ph\":\"X\",\"cat\":\"kernel\",\"ts\":5,\"dur\":0}]", -1));
  for (guint32 seed = 1; seed <= 2; seed++)
    assert_round_trips(lifelike(seed));
}

static void test_chrome_keeps_the_report(void) {
  const char *sample = g_test_get_filename(G_TEST_DIST, "..", "data", "samples", "fog_serial.warpline", NULL);
  g_autoptr(WplSession) session = wpl_must_import(sample);
  g_auto(WplOutcome) before = wpl_run("warpline", "report", sample);
  g_auto(WplOutcome) after =
      wpl_run("warpline", "report", export(session, WPL_EXPORT_CHROME, wpl_focus_of_session(session)));
  wpl_assert_contains(before.out, "fog.m:");
  g_assert_cmpstr(strchr(after.out, '\n'), ==, strchr(before.out, '\n')); /* after the title */
}

static void test_range_holds_what_starts_in_it(void) {
  g_autoptr(WplSession) session = wpl_must_import(lifelike(3));
  int64_t third = wpl_session_info(session)->duration / 3;
  g_autofree char *sql =
      g_strdup_printf("SELECT name, count(*), sum(duration_ns) FROM events WHERE start_ns >= %ld"
                      " AND start_ns < %ld GROUP BY name",
                      (long)third, (long)(2 * third));
  g_autofree char *expected = wpl_rows_of(session, sql);
  wpl_assert_contains(expected, "cudaLaunchKernel");
  for (size_t i = 0; i < G_N_ELEMENTS(importable); i++) {
    g_autoptr(WplSession) part =
        wpl_must_import(export(session, importable[i], wpl_focus_of_range((WplRange){third, 2 * third})));
    wpl_assert_rows(part, "SELECT name, count(*), sum(duration_ns) FROM events GROUP BY name", expected);
  }
}

static void test_range_ends_its_last_run(void) {
  g_autofree char *pytorch = wpl_fixture("pytorch.json");
  g_autoptr(WplSession) session = wpl_open_text(pytorch);
  for (size_t i = 0; i < G_N_ELEMENTS(importable); i++) {
    g_autoptr(WplSession) part =
        wpl_must_import(export(session, importable[i], wpl_focus_of_range((WplRange){0, 30000})));
    wpl_assert_rows(part, "SELECT name, start, end FROM runs", "ProfilerStep#4,0,30000");
  }
}

/* The rows of a query on `e`, a Chrome export's events. */
static char *query_chrome(WplSession *session, WplFocus focus, const char *query) {
  g_autofree char *json = wpl_contents_of(export(session, WPL_EXPORT_CHROME, focus));
  g_assert_null(strchr(json, '\''));
  g_autofree char *sql = g_strdup_printf(
      "WITH e AS (SELECT value ->> 'ph' AS ph, value ->> 'name' AS name, value ->> 'tid' AS tid"
      " FROM json_each('%s', '$.traceEvents')) %s",
      json, query);
  return wpl_rows_of(session, sql);
}

/* Viewers leave out a slice that reaches beyond the one it starts in, and object to an arrow with no start.
 */
static void test_chrome_keeps_to_the_format(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"inner", .kind = WPL_KIND_FUNCTION}, 0, 10, 0);
  wpl_sketch_add(&sketch, (WplLabel){"outer", .kind = WPL_KIND_LOOP}, 0, 100, 3);
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 10, 20);
  WplId launch = wpl_writer_add(sketch.writer, WPL_TABLE_LAUNCHES, &(WplLaunch){.device = sketch.device});
  wpl_sketch_add(&sketch, (WplLabel){"kernel", .kind = WPL_KIND_KERNEL, .launch = launch}, 60, 200, 0);
  wpl_sketch_add(&sketch, (WplLabel){"across", "library", WPL_KIND_RANGE}, 50, 150, 0);
  wpl_sketch_add(&sketch, (WplLabel){"after", .kind = WPL_KIND_LOOP}, 100, 160, 0);
  wpl_writer_add(sketch.writer, WPL_TABLE_RUNS, &(WplRunMark){"run", 0, 100});
  wpl_writer_add(sketch.writer, WPL_TABLE_RUNS, &(WplRunMark){"run", 40, 140});
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  assert_round_trips(sketch.path);

  WplFocus all = wpl_focus_of_session(session), late = wpl_focus_of_range((WplRange){55, 99});
  g_autofree char *slices = query_chrome(
      session, all,
      "SELECT name, ph, tid FROM e WHERE ph IN ('X', 'b', 'e') AND name != 'kernel' ORDER BY 1, 2, 3");
  g_assert_cmpstr(slices, ==,
                  "across,b,100\nacross,e,100\nafter,X,100\ncudaLaunchKernel,X,100\ninner,X,100\nouter,X,"
                  "100\nrun,X,0\nrun,X,1");
  g_autofree char *arrow = query_chrome(session, all, "SELECT ph FROM e WHERE name = 'ac2g'");
  g_assert_cmpstr(arrow, ==, "s\nf");
  g_autofree char *no_arrow = query_chrome(session, late, "SELECT name FROM e WHERE ph != 'M'");
  g_assert_cmpstr(no_arrow, ==, "kernel");
}

/* Perfetto puts thread 0 on the main thread, and takes an empty name for an error. */
static void test_chrome_suits_perfetto(void) {
  g_autoptr(WplSession) session = wpl_must_import(wpl_make_database("nsys.sql", "DELETE FROM ThreadNames"));
  WplFocus all = wpl_focus_of_session(session);
  g_autofree char *threads =
      query_chrome(session, all, "SELECT count(*), min(tid > 0) FROM e WHERE name = 'Buffer flush'");
  g_assert_cmpstr(threads, ==, "1,1");
  g_autofree char *json = wpl_contents_of(export(session, WPL_EXPORT_CHROME, all));
  g_assert_null(strstr(json, "\"name\":\"\""));
}

/* Each text that a file can supply is markup and a formula, and its loop leaves the GPU idle. */
static WplSession *session_of_markup(void) {
  static const char evil[] = "=<script>\"'&%s";
  static const char code[] = "one\nfor (i = 0; i < n; i++) // </pre><script>\n  three\n";
  WplSketch sketch = wpl_sketch_new();
  WplWriter *writer = sketch.writer;
  *wpl_writer_info(writer) = (WplInfo){.title = evil, .producer = evil};
  wpl_writer_warn(writer, "%s", evil);
  wpl_writer_note(writer, "A note on %s", evil);
  wpl_writer_set(writer, WPL_TABLE_THREADS, sketch.thread, &(WplThread){evil, 5, sketch.process});
  wpl_writer_set(writer, WPL_TABLE_DEVICES, sketch.device, &(WplDevice){evil, evil});
  WplId source = wpl_writer_add(writer, WPL_TABLE_SOURCES, &(WplSource){evil});
  g_autoptr(GBytes) text = g_bytes_new_static(code, strlen(code));
  wpl_writer_set_source_text(writer, source, text);
  WplId site = wpl_writer_add(writer, WPL_TABLE_SITES, &(WplSite){.source = source, .line = 2});
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 1, 1000);
  wpl_sketch_add(&sketch, (WplLabel){evil, .kind = WPL_KIND_KERNEL}, 2000, MILLISECOND, 0);
  wpl_sketch_add(&sketch, (WplLabel){evil, .kind = WPL_KIND_LOOP, .site = site}, MILLISECOND,
                 50 * MILLISECOND, 9999);
  return wpl_sketch_finish(&sketch);
}

static void test_html(void) {
  g_autoptr(WplSession) session = session_of_markup();
  g_autofree char *html = wpl_contents_of(export(session, WPL_EXPORT_HTML, wpl_focus_of_session(session)));
  g_assert_false(g_regex_match_simple("<script|\"'|\\bsrc=|https?:|url\\(", html, 0, 0));
  wpl_assert_contains(html, "<h1>=&lt;script&gt;&quot;&apos;&amp;%s</h1>");
  wpl_assert_contains(html, " x=\"216\" y=\"84\" width=\"922\""); /* the loop */
  wpl_assert_contains(html, "long-cpu-loop");
  wpl_assert_contains(html, "href=\"#finding-1\"");
  wpl_assert_contains(html, "class=\"marked\" data-line=\"2\">for (i = 0; i &lt; n; i++) // &lt;/pre&gt;");
  wpl_assert_contains(html, "class=\"marked\" data-line=\"3\">  three");
}

static void test_csv(void) {
  g_autoptr(WplSession) session = session_of_markup();
  g_autofree char *csv = wpl_contents_of(export(session, WPL_EXPORT_CSV, wpl_focus_of_session(session)));
  g_assert_true(g_str_has_prefix(csv, "kind,name,start_ns,end_ns,duration_ns,"));
  wpl_assert_contains(csv, "\nkernel,\"'=<script>\"\"'&%s\",1999,999999,998000,");
}

static void test_input_is_never_overwritten(void) {
  const char *input = wpl_scratch_file("in.json", "[{\"ph\":\"i\",\"ts\":1}]", -1);
  g_autofree char *before = wpl_contents_of(input);
  g_autofree char *alias = g_strconcat(input, ".link", NULL);
  g_assert_cmpint(symlink(input, alias), ==, 0);
  for (const char *const *output = (const char *[]){input, alias, NULL}; *output != NULL; output++) {
    g_auto(WplOutcome) exported =
        wpl_run("warpline", "export", input, "--format", "csv", "--force", "-o", *output);
    g_auto(WplOutcome) imported = wpl_run("warpline", "import", input, "--force", "-o", *output);
    wpl_assert_contains(exported.err, "never overwritten");
    wpl_assert_contains(imported.err, "never overwritten");
    g_assert_cmpint(exported.status, ==, 1);
  }
  g_autofree char *after = wpl_contents_of(input);
  g_assert_cmpstr(after, ==, before);
}

static void test_command(void) {
  const char *input = wpl_make_database("nsys.sql", NULL), *output = wpl_scratch_file("out.csv", "old", -1);
  g_auto(WplOutcome) refused = wpl_run("warpline", "export", input, "-o", output);
  wpl_assert_contains(refused.err, "--force");
  g_auto(WplOutcome) unknown = wpl_run("warpline", "export", input, "--format", "pdf", "-o", output);
  g_assert_cmpint(unknown.status, ==, 2);
  g_auto(WplOutcome) forced = wpl_run("warpline", "export", input, "-o", output, "--force", "--to", "1ms");
  g_assert_cmpint(forced.status, ==, 0);
  g_autofree char *csv = wpl_contents_of(output);
  g_assert_true(g_regex_match_simple("^kind,.*\ncall_allocation,cudaMalloc,.*\n$", csv, 0, 0));
}

static void test_commands_say_what_is_missing(void) {
  g_autofree char *pytorch = wpl_fixture("pytorch.json");
  for (int is_cut = FALSE; is_cut <= TRUE; is_cut++) {
    const char *trace = wpl_scratch_file("trace.json", pytorch, is_cut ? 1500 : -1);
    g_auto(WplOutcome) exported = wpl_run("warpline", "export", trace, "-o", wpl_scratch_path("out.csv"));
    g_auto(WplOutcome) queried = wpl_run("warpline", "sql", trace, "SELECT count(*) FROM events");
    g_assert_cmpint(exported.status + queried.status, ==, 0);
    g_assert_true(g_str_has_prefix(exported.err, queried.err));
    g_assert_true(is_cut ? strstr(queried.err, "breaks off at byte 1500") != NULL : *queried.err == '\0');
  }
}

static void test_commands_say_what_was_not_understood(void) {
  const char *trace = wpl_scratch_file(
      "trace.json",
      "[{\"ph\":\"X\",\"cat\":\"new\",\"ts\":1,\"dur\":1,\"args\":{\"device\":0,\"stream\":7}}]", -1);
  g_auto(WplOutcome) queried = wpl_run("warpline", "sql", trace, "SELECT count(*) FROM events");
  wpl_assert_contains(queried.err, "unknown category");
}

static void test_a_found_step_stays_a_run(void) {
  g_autoptr(GString) text = g_string_new("[");
  for (int i = 0; i < 24; i++)
    g_string_append_printf(
        text,
        "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','ts':%d,'dur':2,'args':{'correlation':%d}},"
        "{'ph':'X','cat':'kernel','name':'k%d','ts':%d,'dur':5,'args':{'correlation':%d}},",
        10 * i, i + 1, i % 3, 10 * i + 3, i + 1);
  const char *trace = wpl_scratch_file("steps.json", g_strdelimit(text->str, "'", '"'), -1);
  for (const char *const *name = (const char *const[]){"3.warpline", "3.json", "3.sqlite", NULL};
       *name != NULL; name++) {
    const char *output = wpl_scratch_path(*name);
    g_auto(WplOutcome) exported = wpl_run("warpline", "export", trace, "--run", "3", "-o", output);
    g_assert_cmpint(exported.status, ==, 0);
    g_autoptr(WplSession) session = wpl_must_import(output);
    wpl_assert_rows(session,
                    "SELECT count(*), (SELECT count(*) FROM runs) FROM events, runs "
                    "WHERE kind = 'kernel' AND launched_ns >= start AND launched_ns < \"end\"",
                    "3,1");
  }
}

/* Each step queues 100 µs of work in 10 µs. */
static void test_a_run_keeps_the_work_that_it_waits_for(void) {
  g_autoptr(GString) text = g_string_new("[");
  for (int i = 0; i < 6; i++)
    g_string_append_printf(
        text,
        "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#%d','ts':%d,'dur':9},"
        "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','ts':%d,'dur':2,'args':{'correlation':%d}},"
        "{'ph':'X','cat':'kernel','name':'k','ts':%d,'dur':100,'args':{'correlation':%d}},",
        i, 10 * i, 10 * i + 1, i + 1, 100 * i + 5, i + 1);
  const char *trace = wpl_scratch_file("ahead.json", g_strdelimit(text->str, "'", '"'), -1), *output = NULL;
  for (const char *const *name = (const char *const[]){"4.warpline", "4.json", "4.sqlite", NULL};
       *name != NULL; name++) {
    output = wpl_scratch_path(*name);
    g_auto(WplOutcome) exported = wpl_run("warpline", "export", trace, "--run", "4", "-o", output);
    g_assert_cmpint(exported.status, ==, 0);
    g_autoptr(WplSession) session = wpl_must_import(output);
    g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
    g_assert_cmpuint(wpl_runs_count(runs), ==, 1);
    g_assert_cmpint(wpl_run_duration(wpl_runs_get(runs, 1)), ==, 100000);
  }
  sqlite3 *tables;
  sqlite3_stmt *sums;
  g_assert_cmpint(sqlite3_open(output, &tables), ==, SQLITE_OK);
  sqlite3_prepare_v2(
      tables,
      "SELECT sum(duration_ns), (SELECT sum(duration_ns) FROM queued_work) FROM events WHERE kind = 'kernel'",
      -1, &sums, NULL);
  g_assert_cmpint(sqlite3_step(sums), ==, SQLITE_ROW);
  g_assert_cmpint(sqlite3_column_int(sums, 0), ==, 100000);
  g_assert_cmpint(sqlite3_column_int(sums, 1), ==, 300000);
  sqlite3_finalize(sums);
  sqlite3_close(tables);
}

static void test_a_query_may_start_with_a_comment(void) {
  g_auto(WplOutcome) queried =
      wpl_run("warpline", "sql", wpl_make_database("nsys.sql", NULL), "--", "-- Why\nSELECT 7 a");
  g_assert_cmpstr(queried.out, ==, "a\n7\n");
}

static void test_html_shows_communication(void) {
  g_autoptr(WplSession) session =
      wpl_open_quoted("[{'ph':'X','cat':'kernel','name':'ncclKernel','pid':0,'ts':1,'dur':5},"
                      "{'ph':'X','cat':'kernel','name':'ncclKernel','pid':1,'ts':1,'dur':5}]");
  const char *path = wpl_scratch_path("ranks.html");
  g_assert_true(
      wpl_export(session, &(WplExport){WPL_EXPORT_HTML, wpl_focus_of_session(session)}, path, NULL, NULL));
  g_autofree char *page = wpl_contents_of(path);
  wpl_assert_contains(page, "class=\"bar k-communication\"");
}

static void cancel_on_report(const char *stage, double fraction, gpointer cancellable) {
  g_cancellable_cancel(cancellable);
}

static void test_cancelling_leaves_the_old_file(void) {
  const char *trace = wpl_make_database("nsys.sql", NULL);
  g_autoptr(WplSession) session = wpl_must_import(trace);
  for (WplExportFormat format = 0; format <= WPL_N_EXPORT_FORMATS; format++) {
    const char *output = wpl_scratch_file("out", "old", -1);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    WplProgress progress = {cancellable, cancel_on_report, cancellable};
    g_autoptr(GError) error = NULL;
    if (format < WPL_N_EXPORT_FORMATS)
      wpl_export(session, &(WplExport){format, wpl_focus_of_session(session)}, output, &progress, &error);
    else
      wpl_import((const char *[]){trace, NULL}, NULL, output, &progress, &error);
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_autofree char *contents = wpl_contents_of(output);
    g_assert_cmpstr(contents, ==, "old");
    g_assert_cmpint(count_files_beside(output), ==, 1);
  }
}

static void test_full_disk_leaves_nothing(void) {
  static const char script[] = "trap '' XFSZ; ulimit -f 8; exec \"$WARPLINE_PROGRAM_DIR/warpline\" \"$@\"";
  const char *input = lifelike(4);
  for (WplExportFormat format = 0; format < WPL_N_EXPORT_FORMATS; format++) {
    const char *output = wpl_scratch_path("out");
    g_auto(WplOutcome) outcome = wpl_run("/bin/sh", "-c", script, "sh", "export", input, "--format",
                                         wpl_export_format_key(format), "-o", output);
    g_assert_cmpint(outcome.status, ==, 1);
    wpl_assert_contains(outcome.err, "Cannot write");
    g_assert_cmpint(count_files_beside(output), ==, 0);
  }
}

/* A launch, and its kernel 10 µs later, with the same pid and correlation in every rank. */
static const char *rank_trace(const char *members, int start_us) {
  g_autofree char *text =
      g_strdup_printf("{%s\"traceEvents\":["
                      "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"pid\":1,\"ts\":"
                      "%d,\"dur\":1,\"args\":{\"correlation\":1}},"
                      "{\"ph\":\"X\",\"cat\":\"kernel\",\"ts\":%d,\"dur\":1,\"args\":{\"correlation\":1}}]}",
                      members, start_us, start_us + 10);
  return wpl_scratch_file("rank.json", text, -1);
}

static void test_merge(void) {
  const char *session = wpl_scratch_path("rank1.warpline"), *merged = wpl_scratch_path("all.warpline");
  const char *second =
      rank_trace("\"baseTimeNanoseconds\":1700000000000000000,\"distributedInfo\":{\"rank\":1},", 103);
  g_assert_true(wpl_import((const char *[]){second, NULL}, NULL, session, NULL, NULL));
  g_auto(WplOutcome) outcome =
      wpl_run("warpline", "import", session, rank_trace("\"baseTimeNanoseconds\":1700000000000100000,", 1),
              rank_trace("", 777), "-o", merged);
  g_assert_cmpint(outcome.status, ==, 0);
  wpl_assert_contains(outcome.err, "no wall-clock time");
  g_autoptr(WplSession) all = wpl_must_import(merged);
  wpl_assert_rows(all,
                  "SELECT rank, host, launched_ns, start_ns FROM events JOIN streams ON streams.id = stream"
                  " JOIN processes ON processes.id = process ORDER BY process",
                  "1,,2000,12000\n,,0,10000\n,file 3,0,10000");
  wpl_assert_rows(all, "SELECT epoch_ns FROM info", "1700000000000101000");

  g_autoptr(WplSession) again = wpl_must_import(export(all, WPL_EXPORT_CHROME, wpl_focus_of_session(all)));
  wpl_assert_rows(again, "SELECT count(DISTINCT pid), sum(launched_ns) FROM events", "3,2000");
}

static void test_sources_only_from_the_given_folder(void) {
  const char *allowed = wpl_scratch_file("model.py", "def forward(): pass\n", -1);
  const char *private = wpl_scratch_file("private.py", "password = 1\n", -1);
  g_autofree char *folder = g_path_get_dirname(allowed);
  g_autofree char *text = g_strdup_printf(
      "[{\"ph\":\"X\",\"cat\":\"python_function\",\"name\":\"model.py(1): forward\",\"ts\":1,\"dur\":1},"
      "{\"ph\":\"X\",\"cat\":\"python_function\",\"name\":\"%s(1): f\",\"ts\":3,\"dur\":1}]",
      private);
  const char *output = wpl_scratch_path("out.warpline");
  g_auto(WplOutcome) outcome = wpl_run("warpline", "import", wpl_scratch_file("a.json", text, -1),
                                       "--source-dir", folder, "-o", output);
  g_autoptr(WplSession) session = wpl_must_import(output);
  wpl_assert_rows(session, "SELECT trim(text, char(10)) FROM source_texts", "def forward(): pass");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/export/round-trips", test_round_trips);
  g_test_add_func("/export/range-holds-what-starts-in-it", test_range_holds_what_starts_in_it);
  g_test_add_func("/export/chrome-keeps-the-report", test_chrome_keeps_the_report);
  g_test_add_func("/export/range-ends-its-last-run", test_range_ends_its_last_run);
  g_test_add_func("/export/chrome-keeps-to-the-format", test_chrome_keeps_to_the_format);
  g_test_add_func("/export/chrome-suits-perfetto", test_chrome_suits_perfetto);
  g_test_add_func("/export/html", test_html);
  g_test_add_func("/export/csv", test_csv);
  g_test_add_func("/export/input-is-never-overwritten", test_input_is_never_overwritten);
  g_test_add_func("/export/command", test_command);
  g_test_add_func("/export/commands-say-what-is-missing", test_commands_say_what_is_missing);
  g_test_add_func("/export/html-shows-communication", test_html_shows_communication);
  g_test_add_func("/export/a-query-may-start-with-a-comment", test_a_query_may_start_with_a_comment);
  g_test_add_func("/export/a-run-keeps-the-work-that-it-waits-for",
                  test_a_run_keeps_the_work_that_it_waits_for);
  g_test_add_func("/export/a-found-step-stays-a-run", test_a_found_step_stays_a_run);
  g_test_add_func("/export/commands-say-what-was-not-understood", test_commands_say_what_was_not_understood);
  g_test_add_func("/export/cancelling-leaves-the-old-file", test_cancelling_leaves_the_old_file);
  g_test_add_func("/export/full-disk-leaves-nothing", test_full_disk_leaves_nothing);
  g_test_add_func("/import/merge", test_merge);
  g_test_add_func("/import/sources-only-from-the-given-folder", test_sources_only_from_the_given_folder);
  return g_test_run();
}
