/* What the rules about long CPU loops share. */
#pragma once

#include "analysis/diagnostics/rule.h"

/* The loops (WplCpuLoop) that leave the GPU idle for a tenth of the run, one of each nest, by label. */
GPtrArray *wpl_long_cpu_loops(const WplDiagnosis *diagnosis);

/* Large copies in one direction, next to a loop's occurrences. */
typedef struct {
  int64_t count, bytes;
  int64_t time; /* from their call, or the kernel that they waited for, until they and their call ended */
  WplEvent longest;
  WplRange starts;
} WplLoopCopies;

/* WPL_COPY_DEVICE_TO_HOST gives those just before the loop or at its start; the other direction, those just
 * after it. Reads the surroundings of a bounded number of occurrences, and scales up. */
WplLoopCopies wpl_copies_next_to(const WplDiagnosis *diagnosis, const WplCpuLoop *loop,
                                 WplCopyDirection direction);
