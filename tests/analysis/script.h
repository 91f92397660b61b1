/* Writes the session of a made-up program from a short script of words:
 *
 *   name         launches that kernel        up, down    copy to and from the GPU
 *   graph:a,b    launches a graph of kernels wait        waits for the GPU
 *   cpu          works on the CPU            tick        notes the time, as a program's own clock does
 *   12( … )      repeats                     %10( … )    only in every tenth round of the innermost loop
 *   ?3( … )      repeats 1 to 3 times        name?       one of three kernels whose names begin so
 *   ~20( … )     at random, once in 20 times
 *   name{ … }    a function on the stack     name[ … ]   a range
 *
 * Kernels take some 35 µs, unless their names begin with “tiny” or “huge”. Times vary a little, by the seed.
 */
#pragma once

#include "support/sketch.h"

/* Adds the script's events to the sketch's thread and stream. Returns when each tick's work had ended
 * (int64_t). */
GArray *wpl_play_script(WplSketch *sketch, const char *script, guint32 seed);
