/* Turns the stack of a CUDA call into sites. */
#pragma once

#include "code/symbols.h"
#include "session/writer.h"

/* `frames` holds WplFrame pointers, innermost first. The site returned is the innermost line of the user's
 * own code, and its callers lead out to main. Where no frame has such a line, the sites name functions only.
 * 0 if no frame is worth keeping. */
WplId wpl_link_stack(WplWriter *writer, const GPtrArray *frames);
