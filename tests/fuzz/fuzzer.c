/* libFuzzer's entry points. WARPLINE_FUZZ names the target. */
#include "fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  const WplFuzzTarget *target = wpl_fuzz_targets;
  while (target->name != NULL && g_strcmp0(target->name, g_getenv("WARPLINE_FUZZ")) != 0)
    target++;
  if (target->name == NULL)
    g_error("WARPLINE_FUZZ names no target.");
  target->run(data, size);
  return 0;
}
