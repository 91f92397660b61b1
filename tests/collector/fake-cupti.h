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
/* Starts the probe, as the driver does at the first CUDA call. */
void fake_cupti_start_driver(void);
/* Makes the captured calls on this thread, and queues those of their records that are enabled. */
void fake_cupti_replay(FakeTwist twist);
/* Its times are those of CLOCK_MONOTONIC. */
void fake_cupti_queue(const void *original, size_t size);
bool fake_cupti_is_enabled(CUpti_ActivityKind kind);
/* That piece of work never ends, counting from 1. */
void fake_cupti_hang_at(unsigned work);

/* A stream's handle is its number, but for the legacy default stream. */
#define FAKE_DEFAULT_STREAM 7

typedef struct {
  const char *name; /* without its suffix */
  void *parameters[8];
  CUresult result;
  void (*meanwhile)(void);
} FakeCall;

/* Makes the callbacks of a call's entry and exit. Returns its correlation id. */
uint32_t fake_cupti_make_call(const FakeCall *made);
void fake_cupti_call(const char *name);
/* Makes any callback, if it is enabled. The id of a graph's node is its handle. */
void fake_cupti_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
/* Makes the callbacks of the captured launches that were no graph nodes, perhaps inside a stream capture. */
void fake_cupti_launch_kernels(bool while_capturing);
int fake_cupti_count_launches(void);
void fake_cupti_load_module(const char *cubin, size_t size);
void fake_cupti_wait_for_flush(void);
