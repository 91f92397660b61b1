/* Finds the steps of a program that marks none, from the order of its GPU work and its waits. */
#pragma once

#include "analysis/steps/run.h"
#include "session/cursor.h"

/* Gives the empty `runs` a WplRun for each step, with its period; none if nothing of weight repeats. It reads
 * one GPU's work about once. Beside the steps themselves, memory is bounded. */
void wpl_add_found_runs(WplSession *session, GArray *runs, GCancellable *cancellable);
