/* Cuts a sequence into steps, as it is read. */
#pragma once

#include "analysis/steps/run.h"
#include "analysis/steps/unit.h"

typedef struct WplCutter WplCutter;

/* `runs` (WplRun) must be empty. It holds the steps once the cutter is finished. */
WplCutter *wpl_cutter_new(const WplUnit *unit, GArray *runs);
void wpl_cutter_free(WplCutter *cutter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplCutter, wpl_cutter_free)

void wpl_cutter_add(WplCutter *cutter, const WplSubmission *submissions, guint count);
/* Leaves a WplRun for each step, whose period lasts from its start until the work that was added has ended.
 * What precedes and follows the loop is left out. */
void wpl_cutter_finish(WplCutter *cutter);
