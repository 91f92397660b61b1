/* Builds and records the programs beside these tests, and sums up their sessions. */
#pragma once

#include "session/reader.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/warnings.h"

const char *wpl_test_program(const char *name);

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
