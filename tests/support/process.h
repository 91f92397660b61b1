/* Runs programs from tests. */
#pragma once

#include <glib.h>

typedef struct {
  int status; /* the exit status, or 128 + the signal */
  char *out, *err;
} WplOutcome;

void wpl_outcome_clear(WplOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplOutcome, wpl_outcome_clear)

/* `directory` may be NULL. An argv[0] of "warpline" is the one just built. */
WplOutcome wpl_run_in(const char *directory, const char *const *argv);
#define wpl_run(...) wpl_run_in(NULL, (const char *const[]){__VA_ARGS__, NULL})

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
