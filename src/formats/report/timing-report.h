/* What `warpline time` prints. */
#pragma once

#include "analysis/timing.h"
#include "formats/report/report.h"

void wpl_timing_write_text(const WplRuns *runs, const WplTiming *timing, const WplReportStyle *style,
                           FILE *stream);
void wpl_timing_write_json(const WplRuns *runs, const WplTiming *timing, FILE *stream);
