/* warpline.h, from C and from Python. */
#include "base/paths.h"
#include "collector/recorded.h"
#include "probe/quick-clock.h"

#include <elf.h>

#define SUBJECT wpl_beside_test("api-subject")

static void test_twice(void) {
  const char *prefix = wpl_scratch_path("out");
  g_auto(WplOutcome) outcome = wpl_run(SUBJECT, "twice", prefix);
  g_assert_cmpstr(outcome.out, ==, "0 0 0\n0 0 0\n1\n");
  g_assert_cmpstr(outcome.err, ==, "");
  for (guint number = 1; number <= 2; number++) {
    g_autofree char *path = g_strdup_printf("%s%u", prefix, number);
    g_autoptr(WplSession) session = wpl_must_open(path);
    wpl_assert_whole(session);
    g_assert_cmpuint(wpl_count_named(session, WPL_KIND_RANGE, "*"), ==, number);
    g_assert_cmpuint(wpl_count_named(session, WPL_KIND_RANGE, "registered early"), ==, number);
    g_assert_cmpuint(wpl_count_named(session, WPL_KIND_FUNCTION, "step"), ==, number);
    g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_RUNS), ==, number);
    g_assert_cmpstr(wpl_session_run_mark(session, 1)->name, ==, "my run");
  }
}

static void test_samples(void) {
  const char *path = wpl_scratch_path("out");
  g_auto(WplOutcome) outcome = wpl_run(SUBJECT, "sampled", path);
  g_autoptr(WplSession) session = wpl_must_open(path);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_SAMPLE, "*"), >, 0);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_FUNCTION, "doze"), >, 0);
}

static void test_mistakes(void) {
  g_auto(WplOutcome) outcome = wpl_run(SUBJECT, "mistakes", wpl_scratch_path("out"));
  g_assert_true(
      g_pattern_match_simple("-1 No recording*\n-1 Cannot write*\n0\n-1 *already.\n0\n", outcome.out));
}

static void test_no_environment(void) {
  g_auto(WplOutcome) outcome = wpl_run(SUBJECT, "no_environment", wpl_scratch_path("out"));
  g_assert_cmpstr(outcome.out, ==, "0 0\n");
}

static void test_process_dies(void) {
  const char *path = wpl_scratch_path("out");
  g_autofree char *spool = g_strconcat(path, ".spool", NULL);
  g_auto(WplOutcome) outcome = wpl_run(SUBJECT, "dies", path);
  while (g_file_test(spool, G_FILE_TEST_EXISTS))
    g_usleep(10000);
  g_autoptr(WplSession) session = wpl_must_open(path);
  wpl_only_event(session, WPL_KIND_MARK, "last words");
  g_assert_true(wpl_session_info(session)->cut_short);
}

static void test_pauses(void) {
  g_auto(WplRecorded) run = RECORD("--no-stacks", "--start-paused", SUBJECT, "pauses");
  wpl_assert_whole(run.session);
  g_assert_cmpint(wpl_session_info(run.session)->n_events, ==, 3);
  wpl_only_event(run.session, WPL_KIND_RANGE, "kept inner");
  g_assert_cmpint(wpl_only_event(run.session, WPL_KIND_RANGE, "kept outer").end, >=,
                  wpl_only_event(run.session, WPL_KIND_MARK, "within the outer").start);
}

/* Python records itself, and two workers that multiprocessing forks. */
static void test_ctypes(void) {
  g_autofree char *python = g_find_program_in_path("python3");
#ifdef __SANITIZE_ADDRESS__
  g_clear_pointer(&python, g_free);
#endif
  if (python == NULL) {
    g_test_skip("There is no Python that can load this build of the library.");
    return;
  }
  const char *script =
      "import ctypes, multiprocessing, sys\n"
      "warpline, nvtx = ctypes.CDLL(sys.argv[1]), ctypes.CDLL(sys.argv[2])\n"
      "assert warpline.warpline_start(sys.argv[3].encode()) == 0\n"
      "nvtx.mark(b'parent')\n"
      "for _ in range(2):\n"
      "    worker = multiprocessing.get_context('fork').Process(target=nvtx.mark, args=[b'worker'])\n"
      "    worker.start()\n"
      "    worker.join()\n"
      "assert warpline.warpline_stop() == 0\n"
      "nvtx.mark(b'too late')\n";
  const char *path = wpl_scratch_path("out");
  g_autofree char *library = wpl_path_of_program("libwarpline-collector.so.0");
  g_auto(WplOutcome) outcome = wpl_run(python, "-c", script, library, wpl_beside_test("libmarker.so"), path);
  g_assert_cmpstr(outcome.err, ==, "");
  g_autoptr(WplSession) session = wpl_must_open(path);
  wpl_assert_whole(session);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_MARK, "*"), ==, 3);
  g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_PROCESSES), ==, 3);
}

/* PyTorch leaves little room for thread-local storage, so the probe's must stay small. */
static void test_thread_local_size(void) {
  g_autofree char *path = wpl_path_of_private(WPL_PROBE_LIBRARY);
  g_autofree char *image = NULL;
  g_assert_true(g_file_get_contents(path, &image, NULL, NULL));
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
  const Elf64_Phdr *segments = (const Elf64_Phdr *)(image + header->e_phoff);
  uint64_t size = 0;
  for (int i = 0; i < header->e_phnum; i++)
    size += segments[i].p_type == PT_TLS ? segments[i].p_memsz : 0;
  g_assert_true(size > 0 && size <= 256);
}

static void test_quick_clock(void) {
  WplQuickClock clock = {0};
  int64_t previous = 0;
  for (int i = 0; i < 1000000; i++) {
    int64_t before = wpl_spool_now();
    int64_t now = wpl_quick_clock_now(&clock);
    g_assert_true(now > previous && now > before - 1000 && now < wpl_spool_now() + 1000);
    previous = now;
  }
  /* As after an estimate that was too late. */
  previous = clock.latest += INT64_C(1000) * G_USEC_PER_SEC * 3600;
  g_assert_cmpint(wpl_quick_clock_now(&clock), ==, previous + 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/probe/thread-local-size", test_thread_local_size);
  g_test_add_func("/probe/quick-clock", test_quick_clock);
  const WplTest tests[] = {
      {"/api/twice", test_twice},
      {"/api/samples", test_samples},
      {"/api/mistakes", test_mistakes},
      {"/api/no-environment", test_no_environment},
      {"/api/process-dies", test_process_dies},
      {"/api/pauses", test_pauses},
      {"/api/ctypes", test_ctypes},
      {NULL},
  };
  wpl_add_tests(tests, WPL_WITHOUT_TOOLKIT);
  return g_test_run();
}
