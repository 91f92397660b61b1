/* Tells the ways in which a loop uses one piece of memory. */
#pragma once

#include "instrument/accesses.h"

/* The operation by which `access` takes part in accumulating its own memory, as a character: '+' for both
 * mentions in `sum = sum + x`, '<' for those in `if (x < least) least = x`. 0 if it does not. */
char wpl_access_accumulation(const WplAccess *access);

/* Whether the same iteration has surely given this memory a value before. */
gboolean wpl_access_follows_own_write(const WplLoop *loop, const WplAccess *access);
