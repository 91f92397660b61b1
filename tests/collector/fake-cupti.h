/* A CUPTI for machines with no GPU. It hands out records that were captured from the real one, and like it
 * keeps them until it is flushed. It is steered by the environment:
 *
 *   FAKE_FAIL=FUNCTION   that function fails       FAKE_VERSION=N   what cuptiGetVersion says
 *   FAKE_HANG=1          flushing never returns    FAKE_DROPPED=N   records that CUPTI says it has dropped */
#pragma once

#include "collector/capture.h"

#include <stdbool.h>

/* May change a record before it is queued. */
typedef void (*FakeTwist)(CUpti_Activity *record);

/* Reads a capture. Call it before the probe starts. */
void fake_cupti_load(const char *path);
/* Queues those of its records that are enabled, as if they had just happened on this thread. */
void fake_cupti_replay(FakeTwist twist);
/* Makes the callback of a runtime call's entry and exit. */
void fake_cupti_call(const char *name);
/* Makes the callbacks of the captured launches that were no graph nodes, perhaps inside a stream capture. */
void fake_cupti_launch_kernels(bool while_capturing);
int fake_cupti_count_launches(void);
void fake_cupti_load_module(const char *cubin, size_t size);
bool fake_cupti_is_flushed(void);
