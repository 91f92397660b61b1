/* Runs the compiler on the marked copies of the user's files. They exist only in memory, so that nothing is
 * left behind however the build ends. */
#pragma once

#include "instrument/plan.h"

typedef struct {
  int wait_status;
  GBytes *out, *err;
  gboolean read_copies; /* FALSE if the compiler is beyond the reach of LD_PRELOAD */
} WplAttempt;

/* Captures what the compiler prints. Fails if it cannot be started. */
gboolean wpl_overlay_run(const WplPlan *plan, const char *const *argv, WplAttempt *attempt, GError **error);
void wpl_attempt_clear(WplAttempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplAttempt, wpl_attempt_clear)
