/* record --keep-last. */
#include "collector/recorded.h"

#include "code/untimed.h"

#include <signal.h>
#include <sys/resource.h>

#define SUBJECT wpl_beside_test("long-subject")
#define CUDA_SUBJECT wpl_beside_test("../collector/cuda-subject")
#define STRETCH "500ms"
#define STRETCH_NS 500000000

static guint count_ranges(WplSession *session, const char *name) {
  return wpl_count_named(session, WPL_KIND_RANGE, name);
}

/* What began long ago and is still open fills the session, on a thread that was named long ago. */
static void assert_only_context_is_old(WplSession *session) {
  g_assert_cmpuint(count_ranges(session, "old"), ==, 0);
  g_assert_cmpint(wpl_session_info(session)->dropped, ==, 0);
  WplEvent job = wpl_only_event(session, WPL_KIND_RANGE, "job");
  g_assert_cmpint(job.start, ==, 0);
  g_assert_cmpint(wpl_only_event(session, WPL_KIND_RANGE, "open").start, ==, 0);
  g_assert_cmpstr(wpl_session_thread(session, wpl_session_lane(session, job.lane)->owner)->name, ==,
                  "trainer");
}

/* More than 100 stretches pass, in which the program writes 75 MB. */
static void test_soak(void) {
  g_auto(WplRecorded) run = RECORD("--keep-last", "10ms", SUBJECT, "soak");
  g_assert_cmpint(g_ascii_strtoll(run.outcome.out, NULL, 10), >, 0);
  g_assert_cmpint(g_ascii_strtoll(run.outcome.out, NULL, 10), <, 3 << 20);
}

static void test_endings(void) {
  const char *const endings[] = {"return", G_STRINGIFY(SIGSEGV)};
  for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
    g_auto(WplRecorded) run = RECORD("--keep-last", "1s", SUBJECT, "ends", endings[i]);
    g_assert_cmpint(run.outcome.status, ==, i == 0 ? 3 : 128 + SIGSEGV);
    assert_only_context_is_old(run.session);
    g_assert_cmpint(wpl_session_info(run.session)->duration, <, 2000000000);
    g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_KERNEL, "*"), ==, 0);
    g_autoptr(GArray) new = wpl_events_named(run.session, 0, "new");
    WplEvent around = wpl_only_event(run.session, WPL_KIND_RANGE, "around");
    g_assert_cmpuint(new->len, ==, 120000);
    g_assert_false(wpl_is_unfinished(run.session, &around));
    g_assert_cmpint(around.end, >=, g_array_index(new, WplEvent, new->len - 1).end);
    g_auto(WplOutcome) runs = wpl_run("warpline", "report", "--format=json", wpl_session_path(run.session));
    wpl_assert_contains(runs.out, "\"whole\"");
    g_assert_null(strstr(runs.out, "\"cut\""));
  }
}

/* Only where the system writes cores into the program's folder, which is removed. */
static gboolean can_dump_core(void) {
#ifdef __SANITIZE_ADDRESS__
  return FALSE;
#else
  g_autofree char *pattern = NULL;
  struct rlimit limit;
  return g_file_get_contents("/proc/sys/kernel/core_pattern", &pattern, NULL, NULL) &&
         g_str_equal(pattern, "core\n") && getrlimit(RLIMIT_CORE, &limit) == 0 &&
         limit.rlim_max == RLIM_INFINITY;
#endif
}

static void test_core_dump(void) {
  if (!can_dump_core()) {
    g_test_skip("Cores go elsewhere here, or none is allowed.");
    return;
  }
  g_auto(WplRecorded) run = RECORD("--keep-last", "200ms", "--directory", wpl_scratch_folder(), "prlimit",
                                   "--core=unlimited", SUBJECT, "dumps_core");
  g_assert_cmpuint(count_ranges(run.session, "last"), ==, 10);
}

static void test_slow_exit(void) {
  g_auto(WplRecorded) run = RECORD("--keep-last", STRETCH, SUBJECT, "exits_slowly");
  g_assert_cmpuint(count_ranges(run.session, "last"), ==, 10);
}

static void test_interim(void) {
  const char *folder = wpl_scratch_folder();
  g_autofree char *taken = g_build_filename(folder, "job.1.warpline", NULL);
  g_autofree char *path = g_build_filename(folder, "job.2.warpline", NULL);
  g_autofree char *last_path = g_build_filename(folder, "job.warpline", NULL);
  g_assert_true(g_file_set_contents(taken, "", 0, NULL));
  g_auto(WplOutcome) outcome =
      wpl_run("warpline", "record", "--keep-last", STRETCH, "-o", last_path, SUBJECT, "interim", path);
  g_assert_cmpint(outcome.status, ==, 3);
  wpl_assert_contains(outcome.err, path);
  g_autoptr(WplSession) session = wpl_must_open(path);
  assert_only_context_is_old(session);
  g_assert_cmpint(wpl_session_info(session)->duration, ==, STRETCH_NS);
  g_assert_false(wpl_session_info(session)->cut_short);
  g_assert_cmpuint(count_ranges(session, "before"), ==, 10);
  g_assert_cmpuint(count_ranges(session, "after"), ==, 0);
  g_autoptr(WplSession) last = wpl_must_open(last_path);
  g_assert_cmpuint(count_ranges(last, "after"), ==, 10);
  const char *both_path = wpl_scratch_path("both.warpline");
  wpl_must_run("warpline", "import", path, last_path, "-o", both_path);
  g_autoptr(WplSession) both = wpl_must_open(both_path);
  g_assert_cmpuint(wpl_session_count(both, WPL_TABLE_PROCESSES), ==, 1);
  g_assert_cmpuint(count_ranges(both, "before"), ==, 10);
  g_assert_cmpuint(count_ranges(both, "after"), ==, 10);
}

/* The first kernel ended, and is forgotten. The second must not pass for an idle GPU. */
static void test_hang(void) {
  g_auto(WplRecorded) whole = RECORD("--no-stacks", CUDA_SUBJECT, "hang", "killed");
  g_auto(WplRecorded) run = RECORD("--keep-last", STRETCH, SUBJECT, "hang");
  const char *warning = strstr(wpl_warnings_of(run.session), "pieces of GPU work");
  g_assert_nonnull(warning);
  g_autofree char *naming = g_strndup(warning, strstr(warning, "have no times") - warning);
  wpl_assert_contains(wpl_warnings_of(whole.session), naming);
  g_autoptr(GArray) bars = wpl_events_named(run.session, WPL_KINDS(WPL_KIND_UNTIMED), "*");
  g_assert_cmpuint(bars->len, >, 0);
  g_assert_cmpint(wpl_event_duration(&g_array_index(bars, WplEvent, 0)), >=, STRETCH_NS / 2);
  g_assert_cmpint(wpl_only_event(run.session, WPL_KIND_CALL_WAIT, "cudaDeviceSynchronize").start, ==, 0);
}

static void test_first_of_launches_at_one_time(void) {
  static const uint64_t correlations[] = {8, 6, 16};
  WplUntimed untimed = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(correlations); i++)
    wpl_untimed_count(&untimed, &(WplRecord){1, 1, .correlation = correlations[i]});
  g_assert_cmpuint(untimed.first.correlation, ==, 6);
}

static void test_names(void) {
  g_auto(WplRecorded) run = RECORD("--keep-last", STRETCH, SUBJECT, "names");
  g_assert_cmpuint(count_ranges(run.session, "*"), ==, 1);
  g_assert_cmpuint(count_ranges(run.session, "late name"), ==, 1);
  g_auto(WplRecorded) forked = RECORD("--keep-last", STRETCH, SUBJECT, "orphan");
  g_assert_cmpuint(count_ranges(forked.session, "inherited"), ==, 5);
}

static void test_short_program_is_whole(void) {
  g_auto(WplRecorded) run = RECORD("--keep-last", "600s", CUDA_SUBJECT, "replay", "return");
  wpl_assert_mixed_workload(run.session);
  g_assert_null(strstr(wpl_warnings_of(run.session), "newest stretch"));
}

static void test_refusals(void) {
  wpl_assert_refused(2, "more than zero", "record", "--keep-last", "0s", "true");
  wpl_assert_refused(2, "cannot be combined", "record", "--keep-last", "1s", "--line-profile", "true");
  wpl_assert_refused(2, "beside the output", "record", "--keep-last", "1s", "-o", "/dev/null", "true");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autofree char *capture = g_test_build_filename(G_TEST_DIST, "collector/mixed.cupti", NULL);
  g_setenv("CAPTURE", capture, TRUE);
  const WplTest tests[] = {
      {"/keep-last/soak", test_soak},           {"/keep-last/endings", test_endings},
      {"/keep-last/core-dump", test_core_dump}, {"/keep-last/slow-exit", test_slow_exit},
      {"/keep-last/interim", test_interim},     {"/keep-last/hang", test_hang},
      {"/keep-last/names", test_names},         {"/keep-last/short-program", test_short_program_is_whole},
      {"/keep-last/refusals", test_refusals},   {NULL}};
  g_test_add_func("/keep-last/first-of-launches-at-one-time", test_first_of_launches_at_one_time);
  wpl_add_tests(tests, WPL_WITHOUT_TOOLKIT);
  return g_test_run();
}
