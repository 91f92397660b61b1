/* Long lines of code wrap, since the pane's sides are narrow. These shape a text buffer for that. */
#pragma once

#include <gtk/gtk.h>

/* Appends lines whose further rows hang under their own indentation. `text` starts with a line or with the
 * end of the one before. */
void wpl_wrapping_append(GtkTextBuffer *buffer, const char *text, size_t length, int tab_width);

/* Keeps a blank of this size after the line's text, on a row of its own if need be. It stands on the
 * baseline, is not copied with the text, and never shrinks, so that the text holds still. */
void wpl_wrapping_keep_room(GtkTextBuffer *buffer, uint32_t line, int width, int height);
