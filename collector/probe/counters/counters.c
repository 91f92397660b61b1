#include "probe/counters/counters.h"

#include <cupti_target.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*stop_at_exit)(void);
static pid_t owner;

bool wpl_counters_check(CUptiResult result, const char *function) {
  if (result != CUPTI_ERROR_INSUFFICIENT_PRIVILEGES &&
      result != CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES)
    return wpl_cupti_check(result, function);
  wpl_probe_write(&(WplSpoolRecord){WPL_RECORD_COUNTERS_REFUSED}, sizeof(WplSpoolRecord));
  return false;
}

static void stop_unless_forked(void) {
  if (owner == getpid())
    stop_at_exit();
}

void wpl_counters_stop_at_exit(void (*stop)(void)) {
  stop_at_exit = stop;
  owner = getpid();
  atexit(stop_unless_forked);
}

uint8_t *wpl_counters_new_image(size_t size) {
  return size > 0 ? calloc(1, size) : NULL;
}

bool wpl_counters_initialize(void) {
  return WPL_COUNTERS_CALL(cuptiProfilerInitialize, &WPL_PARAMS(CUpti_Profiler_Initialize_Params));
}

/* Asking CUPTI about a metric that the chip lacks crashes it, so the name is looked for in its lists. */
static bool chip_has_metric(const CUpti_Profiler_Host_GetBaseMetrics_Params *lists, const char *name) {
  size_t length = strcspn(name, ".");
  for (int type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++)
    for (size_t i = 0; i < lists[type].numMetrics; i++)
      if (strncmp(lists[type].ppMetricNames[i], name, length) == 0 &&
          lists[type].ppMetricNames[i][length] == '\0')
        return true;
  return false;
}

static bool choose_metrics(WplMetricSet *set, const char *const *names) {
  CUpti_Profiler_Host_GetBaseMetrics_Params lists[CUPTI_METRIC_TYPE__COUNT];
  for (int type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
    lists[type] =
        WPL_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, .pHostObject = set->host, .metricType = type);
    if (!WPL_COUNTERS_CALL(cuptiProfilerHostGetBaseMetrics, &lists[type]))
      return false;
  }
  for (size_t i = 0; i < set->n_asked; i++) {
    if (chip_has_metric(lists, names[i])) {
      set->names[set->n_names] = names[i];
      set->places[set->n_names++] = i;
    }
  }
  return WPL_COUNTERS_CALL(cuptiProfilerHostConfigAddMetrics,
                           &WPL_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = set->host,
                                       .ppMetricNames = set->names, .numMetrics = set->n_names));
}

bool wpl_metric_set_open(WplMetricSet *set, CUpti_ProfilerType type, uint32_t device,
                         const uint8_t *availability, const char *const *names, size_t count) {
  *set = (WplMetricSet){.n_asked = count};
  __auto_type chip = WPL_PARAMS(CUpti_Device_GetChipName_Params, .deviceIndex = device);
  if (!WPL_COUNTERS_CALL(cuptiDeviceGetChipName, &chip))
    return false;
  __auto_type host = WPL_PARAMS(CUpti_Profiler_Host_Initialize_Params, .profilerType = type,
                                .pChipName = chip.pChipName, .pCounterAvailabilityImage = availability);
  if (!WPL_COUNTERS_CALL(cuptiProfilerHostInitialize, &host))
    return false;
  set->host = host.pHostObject;

  __auto_type size = WPL_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = set->host);
  if (!choose_metrics(set, names) || !WPL_COUNTERS_CALL(cuptiProfilerHostGetConfigImageSize, &size))
    return false;
  set->config_size = size.configImageSize;
  set->config = wpl_counters_new_image(set->config_size);
  return set->config != NULL &&
         WPL_COUNTERS_CALL(cuptiProfilerHostGetConfigImage,
                           &WPL_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = set->host,
                                       .configImageSize = set->config_size, .pConfigImage = set->config));
}

void wpl_metric_set_close(WplMetricSet *set) {
  if (set->host != NULL)
    WPL_COUNTERS_CALL(cuptiProfilerHostDeinitialize,
                      &WPL_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = set->host));
  free(set->config);
  free(set->image);
  *set = (WplMetricSet){0};
}

bool wpl_metric_set_evaluate(WplMetricSet *set, size_t range, double *values) {
  double found[WPL_N_METRICS] = {0};
  if (!WPL_COUNTERS_CALL(cuptiProfilerHostEvaluateToGpuValues,
                         &WPL_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = set->host,
                                     .pCounterDataImage = set->image, .counterDataImageSize = set->image_size,
                                     .rangeIndex = range, .ppMetricNames = set->names,
                                     .numMetrics = set->n_names, .pMetricValues = found)))
    return false;
  for (size_t i = 0; i < set->n_asked; i++)
    values[i] = NAN;
  for (size_t i = 0; i < set->n_names; i++)
    values[set->places[i]] = found[i];
  return true;
}
