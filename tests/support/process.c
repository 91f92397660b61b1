#include "support/process.h"

#include "base/paths.h"

#include <sys/wait.h>

void wpl_outcome_clear(WplOutcome *outcome) {
  g_clear_pointer(&outcome->out, g_free);
  g_clear_pointer(&outcome->err, g_free);
}

WplOutcome wpl_run_in(const char *directory, const char *const *argv) {
  g_auto(GStrv) arguments = g_strdupv((char **)argv);
  if (g_str_equal(arguments[0], "warpline")) {
    g_free(arguments[0]);
    arguments[0] = wpl_path_of_program("warpline");
  }
  WplOutcome outcome = {0};
  g_autoptr(GError) error = NULL;
  int status = 0;
  g_spawn_sync(directory, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &outcome.out, &outcome.err,
               &status, &error);
  g_assert_no_error(error);
  outcome.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return outcome;
}

void wpl_check_refusal(WplOutcome outcome, int status, const char *message) {
  wpl_assert_contains(outcome.err, message);
  g_assert_cmpint(outcome.status, ==, status);
  g_assert_cmpstr(outcome.out, ==, "");
  wpl_outcome_clear(&outcome);
}

gboolean wpl_test_needs(const char *program) {
  g_autofree char *path = g_find_program_in_path(program);
  if (path == NULL)
    g_test_skip_printf("%s is not installed", program);
  return path != NULL;
}

const char *wpl_must_run_in(const char *directory, const char *const *argv) {
  g_auto(WplOutcome) outcome = wpl_run_in(directory, argv);
  if (outcome.status != 0)
    g_error("%s ended with %d: %s%s", argv[0], outcome.status, outcome.out, outcome.err);
  return g_intern_string(outcome.err);
}
