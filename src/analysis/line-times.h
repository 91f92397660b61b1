/* Time for each line of code, for a gutter. */
#pragma once

#include "analysis/focus.h"

/* A function, loop or kernel counts on its first line, and a CUDA call on the line that made it and on each
 * line of its stack. A kernel with line samples is shared out over the sampled lines instead. All of it
 * counts again on the lines that those came from (WplSite.origin). Time is never counted twice on one line.
 */
typedef struct {
  WplId source;
  uint32_t line;
  int64_t cpu_time, gpu_time;
  WplId label;         /* of what has the most time here */
  double sample_share; /* with line samples: the line's share of that kernel's samples, 0 to 1; else 0 */
  const char *stall;   /* with line samples: the commonest WplLineSample.reason; else NULL */
} WplLineTime;

static inline int64_t wpl_line_time(const WplLineTime *line) {
  return MAX(line->cpu_time, line->gpu_time);
}

/* A WplLineTime for each line with any time, in the order of source and line.
 * O((labels + line samples) · log n), whatever the range. */
GArray *wpl_line_times(WplSession *session, const WplFocus *focus, GCancellable *cancellable);
