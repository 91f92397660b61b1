/* Finds Warpline's own files from the running program, so that a build folder, a bundle and any install
 * prefix all work. The file need not exist. */
#pragma once

#include <glib.h>

char *wpl_path_of_program(const char *name); /* "warpline", "warpline-gui" */
char *wpl_path_of_private(const char *name); /* "libwarpline-probe.so", "warpline-cc" */
char *wpl_path_of_data(const char *name);    /* "samples/fog_serial.warpline" */
char *wpl_path_of_translations(void);        /* holds de/LC_MESSAGES/warpline.mo */

/* An absolute name for the file that the system would open for `path`. Use it for what a user typed:
 * g_canonicalize_filename folds "link/.." as text, and the working directory may be such a link. */
char *wpl_path_absolute(const char *path);
