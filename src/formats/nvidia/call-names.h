/* nvprof stores CUPTI's callback id in place of a call's name. The names are built in, so that a viewer with
 * no CUDA toolkit reads a file just as any other does. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* "cudaLaunchKernel"; for an id that is not known, "cudaCall9999" or "cuCall9999". Linear in the table. */
char *wpl_call_name_of_id(gboolean is_driver, int64_t id);
