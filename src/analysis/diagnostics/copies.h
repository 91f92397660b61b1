/* What the rules about copies share. */
#pragma once

#include "analysis/diagnostics/rule.h"

/* Below this size a copy's fixed cost is several times its transfer. */
#define WPL_LARGE_COPY_BYTES 65536

gboolean wpl_is_host_copy(const WplDiagnosis *diagnosis, const WplActivity *activity);
gboolean wpl_is_large_copy(const WplActivity *activity);
gboolean wpl_is_pageable(const WplLabel *copy);
/* Large, asynchronous and from or to pinned memory: a copy as it should be. */
gboolean wpl_is_streamed(const WplDiagnosis *diagnosis, const WplActivity *activity);

/* The least time in which the activity's bytes could cross between the host and its device. */
int64_t wpl_least_transfer_time(const WplDiagnosis *diagnosis, const WplActivity *activity);

/* The uploads before the first launch, or the downloads after the last, that the neighbouring run makes too.
 * Returns their finding with only its texts left to write, and their cost; NULL if there are none. */
WplFinding *wpl_report_copies_of_every_run(WplDiagnosis *diagnosis, WplCopyDirection direction,
                                           WplCost *cost);
