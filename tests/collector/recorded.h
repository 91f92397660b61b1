/* Records programs with the real command, and asks their sessions simple questions. */
#pragma once

#include "config.h"

#include "session/cursor.h"
#include "support/open.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/warnings.h"

typedef struct {
  WplOutcome outcome;
  WplSession *session;
} WplRecorded;

void wpl_recorded_clear(WplRecorded *recorded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplRecorded, wpl_recorded_clear)

/* `warpline record -o SCRATCH WORDS…`, which must leave a session and no spool. */
WplRecorded wpl_record_words(const char *const *words);
#define RECORD(...) wpl_record_words((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
  const char *path;
  GTestFunc run;
} WplTest;

#define WPL_WITHOUT_TOOLKIT (WPL_HAVE_CUDA ? NULL : "The CUDA toolkit's headers are missing.")

/* `tests` ends with a blank one. With a reason, they are all skipped. */
void wpl_add_tests(const WplTest *tests, const char *reason_to_skip);

/* A file beside the test program. The string lasts. */
const char *wpl_beside_test(const char *name);

/* The events of `kinds` whose name matches the glob, by start. */
GArray *wpl_events_named(WplSession *session, WplKinds kinds, const char *pattern);
guint wpl_count_named(WplSession *session, WplKind kind, const char *pattern);
/* There must be exactly one. */
WplEvent wpl_only_event(WplSession *session, WplKind kind, const char *pattern);
gboolean wpl_is_unfinished(WplSession *session, const WplEvent *event);

void wpl_assert_whole(WplSession *session);

/* What tests/gpu/workloads.cu does in `mixed`, whether it ran or was replayed. */
void wpl_assert_mixed_workload(WplSession *session);
