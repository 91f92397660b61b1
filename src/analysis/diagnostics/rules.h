#pragma once

#include "analysis/diagnostics/rule.h"

/* In the order of checking: a rule that names a cause comes before those that would see only its symptoms. */
#define WPL_RULES(X)                                                                                         \
  X(cold_run)                                                                                                \
  X(no_gpu_work)                                                                                             \
  X(long_cpu_loop)                                                                                           \
  X(copy_feeds_cpu_loop)                                                                                     \
  X(no_overlap)                                                                                              \
  X(small_copies)                                                                                            \
  X(copy_in_loop)                                                                                            \
  X(input_copied_every_run)                                                                                  \
  X(output_copied_every_run)                                                                                 \
  X(pageable_copy)                                                                                           \
  X(allocation_in_loop)                                                                                      \
  X(blocking_sync)                                                                                           \
  X(launch_overhead_in_loop)                                                                                 \
  X(gpu_gap)                                                                                                 \
  X(small_grid)                                                                                              \
  X(local_memory)                                                                                            \
  X(block_size)                                                                                              \
  X(low_occupancy)                                                                                           \
  X(fp64_bound)                                                                                              \
  X(memory_bound)                                                                                            \
  X(compute_bound)                                                                                           \
  X(latency_bound)

#define WPL_DECLARE_RULE(name) extern const WplRule wpl_rule_##name;
WPL_RULES(WPL_DECLARE_RULE)
