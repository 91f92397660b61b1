#include "base/paths.h"
#include "base/text.h"
#include "collector/recorded.h"
#include "record/status.h"
#include "remote/server.h"

#include <glib/gstdio.h>
#include <pty.h>
#include <sys/wait.h>

#define REMOTE "--remote", WPL_TEST_HOST
#define SHELL_IN(folder, ...) wpl_run_in(folder, (const char *[]){"sh", "-ec", __VA_ARGS__, NULL})

static const char *subject, *home, *project;
static char *warpline;

static void must_run(const char *folder, const char *script) {
  g_auto(WplOutcome) outcome = SHELL_IN(folder, script, "sh", subject, warpline);
  g_assert_cmpstr(outcome.err, ==, "");
  g_assert_cmpint(outcome.status, ==, 0);
}

static void set_up(const char *shell, gboolean has_warpline) {
  home = wpl_server_reset(shell);
  project = wpl_scratch_path("my project");
  g_assert_no_errno(g_mkdir(project, 0700));
  must_run(project, "cp \"$1\" echo");
  if (has_warpline)
    must_run(home, "ln -s \"$2\" bin/warpline");
}

static void assert_cleaned_up(void) {
  g_auto(WplOutcome) left = SHELL_IN(home, "ls -A .cache/warpline");
  g_assert_cmpstr(left.out, ==, "");
}

static void assert_refused(int status, const char *message, const char *const *words) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "warpline", "record", NULL);
  g_strv_builder_addv(builder, (const char **)words);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  g_auto(WplOutcome) outcome = wpl_run_in(project, (const char *const *)argv);
  wpl_assert_contains(outcome.err, message);
  g_assert_cmpint(outcome.status, ==, status);
  must_run(project, "[ \"$(ls -A)\" = echo ]");
}
#define ASSERT_REFUSED(status, message, ...)                                                                 \
  assert_refused(status, message, (const char *[]){__VA_ARGS__, NULL})

static void test_arguments(void) {
  const char *shells[] = {"sh", "bash", "tcsh"};
  for (size_t i = 0; i < G_N_ELEMENTS(shells); i++) {
    g_autofree char *shell = g_find_program_in_path(shells[i]);
    if (shell == NULL)
      continue;
    set_up(shell, TRUE);
    g_auto(WplRecorded) recorded = RECORD(REMOTE, "--directory", project, "--env", "GREETING=$HOME's", "--",
                                          "./echo", "", "a b", "it's \"so\"", "$(id) `id` !! * ~ #",
                                          "two\nlines\n", "\\n\\c\\0101 %s", "é\xff\x01", "--remote");
    g_assert_cmpstr(
        recorded.outcome.out, ==,
        "[][a b][it's \"so\"][$(id) `id` !! * ~ #][two\nlines\n][\\n\\c\\0101 %s][é\xff\x01][--remote]"
        "[$HOME's]\n");
    g_assert_cmpint(recorded.outcome.status, ==, 3);
    g_assert_null(strstr(recorded.outcome.err, "session.warpline"));
    g_assert_cmpuint(wpl_server_count_logins(), ==, 1);
    assert_cleaned_up();
  }
}

static void test_bundle(void) {
  set_up("sh", FALSE);
  must_run(home, "printf '#!/bin/sh\\necho warpline 0.0.1\\n' >bin/warpline; chmod +x bin/warpline");
  g_auto(WplRecorded) recorded = RECORD(REMOTE, "--entry", "main", "--", subject, "a b");
  g_assert_cmpuint(wpl_count_named(recorded.session, WPL_KIND_FUNCTION, "main"), ==, 1);
  wpl_assert_whole(recorded.session);
  const WplInfo *info = wpl_session_info(recorded.session);
  g_autofree char *command = wpl_shell_join((const char *[]){subject, "a b", NULL});
  g_autofree char *here = g_get_current_dir();
  g_assert_cmpstr(info->command, ==, command);
  g_assert_cmpstr(info->directory, ==, here);
  g_assert_cmpstr(info->options, ==, "--entry main --remote " WPL_TEST_HOST);
  g_assert_cmpstr(info->entry, ==, "main");
  assert_cleaned_up();
}

static void test_other_processor(void) {
  set_up("sh", FALSE);
  must_run(home, "[ $(uname -m) = aarch64 ] && other=x86_64 || other=aarch64\n"
                 "printf '#!/bin/sh\\necho %s\\n' $other >bin/uname; chmod +x bin/uname");
  ASSERT_REFUSED(1, "is not built for the processor", REMOTE, "./echo");
  must_run(home, "printf '#!/bin/sh\\necho riscv64\\n' >bin/uname; chmod +x bin/uname");
  ASSERT_REFUSED(1, "warpline/bundles/riscv64", REMOTE, "./echo");
  must_run(NULL, "b=$XDG_DATA_HOME/warpline/bundles/riscv64; mkdir -p \"$b/lib\"; cd \"$b\"\n"
                 "printf '#!/bin/sh\\nexit 1\\n' >warpline; chmod +x warpline; : >libwarpline-probe.so");
  ASSERT_REFUSED(1, "does not run there", REMOTE, "./echo");
  must_run(
      NULL,
      "ln -sf \"$2\" \"$(dirname \"$2\")/libwarpline-probe.so\" \"$XDG_DATA_HOME/warpline/bundles/riscv64\"");
  g_auto(WplRecorded) recorded = RECORD(REMOTE, "--", subject);
  g_assert_cmpuint(wpl_count_named(recorded.session, WPL_KIND_FUNCTION, "main"), ==, 1);
  assert_cleaned_up();
}

static void test_deploy(void) {
  set_up("sh", TRUE);
  must_run(project,
           "mkdir -p data/deep; echo 1 >data/deep/a; echo 2 >../above; echo 3 >'-odd \\n'; echo 4 >stays\n"
           "ln -s ../stays data/link");
  const char *outside = wpl_scratch_file("outside", "5\n", -1);
  g_auto(WplRecorded) recorded =
      RECORD(REMOTE, "--directory", project, "--deploy", "data/", "--deploy", "../above", "--deploy=-odd \\n",
             "--deploy", outside, "--", "sh", "-c",
             "cat data/deep/a ../above ./-odd* data/link outside; [ ! -e stays ]");
  g_assert_cmpstr(recorded.outcome.out, ==, "1\n2\n3\n4\n5\n");
  g_assert_cmpint(recorded.outcome.status, ==, 0);
  wpl_assert_contains(wpl_session_info(recorded.session)->options, "--deploy data/ --deploy ../above");
  assert_cleaned_up();
}

static void test_results_are_kept(void) {
  set_up("sh", TRUE);
  must_run(project, "mkdir data; echo 1 >data/read; echo 2 >data/changed; chmod a-w data");
  must_run(home, "mkdir older; echo 3 >older/moved");
  g_auto(WplRecorded) recorded = RECORD(REMOTE, "--directory", project, "--deploy", "data", "--", "sh", "-c",
                                        "echo 4 1<>data/changed; echo 5 >'new one'; mv ~/older .");
  must_run(project, "chmod u+w data");
  g_auto(WplOutcome) left =
      SHELL_IN(home, "cd .cache/warpline/*; ls -A; cd \"files$0\"; grep -r . | sort", project);
  g_assert_cmpstr(left.out, ==, "files\ndata/changed:4\nnew one:5\nolder/moved:3\n");
  wpl_assert_contains(recorded.outcome.err, "The files that the program wrote are in " WPL_TEST_HOST ":/");
  wpl_assert_contains(wpl_warnings_of(recorded.session), "/my project.");
}

/* The program looks for its own variable in the recorder's command line, and in the recording's folder. */
static void test_secrets(void) {
  set_up("sh", TRUE);
  g_setenv(WPL_SETTINGS_VARIABLE, "HF_TOKEN=hush-there", TRUE);
  g_auto(WplRecorded) recorded =
      RECORD(REMOTE, "--", "sh", "-c",
             "echo $HF_TOKEN; echo $HF_TOKEN | grep -rls -D skip -f - /proc/$PPID/cmdline ~/.cache/warpline",
             "--token=hush-too");
  g_unsetenv(WPL_SETTINGS_VARIABLE);
  g_assert_cmpstr(recorded.outcome.out, ==, "hush-there\n");
  g_assert_cmpstr(wpl_session_info(recorded.session)->environment, ==, "'HF_TOKEN=<hidden>'");
  g_auto(WplOutcome) found = wpl_run("grep", "-c", "hush-", wpl_session_path(recorded.session));
  g_assert_cmpstr(found.out, ==, "0\n");
}

static void test_folder_there(void) {
  set_up("sh", TRUE);
  must_run(home, "mkdir only-there; cp \"$1\" only-there/program");
  g_auto(WplRecorded) recorded = RECORD(REMOTE, "--directory", "only-there", "--", "./program");
  g_assert_cmpint(recorded.outcome.status, ==, 3);
  g_assert_cmpstr(wpl_session_info(recorded.session)->directory, ==, "only-there");
}

static const WplSite *loop_named(WplSession *session, const char *name, WplEvent *event) {
  g_autoptr(GArray) loops = wpl_events_named(session, WPL_KINDS(WPL_KIND_LOOP), name);
  g_assert_cmpuint(loops->len, >, 0);
  *event = g_array_index(loops, WplEvent, 0);
  return wpl_session_site(session, wpl_session_label(session, event->label)->site);
}

/* Both machines have nap.c. The path of main.c is right only as seen from --directory, which stays here. */
static void test_loops_of_local_source(void) {
  set_up("sh", TRUE);
  wpl_scratch_put(project, "src/main.c",
                  "void nap(void);\nint main(void) {\n  for (int i = 0; i < 2; i++)\n    nap();\n}\n");
  wpl_scratch_put(project, "nap.c",
                  "#include <unistd.h>\nvoid nap(void) {\n  for (int i = 0; i < 0; i++)\n    continue;\n"
                  "  for (int i = 0; i < 2; i++)\n    usleep(100000);\n}\n");
  must_run(project, "cc -g -c nap.c; cc -g -fdebug-prefix-map=\"$PWD\"=. src/main.c nap.o -o naps");
  g_auto(WplRecorded) recorded = RECORD(REMOTE, "--directory", project, "--", "./naps");
  WplEvent outer, inner;
  const WplSite *local = loop_named(recorded.session, "main_loop_0", &outer);
  g_assert_cmpstr(wpl_session_source(recorded.session, local->source)->path, ==, "src/main.c");
  g_assert_true(local->line == 3 && local->last_line == 4);
  g_assert_cmpint(local->dependency, !=, WPL_DEPENDENCY_NOT_ANALYSED);
  g_assert_cmpuint(loop_named(recorded.session, "nap_loop_1", &inner)->line, ==, 5);
  g_assert_true(outer.start <= inner.start && inner.end <= outer.end);
  g_autoptr(GArray) mains = wpl_events_named(recorded.session, WPL_KINDS(WPL_KIND_FUNCTION), "main");
  for (guint i = 1; i < mains->len; i++)
    g_assert_cmpint(g_array_index(mains, WplEvent, i - 1).end, <=, g_array_index(mains, WplEvent, i).start);
  g_assert_null(strstr(wpl_warnings_of(recorded.session), "was changed"));

  must_run(project, "touch -d '1 minute' src/main.c");
  g_auto(WplRecorded) edited = RECORD(REMOTE, "--directory", project, "--", "./naps");
  wpl_assert_contains(wpl_warnings_of(edited.session), "main.c was changed after the program was built");

  must_run(project, "cc src/main.c nap.o -o naps");
  g_auto(WplRecorded) without_lines = RECORD(REMOTE, "--directory", project, "--", "./naps");
  g_assert_cmpint(without_lines.outcome.status, ==, 0);
  g_assert_null(strstr(without_lines.outcome.err, "CRITICAL"));
}

/* The program calls its source "elsewhere/echo-subject.c", which the recorder there cannot find. */
static void test_sources(void) {
  set_up("sh", TRUE);
  must_run(project, "mkdir elsewhere; echo only here >elsewhere/echo-subject.c");
  g_auto(WplRecorded) recorded = RECORD(REMOTE, "--directory", project, "--", "./echo");
  g_autoptr(GBytes) text = wpl_session_source_text(recorded.session, 1);
  g_assert_cmpstr(wpl_session_source(recorded.session, 1)->path, ==, "elsewhere/echo-subject.c");
  g_assert_cmpmem(g_bytes_get_data(text, NULL), g_bytes_get_size(text), "only here\n", 10);
  g_auto(WplRecorded) without = RECORD(REMOTE, "--directory", project, "--no-sources", "--", "./echo");
  g_assert_null(wpl_session_source_text(without.session, 1));
}

static void test_input_and_status_255(void) {
  set_up("sh", TRUE);
  const char *script = "echo input | \"$0\" record --remote $1 -- sh -c 'cat; echo complaint >&2; exit 255'";
  g_auto(WplOutcome) outcome = SHELL_IN(project, script, warpline, WPL_TEST_HOST);
  g_assert_cmpstr(outcome.out, ==, "input\n");
  g_assert_true(g_str_has_prefix(outcome.err, "complaint\n"));
  g_assert_cmpint(outcome.status, ==, 255);
  must_run(project, "[ -f sh-1.warpline ]");
}

static void read_until(int fd, GString *text, const char *part) {
  for (char byte; strstr(text->str, part) == NULL; g_string_append_c(text, byte))
    if (read(fd, &byte, 1) != 1)
      g_error("“%s” is not in “%s”", part, text->str);
}

/* Runs `script` on a terminal until the program has printed, then sends a signal or types Ctrl+C. */
static int interrupt(const char *script, int signal_number) {
  int terminal;
  pid_t pid = forkpty(&terminal, NULL, NULL, NULL);
  if (pid == 0) {
    signal(SIGINT, SIG_DFL);
    if (chdir(project) == 0)
      execlp("sh", "sh", "-c", script, warpline, NULL);
    _exit(127);
  }
  g_autoptr(GString) shown = g_string_new(NULL);
  read_until(terminal, shown, "[wait][]");
  g_assert_true(signal_number != 0 ? kill(pid, signal_number) == 0 : write(terminal, "\003", 1) == 1);
  if (signal_number != SIGKILL)
    read_until(terminal, shown, "Recorded 1 event");
  int status;
  waitpid(pid, &status, 0);
  close(terminal);
  return WEXITSTATUS(status);
}
#define RECORD_THERE "exec \"$0\" record --no-stacks --force -o out.warpline --remote " WPL_TEST_HOST

static void test_ctrl_c(void) {
  set_up("sh", TRUE);
  g_assert_cmpint(interrupt(RECORD_THERE " ./echo wait", 0), ==, 128 + SIGINT);
  /* With a pipe for input there is no terminal there. bash waits for its child, and goes on unless it got the
   * signal too by then. It stops the recorder, so that it cannot be that which passes the signal on. */
  const char *script = "mkfifo pipe; " RECORD_THERE " --deploy echo bash -c "
                       "'trap \"kill -CONT $PPID\" EXIT; kill -STOP $PPID; ./echo wait; exit 9' <>pipe";
  g_assert_cmpint(interrupt(script, 0), ==, 128 + SIGINT);
  assert_cleaned_up();
}

/* The program counts its SIGINTs, until a SIGUSR1 has gone the way that a second one would. */
static void test_ctrl_c_arrives_once(void) {
  set_up("sh", TRUE);
  wpl_scratch_put(project, "count",
                  "n=0; trap 'n=$((n + 1))' INT; trap 'exit $n' USR1\n"
                  "kill -STOP $PPID; ./echo wait; kill -CONT $PPID\n"
                  "sleep .2; kill -USR1 $PPID; for i in $(seq 1200); do sleep .1; done\n");
  g_assert_cmpint(interrupt("mkfifo pipe; " RECORD_THERE " bash count <>pipe", 0), ==, 1);
}

static void test_signal_is_passed_on(void) {
  set_up("sh", TRUE);
  g_assert_cmpint(interrupt(RECORD_THERE " ./echo wait </dev/null", SIGINT), ==, 128 + SIGINT);
}

static void test_two_at_once(void) {
  set_up("sh", TRUE);
  must_run(project, "for i in 1 2; do \"$2\" record --remote " WPL_TEST_HOST " sh -c "
                    "'touch ~/$0; until [ -f ~/1 ] && [ -f ~/2 ]; do sleep .1; done' $i 2>/dev/null & done\n"
                    "wait; [ \"$(ls -A | xargs)\" = 'echo sh-1.warpline sh-2.warpline' ]");
}

static void test_stop(void) {
  set_up("sh", TRUE);
  g_assert_cmpint(interrupt(RECORD_THERE " --status-fd 3 ./echo wait 3>status </dev/null", SIGTERM), ==,
                  128 + SIGTERM);
  g_auto(WplOutcome) stages = SHELL_IN(project, "cut -d' ' -f1 status | uniq | xargs; tail -1 status");
  g_assert_true(g_str_has_prefix(stages.out, "connecting deploying recording stopping "));
  wpl_assert_contains(stages.out, "fetching writing done\n");
  g_auto(WplRecordStatus) last = {0};
  g_assert_true(wpl_record_status_parse(strchr(stages.out, '\n') + 1, &last));
  g_assert_true(g_str_has_suffix(last.text, "/my project/out.warpline"));
  g_assert_cmpint(last.events, >, 0);
  assert_cleaned_up();
}

static void wait_for_session_there(void) {
  must_run(
      home,
      "for i in $(seq 600); do [ -f .cache/warpline/*/session.warpline ] && exit; sleep .1; done; false");
}

static void test_connection_breaks(void) {
  set_up("sh", TRUE);
  ASSERT_REFUSED(1, "What was recorded is in " WPL_TEST_HOST ":/", REMOTE, "sh", "-c",
                 "kill $CONNECTION_PID; exec sleep 120");
  wait_for_session_there();
}

static void test_killed_here(void) {
  set_up("sh", TRUE);
  interrupt("mkfifo pipe; " RECORD_THERE " ./echo wait <>pipe", SIGKILL);
  wait_for_session_there();
}

static void test_fetch_fails(void) {
  set_up("sh", TRUE);
  const char *faults[] = {"head -c 999 \"$1\"", "tr '\\0' x <\"$1\""};
  for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
    g_autofree char *script = g_strdup_printf(
        "cat >bin/new <<'END'\n#!/bin/sh\ncase $1 in *.warpline) %s ;; *) exec /bin/cat \"$@\" ;; esac\nEND\n"
        "chmod +x bin/new; mv bin/new bin/cat",
        faults[i]);
    must_run(home, script);
    ASSERT_REFUSED(3, "The session is not lost. It is at " WPL_TEST_HOST ":/", REMOTE, "./echo");
    must_run(home, "\"$2\" report .cache/warpline/*/session.warpline >/dev/null; rm -r .cache");
  }
}

static void test_refusals(void) {
  set_up("sh", TRUE);
  ASSERT_REFUSED(2, "is not a host", "--remote=-v", "./echo");
  ASSERT_REFUSED(2, "is not a host", "--remote=", "./echo");
  ASSERT_REFUSED(2, "Name that with --remote", "--deploy", "echo", "./echo");
  ASSERT_REFUSED(2, "Cannot deploy “missing”", REMOTE, "--deploy", "missing", "./echo");
  ASSERT_REFUSED(1, "missing", REMOTE, "-o", "missing/out.warpline", "./echo");
  g_assert_cmpuint(wpl_server_count_logins(), ==, 0);
  ASSERT_REFUSED(1, "Cannot connect to", "--remote", "no-such-user@" WPL_TEST_HOST, "./echo");
  ASSERT_REFUSED(127, "On " WPL_TEST_HOST ": Cannot find the program", REMOTE, "./missing");
  assert_cleaned_up();
  set_up("false", TRUE);
  ASSERT_REFUSED(1, "Cannot run commands on", REMOTE, "./echo");
}

static void test_doctor(void) {
  set_up("sh", TRUE);
  g_auto(WplOutcome) outcome = wpl_run("warpline", "doctor", REMOTE, "--format", "json");
  g_assert_true(g_str_has_prefix(outcome.out, "{"));
  /* The PATH there has no nvcc, unless that is the system's. */
  if (!g_file_test("/usr/bin/nvcc", G_FILE_TEST_EXISTS))
    wpl_assert_contains(outcome.out, "nvcc is not on the PATH");
  g_assert_cmpuint(wpl_server_count_logins(), ==, 1);
  assert_cleaned_up();
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  subject = wpl_beside_test("echo-subject");
  warpline = wpl_path_of_program("warpline");
  g_setenv("XDG_DATA_HOME", wpl_scratch_path("data"), TRUE);
  wpl_add_tests((const WplTest[]){{"/remote/arguments", test_arguments},
                                  {"/remote/bundle", test_bundle},
                                  {"/remote/other-processor", test_other_processor},
                                  {"/remote/deploy", test_deploy},
                                  {"/remote/results-are-kept", test_results_are_kept},
                                  {"/remote/secrets", test_secrets},
                                  {"/remote/folder-there", test_folder_there},
                                  {"/remote/sources", test_sources},
                                  {"/remote/loops-of-local-source", test_loops_of_local_source},
                                  {"/remote/input-and-status-255", test_input_and_status_255},
                                  {"/remote/ctrl-c", test_ctrl_c},
                                  {"/remote/ctrl-c-arrives-once", test_ctrl_c_arrives_once},
                                  {"/remote/signal-is-passed-on", test_signal_is_passed_on},
                                  {"/remote/two-at-once", test_two_at_once},
                                  {"/remote/stop", test_stop},
                                  {"/remote/connection-breaks", test_connection_breaks},
                                  {"/remote/killed-here", test_killed_here},
                                  {"/remote/fetch-fails", test_fetch_fails},
                                  {"/remote/refusals", test_refusals},
                                  {"/remote/doctor", test_doctor},
                                  {NULL}},
                wpl_server_start());
  return g_test_run();
}
