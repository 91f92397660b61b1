#include "probe/counters/instruction-counts.h"

#include <cupti_sass_metrics.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const char *const metric_names[WPL_N_COUNTS] = {
    [WPL_COUNT_EXECUTED] = "smsp__sass_inst_executed",
    [WPL_COUNT_THREADS] = "smsp__sass_thread_inst_executed_pred_on",
    [WPL_COUNT_SECTORS] = "smsp__sass_sectors_mem_global",
    [WPL_COUNT_IDEAL_SECTORS] = "smsp__sass_sectors_mem_global_ideal",
    [WPL_COUNT_WAVEFRONTS] = "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared",
    [WPL_COUNT_IDEAL_WAVEFRONTS] = "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal",
    [WPL_COUNT_GLOBAL_ATOMICS] = "smsp__sass_inst_executed_op_global_atom",
    [WPL_COUNT_GLOBAL_REDUCTIONS] = "smsp__sass_inst_executed_op_global_red",
    [WPL_COUNT_SHARED_ATOMICS] = "smsp__sass_inst_executed_op_shared_atom",
};

static CUresult (*synchronize)(void);
static CUpti_SassMetrics_Config configs[WPL_N_COUNTS];
static WplInstructionCount places[WPL_N_COUNTS]; /* of each config */
static size_t n_configs;
static CUcontext served;

void wpl_instruction_counts_prepare(void) {
  synchronize = dlsym(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), "cuCtxSynchronize");
  dlerror();
}

static bool choose_metrics(uint32_t device) {
  __auto_type chip = WPL_PARAMS(CUpti_Device_GetChipName_Params, .deviceIndex = device);
  __auto_type count = WPL_PARAMS(CUpti_SassMetrics_GetNumOfMetrics_Params);
  if (!wpl_counters_initialize() || !WPL_COUNTERS_CALL(cuptiDeviceGetChipName, &chip))
    return false;
  count.pChipName = chip.pChipName;
  if (!WPL_COUNTERS_CALL(cuptiSassMetricsGetNumOfMetrics, &count))
    return false;
  CUpti_SassMetrics_MetricDetails *list = calloc(count.numOfMetrics + 1, sizeof *list);
  bool is_listed =
      list != NULL &&
      WPL_COUNTERS_CALL(cuptiSassMetricsGetMetrics,
                        &WPL_PARAMS(CUpti_SassMetrics_GetMetrics_Params, .pChipName = chip.pChipName,
                                    .numOfMetrics = count.numOfMetrics, .pMetricsList = list));
  n_configs = 0;
  for (WplInstructionCount place = 0; is_listed && place < WPL_N_COUNTS; place++) {
    for (size_t i = 0; i < count.numOfMetrics; i++) {
      if (list[i].pMetricName != NULL && strcmp(list[i].pMetricName, metric_names[place]) == 0) {
        places[n_configs] = place;
        configs[n_configs++] =
            (CUpti_SassMetrics_Config){list[i].metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU};
        break;
      }
    }
  }
  free(list);
  return n_configs > 0;
}

/* CUPTI takes a device's configuration only once. */
static bool configure(uint32_t device) {
  static uint64_t configured;
  uint64_t bit = UINT64_C(1) << device % WPL_SPOOL_MAX_DEVICES;
  if ((configured & bit) == 0 && choose_metrics(device) &&
      WPL_COUNTERS_CALL(cuptiSassMetricsSetConfig,
                        &WPL_PARAMS(CUpti_SassMetricsSetConfig_Params, .numOfMetricConfig = n_configs,
                                    .pConfigs = configs, .deviceIndex = device)))
    configured |= bit;
  return (configured & bit) != 0;
}

bool wpl_instruction_counts_start(CUcontext context, uint32_t device) {
  served = context;
  return synchronize != NULL && configure(device) &&
         WPL_COUNTERS_CALL(cuptiSassMetricsEnable, &WPL_PARAMS(CUpti_SassMetricsEnable_Params, .ctx = context,
                                                               .enableLazyPatching = 1));
}

static int by_instruction(const void *left, const void *right) {
  const CUpti_SassMetrics_Data *a = left, *b = right;
  const uint32_t first[] = {a->cubinCrc, a->functionIndex, a->pcOffset};
  const uint32_t second[] = {b->cubinCrc, b->functionIndex, b->pcOffset};
  for (size_t i = 0; i < sizeof first / sizeof *first; i++)
    if (first[i] != second[i])
      return first[i] < second[i] ? -1 : 1;
  return 0;
}

/* CUPTI has a record for each metric of each instruction. */
static void write_instructions(uint64_t key, CUpti_SassMetrics_Data *data, size_t count) {
  qsort(data, count, sizeof *data, by_instruction);
  for (size_t first = 0, end = 0; first < count; first = end) {
    WplSpoolInstruction record = {{WPL_RECORD_INSTRUCTION}, key, data[first].pcOffset};
    for (; end < count && by_instruction(&data[first], &data[end]) == 0; end++)
      for (size_t i = 0; i < n_configs; i++)
        if (configs[i].metricId == data[end].pInstanceValues->metricId)
          record.counts[places[i]] += data[end].pInstanceValues->value;
    if (record.counts[WPL_COUNT_EXECUTED] > 0 && data[first].functionName != NULL) {
      record.head.id = wpl_probe_define_text(data[first].functionName);
      wpl_probe_write(&record, sizeof record);
    }
  }
}

/* Values that are summed over the GPU have one instance. */
static void collect(uint64_t key) {
  __auto_type sizes = WPL_PARAMS(CUpti_SassMetricsGetDataProperties_Params, .ctx = served);
  if (!WPL_COUNTERS_CALL(cuptiSassMetricsGetDataProperties, &sizes) || sizes.numOfInstances != 1)
    return;
  size_t count = sizes.numOfPatchedInstructionRecords;
  CUpti_SassMetrics_Data *data = calloc(count + 1, sizeof *data);
  CUpti_SassMetrics_InstanceValue *values = calloc(count + 1, sizeof *values);
  if (count > 0 && data != NULL && values != NULL) {
    for (size_t i = 0; i < count; i++)
      data[i] = (CUpti_SassMetrics_Data){sizeof *data, .pInstanceValues = &values[i]};
    if (WPL_COUNTERS_CALL(cuptiSassMetricsFlushData,
                          &WPL_PARAMS(CUpti_SassMetricsFlushData_Params, .ctx = served,
                                      .numOfPatchedInstructionRecords = count, .numOfInstances = 1,
                                      .pMetricsData = data)))
      write_instructions(key, data, count);
  }
  free(values);
  free(data);
}

void wpl_instruction_counts_stop(uint64_t key) {
  if (synchronize() == CUDA_SUCCESS)
    collect(key);
  WPL_COUNTERS_CALL(cuptiSassMetricsDisable, &WPL_PARAMS(CUpti_SassMetricsDisable_Params, .ctx = served));
}
