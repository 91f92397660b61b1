#pragma once

#include <gtk/gtk.h>

/* No line of a wrapping label may end inside "12.5 GB/s", or inside a word of a long name such as
 * launch_clamp_scalar. Call it each time that its text is set. */
void wpl_paragraph_guide_breaks(GtkLabel *label);
