/* Collects the exact events that inferred ones have to fit: calls with their stacks, and scopes. It keeps a
 * few million of each, so that memory stays bounded. */
#pragma once

#include "record/sampler/estimate.h"
#include "session/writer.h"

typedef struct WplMeasured WplMeasured;

/* Watches `writer` until wpl_measured_stop. */
WplMeasured *wpl_measured_new(WplWriter *writer);
void wpl_measured_stop(WplMeasured *measured);
void wpl_measured_free(WplMeasured *measured);

/* Whether there were more calls or scopes than it keeps. */
gboolean wpl_measured_is_full(const WplMeasured *measured);

/* The thread's outermost calls that have a stack of their own, as WplStretch in order. Each is a little wider
 * than the call, so that what is inferred around it contains it, but stays within `kept`. Ask once for each
 * thread. */
GArray *wpl_measured_take_calls(WplMeasured *measured, WplId thread_id, WplRange kept);

typedef struct {
  int64_t start, end;
  WplId label;
} WplMeasuredScope;

/* The thread's WplMeasuredScope by start, longer ones first; NULL if there were too many to keep. */
GArray *wpl_measured_take_scopes(WplMeasured *measured, WplId thread_id);
