/* The strip that shows how busy the GPU is over the whole session, and where the view lies in it. */
#pragma once

#include "analysis/runs.h"
#include "scene/layout.h"

/* Where the overview should begin. Most recordings are mostly start-up, which would leave the runs a few
 * pixels; then this is shortly before the first run's first GPU work, and otherwise 0. A warm-up that
 * outlasts all that follows it counts as start-up. */
int64_t wpl_overview_start(const WplRuns *runs);

/* Begins a frame of `spans`, which spans `whole`. */
void wpl_draw_overview(const WplCanvas *canvas, const WplLayout *layout, WplSpanCache *spans, WplRange whole);
