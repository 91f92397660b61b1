/* Sources are parsed while the program runs. A script stands in for warpline-cc. */
#include "collector/recorded.h"

#include "code/loop-parses.h"
#include "record/sampler/headroom.h"
#include "record/sampler/truncation.h"

/* It notes its priority in `parses`, and tells of a loop that has the file's size as its reason. Field 41 is
 * the scheduling policy, and SCHED_IDLE is 5. */
#define LOG                                                                                                  \
  "file=$2; read -r stat </proc/$$/stat; set -- $stat; [ ${41} = 5 ] && priority=idle || priority=normal\n"  \
  "echo $priority >>\"${file%/*}/parses\"; : >\"${file%/*}/begun\"\n"
#define ANSWER "echo \"[(3, 4, 5, '', '$(wc -c <\"$file\")', 'main')]\"\n"

/* It ends once a parse has begun. */
static const char program[] = "#include <unistd.h>\n"
                              "int main(void) {\n"
                              "  while (access(\"begun\", F_OK) != 0)\n"
                              "    usleep(50000);\n"
                              "}\n";

static const char *build_folder;

static const char *set_up(const char *script) {
  const char *folder = wpl_scratch_folder();
  g_autofree char *helper = g_strconcat("#!/bin/sh\n", script, NULL);
  wpl_scratch_put(folder, "warpline-cc", helper);
  wpl_scratch_put(folder, "main.c", program);
  g_auto(WplOutcome) made = wpl_run_in(
      folder, (const char *[]){"sh", "-c", "chmod +x warpline-cc && ln -s \"$0\"/warpline \"$0\"/lib*.so .",
                               build_folder, NULL});
  g_assert_cmpint(made.status, ==, 0);
  g_setenv("WARPLINE_PROGRAM_DIR", folder, TRUE);
  return folder;
}

static void assert_parses(const char *folder, const char *policies) {
  g_auto(WplOutcome) log = wpl_run_in(folder, (const char *[]){"cat", "parses", NULL});
  g_assert_cmpstr(log.out, ==, policies);
}

static void assert_loops_of(WplLoopParses *parses, const WplCodeFile *file) {
  wpl_loop_parses_start(parses, file, WPL_PARSER_NORMAL);
  const char *reason = NULL;
  g_autoptr(GArray) loops = wpl_loop_parses_wait(parses, file, NULL, &reason);
  g_assert_cmpuint(g_ascii_strtoull(g_array_index(loops, WplSite, 0).reason, NULL, 10), ==,
                   g_bytes_get_size(file->text));
}

static void test_answer_is_kept(void) {
  const char *folder = set_up(LOG ANSWER);
  g_autoptr(WplLoopParses) parses = wpl_loop_parses_new();
  g_autoptr(WplCodeFiles) before = wpl_code_files_new(folder, NULL, FALSE);
  wpl_loop_parses_start(parses, wpl_code_files_find(before, "main.c"), WPL_PARSER_IDLE);
  while (wpl_loop_parses_are_running(parses))
    g_usleep(1000);
  assert_loops_of(parses, wpl_code_files_find(before, "main.c"));
  assert_parses(folder, "idle\n");

  wpl_scratch_put(folder, "main.c", "edited");
  g_autoptr(WplCodeFiles) after = wpl_code_files_new(folder, NULL, FALSE);
  assert_loops_of(parses, wpl_code_files_find(after, "main.c"));
  assert_parses(folder, "idle\nnormal\n");
}

static void test_edit_during_parse(void) {
  const char *folder = set_up(LOG "echo >>\"$file\"\n" ANSWER);
  g_autoptr(WplLoopParses) parses = wpl_loop_parses_new();
  g_autoptr(WplCodeFiles) files = wpl_code_files_new(folder, NULL, FALSE);
  const WplCodeFile *file = wpl_code_files_find(files, "main.c");
  wpl_loop_parses_start(parses, file, WPL_PARSER_NORMAL);
  const char *reason = NULL;
  g_assert_null(wpl_loop_parses_wait(parses, file, NULL, &reason));
  wpl_assert_contains(reason, "was changed");
}

/* The idle parse never ends, and holds a lock for as long as it lives. */
static void test_starved_parse(void) {
  if (!wpl_has_headroom("/")) {
    g_test_skip("This control group has a CPU quota, or memory is short.");
    return;
  }
  const char *folder =
      set_up("exec 9>\"$0.lock\"; flock -n 9\n" LOG "[ $priority = normal ] || exec sleep 1000\n" ANSWER);
  wpl_must_run_in(folder, WPL_WORDS("cc", "-g", "main.c"));
  g_auto(WplRecorded) run = RECORD("--directory", folder, "timeout", "100", "./a.out");
  g_assert_cmpint(run.outcome.status, ==, 0);
  assert_parses(folder, "idle\nnormal\n");
  g_autoptr(GArray) loops = wpl_events_named(run.session, WPL_KINDS(WPL_KIND_LOOP), "main_loop_0");
  g_assert_cmpuint(loops->len, >, 0);
  WplId site = wpl_session_label(run.session, g_array_index(loops, WplEvent, 0).label)->site;
  g_assert_cmpuint(g_ascii_strtoull(wpl_session_site(run.session, site)->reason, NULL, 10), ==,
                   strlen(program));
  g_auto(WplOutcome) gone =
      wpl_run_in(folder, (const char *[]){"flock", "-w", "100", "warpline-cc.lock", "true", NULL});
  g_assert_cmpint(gone.status, ==, 0);
}

static void test_truncated_module(void) {
  const char *path = wpl_scratch_file("module", "code", -1);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  wpl_survive_truncated_files();
  g_assert_no_errno(truncate(path, 0));
  g_assert_cmpint(*g_mapped_file_get_contents(file), ==, 0);
}

static gboolean has_headroom_with(const char *name, const char *text) {
  const char *root = wpl_scratch_folder();
  wpl_scratch_put(root, "proc/meminfo", "MemFree: 1 kB\nMemAvailable:   9000000 kB\n");
  wpl_scratch_put(root, "proc/self/cgroup", "2:memory:/job\n1:cpu,cpuacct:/job\n0::/job/step\n");
  wpl_scratch_put(root, "sys/fs/cgroup/job/memory.current", "7000000000\n");
  wpl_scratch_put(root, name, text);
  return wpl_has_headroom(root);
}

static void test_headroom(void) {
  g_assert_true(has_headroom_with("sys/fs/cgroup/job/step/cpu.max", "max 100000\n"));
  g_assert_false(has_headroom_with("sys/fs/cgroup/job/step/cpu.max", "800000 100000\n"));
  g_assert_true(has_headroom_with("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n"));
  g_assert_false(has_headroom_with("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n"));
  g_assert_true(has_headroom_with("sys/fs/cgroup/job/memory.max", "16000000000\n"));
  g_assert_false(has_headroom_with("sys/fs/cgroup/job/memory.max", "8000000000\n"));
  g_assert_false(has_headroom_with("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000000000\n"));
  g_assert_false(has_headroom_with("proc/meminfo", "MemAvailable: 1000000 kB\n"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  build_folder = g_intern_string(g_getenv("WARPLINE_PROGRAM_DIR"));
  g_test_add_func("/lookahead/answer-is-kept", test_answer_is_kept);
  g_test_add_func("/lookahead/edit-during-parse", test_edit_during_parse);
  g_test_add_func("/lookahead/starved-parse", test_starved_parse);
  g_test_add_func("/lookahead/headroom", test_headroom);
  g_test_add_func("/lookahead/truncated-module", test_truncated_module);
  return g_test_run();
}
