#include "probe/counters/range-profiler.h"

#include <cupti_range_profiler.h>
#include <stdlib.h>

#define OF_ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define OF_ACTIVE ".avg.pct_of_peak_sustained_active"
#define OPERATIONS(name) "smsp__sass_thread_inst_executed_op_" name "_pred_on.sum"
#define PEAK_OPERATIONS(name) "sm__sass_thread_inst_executed_op_" name "_pred_on.sum.peak_sustained"

static const char *const metric_names[WPL_N_METRICS] = {
    [WPL_METRIC_DURATION] = "gpu__time_duration.sum",
    [WPL_METRIC_COMPUTE] = "sm__throughput" OF_ELAPSED,
    [WPL_METRIC_MEMORY] = "gpu__compute_memory_throughput" OF_ELAPSED,
    [WPL_METRIC_DRAM] = "gpu__dram_throughput" OF_ELAPSED,
    [WPL_METRIC_FP64_PIPE] = "sm__pipe_fp64_cycles_active" OF_ACTIVE,
    [WPL_METRIC_FP32_PIPE] = "sm__pipe_fma_cycles_active" OF_ACTIVE,
    [WPL_METRIC_TENSOR_PIPE] = "sm__pipe_tensor_cycles_active" OF_ACTIVE,
    [WPL_METRIC_OCCUPANCY] = "sm__warps_active" OF_ACTIVE,
    [WPL_METRIC_L1_HITS] = "l1tex__t_sector_hit_rate.pct",
    [WPL_METRIC_L2_HITS] = "lts__t_sector_hit_rate.pct",
    [WPL_METRIC_INSTRUCTIONS] = "smsp__inst_executed.sum",
    [WPL_METRIC_LOCAL_LOADS] = "smsp__inst_executed_op_local_ld.sum",
    [WPL_METRIC_LOCAL_STORES] = "smsp__inst_executed_op_local_st.sum",
    [WPL_METRIC_DRAM_READ] = "dram__bytes_read.sum",
    [WPL_METRIC_DRAM_WRITTEN] = "dram__bytes_write.sum",
    [WPL_METRIC_FADD] = OPERATIONS("fadd"),
    [WPL_METRIC_FMUL] = OPERATIONS("fmul"),
    [WPL_METRIC_FFMA] = OPERATIONS("ffma"),
    [WPL_METRIC_DADD] = OPERATIONS("dadd"),
    [WPL_METRIC_DMUL] = OPERATIONS("dmul"),
    [WPL_METRIC_DFMA] = OPERATIONS("dfma"),
    [WPL_METRIC_PEAK_FFMA_A_CYCLE] = PEAK_OPERATIONS("ffma"),
    [WPL_METRIC_PEAK_DFMA_A_CYCLE] = PEAK_OPERATIONS("dfma"),
    [WPL_METRIC_PEAK_DRAM_A_CYCLE] = "dram__bytes.sum.peak_sustained",
    [WPL_METRIC_SM_CLOCK] = "sm__cycles_elapsed.avg.per_second",
    [WPL_METRIC_DRAM_CLOCK] = "dram__cycles_elapsed.avg.per_second",
};

static CUcontext served;
static CUpti_RangeProfiler_Object *profiler;
static WplMetricSet metrics;
static bool has_failed;

static bool open_metrics(CUcontext context, uint32_t device) {
  __auto_type available = WPL_PARAMS(CUpti_Profiler_GetCounterAvailability_Params, .ctx = context);
  if (!wpl_counters_initialize() || !WPL_COUNTERS_CALL(cuptiProfilerGetCounterAvailability, &available))
    return false;
  available.pCounterAvailabilityImage = wpl_counters_new_image(available.counterAvailabilityImageSize);
  bool is_open = available.pCounterAvailabilityImage != NULL &&
                 WPL_COUNTERS_CALL(cuptiProfilerGetCounterAvailability, &available) &&
                 wpl_metric_set_open(&metrics, CUPTI_PROFILER_TYPE_RANGE_PROFILER, device,
                                     available.pCounterAvailabilityImage, metric_names, WPL_N_METRICS);
  free(available.pCounterAvailabilityImage);
  return is_open;
}

/* Without this after each launch, the next would repeat its values and report no error. */
static bool clear_image(void) {
  return WPL_COUNTERS_CALL(cuptiRangeProfilerCounterDataImageInitialize,
                           &WPL_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                                       .pRangeProfilerObject = profiler,
                                       .counterDataSize = metrics.image_size, .pCounterData = metrics.image));
}

static bool serve(CUcontext context, uint32_t device) {
  served = context;
  __auto_type enable = WPL_PARAMS(CUpti_RangeProfiler_Enable_Params, .ctx = context);
  if (!open_metrics(context, device) || !WPL_COUNTERS_CALL(cuptiRangeProfilerEnable, &enable))
    return false;
  profiler = enable.pRangeProfilerObject;

  __auto_type size =
      WPL_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params, .pRangeProfilerObject = profiler,
                 .pMetricNames = metrics.names, .numMetrics = metrics.n_names, .maxNumOfRanges = 1,
                 .maxNumRangeTreeNodes = 1);
  if (!WPL_COUNTERS_CALL(cuptiRangeProfilerGetCounterDataSize, &size))
    return false;
  metrics.image_size = size.counterDataSize;
  metrics.image = wpl_counters_new_image(metrics.image_size);
  return metrics.image != NULL && clear_image() &&
         WPL_COUNTERS_CALL(cuptiRangeProfilerSetConfig,
                           &WPL_PARAMS(CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler,
                                       .configSize = metrics.config_size, .pConfig = metrics.config,
                                       .counterDataImageSize = metrics.image_size,
                                       .pCounterDataImage = metrics.image, .range = CUPTI_AutoRange,
                                       .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1,
                                       .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1));
}

void wpl_range_profiler_leave(CUcontext context) {
  if (context != served)
    return;
  if (profiler != NULL)
    WPL_COUNTERS_CALL(cuptiRangeProfilerDisable,
                      &WPL_PARAMS(CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler));
  wpl_metric_set_close(&metrics);
  profiler = NULL;
  served = NULL;
}

bool wpl_range_profiler_start(CUcontext context, uint32_t device) {
  if (context != served && !has_failed) {
    wpl_range_profiler_leave(served);
    has_failed = !serve(context, device);
  }
  has_failed = has_failed ||
               !WPL_COUNTERS_CALL(cuptiRangeProfilerStart, &WPL_PARAMS(CUpti_RangeProfiler_Start_Params,
                                                                       .pRangeProfilerObject = profiler));
  return !has_failed;
}

bool wpl_range_profiler_stop(double *values) {
  __auto_type info =
      WPL_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params, .pCounterDataImage = metrics.image,
                 .counterDataImageSize = metrics.image_size);
  bool is_measured =
      WPL_COUNTERS_CALL(cuptiRangeProfilerStop,
                        &WPL_PARAMS(CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler)) &&
      WPL_COUNTERS_CALL(cuptiRangeProfilerDecodeData, &WPL_PARAMS(CUpti_RangeProfiler_DecodeData_Params,
                                                                  .pRangeProfilerObject = profiler)) &&
      WPL_COUNTERS_CALL(cuptiRangeProfilerGetCounterDataInfo, &info) && info.numTotalRanges == 1 &&
      wpl_metric_set_evaluate(&metrics, 0, values);
  has_failed = !clear_image();
  return is_measured;
}
