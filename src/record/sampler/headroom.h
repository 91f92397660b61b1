#pragma once

#include <glib.h>

/* Whether a helper at idle priority would take nothing that the program needs. It would use up the CPU quota
 * of a control group whatever its priority, and its memory counts too. `root` is "/" except in tests. */
gboolean wpl_has_headroom(const char *root);
