/* GPU tracing in a build without CUDA's headers: it can only say why nothing is traced. */
#include "probe/gpu.h"
#include "probe/spool-file.h"

void wpl_gpu_start(bool is_in_driver_start) {
  wpl_spool_process()->gpu = WPL_SPOOL_GPU_FAILED;
  wpl_probe_report(WPL_PROBLEM_BUILT_WITHOUT_CUDA, NULL, NULL, 0);
}

void wpl_gpu_follow_state(void) {}

void wpl_gpu_name_stream(void *stream, const char *name) {}
