/* What instrumented programs leave in a session. */
#include "scopes.h"

#include "base/paths.h"
#include "session/cursor.h"
#include "support/open.h"

#include <signal.h>
#include <sqlite3.h>

/* A probe that is built with AddressSanitizer loads only into programs that are. */
#ifdef __SANITIZE_ADDRESS__
#define SANITIZER "-fsanitize=address"
#else
#define SANITIZER "-g"
#endif

#define RECORD(...) record((const char *const[]){__VA_ARGS__, NULL})

static WplSession *record(const char *const *command) {
  const char *program = wpl_scratch_path("program");
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)command);
  g_strv_builder_add_many(builder, SANITIZER, "-o", program, NULL);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  wpl_must_run_in(NULL, (const char *const *)argv);
  return wpl_record_program(program);
}

static const char *file_of(WplSession *session, const char *name) {
  return wpl_session_source(session, wpl_scope_total(session, name).site->source)->path;
}

static void test_long_jumps(void) {
  g_autoptr(WplSession) session = RECORD("warpline", "cc", "gcc", "-O2", wpl_test_program("long-jumps.c"));
  wpl_assert_scope(session, "fail", 5, 0);
  wpl_assert_scope(session, "lands_in_own_loop_loop_0", 1, 3);
  int64_t left_at = 0;
  g_autoptr(WplCursor) cursor =
      wpl_cursor_new(session, &(WplQuery){WPL_ALL_TIME, .kinds = WPL_KINDS_SCOPES}, NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;) {
    const WplLabel *label = wpl_session_label(session, event->label);
    g_assert_false(label->flags & WPL_LABEL_UNFINISHED);
    if (label->flags != 0)
      continue;
    if (g_str_equal(label->name, "fail") || g_str_equal(label->name, "afterwards") ||
        g_str_equal(label->name, "attempt"))
      g_assert_cmpint(event->start, >=, left_at);
    if (g_str_equal(label->name, "fail"))
      left_at = event->end;
    if (g_str_equal(label->name, "afterwards"))
      g_assert_cmpint(wpl_scope_total(session, "jumps_from_own_loop_loop_0").longest, <,
                      wpl_scope_total(session, "jumps_from_own_loop").longest - wpl_event_duration(event));
  }
}

static void test_c(void) {
  g_autoptr(WplSession) session = RECORD("warpline", "cc", "gcc", "-O2", wpl_test_program("shapes.c"));
  g_assert_cmpint(wpl_session_info(session)->exit_status, ==, 7); /* the program's errno */
  wpl_assert_scope(session, "main", 1, 0);
  wpl_assert_scope(session, "leaves_early_loop_0", 1, 5);
  static const int iterations[] = {3, 3, 2, 7, 3};
  for (guint i = 0; i < G_N_ELEMENTS(iterations); i++) {
    g_autofree char *name = g_strdup_printf("jumps_loop_%u", i);
    wpl_assert_scope(session, name, 1, iterations[i]);
  }
  wpl_assert_scope(session, "macros_loop_0", 1, 3);
  wpl_assert_scope(session, "macros_loop_3", 1, 2);
  wpl_assert_scope(session, "macros_loop_4", 1, 5);
  wpl_assert_scope(session, "bails_out", 1, 0);
  wpl_assert_scope(session, "depth", 601, 0);
  wpl_assert_scope(session, "header_place_loop_0", 2, 2);
  g_assert_true(g_str_has_suffix(file_of(session, "header_place"), "programs/shapes.h"));
  const WplSite *site = wpl_scope_total(session, "leaves_early_loop_0").site;
  g_assert_cmpstr(site->function, ==, "leaves_early");
  g_assert_cmpuint(site->line, ==, 18);
  g_assert_cmpuint(site->last_line, ==, 22);
  g_assert_cmpuint(wpl_scope_total(session, "main").flags, ==, 0);
}

static void test_cxx(void) {
  g_autoptr(WplSession) session =
      RECORD("warpline", "cc", "g++", "-std=c++17", "-O2", "-flto", wpl_test_program("shapes.cpp"));
  wpl_assert_scope(session, "geometry::Stack::Stack", 2, 0);
  wpl_assert_scope(session, "geometry::Stack::operator()_loop_0", 2, 7);
  wpl_assert_scope(session, "count_up_loop_0", 1, 4);
  wpl_assert_scope(session, "throws_loop_0", 1, 5);
  wpl_assert_scope(session, "test_lambdas_lambda_0_loop_0", 2, 3);
  wpl_assert_scope(session, "test_lambdas_loop_0", 1, 2);
  wpl_assert_scope(session, "test_lambdas::Local::run", 1, 0);
}

static void test_openmp(void) {
  g_autoptr(WplSession) session =
      RECORD("warpline", "cc", "g++", "-O2", "-fopenmp", wpl_test_program("parallel.cpp"));
  wpl_assert_scope(session, "main_loop_0", 1, 8);
  wpl_assert_scope(session, "main_loop_1", 8, 400);
  wpl_assert_scope(session, "main_loop_2", 1, 0);
  wpl_assert_scope(session, "main_loop_4", 3, 30);
  wpl_assert_scope(session, "main_loop_5", 1, 50);
  wpl_assert_scope(session, "main_loop_6", 1, 0);
}

static void test_hot_scopes_are_folded(void) {
  g_autoptr(WplSession) session =
      RECORD("warpline", "cc", "gcc", "-O2", "-pthread", wpl_test_program("hot.c"));
  wpl_assert_scope(session, "work_loop_0", 2, 400000);
  wpl_assert_scope(session, "short_sum", 400000, 0);
  g_assert_cmpint(wpl_scope_total(session, "short_sum_loop_0").iterations, ==, 1200000);
  g_assert_cmpint(wpl_scope_total(session, "short_sum").events, <, 40000);
  g_assert_true(wpl_scope_total(session, "short_sum").flags & WPL_LABEL_FOLDED);
  wpl_assert_scope(session, "sometimes_long", 100001, 0);
  g_assert_cmpint(wpl_scope_total(session, "sometimes_long").longest, >=, 2000000);
  wpl_assert_scope(session, "fibonacci", 1028457, 0);
  g_assert_cmpint(wpl_scope_total(session, "fibonacci").events, <, 100000);
  wpl_assert_scope(session, "nest_loop_0", 1, 100);
  const char *warnings = wpl_warnings_of(session);
  g_assert_true(g_regex_match_simple("folded into counts.*short_sum", warnings, 0, 0));
  g_assert_true(g_regex_match_simple("skipped.*: gauss, tiny, nest_loop_1, dot", warnings, 0, 0));
  g_assert_true(wpl_session_warning(session, 1)->is_note && wpl_session_warning(session, 2)->is_note);
}

static void test_killed_and_forked(void) {
  const char *source = wpl_scratch_file("killed.c",
                                        "#include <signal.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n"
                                        "#include <unistd.h>\n"
                                        "static void hot(int really) { if (really) sync(); }\n"
                                        "int main(void) {\n"
                                        "  for (int i = 0; i < 1000; i++) hot(0);\n"
                                        "  if (fork() == 0) { hot(0); exit(0); }\n"
                                        "  wait(0);\n"
                                        "  while (hot(0), usleep(300) == 0) break;\n"
                                        "  for (;;) raise(SIGKILL);\n"
                                        "}\n",
                                        -1);
  g_autoptr(WplSession) session = RECORD("warpline", "cc", "gcc", source);
  g_assert_cmpint(wpl_session_info(session)->exit_status, ==, 128 + SIGKILL);
  wpl_assert_scope(session, "hot", 1002, 0);
  wpl_assert_scope(session, "main", 1, 0);
  g_assert_cmpuint(wpl_scope_total(session, "main_loop_2").flags, ==, WPL_LABEL_UNFINISHED);
}

static void test_by_hand(void) {
  g_autofree char *include = g_test_build_filename(G_TEST_DIST, "..", "collector", "include", NULL);
  g_autoptr(WplSession) session =
      RECORD("gcc", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", include, wpl_test_program("by-hand.c"));
  wpl_assert_scope(session, "all of it", 1, 0);
  wpl_assert_scope(session, "histogram", 1, 0);
  wpl_assert_scope(session, "pixels", 1, 8);
  const WplSite *site = wpl_scope_total(session, "pixels").site;
  g_assert_cmpint(site->dependency, ==, WPL_DEPENDENCY_SCATTER);
  g_assert_cmpstr(site->variable, ==, "count");
  g_assert_cmpuint(site->last_line, ==, 11);
}

static void test_start_in_running_process(void) {
  const char *program = wpl_scratch_path("program"), *library = wpl_scratch_path("library.so");
  const char *first = wpl_scratch_path("first.warpline"), *second = wpl_scratch_path("second.warpline");
  g_autofree char *collector = wpl_path_of_program("libwarpline-collector.so.0");
  wpl_must_run("warpline", "cc", "gcc", "-O2", "-flto", "-ffunction-sections", "-Wl,--gc-sections", "-s",
               SANITIZER, wpl_test_program("late-start.c"), "-o", program, "-ldl");
  wpl_must_run("warpline", "cc", "gcc", "-shared", "-fPIC", "-o", library,
               wpl_scratch_file("library.c",
                                "int usleep(unsigned);\n"
                                "static void hot(int really) { if (really) usleep(1); }\n"
                                "void in_library(void) { for (int i = 0; i < 999; i++) hot(0); }\n",
                                -1));
  wpl_must_run(program, collector, library, first, second);

  g_autoptr(WplSession) early = wpl_must_open(first);
  wpl_assert_scope(early, "work_loop_0", 1, 2);
  g_autoptr(WplSession) late = wpl_must_open(second);
  wpl_assert_scope(late, "work_loop_0", 1, 8);
  wpl_assert_scope(late, "in_library_loop_0", 1, 999);
  wpl_assert_scope(late, "hot", 999, 0);
}

static void test_gpu_coder(void) {
  if (*WPL_CUDA_INCLUDE == '\0') {
    g_test_skip("there is no CUDA toolkit, which has NVTX's headers");
    return;
  }
  /* As MATLAB's folder is, this one is known to the compiler alone. */
  g_autofree char *matlab = g_path_get_dirname(wpl_scratch_file(
      "tmwtypes.h", "typedef double real_T; typedef int int32_T; typedef unsigned char uint8_T;\n", -1));
  g_autoptr(WplSession) session = RECORD("g++", "-x", "c++", "-I", matlab, "-I", WPL_CUDA_INCLUDE,
                                         wpl_test_program("generated.cu"), "-ldl");
  g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_RUNS), ==, 2);
  g_assert_cmpstr(wpl_session_run_mark(session, 2)->name, ==, "equalize");
  wpl_assert_scope(session, "equalize", 2, 0);
  wpl_assert_scope(session, "tally", 2, 0);
  wpl_assert_scope(session, "tally_loop_0", 2, 1000);
  g_assert_true(g_str_has_suffix(file_of(session, "tally_loop_0"), "generated.cu"));

  const WplSite *counted = wpl_scope_total(session, "tally_loop_0").site;
  g_assert_cmpint(counted->dependency, ==, WPL_DEPENDENCY_SCATTER);
  g_assert_cmpstr(counted->variable, ==, "hist");
  g_assert_cmpuint(counted->line, ==, 19);
  g_assert_cmpuint(counted->last_line, ==, 21);
  const WplSite *open_ended = wpl_scope_total(session, "equalize_whileloop_0").site;
  g_assert_cmpint(open_ended->dependency, ==, WPL_DEPENDENCY_RECURRENCE);
  g_assert_cmpuint(open_ended->line, ==, 34);
}

static void test_imported_gpu_coder(void) {
  const char *trace = wpl_scratch_path("trace.sqlite"), *path = wpl_scratch_path("imported.warpline");
  sqlite3 *database = NULL;
  g_assert_cmpint(sqlite3_open(trace, &database), ==, SQLITE_OK);
  g_assert_cmpint(
      sqlite3_exec(
          database,
          "CREATE TABLE StringIds (id, value);"
          "CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid);"
          "INSERT INTO NVTX_EVENTS VALUES (10, 90, 59, '#entryPointFcn#tally#/elsewhere/generated.cu#17', 1),"
          "(20, 80, 59, '#loop#tally_loop_0##18#500', 1);",
          NULL, NULL, NULL),
      ==, SQLITE_OK);
  sqlite3_close(database);
  wpl_must_run("warpline", "import", trace, "--source-dir", wpl_test_program("."), "-o", path);
  g_autoptr(WplSession) session = wpl_must_open(path);
  g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_RUNS), ==, 1);
  g_assert_cmpint(wpl_scope_total(session, "tally_loop_0").site->dependency, ==, WPL_DEPENDENCY_SCATTER);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/recording/c", test_c);
  g_test_add_func("/recording/c++", test_cxx);
  g_test_add_func("/recording/openmp", test_openmp);
  g_test_add_func("/recording/folded", test_hot_scopes_are_folded);
  g_test_add_func("/recording/killed-and-forked", test_killed_and_forked);
  g_test_add_func("/recording/by-hand", test_by_hand);
  g_test_add_func("/recording/gpu-coder", test_gpu_coder);
  g_test_add_func("/recording/imported-gpu-coder", test_imported_gpu_coder);
  g_test_add_func("/recording/late-start", test_start_in_running_process);
  g_test_add_func("/recording/long-jumps", test_long_jumps);
  return g_test_run();
}
