/* `warpline record` and `warpline recover` as their users see them. */
#include "base/paths.h"
#include "collector/recorded.h"
#include "record/status.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>

#define SUBJECT wpl_beside_test("nvtx-subject")
#define RUN_IN(folder, ...) wpl_run_in(folder, (const char *const[]){__VA_ARGS__, NULL})

#define ASSERT_REFUSED(folder, status, cause, ...)                                                           \
  wpl_check_refusal(RUN_IN(folder, "warpline", __VA_ARGS__), status, cause)

static void assert_listing(const char *folder, const char *expected) {
  g_auto(WplOutcome) listing = RUN_IN(folder, "ls", "-A");
  g_assert_cmpstr(listing.out, ==, expected);
}

static void test_bad_input(void) {
  g_autofree char *folder = g_path_get_dirname(wpl_scratch_file("data", "text", -1));
  ASSERT_REFUSED(folder, 127, "Cannot find the program “./missing”", "record", "./missing");
  ASSERT_REFUSED(folder, 127, "write “./data”", "record", "data");
  ASSERT_REFUSED(folder, 126, "Cannot start “./data”", "record", "./data");
  ASSERT_REFUSED(folder, 127, "Cannot run in the folder", "record", "--directory", "nowhere", "echo");
  ASSERT_REFUSED(folder, 1, "Cannot write to the folder", "record", "-o", "nowhere/out", "echo");
  ASSERT_REFUSED(folder, 1, "which is a folder", "record", "-o", ".", "echo");
  ASSERT_REFUSED(folder, 1, "--force", "record", "-o", "data", "echo");
  ASSERT_REFUSED(folder, 2, "An argument is missing", "record");
  ASSERT_REFUSED(folder, 2, "must be followed by", "record", "-o", "100%", "echo");
  ASSERT_REFUSED(folder, 2, "Only text", "record", "-o", "-", "echo");
  ASSERT_REFUSED(folder, 2, "NAME=VALUE", "record", "--env", "NAME", "echo");
  ASSERT_REFUSED(folder, 2, "--repeat", "record", "--repeat", "0", "echo");
  ASSERT_REFUSED(folder, 2, "soon", "record", "--delay", "soon", "echo");
  ASSERT_REFUSED(folder, 2, "is not a folder", "record", "--source-dir", "data", "echo");
  ASSERT_REFUSED(folder, 2, "is not open", "record", "--status-fd", "77", "echo");
  ASSERT_REFUSED(folder, 1, "is not a spool", "recover", "data");
  ASSERT_REFUSED(folder, 1, "is not a spool", "recover", ".", "-o", "out");
  ASSERT_REFUSED(folder, 1, "Cannot open", "recover", "missing.spool");
  assert_listing(folder, "data\n");
}

static void test_output_names(void) {
  g_autofree char *folder = g_path_get_dirname(wpl_scratch_file("100%-7", "old", -1));
  g_autofree char *warpline = wpl_path_of_program("warpline");
  const char *script =
      "\"$0\" record true & \"$0\" record true & \"$0\" record /bin/true; wait\n"
      "PMI_RANK=7 \"$0\" record --force -o 100%%-%r true && exec \"$0\" record -o %h.%p true";
  g_auto(WplOutcome) outcome = RUN_IN(folder, "sh", "-c", script, warpline);
  g_assert_cmpint(outcome.status, ==, 0);
  g_autofree char *replaced = g_build_filename(folder, "100%-7", NULL);
  g_autoptr(WplSession) session = wpl_must_open(replaced);
  wpl_assert_contains(wpl_warnings_of(session), "made no CUDA or NVTX call");
  g_auto(WplOutcome) removed = RUN_IN(folder, "sh", "-c", "rm 100%-7 \"$0\".[1-9]*", g_get_host_name());
  assert_listing(folder, "true-1.warpline\ntrue-2.warpline\ntrue-3.warpline\n");
}

static void test_parent_of_linked_folder(void) {
  const char *folder = wpl_scratch_folder();
  g_autofree char *warpline = wpl_path_of_program("warpline");
  const char *script = "mkdir -p real/inner && ln -s real/inner link && cd link && "
                       "\"$0\" record --directory .. -o ../out sh -c 'ls -d inner out.spool'";
  g_auto(WplOutcome) outcome = RUN_IN(folder, "sh", "-c", script, warpline);
  g_assert_cmpstr(outcome.out, ==, "inner\nout.spool\n");
  g_autofree char *real = g_build_filename(folder, "real", NULL);
  assert_listing(real, "inner\nout\n");
}

/* Arguments, input, descriptors, ignored signals and the search path for libraries. */
static void test_program_is_unchanged(void) {
  g_autofree char *warpline = wpl_path_of_program("warpline");
  const char *program = "cat; echo \"$1|$LD_LIBRARY_PATH|$LD_PRELOAD\"; ls /proc/$$/fd; "
                        "exec grep -E '^Sig(Ign|Blk)' /proc/self/status";
  const char *script = "trap '' HUP INT; echo input | \"$@\" sh -c \"$0\" sh '--force  a' 7</dev/null";
  g_auto(WplOutcome) plain = wpl_run("sh", "-c", script, program, "env");
  g_auto(WplOutcome) recorded =
      wpl_run("sh", "-c", script, program, warpline, "record", "-o", wpl_scratch_path("out"));
  wpl_assert_contains(plain.out, "input\n--force  a|");
  g_assert_cmpstr(recorded.out, ==, plain.out);
}

static void test_environment(void) {
  g_setenv("INHERITED", "top-secret", TRUE);
  g_auto(WplRecorded) run = RECORD("--env", "ASKED=a b", "--directory", "/usr", "--entry", "my step", "sh",
                                   "-c", "echo $ASKED $INHERITED $PWD");
  g_assert_cmpstr(run.outcome.out, ==, "a b top-secret /usr\n");
  const WplInfo *info = wpl_session_info(run.session);
  g_assert_cmpstr(info->environment, ==, "'ASKED=a b'");
  g_assert_cmpstr(info->command, ==, "sh -c 'echo $ASKED $INHERITED $PWD'");
  g_assert_cmpstr(info->options, ==, "--entry 'my step'");
  g_assert_cmpstr(info->entry, ==, "my step");
  g_assert_cmpstr(info->directory, ==, "/usr");
  g_auto(WplOutcome) found = wpl_run("grep", "-c", "top-secret", wpl_session_path(run.session));
  g_assert_cmpstr(found.out, ==, "0\n");
}

static void assert_lacks(const char *path, const char *text) {
  g_auto(WplOutcome) found = wpl_run("grep", "-rl", text, path);
  g_assert_cmpint(found.status, ==, 1);
}

/* The program gets them, and keeps a copy of the spool as a killed recorder would leave it. */
static void test_secrets(void) {
  const char *copy = wpl_scratch_path("copy.spool");
  g_setenv(WPL_SETTINGS_VARIABLE, "'DB=postgres://u:hush-1@db' A=1", TRUE);
  g_auto(WplRecorded) run = RECORD("--env", "HF_TOKEN=hush-2", "sh", "-c",
                                   "cp -r \"$WARPLINE_SPOOL\" \"$0\"; echo $DB $HF_TOKEN $@ $WARPLINE_ENV",
                                   copy, "--token=hush-3", "--password", "hush-4");
  g_unsetenv(WPL_SETTINGS_VARIABLE);
  g_assert_cmpstr(run.outcome.out, ==, "postgres://u:hush-1@db hush-2 --token=hush-3 --password hush-4\n");
  const WplInfo *info = wpl_session_info(run.session);
  g_assert_cmpstr(info->environment, ==, "'DB=postgres://u:<hidden>@db' A=1 'HF_TOKEN=<hidden>'");
  g_assert_true(g_str_has_suffix(info->command, " '--token=<hidden>' --password '<hidden>'"));
  assert_lacks(wpl_session_path(run.session), "hush-");
  assert_lacks(copy, "hush-");
}

static void test_output_through_links(void) {
  g_autofree char *warpline = wpl_path_of_program("warpline");
  const char *script =
      "touch file; chmod 600 file; ln -s file link; mkfifo pipe; ln -s pipe to-pipe\n"
      "\"$0\" record -f -o link true; cat pipe >copy & \"$0\" record -f -o to-pipe true; wait\n"
      "\"$0\" report file >&2; \"$0\" report copy >&2; ls -A | xargs; stat -c %F link to-pipe pipe; stat -c "
      "%a file";
  g_auto(WplOutcome) outcome = RUN_IN(wpl_scratch_folder(), "sh", "-ec", script, warpline);
  g_assert_cmpstr(outcome.out, ==, "copy file link pipe to-pipe\nsymbolic link\nsymbolic link\nfifo\n600\n");
}

/* With each limit it either records, or says what it lacks and keeps any spool. */
static void test_few_descriptors(void) {
  g_autofree char *warpline = wpl_path_of_program("warpline");
  guint n_refused = 0;
  for (int limit = 6; limit < 16; limit++) {
    g_autofree char *script =
        g_strdup_printf("ulimit -n %d; exec \"$0\" record --no-stacks -o out \"$1\" many 5", limit);
    g_auto(WplOutcome) outcome = RUN_IN(wpl_scratch_folder(), "sh", "-c", script, warpline, SUBJECT);
    if (strstr(outcome.err, "Recorded 5 events") == NULL) {
      wpl_assert_contains(outcome.err, "ulimit -n");
      n_refused++;
    }
  }
  g_assert_cmpuint(n_refused, >, 0);
}

static void test_entry_that_never_occurs(void) {
  g_auto(WplRecorded) missing = RECORD("--entry", "step", SUBJECT, "many", "5");
  wpl_assert_contains(missing.outcome.err, "--entry marks no run");
  g_auto(WplRecorded) found = RECORD("--entry", "range", SUBJECT, "many", "5");
  g_assert_null(strstr(found.outcome.err, "--entry"));
}

/* A recording of the scene `waits`, whose output and status lines come down one pipe. */
typedef struct {
  const char *output, *release;
  char *spool;
  GSubprocess *recorder;
  GDataInputStream *lines;
} Live;

static char *read_until(Live *live, const char *pattern) {
  for (;;) {
    g_autofree char *line = g_data_input_stream_read_line(live->lines, NULL, NULL, NULL);
    g_assert_nonnull(line);
    if (g_pattern_match_simple(pattern, line))
      return g_steal_pointer(&line);
  }
}

static Live start_live(const char *script) {
  Live live = {wpl_scratch_path("out.warpline"), wpl_scratch_path("release")};
  g_autofree char *warpline = wpl_path_of_program("warpline");
  live.spool = g_strconcat(live.output, ".spool", NULL);
  live.recorder = g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL,
                                   "sh", "-c", script, warpline, live.output, SUBJECT, live.release, NULL);
  live.lines = g_data_input_stream_new(g_subprocess_get_stdout_pipe(live.recorder));
  g_free(read_until(&live, "ready"));
  return live;
}

static int wait_for_recorder(Live *live) {
  g_assert_true(g_subprocess_wait(live->recorder, NULL, NULL));
  return g_subprocess_get_if_exited(live->recorder) ? g_subprocess_get_exit_status(live->recorder) : -1;
}

static void live_clear(Live *live) {
  g_free(live->spool);
  g_object_unref(live->lines);
  g_object_unref(live->recorder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Live, live_clear)

#define PLAIN_RECORDING "exec \"$0\" record -o \"$1\" \"$2\" waits \"$3\""

/* The shell that launches the program does not heed SIGTERM. */
static void test_status_and_stop(void) {
  g_auto(Live) live = start_live("exec \"$0\" record --no-stacks --status-fd 5 -o \"$1\" sh -c "
                                 "'trap \"\" TERM; (trap - TERM; exec \"$0\" waits \"$1\") & sleep 100' "
                                 "\"$2\" \"$3\" 5>&1");
  g_free(read_until(&live, "recording events=1001 * processes=1 *"));
  g_subprocess_send_signal(live.recorder, SIGTERM);
  g_free(read_until(&live, "stopping *"));
  g_free(read_until(&live, "writing *"));
  g_autofree char *line = read_until(&live, "done *");
  g_auto(WplRecordStatus) status;
  g_assert_true(wpl_record_status_parse(line, &status));
  g_assert_cmpint(status.stage, ==, WPL_STAGE_DONE);
  g_assert_cmpint(status.events, ==, 1001);
  g_assert_cmpstr(status.text, ==, live.output);
  g_assert_cmpint(wait_for_recorder(&live), ==, 128 + SIGKILL);
  g_autoptr(WplSession) session = wpl_must_open(live.output);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_RANGE, "before"), ==, 1000);
  wpl_assert_contains(wpl_warnings_of(session), "was stopped");
}

static void test_signals_are_passed_on(void) {
  g_auto(Live) live = start_live(PLAIN_RECORDING);
  g_subprocess_send_signal(live.recorder, SIGTERM);
  g_assert_cmpint(wait_for_recorder(&live), ==, 128 + SIGTERM);
  g_autoptr(WplSession) session = wpl_must_open(live.output);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_RANGE, "before"), ==, 1000);
  wpl_assert_contains(wpl_warnings_of(session), "ended by signal 15");
}

static void test_killed_recorder(void) {
  g_auto(Live) live = start_live(PLAIN_RECORDING);
  ASSERT_REFUSED(NULL, 1, "still being recorded", "recover", live.spool);
  ASSERT_REFUSED(NULL, 1, "in use", "record", "--force", "-o", live.output, "true");
  g_subprocess_force_exit(live.recorder);
  wait_for_recorder(&live);
  g_assert_true(g_file_set_contents(live.release, "", 0, NULL));
  g_free(read_until(&live, "done"));
  ASSERT_REFUSED(NULL, 1, "warpline recover", "record", "-o", live.output, "true");

  g_auto(WplOutcome) outcome = wpl_run("warpline", "recover", live.spool);
  g_assert_cmpint(outcome.status, ==, 0);
  g_assert_false(g_file_test(live.spool, G_FILE_TEST_EXISTS));
  g_autoptr(WplSession) session = wpl_must_open(live.output);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_RANGE, "*"), ==, 2001);
  g_assert_cmpstr(wpl_session_info(session)->title, ==, "nvtx-subject");
  g_assert_true(wpl_session_info(session)->cut_short);
}

/* A folder takes the session's name while the program runs. */
static void test_unwritable_session(void) {
  const char *output = wpl_scratch_path("out.warpline");
  g_autofree char *spool = g_strconcat(output, ".spool", NULL);
  ASSERT_REFUSED(NULL, 3, "warpline recover", "record", "--no-stacks", "-o", output, "sh", "-c",
                 "mkdir \"$1\"; \"$0\" many 5", SUBJECT, output);
  g_rmdir(output);
  g_auto(WplOutcome) outcome = wpl_run("warpline", "recover", spool);
  g_autoptr(WplSession) session = wpl_must_open(output);
  wpl_assert_whole(session);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_RANGE, "range"), ==, 5);
  g_assert_cmpint(wpl_session_info(session)->exit_status, ==, 3);
}

static void test_deleted_spool(void) {
  g_auto(WplRecorded) run =
      RECORD("sh", "-c", "\"$0\" many 5; rm -r \"$WARPLINE_SPOOL\"; \"$0\" many 5", SUBJECT);
  g_assert_cmpint(run.outcome.status, ==, 3);
  wpl_assert_contains(wpl_warnings_of(run.session), "spool was deleted");
}

/* Copied elsewhere, and with nothing in the environment, it uses its own libraries and passes none on. */
static void test_bundle(void) {
  if (!wpl_test_needs("patchelf"))
    return;
  const char *folder = wpl_scratch_folder();
  g_autofree char *warpline = wpl_path_of_program("warpline");
  g_autofree char *probe = wpl_path_of_private("libwarpline-probe.so");
  const char *script =
      "\"$0\" made \"$1\" \"$2\" >&2 && mv made 'moved here' && "
      "env -i 'moved here/warpline' record --no-stacks -o out /bin/sh -c "
      "'grep -o -m 1 \"moved here/lib/libglib\" /proc/$PPID/maps; env | grep ^LD_; \"$0\" many 5' \"$3\"";
  g_auto(WplOutcome) outcome =
      RUN_IN(folder, "sh", "-c", script, g_test_get_filename(G_TEST_DIST, "../build-aux/make-bundle", NULL),
             warpline, probe, SUBJECT);
  g_assert_cmpstr(outcome.out, ==, "moved here/lib/libglib\n");
  wpl_assert_contains(outcome.err, "Recorded 5 events");
}

static void test_status_lines(void) {
  WplRecordStatus sent = {WPL_STAGE_FAILED, 1, 2, 3, 4, 5, -1, (char *)"two\nlines text=%20 \xff"};
  g_autofree char *line = wpl_record_status_format(&sent);
  g_assert_true(strchr(line, '\n')[1] == '\0');
  g_auto(WplRecordStatus) received;
  g_assert_true(wpl_record_status_parse(line, &received));
  g_assert_cmpstr(received.text, ==, sent.text);
  g_assert_true(received.stage == sent.stage && received.copies == 3 && received.percent == -1);
  WplRecordStatus other;
  g_assert_false(wpl_record_status_parse("", &other));
  g_assert_false(wpl_record_status_parse("hello events=1", &other));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/command/bad-input", test_bad_input);
  g_test_add_func("/command/output-names", test_output_names);
  g_test_add_func("/command/parent-of-linked-folder", test_parent_of_linked_folder);
  g_test_add_func("/command/program-is-unchanged", test_program_is_unchanged);
  g_test_add_func("/command/environment", test_environment);
  g_test_add_func("/command/secrets", test_secrets);
  g_test_add_func("/command/output-through-links", test_output_through_links);
  g_test_add_func("/command/status-lines", test_status_lines);
  const WplTest with_nvtx[] = {
      {"/command/status-and-stop", test_status_and_stop},
      {"/command/signals-are-passed-on", test_signals_are_passed_on},
      {"/command/killed-recorder", test_killed_recorder},
      {"/command/deleted-spool", test_deleted_spool},
      {"/command/few-descriptors", test_few_descriptors},
      {"/command/entry-that-never-occurs", test_entry_that_never_occurs},
      {"/command/bundle", test_bundle},
      {"/command/unwritable-session", test_unwritable_session},
      {NULL},
  };
  wpl_add_tests(with_nvtx, WPL_WITHOUT_TOOLKIT);
  return g_test_run();
}
