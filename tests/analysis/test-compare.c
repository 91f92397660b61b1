#include "commands.h"

#include "support/sketch.h"

static const char *slow, *fast; /* runs of 4.44 ms and 1.11 ms */

static void test_text(void) {
  g_autofree char *text = wpl_text_of("compare", slow, fast);
  g_assert_true(g_str_has_prefix(text, "4.00× faster\n"));
  g_assert_true(g_regex_match_simple("−3.33 ms +3.33 ms +gone +1 → 0 +Loop +filter_loop_0\n", text, 0, 0));
  g_assert_true(g_regex_match_simple("Fixed .* filter_loop_0\n", text, 0, 0));
  wpl_assert_contains(text, "Runs compared: 5 before and 5 after.");
  g_autofree char *single = wpl_text_of("compare", slow, fast, "--run=1", "--pair=blur=sharpen");
  wpl_assert_contains(single, "--repeat 5");
  g_assert_true(g_regex_match_simple("Compute throughput +6. % +75 % +blur → sharpen\n", single, 0, 0));
}

static void test_json(void) {
  g_autoptr(WplJsonValue) json = wpl_json_of("compare", slow, fast);
  wpl_assert_json(json, "speedup", "4");
  wpl_assert_json(json, "verdict", "faster");
  wpl_assert_json(json, "run_time.before.median_ns", "4440000");
  wpl_assert_json(json, "changes.0.name", "filter_loop_0");
  wpl_assert_json(json, "changes.0.difference_ns", "-3330000");
  wpl_assert_json(json, "changes.0.after", "null");
  wpl_assert_json(json, "diagnostics.fixed.0.id", "long-cpu-loop");
  g_autoptr(WplJsonValue) reverse = wpl_json_of("compare", fast, slow);
  wpl_assert_json(reverse, "diagnostics.new.0.id", "long-cpu-loop");
  g_autoptr(WplJsonValue) same = wpl_json_of("compare", slow, slow);
  wpl_assert_json(same, "verdict", "noise");
  wpl_assert_json(same, "diagnostics.fixed", "[0]");
  wpl_assert_json(same, "diagnostics.new", "[0]");
  wpl_assert_json(same, "diagnostics.remaining.0.id", "long-cpu-loop");
}

static const char *write_one_block(const char *kernel, gboolean cut_short) {
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_info(sketch.writer)->cut_short = cut_short;
  WplId launch =
      wpl_writer_add(sketch.writer, WPL_TABLE_LAUNCHES, &(WplLaunch){1, 1, 1, 256, 1, 1, 32, .device = 1});
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 0, 5000);
  wpl_sketch_add(&sketch, (WplLabel){kernel, .kind = WPL_KIND_KERNEL, .launch = launch}, 6000, 1000000, 0);
  wpl_session_unref(wpl_sketch_finish(&sketch));
  return sketch.path;
}

static void test_finding_follows_a_renamed_kernel(void) {
  const char *before = write_one_block("sum(int)", FALSE), *after = write_one_block("total(int)", FALSE);
  g_autoptr(WplJsonValue) unpaired = wpl_json_of("compare", before, after);
  wpl_assert_json(unpaired, "diagnostics.fixed.0.id", "small-grid");
  g_autoptr(WplJsonValue) paired = wpl_json_of("compare", before, after, "--pair=sum=total");
  wpl_assert_json(paired, "diagnostics.fixed", "[0]");
  wpl_assert_json(paired, "diagnostics.remaining.0.id", "small-grid");
}

static void test_unlike_sessions(void) {
  g_autofree char *text = wpl_text_of("compare", slow, write_one_block("sum", FALSE));
  wpl_assert_contains(text, "Warning: Only one session has runs");
}

static void test_fog_samples(void) {
  const char *serial = g_test_get_filename(G_TEST_DIST, "../data/samples/fog_serial.warpline", NULL);
  const char *atomic = g_test_get_filename(G_TEST_DIST, "../data/samples/fog_atomic.warpline", NULL);
  g_autofree char *text = wpl_text_of("compare", serial, atomic);
  g_assert_true(g_regex_match_simple("^[0-9.]+× faster\n", text, 0, 0));
  g_assert_true(g_regex_match_simple(" gone .* Loop +build_histogram_loop_0\n", text, 0, 0));
  g_assert_true(g_regex_match_simple(" new .* Kernel +count_levels\n", text, 0, 0));
  g_assert_true(g_regex_match_simple("Fixed .* Long CPU loop", text, 0, 0));
  g_assert_false(g_regex_match_simple("Fixed [^\n]* pageable.*New [^\n]* pageable", text, G_REGEX_DOTALL, 0));
}

static int gate(const char *before, const char *after, const char *limit) {
  g_auto(WplOutcome) outcome = wpl_run("warpline", "compare", before, after, "--fail-if-slower", limit);
  wpl_assert_contains(outcome.out, "Run time");
  g_assert_cmpint(outcome.err[0] != '\0', ==, outcome.status != 0);
  return outcome.status;
}

static void test_fail_if_slower(void) {
  g_assert_cmpint(gate(slow, fast, "5%"), ==, 0);
  g_assert_cmpint(gate(slow, slow, "0%"), ==, 0);
  g_assert_cmpint(gate(fast, slow, "299.5%"), ==, 1);
  g_assert_cmpint(gate(fast, slow, "300 %"), ==, 0);
  g_assert_cmpint(gate(write_one_block("sum", FALSE), slow, "5%"), ==, 1);
  g_assert_cmpint(gate(slow, write_one_block("sum", TRUE), "5%"), ==, 1);
}

static void test_wrong_usage(void) {
  wpl_assert_refused(2, "missing", "compare", slow);
  wpl_assert_refused(2, "not a percentage", "compare", slow, fast, "--fail-if-slower=0.05");
  wpl_assert_refused(2, "not a percentage", "compare", slow, fast, "--fail-if-slower=nan%");
  wpl_assert_refused(2, "OLD=NEW", "compare", slow, fast, "--pair=operator==(int)");
  wpl_assert_refused(2, "text|json", "compare", slow, fast, "--format=csv");
  wpl_assert_refused(2, "Leave out", "compare", slow, fast, "--run=all");
  wpl_assert_refused(1, "“blurr”", "compare", slow, fast, "--pair=blurr=sharpen");
  wpl_assert_refused(1, fast, "compare", slow, fast, "--entry=filter_loop_0");
  wpl_assert_refused(1, "absent", "compare", slow, "absent");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  slow = wpl_write_filter_session("blur(float*)", 3330000, 6);
  fast = wpl_write_filter_session("sharpen(float*)", 0, 6);
  g_test_add_func("/compare/text", test_text);
  g_test_add_func("/compare/json", test_json);
  g_test_add_func("/compare/finding-follows-a-renamed-kernel", test_finding_follows_a_renamed_kernel);
  g_test_add_func("/compare/unlike-sessions", test_unlike_sessions);
  g_test_add_func("/compare/fog-samples", test_fog_samples);
  g_test_add_func("/compare/fail-if-slower", test_fail_if_slower);
  g_test_add_func("/compare/wrong-usage", test_wrong_usage);
  return g_test_run();
}
