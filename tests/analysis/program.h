/* A seeded random program whose structure is known, so that figures can be worked out without the session. */
#pragma once

#include "session/reader.h"

#define WPL_PROGRAM_THREADS 3 /* the last is in a second process, which uses the same correlation ids */
#define WPL_PROGRAM_SEEDS 6

typedef struct WplStep WplStep;
struct WplStep {
  WplKind kind;
  const char *name;
  int64_t start, end, value;
  guint thread;    /* from 1; for GPU work, that of its call */
  WplStep *parent; /* the step around it; for GPU work, its call */
  WplEvent event;  /* as read back */
};

typedef struct {
  WplSession *session;
  GPtrArray *steps;
  int64_t end;
  guint8 *gpu_busy; /* for each nanosecond */
  GRand *random;
} WplProgram;

WplProgram wpl_program_new(guint32 seed);
void wpl_program_clear(WplProgram *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplProgram, wpl_program_clear)

WplRange wpl_program_random_range(WplProgram *program);
gboolean wpl_step_is_counted(const WplStep *step, WplRange range, gboolean by_launch);
gboolean wpl_step_is_under(const WplStep *step, const WplStep *ancestor);

static inline gboolean wpl_step_is_work(const WplStep *step) {
  return wpl_kind_is(step->kind, WPL_KINDS_GPU);
}

#define WPL_FOR_STEPS(step, program)                                                                         \
  for (WplStep **at_##step = (WplStep **)(program)->steps->pdata, *(step); ((step) = *at_##step) != NULL;    \
       at_##step++)
