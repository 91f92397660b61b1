/* The parts that a run falls into on a thread, such as forward, backward and optimizer, and when the GPU
 * works for each of them. */
#pragma once

#include "session/spans.h"

/* The outermost of a thread's `lanes` that splits `range` into several parts, or 0. Reads a tile or two for
 * each depth. */
WplId wpl_find_phase_lane(WplSession *session, WplLanes lanes, WplRange range);

/* Appends a WplSpan for each event of a thread's `lane`, from the first to the last of the work that it
 * launched on `device`, as far as that may touch `range`. If they are too many to tell apart, it appends one
 * shared span. */
void wpl_phases_on_device(WplSession *session, WplId lane, WplId device, WplRange range, GArray *spans);
