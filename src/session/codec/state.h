/* The state lane says, for each moment, what all devices and threads together were doing. It is stored in
 * chunks that open with the WplTimes before them and go on with (length, state) pairs. */
#pragma once

#include "session/codec/bytes.h"
#include "session/sums.h"

/* A state is a set of these. The common ones come first, so that most states take one byte. */
typedef enum {
  WPL_STATE_KERNEL,
  WPL_STATE_COPY,
  WPL_STATE_LAUNCHED, /* work is queued and has not begun */
  WPL_STATE_CALL_LAUNCH,
  WPL_STATE_CALL_COPY,
  WPL_STATE_CALL_OTHER,
  WPL_STATE_CALL_WAIT,
  WPL_STATE_CALL_ALLOCATION,
  WPL_STATE_OTHER_WORK,
  WPL_STATE_PROFILER,
  WPL_STATE_STARTUP,
  WPL_N_STATES,
} WplStateBit;

/* Drops from a state what makes no difference to any WplTime. */
uint32_t wpl_state_reduce(uint32_t state);
void wpl_times_add(WplTimes *times, uint32_t reduced_state, int64_t length);

void wpl_state_chunk_open(WplPacker *out, const WplTimes *before);
void wpl_state_chunk_append(WplPacker *out, uint32_t reduced_state, int64_t length);
/* The times from 0 to `time`, from the chunk that begins at `start`. */
gboolean wpl_state_chunk_sum(WplUnpacker bytes, int64_t start, int64_t time, WplTimes *times);
