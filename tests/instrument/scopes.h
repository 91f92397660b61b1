/* Builds and records the programs beside these tests, and sums up their sessions. */
#pragma once

#include "session/reader.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/warnings.h"

const char *wpl_test_program(const char *name);

/* Skips the test if there is no such program. */
gboolean wpl_test_needs(const char *program);

/* Runs a command that must succeed, and returns what it printed on stderr. */
const char *wpl_must_run_in(const char *directory, const char *const *argv);
#define wpl_must_run(...) wpl_must_run_in(NULL, (const char *const[]){__VA_ARGS__, NULL})

WplSession *wpl_record_program(const char *program);

/* All the events of one name. */
typedef struct {
  int64_t events; /* that were timed */
  int64_t calls, iterations;
  int64_t longest;
  uint32_t flags;
  const WplSite *site;
} WplScopeTotal;

WplScopeTotal wpl_scope_total(WplSession *session, const char *name);

#define wpl_assert_scope(session, name, n_calls, n_iterations)                                               \
  G_STMT_START {                                                                                             \
    g_assert_cmpint(wpl_scope_total(session, name).calls, ==, n_calls);                                      \
    g_assert_cmpint(wpl_scope_total(session, name).iterations, ==, n_iterations);                            \
  }                                                                                                          \
  G_STMT_END
