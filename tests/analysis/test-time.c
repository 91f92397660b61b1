/* Times this very program, which plays the subject when asked to. A loaded machine only lengthens a sleep, so
 * times are checked from below. */
#include "commands.h"

#include "support/scratch.h"

#include <nvtx3/nvToolsExt.h>

#define STEP_US 2000

static const char *self;

static int play_subject(void) {
  for (int step = 0; step < 4; step++) {
    nvtxRangePushA("step");
    g_usleep(STEP_US);
    nvtxRangePop();
  }
  g_print("subject done\n");
  return 0;
}

static int64_t median_of(WplJsonValue *json) {
  return g_ascii_strtoll(wpl_json_at(json, "run_time.median_ns"), NULL, 10);
}

static void test_entry(void) {
  g_autoptr(WplJsonValue) json = wpl_json_of("time", "--entry=step", "--", self, "--subject");
  wpl_assert_json(json, "runs_timed", "3");
  wpl_assert_json(json, "warm_up_runs", "1");
  wpl_assert_json(json, "gpu_busy.median_ns", "0");
  g_assert_cmpint(median_of(json), >=, STEP_US * 1000);

  g_autofree char *text = wpl_text_of("time", "--entry=step", self, "--subject");
  g_assert_true(g_str_has_prefix(text, "subject done\nstep: "));
  wpl_assert_contains(text, "the median of 3 runs");
  g_autofree char *matched = wpl_text_of("time", "-q", "--entry=st*", self, "--subject");
  g_assert_true(g_str_has_prefix(matched, "st*: "));
}

static void test_repeat(void) {
  g_autoptr(WplJsonValue) launches = wpl_json_of("time", "--repeat=3", self, "--subject");
  wpl_assert_json(launches, "runs_timed", "2");
  g_assert_cmpint(median_of(launches), >=, 4 * STEP_US * 1000);
  g_autoptr(WplJsonValue) steps = wpl_json_of("time", "--repeat=2", "--entry=step", self, "--subject");
  wpl_assert_json(steps, "runs_timed", "6");
  wpl_assert_json(steps, "warm_up_runs", "2");
}

static void test_one_run(void) {
  g_autofree char *text = wpl_text_of("time", "--quiet", self, "--subject");
  g_assert_null(strstr(text, "subject done"));
  wpl_assert_contains(text, "from 1 run");
  wpl_assert_contains(text, "--repeat");
}

static void test_failures_leave_nothing(void) {
  const char *folder = wpl_scratch_folder();
  g_setenv("TMPDIR", folder, TRUE);
  wpl_assert_refused(2, "missing", "time");
  wpl_assert_refused(2, "launches", "time", "--repeat=0", "true");
  wpl_assert_refused(1, "no-such-program", "time", "no-such-program");
  wpl_assert_refused(1, "status 3", "time", "sh", "-c", "exit 3");
  wpl_assert_refused(1, "nothing to time", "time", "true");
  wpl_assert_refused(1, "“stpe”", "time", "-q", "--entry=stpe", self, "--subject");
  g_unsetenv("TMPDIR");
  g_autoptr(GDir) left = g_dir_open(folder, 0, NULL);
  g_assert_cmpstr(g_dir_read_name(left), ==, NULL);
}

int main(int argc, char **argv) {
  if (argc == 2 && g_str_equal(argv[1], "--subject"))
    return play_subject();
  self = argv[0];
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/time/entry", test_entry);
  g_test_add_func("/time/repeat", test_repeat);
  g_test_add_func("/time/one-run", test_one_run);
  g_test_add_func("/time/failures-leave-nothing", test_failures_leave_nothing);
  return g_test_run();
}
