#pragma once

#include <gtk/gtk.h>

/* Pulses if `fraction` is negative. */
void wpl_progress_bar_show(GtkProgressBar *bar, const char *stage, double fraction);
/* Call it when the work ends: a bar that has pulsed asks for every frame, even out of sight. */
void wpl_progress_bar_rest(GtkProgressBar *bar);
