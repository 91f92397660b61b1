/* Makes sessions for tests, through the real writer. */
#pragma once

#include "session/reader.h"
#include "session/writer.h"

/* A session in the making, with one process, thread, device (132 multiprocessors) and stream. */
typedef struct {
  WplWriter *writer;
  const char *path;
  WplId process, thread, device, stream; /* set these to add events elsewhere */
  uint64_t correlation;                  /* of the latest call; GPU work added next belongs to it */
} WplSketch;

WplSketch wpl_sketch_new(void);
WplSketch wpl_sketch_at(const char *path);
/* An event of any kind but a call, on the sketch's thread or stream. */
void wpl_sketch_add(WplSketch *sketch, WplLabel label, int64_t start, int64_t end, int64_t value);
void wpl_sketch_call(WplSketch *sketch, const char *name, int64_t start, int64_t end);
/* Finishes and opens it. The first event moves to time 0. */
WplSession *wpl_sketch_finish(WplSketch *sketch);

/* Writes about `n_events` of a made-up but lifelike program: four threads of nested functions and loops that
 * launch bursts of kernels and copies on eight streams of one device, in 32 lanes, with runs. */
void wpl_write_lifelike_session(const char *path, int64_t n_events, guint32 seed);
