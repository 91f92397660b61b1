#include "commands.h"

#include "formats/report/report.h"
#include "support/open.h"
#include "support/scratch.h"
#include "support/sketch.h"

#include <sqlite3.h>

#define KERNEL "void image::blur<float>(float*, int)"
#define LOOP_TIME 3890000 /* for runs of 5 ms */

static const char *filter;

static void test_json(void) {
  static const char *const expected[][2] = {
      {"complete", "true"},
      {"dropped", "0"},
      {"warnings", "[0]"},
      {"runs", "[2]"},
      {"runs.0.start_ns", "0"},
      {"runs.0.duration_ns", "5000000"},
      {"range.start_ns", "10000000"},
      {"range.duration_ns", "5000000"},
      {"counts.kernels", "1"},
      {"counts.copies", "1"},
      {"counts.memsets", "0"},
      {"counts.api_calls", "2"},
      {"counts.functions", "1"},
      {"counts.loops", "1"},
      {"counts.ranges", "0"},
      {"counts.processes", "1"},
      {"summary.gpu_busy_ns", "1100000"},
      {"summary.kernel_ns", "1000000"},
      {"summary.cpu_overhead_ns", "8000"},
      {"summary.gpu_utilization", "0.22"},
      {"kernels.0.name", KERNEL},
      {"kernels.0.calls", "1"},
      {"kernels.0.total_ns", "1000000"},
      {"kernels.0.min_ns", "1000000"},
      {"kernels.0.max_ns", "1000000"},
      {"kernels.0.file", "null"},
      {"kernels.0.line", "null"},
      {"kernels.0.metrics.compute_pct", "62.5"},
      {"kernels.0.metrics.memory_pct", "70"},
      {"kernels.0.metrics.fp64_pct", "null"},
      {"kernels.0.metrics.occupancy_pct", "90"},
      {"copies.0.bytes", "6000000"},
      {"functions.0.name", "filter"},
      {"loops.0.iterations", "2073600"},
      {"loops.0.file", "out/filter.cu"},
      {"ranges", "[0]"},
      {"diagnostics.0.id", "long-cpu-loop"},
      {"diagnostics.0.subject", "filter_loop_0"},
      {"diagnostics.0.line", "88"},
      {"diagnostics.0.source_file", "filter.m"},
      {"diagnostics.0.source_line", "31"},
  };
  g_autoptr(WplJsonValue) json = wpl_json_of("report", filter);
  for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
    wpl_assert_json(json, expected[i][0], expected[i][1]);
}

static void test_selection(void) {
  static const char *const cases[][5] = {
      /* options, start, duration, kernels */
      {"--run=1", "--top=1", "0", "5000000", "1"},
      {"--run=last", "--top=1", "10000000", "5000000", "1"},
      {"--run=all", "--top=1", "0", "15000000", "2"},
      {"--from=4ms", "--to=12.5ms", "4000000", "8500000", "0"},
      {"--from=13ms", "--to=3s", "13000000", "2000000", "1"},
      {"--to=4ms", "--top=1", "0", "4000000", "1"},
      {"--entry=filter_loop_0", "--run=2", "10000000", "3890000", "0"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(WplJsonValue) json = wpl_json_of("report", filter, cases[i][0], cases[i][1]);
    wpl_assert_json(json, "range.start_ns", cases[i][2]);
    wpl_assert_json(json, "range.duration_ns", cases[i][3]);
    wpl_assert_json(json, "counts.kernels", cases[i][4]);
  }
}

static void test_text(void) {
  g_autofree char *text = wpl_text_of("report", filter);
  wpl_assert_contains(text, "Run 2 of 2 (filter): 5.00 ms, starting at 10.0 ms\n");
  wpl_assert_contains(
      text, "  Time %     Time  Calls      Avg      Min      Max  Name\n"
            "    91 %  1.00 ms      1  1.00 ms  1.00 ms  1.00 ms  blur<float>\n"
            "   9.1 %   100 µs      1   100 µs   100 µs   100 µs  Memcpy DtoD (6.00 MB, 60.0 GB/s)\n");
  wpl_assert_contains(text, "out/filter.cu:88 ← filter.m:31\n");
  g_autofree char *full = wpl_text_of("report", filter, "--full-names", "--top=1");
  wpl_assert_contains(full, KERNEL "\n  … and 1 more");
}

static void test_narrow_terminal(void) {
  g_autofree char *name = g_strnfill(300, 'k');
  g_autofree char *wide = g_strconcat("計算核", name, NULL);
  g_autoptr(WplSession) session = wpl_must_open(wpl_write_filter_session(wide, 0, 1));
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  WplFocus focus = wpl_runs_typical(runs);
  g_autoptr(WplReport) report = wpl_report_new(runs, &focus, NULL, NULL);
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  wpl_report_write_text(report, &(WplReportStyle){.width = 80}, stream);
  fclose(stream);
  wpl_assert_contains(text,
                      "\n    91 %  1.00 ms      1  1.00 ms  1.00 ms  1.00 ms  計算核kkkkkkkkkkkkkkkkkkkk…\n");
  free(text);
}

static void test_csv(void) {
  g_autofree char *csv = wpl_text_of("report", filter, "--format=csv");
  g_assert_true(
      g_str_has_prefix(csv, "section,name,time_pct,calls,total_ns,avg_ns,min_ns,max_ns,bytes,iterations,"));
  wpl_assert_contains(csv, "\nsummary,gpu_busy,22.00,,1100000,,,,,,,,\n");
  wpl_assert_contains(csv, "\nkernels,\"" KERNEL "\",90.91,1,1000000,1000000,1000000,1000000,,,,,\n");
  wpl_assert_contains(csv, ",,2073600,out/filter.cu,88,\n");
  wpl_assert_contains(csv, "\ndiagnostics,long-cpu-loop,");
}

static void test_hostile_names(void) {
  const char *name = "=1+1 \033[2J\"q\"\n%s%n\302\233";
  WplSketch sketch = wpl_sketch_new();
  *wpl_writer_info(sketch.writer) = (WplInfo){.title = name, .dropped = 3, .cut_short = TRUE};
  wpl_writer_warn(sketch.writer, "%s", name);
  WplId source = wpl_writer_add(sketch.writer, WPL_TABLE_SOURCES, &(WplSource){name});
  WplId site = wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){.source = source, .line = 1});
  wpl_writer_add(sketch.writer, WPL_TABLE_RUNS, &(WplRunMark){name, 0, 1000000});
  wpl_sketch_add(&sketch, (WplLabel){name, .kind = WPL_KIND_LOOP, .site = site}, 0, 900000, 5);
  wpl_sketch_add(&sketch, (WplLabel){name, .kind = WPL_KIND_KERNEL, .site = site}, 900000, 1000000, 0);
  wpl_session_unref(wpl_sketch_finish(&sketch));

  g_autoptr(WplJsonValue) json = wpl_json_of("report", sketch.path);
  wpl_assert_json(json, "kernels.0.name", name);
  wpl_assert_json(json, "warnings.0", name);
  wpl_assert_json(json, "complete", "false");
  wpl_assert_json(json, "dropped", "3");
  g_autofree char *csv = wpl_text_of("report", sketch.path, "--format=csv");
  wpl_assert_contains(csv, "\nkernels,\"'=1+1 ");
  g_assert_null(strstr(csv, ",\"=1+1"));

  g_autofree char *report = wpl_text_of("report", sketch.path);
  g_autofree char *comparison = wpl_text_of("compare", sketch.path, filter);
  for (char **text = (char *[]){report, comparison, NULL}; *text != NULL; text++) {
    g_assert_null(strpbrk(*text, "\033\233"));
    wpl_assert_contains(*text, "=1+1 \\x1b[2J\"q\"\\x0a%s%n\\x9b");
    wpl_assert_contains(*text, "cut short");
    wpl_assert_contains(*text, "3 events were dropped.");
  }
}

static void test_locale(void) {
  const char *locale = wpl_scratch_path("de_DE.UTF-8");
  g_auto(WplOutcome) made = wpl_run("env", "localedef", "-i", "de_DE", "-f", "UTF-8", locale);
  if (made.status != 0) {
    g_test_skip("localedef cannot make a German locale: install the package “locales”");
    return;
  }
  g_autofree char *folder = g_path_get_dirname(locale);
  const char *formats[] = {"--format=text", "--format=json", "--format=csv"};
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_autofree char *plain = wpl_text_of("report", filter, formats[i]);
    g_setenv("LOCPATH", folder, TRUE);
    g_setenv("LC_ALL", "de_DE.UTF-8", TRUE);
    g_autofree char *german = wpl_text_of("report", filter, formats[i], "--from=10.0ms");
    g_autofree char *same = wpl_text_of("report", filter, formats[i]);
    g_unsetenv("LOCPATH");
    g_setenv("LC_ALL", "C.UTF-8", TRUE);
    if (i > 0) {
      g_assert_cmpstr(same, ==, plain);
    } else {
      wpl_assert_contains(german, "5,00 ms");
      wpl_assert_contains(german, "2.073.600");
    }
  }
}

static void test_wrong_usage(void) {
  wpl_assert_refused(2, "missing", "report");
  wpl_assert_refused(2, "Unexpected", "report", filter, filter);
  wpl_assert_refused(2, "text|json|csv", "report", "absent", "--format=xml");
  wpl_assert_refused(2, "not a run", "report", "absent", "--run=0");
  wpl_assert_refused(2, "not a time", "report", "absent", "--from=12");
  wpl_assert_refused(2, "later than", "report", "absent", "--from=2ms", "--to=1ms");
  wpl_assert_refused(2, "either", "report", "absent", "--run=1", "--to=1ms");
  wpl_assert_refused(2, "rows", "report", "absent", "--top=-1");
  wpl_assert_refused(1, "has 2 runs", "report", filter, "--run=3");
  wpl_assert_refused(1, "ends at 15.0 ms", "report", filter, "--from=1s");
  wpl_assert_refused(1, "“fitler”", "report", filter, "--entry=fitler");
}

static void test_bad_files(void) {
  wpl_assert_refused(1, "absent.warpline", "report", "absent.warpline");
  wpl_assert_refused(1, "notes.txt", "report", wpl_scratch_file("notes.txt", "Not a trace.\n", -1));

  g_autofree char *bytes = NULL;
  gsize length;
  g_assert_true(g_file_get_contents(filter, &bytes, &length, NULL));
  wpl_assert_refused(1, "half.warpline", "report",
                     wpl_scratch_file("half.warpline", bytes, (gssize)length / 2));

  const char *damaged = wpl_scratch_file("damaged.warpline", bytes, (gssize)length);
  sqlite3 *database;
  g_assert_cmpint(sqlite3_open(damaged, &database), ==, SQLITE_OK);
  g_assert_cmpint(sqlite3_exec(database, "UPDATE chunks SET data = zeroblob(9)", NULL, NULL, NULL), ==,
                  SQLITE_OK);
  sqlite3_close(database);
  wpl_assert_refused(1, "damaged.warpline", "report", damaged, "--format=json");
  wpl_assert_refused(1, "damaged.warpline", "compare", filter, damaged);
}

static void test_notes_follow_warnings(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_note(sketch.writer, "Loops were skipped.");
  wpl_writer_warn(sketch.writer, "The disk was full.");
  wpl_session_unref(wpl_sketch_finish(&sketch));
  g_autofree char *text = wpl_text_of("report", sketch.path);
  wpl_assert_contains(text, "Warning: The disk was full.\nNote: Loops were skipped.\n");
}

static void test_empty_session(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_session_unref(wpl_sketch_finish(&sketch));
  g_autoptr(WplJsonValue) json = wpl_json_of("report", sketch.path);
  wpl_assert_json(json, "summary.gpu_utilization", "0");
  wpl_assert_json(json, "runs", "[1]");
  g_autofree char *text = wpl_text_of("report", sketch.path);
  wpl_assert_contains(text, "Whole session: 0 ns");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  filter = wpl_write_filter_session(KERNEL, LOOP_TIME, 2);
  g_test_add_func("/report/json", test_json);
  g_test_add_func("/report/selection", test_selection);
  g_test_add_func("/report/text", test_text);
  g_test_add_func("/report/narrow-terminal", test_narrow_terminal);
  g_test_add_func("/report/csv", test_csv);
  g_test_add_func("/report/hostile-names", test_hostile_names);
  g_test_add_func("/report/locale", test_locale);
  g_test_add_func("/report/wrong-usage", test_wrong_usage);
  g_test_add_func("/report/bad-files", test_bad_files);
  g_test_add_func("/report/notes-follow-warnings", test_notes_follow_warnings);
  g_test_add_func("/report/empty-session", test_empty_session);
  return g_test_run();
}
