/* What an export leaves out. */
#include "support/process.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "traces.h"

#include <sys/stat.h>

static const char *const endings[] = {"out.warpline", "out.sqlite", "out.json", "out.csv", "out.html"};

/* Each row that it makes has `word` in its texts. */
static void add_part(WplSketch *sketch, const char *word, int64_t start) {
  WplWriter *writer = sketch->writer;
  g_autofree char *code = g_strdup_printf("%s code", word);
  WplId source = wpl_writer_add(writer, WPL_TABLE_SOURCES, &(WplSource){word});
  g_autoptr(GBytes) text = g_bytes_new(code, strlen(code));
  wpl_writer_set_source_text(writer, source, text);
  WplId site = wpl_writer_add(writer, WPL_TABLE_SITES, &(WplSite){word, .source = source, .line = 1});
  sketch->thread = wpl_writer_add(writer, WPL_TABLE_THREADS, &(WplThread){word, start, sketch->process});
  sketch->stream =
      wpl_writer_add(writer, WPL_TABLE_STREAMS, &(WplStream){word, start, sketch->process, sketch->device});
  wpl_sketch_add(sketch, (WplLabel){word, .kind = WPL_KIND_KERNEL, .site = site}, start, start + 10, 0);
  wpl_writer_add(writer, WPL_TABLE_METRICS, &(WplMetrics){word});
  wpl_writer_add(writer, WPL_TABLE_LINE_SAMPLES, &(WplLineSample){word, word, 1, site});
  wpl_writer_add(writer, WPL_TABLE_RUNS, &(WplRunMark){word, start, start + 20});
  WplId sample =
      wpl_writer_add(writer, WPL_TABLE_LABELS, &(WplLabel){word, .kind = WPL_KIND_SAMPLE, .site = site});
  WplId arguments =
      wpl_writer_add_arguments(writer, (WplArgument[]){{"value", word}, {"run_id", "7", TRUE}}, 2);
  wpl_writer_add_event(writer, &(WplRecord){start, start + 5, .label = sample, .owner = sketch->thread,
                                            .arguments = arguments});
}

/* With the secrets that the first release stored. */
static const char *write_session(void) {
  WplSketch sketch = wpl_sketch_new();
  *wpl_writer_info(sketch.writer) = (WplInfo){.command = "./train --epochs=9 --token=hunter2",
                                              .environment = "HF_TOKEN=hunter2",
                                              .directory = "/home/ada"};
  add_part(&sketch, "morning", 1);
  add_part(&sketch, "evening", 1001);
  wpl_session_unref(wpl_sketch_finish(&sketch));
  return sketch.path;
}

static void test_a_range_holds_only_its_own(void) {
  const char *session = write_session();
  for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
    const char *output = wpl_scratch_path(endings[i]);
    g_auto(WplOutcome) outcome = wpl_run("warpline", "export", session, "--to", "500ns", "-o", output);
    g_assert_true(g_regex_match_simple("^warpline: The export holds: [^\n]*\n$", outcome.err, 0, 0));
    g_assert_true(wpl_file_holds(output, "morning"));
    g_assert_false(wpl_file_holds(output, g_str_has_suffix(output, ".html") ? "evening code" : "evening"));
    g_assert_false(wpl_file_holds(output, "epochs") || wpl_file_holds(output, "/home/ada"));
    g_assert_cmpint(strstr(outcome.err, "1 whole source file") != NULL, ==, i == 0);
    if (i > 2)
      continue;
    g_autoptr(WplSession) part = wpl_must_import(output);
    wpl_assert_rows(part, "SELECT text FROM source_texts", i == 0 ? "morning code" : "");
    wpl_assert_rows(part, "SELECT kernel, count(*) FROM metrics JOIN line_samples USING (kernel)",
                    "morning,1");
    wpl_assert_rows(part, "SELECT call_stack, arguments ->> 'value', arguments ->> 'run_id' FROM samples",
                    "morning (morning:1),morning,7");
  }
}

static void test_options_put_back_all_but_secrets(void) {
  const char *session = write_session();
  for (size_t i = 0; i < 3; i++) {
    const char *output = wpl_scratch_path(endings[i]);
    g_auto(WplOutcome) outcome =
        wpl_run("warpline", "export", session, "--with-sources", "--with-command", "-o", output);
    wpl_assert_contains(outcome.err, "2 whole source files, the command line");
    g_assert_false(wpl_file_holds(output, "hunter2"));
    g_autoptr(WplSession) again = wpl_must_import(output);
    wpl_assert_rows(again, "SELECT text FROM source_texts", "morning code\nevening code");
    wpl_assert_contains(wpl_session_info(again)->command, "--epochs=9");
  }
}

static void test_secrets_are_not_passed_on(void) {
  const char *session = write_session(), *merged = wpl_scratch_path("merged.warpline");
  const char *trace = wpl_scratch_file("a.json",
                                       "[{\"ph\":\"i\",\"ts\":1},{\"ph\":\"M\",\"name\":\"process_name\","
                                       "\"args\":{\"name\":\"serve --password hunter2\"}}]",
                                       -1);
  g_auto(WplOutcome) queried = wpl_run("warpline", "sql", session, "SELECT * FROM info");
  wpl_assert_contains(queried.out, "--epochs=9");
  g_assert_null(strstr(queried.out, "hunter2"));
  for (const char *const *input = (const char *[]){session, trace, NULL}; *input != NULL; input++) {
    g_assert_true(wpl_import((const char *[]){*input, NULL}, NULL, merged, NULL, NULL));
    g_assert_false(wpl_file_holds(merged, "hunter2"));
  }
}

static void test_outputs_are_as_private_as_inputs(void) {
  const char *trace = wpl_scratch_file("a.json", "[{\"ph\":\"i\",\"ts\":1}]", -1);
  g_assert_no_errno(chmod(trace, 0600));
  g_autofree char *folder = g_path_get_dirname(trace);
  for (const char *const *input = (const char *[]){trace, folder, NULL}; *input != NULL; input++) {
    for (size_t i = 0; i <= G_N_ELEMENTS(endings); i++) {
      const char *output = wpl_scratch_path(endings[i % G_N_ELEMENTS(endings)]);
      g_auto(WplOutcome) outcome =
          wpl_run("warpline", i < G_N_ELEMENTS(endings) ? "export" : "import", *input, "-o", output);
      struct stat status;
      g_assert_no_errno(stat(output, &status));
      g_assert_cmpint(status.st_mode & 0077, ==, 0);
    }
  }
}

static void test_text_goes_to_standard_output(void) {
  const char *session = write_session();
  g_auto(WplOutcome) outcome = wpl_run("warpline", "export", session, "--format", "csv", "-o", "-");
  g_assert_true(g_str_has_prefix(outcome.out, "kind,name,"));
  g_auto(WplOutcome) refused = wpl_run("warpline", "export", session, "--format", "sqlite", "-o", "-");
  g_assert_cmpint(refused.status, !=, 0);
  g_assert_cmpstr(refused.out, ==, "");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/private/a-range-holds-only-its-own", test_a_range_holds_only_its_own);
  g_test_add_func("/private/options-put-back-all-but-secrets", test_options_put_back_all_but_secrets);
  g_test_add_func("/private/secrets-are-not-passed-on", test_secrets_are_not_passed_on);
  g_test_add_func("/private/outputs-are-as-private-as-inputs", test_outputs_are_as_private_as_inputs);
  g_test_add_func("/private/text-goes-to-standard-output", test_text_goes_to_standard_output);
  return g_test_run();
}
