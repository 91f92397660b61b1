/* Has the busiest C++ files parsed while the program still runs, so that its session need not wait for that.
 * A thread finds them in the samples so far, and starts one at a time at idle priority. It only guesses: the
 * conversion asks for what it needs. */
#pragma once

#include "code/loop-parses.h"
#include "record/options.h"
#include "record/spool/folder.h"

typedef struct WplLookahead WplLookahead;

/* Refers to all of its arguments. `options->directory` is absolute. */
WplLookahead *wpl_lookahead_new(const WplSpool *spool, const WplRecordOptions *options,
                                WplLoopParses *parses);
/* The recording is over, so the remaining files start at once, beside the conversion. */
void wpl_lookahead_hurry(WplLookahead *lookahead);
void wpl_lookahead_free(WplLookahead *lookahead);
