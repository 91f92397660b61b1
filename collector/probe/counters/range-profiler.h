/* Measures single launches with CUPTI's range profiler, which replays the kernel and restores its memory. It
 * serves one context at a time, and its caller must keep all other launches away from start to stop. */
#pragma once

#include "probe/counters/counters.h"

bool wpl_range_profiler_start(CUcontext context, uint32_t device);
/* Fills WPL_N_METRICS values. */
bool wpl_range_profiler_stop(double *values);
void wpl_range_profiler_leave(CUcontext context);
