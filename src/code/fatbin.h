/* The PTX that nvcc embeds in a program or library. */
#pragma once

#include <glib.h>

/* Calls `take` with each module's PTX, unpacked, until it returns FALSE. A file that cannot be read, or is no
 * ELF file, has none. */
void wpl_fatbin_each_ptx(const char *path, gboolean (*take)(GBytes *ptx, gpointer user_data),
                         gpointer user_data);
