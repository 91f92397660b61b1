/* The monotonic clock at half its cost, for a thread that reads it very often. Between readings of the real
 * clock, some 50 µs apart, it counts the processor's ticks, at the rate that the last two readings gave. So
 * it cannot drift, and is off by a few tenths of a microsecond at worst. */
#pragma once

#include "spool/format.h"

#include <stdbool.h>

typedef struct {
  uint64_t ticks; /* at `read_at` */
  int64_t read_at, latest;
  uint32_t rate; /* nanoseconds in WPL_CLOCK_STRETCH ticks; 0 if unknown */
} WplQuickClock;

#ifdef __x86_64__

#define WPL_CLOCK_STRETCH (UINT64_C(1) << 17)
#define WPL_CLOCK_SLOWEST_READING 512 /* ticks; the thread was interrupted if it took more */

__attribute__((noinline, unused)) static int64_t wpl_quick_clock_read(WplQuickClock *clock, uint64_t before) {
  int64_t now = wpl_spool_now();
  uint64_t passed = before - clock->ticks;
  if (passed >= WPL_CLOCK_STRETCH) {
    uint64_t reading = __builtin_ia32_rdtsc() - before;
    bool is_sharp = reading < WPL_CLOCK_SLOWEST_READING;
    passed += reading / 2;
    clock->rate =
        is_sharp && passed < 2 * WPL_CLOCK_STRETCH ? (now - clock->read_at) * WPL_CLOCK_STRETCH / passed : 0;
    clock->ticks = is_sharp ? before + reading / 2 : 0;
    clock->read_at = now;
  }
  return now;
}

static inline int64_t wpl_quick_clock_estimate(WplQuickClock *clock) {
  uint64_t ticks = __builtin_ia32_rdtsc();
  uint64_t passed = ticks - clock->ticks;
  return passed < WPL_CLOCK_STRETCH && clock->rate != 0
             ? clock->read_at + (int64_t)(passed * clock->rate / WPL_CLOCK_STRETCH)
             : wpl_quick_clock_read(clock, ticks);
}

#else

static inline int64_t wpl_quick_clock_estimate(WplQuickClock *clock) {
  return wpl_spool_now();
}

#endif

/* Always later than the last time. Ranges are nested by their times, so one that ended as it began would be
 * taken to lie within the next. */
static inline int64_t wpl_quick_clock_now(WplQuickClock *clock) {
  int64_t now = wpl_quick_clock_estimate(clock);
  return clock->latest = now > clock->latest ? now : clock->latest + 1;
}
