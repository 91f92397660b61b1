#include "code/loop-notes.h"
#include "code/parser-process.h"
#include "support/process.h"
#include "support/scratch.h"

#include <glib/gstdio.h>

#define LONG_ENOUGH_S 300

/* Why there are no loops, with this script for warpline-cc. */
static const char *reason_with(const char *script) {
  const char *folder = wpl_scratch_folder();
  g_autofree char *helper = g_build_filename(folder, "warpline-cc", NULL);
  if (script != NULL) {
    g_autofree char *text = g_strconcat("#!/bin/sh\n", script, NULL);
    wpl_scratch_put(folder, "warpline-cc", text);
    g_chmod(helper, 0700);
  }
  g_setenv("WARPLINE_PROGRAM_DIR", folder, TRUE);
  const char *reason = NULL;
  g_autoptr(GArray) loops = wpl_source_loops("/main.cu", WPL_PARSER_NORMAL, NULL, &reason);
  return loops != NULL ? "" : reason;
}

static void test_reasons(void) {
  wpl_assert_contains(reason_with(NULL), "no libclang");
  wpl_assert_contains(reason_with("exit 127"), "no libclang");
  wpl_assert_contains(reason_with("exit 1"), "cannot parse");
  wpl_assert_contains(reason_with("echo nonsense"), "cannot parse");
  wpl_assert_contains(reason_with("kill -KILL $$"), "was killed");
}

static void test_signals_of_the_job(void) {
  g_assert_cmpstr(
      reason_with("for s in INT TERM HUP QUIT USR1 USR2 ALRM XCPU; do kill -$s $$; done; echo []"), ==, "");
}

static void test_time_limit(void) {
  char *output = NULL;
  g_assert_cmpint(
      wpl_run_parser((const char *const[]){"sleep", "1000", NULL}, WPL_PARSER_NORMAL, 0, NULL, &output), ==,
      WPL_PARSER_CUT_SHORT);
  g_assert_null(output);
}

static void test_cancelling(void) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_cancellable_cancel(cancellable);
  char *output = NULL;
  g_assert_cmpint(wpl_run_parser((const char *const[]){"sleep", "1000", NULL}, WPL_PARSER_NORMAL,
                                 LONG_ENOUGH_S, cancellable, &output),
                  ==, WPL_PARSER_CUT_SHORT);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/parser/reasons", test_reasons);
  g_test_add_func("/parser/signals-of-the-job", test_signals_of_the_job);
  g_test_add_func("/parser/time-limit", test_time_limit);
  g_test_add_func("/parser/cancelling", test_cancelling);
  return g_test_run();
}
