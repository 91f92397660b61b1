/* GPU tracing, as the rest of the probe sees it. A build without CUDA's headers has these too. */
#pragma once

#include "probe/probe.h"

/* Loads CUPTI, the first time, and traces into the present spool. */
void wpl_gpu_start(bool is_in_driver_start);
/* Makes tracing follow the spool's state now, and not a moment later. */
void wpl_gpu_follow_state(void);
void wpl_gpu_name_stream(void *stream, const char *name);
