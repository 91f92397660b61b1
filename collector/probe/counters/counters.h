/* What the three users of the GPU's hardware counters share. They exclude one another, so a process has one.
 */
#pragma once

#include "probe/cupti-client.h"
#include "spool/metrics.h"

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>

#define WPL_PARAMS(Type, ...) ((Type){.structSize = Type##_STRUCT_SIZE, __VA_ARGS__})

/* Calls a function that an older CUPTI may lack. A failure becomes a warning of the session. */
#define WPL_COUNTERS_CALL(function, ...)                                                                     \
  ({                                                                                                         \
    __typeof__(&(function)) found_ = WPL_CUPTI_FUNCTION(function);                                           \
    wpl_counters_check(found_ != NULL ? found_(__VA_ARGS__) : CUPTI_ERROR_NOT_SUPPORTED, #function);         \
  })
bool wpl_counters_check(CUptiResult result, const char *function);

/* Runs `stop` at exit. Call it after the set-up: handlers run in reverse, and those that the set-up
 * registered take away what `stop` needs. */
void wpl_counters_stop_at_exit(void (*stop)(void));

/* The metrics of a list that one device has, with the configuration that collects them. */
typedef struct {
  CUpti_Profiler_Host_Object *host;
  const char *names[WPL_N_METRICS];
  size_t places[WPL_N_METRICS]; /* of each name, in the list asked for */
  size_t n_names, n_asked;
  uint8_t *config, *image;
  size_t config_size, image_size; /* the caller makes the image */
} WplMetricSet;

/* `availability` is CUPTI's image of the counters that are free to use. */
bool wpl_metric_set_open(WplMetricSet *set, CUpti_ProfilerType type, uint32_t device,
                         const uint8_t *availability, const char *const *names, size_t count);
void wpl_metric_set_close(WplMetricSet *set);
/* Gives a value for each name asked for, NaN for those that the device lacks. */
bool wpl_metric_set_evaluate(WplMetricSet *set, size_t range, double *values);

bool wpl_counters_initialize(void);
/* Zeroed room for one of CUPTI's images, or NULL. */
uint8_t *wpl_counters_new_image(size_t size);
