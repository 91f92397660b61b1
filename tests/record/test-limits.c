/* Recording under limits: of descriptors, of privileges, of memory, and of who may read the sources. */
#include "collector/recorded.h"

#include <glib/gstdio.h>

#define SUBJECT wpl_beside_test("limits-subject")
#define N_RANGES 50001

static void assert_drops_are_told(const WplRecorded *run, const char *remedy) {
  int64_t dropped = wpl_session_info(run->session)->dropped;
  g_assert_cmpint(dropped, >, 0);
  g_assert_cmpint(wpl_count_named(run->session, WPL_KIND_RANGE, "range") + dropped, ==, N_RANGES);
  wpl_assert_contains(wpl_warnings_of(run->session), remedy);
  wpl_assert_contains(run->outcome.err, "events were dropped, so the figures may be too low");
  g_assert_null(strstr(run->outcome.err, "more room"));
}

static void test_descriptors(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "descriptors");
  assert_drops_are_told(&run, "ulimit -n");
}

static void test_stuck_lock(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "lock");
  g_assert_cmpint(run.outcome.status, ==, 0);
  g_assert_cmpint(wpl_count_named(run.session, WPL_KIND_RANGE, "range") +
                      wpl_session_info(run.session)->dropped,
                  ==, N_RANGES);
  wpl_assert_contains(run.outcome.err, "events were dropped, so the figures may be too low");
}

static void test_privileges(void) {
  g_auto(WplRecorded) kept = RECORD("--no-stacks", SUBJECT, "root");
  if (kept.outcome.status != 0) {
    g_test_skip("Only root can change to another user.");
    return;
  }
  wpl_assert_whole(kept.session);
  g_assert_cmpuint(wpl_count_named(kept.session, WPL_KIND_RANGE, "range"), ==, N_RANGES);
  g_auto(WplRecorded) lost = RECORD(SUBJECT, "root-and-files");
  assert_drops_are_told(&lost, "gave up its privileges");
}

static int mode_of_session(const char *folder, const char *option) {
  g_auto(WplRecorded) run = RECORD("--directory", folder, option, SUBJECT, "nothing");
  struct stat status;
  g_assert_no_errno(stat(wpl_session_path(run.session), &status));
  return (int)(status.st_mode & ACCESSPERMS);
}

static void test_private_source(void) {
  const char *source = wpl_scratch_file("marked.c", "int secret_recipe;\n", -1);
  g_autofree char *folder = g_path_get_dirname(source);
  umask(022);
  g_chmod(folder, 0755);
  g_chmod(source, 0644);
  g_assert_cmpint(mode_of_session(folder, "--no-stacks"), ==, 0644);
  g_chmod(source, 0600);
  g_assert_cmpint(mode_of_session(folder, "--no-stacks"), ==, 0600);
}

static gboolean recovers_source(const char *folder, const char *spool) {
  g_auto(WplOutcome) outcome =
      wpl_run_in(folder, (const char *[]){"warpline", "recover", spool, "-f", "-o", "recovered", NULL});
  g_assert_cmpint(outcome.status, ==, 0);
  g_autofree char *path = g_build_filename(folder, "recovered", NULL);
  g_autoptr(WplSession) session = wpl_must_open(path);
  WplEvent marked = wpl_only_event(session, WPL_KIND_FUNCTION, "main");
  const WplSite *site = wpl_session_site(session, wpl_session_label(session, marked.label)->site);
  g_autoptr(GBytes) text = wpl_session_source_text(session, site->source);
  return text != NULL;
}

/* A spool that someone has sent could name any of the receiver's files. */
static void test_copied_spool(void) {
  g_autofree char *folder = g_path_get_dirname(wpl_scratch_file("marked.c", "int secret_recipe;\n", -1));
  const char *script = "\"$0\" nothing; cp -a out.spool copy.spool; mkdir out";
  g_auto(WplOutcome) outcome =
      wpl_run_in(folder, (const char *[]){"warpline", "record", "--no-stacks", "--source-dir", ".", "-o",
                                          "out", "sh", "-c", script, SUBJECT, NULL});
  g_assert_false(recovers_source(folder, "copy.spool"));
  g_assert_true(recovers_source(folder, "out.spool"));
}

/* The program lowers the recorder's limit to what that has taken already. */
static void test_recorder_out_of_memory(void) {
#ifdef __SANITIZE_ADDRESS__
  g_test_skip("The sanitizer ends the program itself.");
#else
  const char *folder = wpl_scratch_folder();
  const char *script = "\"$0\" nothing; prlimit --pid $PPID --data=1";
  g_auto(WplOutcome) outcome = wpl_run_in(folder, (const char *[]){"warpline", "record", "--no-stacks", "-o",
                                                                   "out", "sh", "-c", script, SUBJECT, NULL});
  wpl_assert_contains(outcome.err, "ran out of memory");
  wpl_assert_contains(outcome.err, "warpline recover");
  g_assert_cmpint(outcome.status, ==, 1);
  g_auto(WplOutcome) listing = wpl_run("ls", "-A", folder);
  g_assert_cmpstr(listing.out, ==, "out.spool\n");
  wpl_must_run_in(folder, WPL_WORDS("warpline", "recover", "out.spool"));
  g_autofree char *path = g_build_filename(folder, "out", NULL);
  g_autoptr(WplSession) session = wpl_must_open(path);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_RANGE, "range"), ==, N_RANGES);
#endif
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  const WplTest tests[] = {{"/limits/descriptors", test_descriptors},
                           {"/limits/stuck-lock", test_stuck_lock},
                           {"/limits/privileges", test_privileges},
                           {"/limits/private-source", test_private_source},
                           {"/limits/copied-spool", test_copied_spool},
                           {"/limits/recorder-out-of-memory", test_recorder_out_of_memory},
                           {NULL}};
  wpl_add_tests(tests, WPL_WITHOUT_TOOLKIT);
  return g_test_run();
}
