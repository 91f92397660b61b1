/* Runs programs from tests. */
#pragma once

#include <glib.h>

typedef struct {
  int status; /* the exit status, or 128 + the signal */
  char *out, *err;
} WplOutcome;

void wpl_outcome_clear(WplOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplOutcome, wpl_outcome_clear)

#define WPL_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `directory` may be NULL. An argv[0] of "warpline" is the one just built. */
WplOutcome wpl_run_in(const char *directory, const char *const *argv);
#define wpl_run(...) wpl_run_in(NULL, WPL_WORDS(__VA_ARGS__))

/* Skips the test if there is no such program. */
gboolean wpl_test_needs(const char *program);

/* Runs a command that must succeed, and returns what it printed on stderr. */
const char *wpl_must_run_in(const char *directory, const char *const *argv);
#define wpl_must_run(...) wpl_must_run_in(NULL, WPL_WORDS(__VA_ARGS__))

/* Asserts a failure with this status and message, and nothing on stdout. Frees `outcome`. */
void wpl_check_refusal(WplOutcome outcome, int status, const char *message);
#define wpl_assert_refused(status, message, ...)                                                             \
  wpl_check_refusal(wpl_run("warpline", __VA_ARGS__), status, message)

#define wpl_assert_contains(text, part)                                                                      \
  G_STMT_START {                                                                                             \
    if (strstr(text, part) == NULL)                                                                          \
      g_error("%s: “%s” is not in “%s”", G_STRLOC, part, text);                                              \
  }                                                                                                          \
  G_STMT_END
