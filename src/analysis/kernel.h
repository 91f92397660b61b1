/* What a kernel's launch configuration and hardware counters say. */
#pragma once

#include "session/reader.h"

/* The counters measured for this kernel label's name and configuration, or NULL. O(rows of metrics). */
const WplMetrics *wpl_kernel_metrics(WplSession *session, WplId label);

/* The device of a launch, or else that of the stream that it ran on. */
const WplDevice *wpl_launch_device(WplSession *session, const WplLaunch *launch, WplId stream);

/* The percentages of WplMetrics, in the order in which to show them. */
typedef struct {
  const char *key;   /* "compute_pct" */
  const char *title; /* marked with N_() */
  size_t offset;
} WplMetricField;
#define WPL_N_METRIC_FIELDS 9
extern const WplMetricField wpl_metric_fields[WPL_N_METRIC_FIELDS];
/* 0 to 100; NaN if not measured, or if `metrics` is NULL. */
double wpl_metric_value(const WplMetrics *metrics, const WplMetricField *field);

typedef enum {
  WPL_LIMITER_NONE,       /* a multiprocessor can hold all the warps that it has room for */
  WPL_LIMITER_BLOCK_SIZE, /* blocks too small, or of a size that leaves warps over */
  WPL_LIMITER_REGISTERS,
  WPL_LIMITER_SHARED_MEMORY,
} WplLimiter;

typedef struct {
  double theoretical; /* resident warps ÷ the most that a multiprocessor holds, 0 to 1 */
  uint32_t blocks_per_multiprocessor;
  WplLimiter limiter;
} WplOccupancy;

/* FALSE if it cannot be told: the launch or device is not described, or Warpline was built without the CUDA
 * toolkit or with one that does not know the device. O(1). */
gboolean wpl_occupancy_of(const WplDevice *device, const WplLaunch *launch, WplOccupancy *occupancy);
const char *wpl_limiter_key(WplLimiter limiter);   /* "registers" */
const char *wpl_limiter_title(WplLimiter limiter); /* translated */

/* The roof is MIN(peak_operations_per_s, intensity × peak_bytes_per_s). */
typedef struct {
  double intensity; /* operations for each byte of DRAM traffic */
  double operations_per_s;
  double peak_operations_per_s, peak_bytes_per_s;
  gboolean fp64;         /* the point is for the precision that is nearer its peak */
  gboolean memory_bound; /* it lies left of the ridge */
} WplRoofline;

/* FALSE if `metrics` is NULL, lacks the counters, or the kernel did no arithmetic or moved no data. */
gboolean wpl_roofline_of(const WplMetrics *metrics, WplRoofline *roofline);
