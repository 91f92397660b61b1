/* Where a range's time went. Everything here is exact and O(log n). */
#pragma once

#include "session/sums.h"

typedef struct {
  int64_t duration;
  int64_t gpu_busy;     /* the union over devices */
  int64_t cpu_overhead; /* the union of CUDA calls over threads */
  int64_t startup;      /* context creation, module loading and JIT */
  WplTimes times;       /* all the parts */
} WplSummary;

WplSummary wpl_summary_of(WplSession *session, WplRange range);
int64_t wpl_device_busy(WplSession *session, WplId device, WplRange range);

/* 0 if `whole` is. GPU utilization is wpl_share(summary.gpu_busy, summary.duration). */
static inline double wpl_share(int64_t part, int64_t whole) {
  return whole > 0 ? (double)part / (double)whole : 0;
}

/* The parts that add up to the CPU overhead, and to the GPU's idle time, in the order in which to show them.
 */
extern const WplTime wpl_overhead_parts[5];
extern const WplTime wpl_idle_parts[4];

const char *wpl_time_key(WplTime time);   /* stable, for machines: "idle_cpu_code" */
const char *wpl_time_title(WplTime time); /* translated: "CPU code running" */
