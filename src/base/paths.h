/* Finds Warpline's own files from the running program, so that a build folder, a bundle and any install
 * prefix all work. The file need not exist. */
#pragma once

#include <glib.h>

char *wpl_path_of_program(const char *name); /* "warpline", "warpline-gui" */
char *wpl_path_of_private(const char *name); /* "libwarpline-probe.so", "warpline-cc" */
char *wpl_path_of_data(const char *name);    /* "samples/fog_serial.warpline" */
char *wpl_path_of_translations(void);        /* holds de/LC_MESSAGES/warpline.mo */
