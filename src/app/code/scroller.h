/* Scrolls a text view to a line, and keeps it there, while most of a long text is not yet laid out.
 * GTK lays lines out from the top down in idle time, and until then they have no height. */
#pragma once

#include "app/code/listing.h"

#include <gtk/gtk.h>

typedef struct WplScroller WplScroller;

/* Free it when the view is disposed. */
WplScroller *wpl_scroller_new(GtkTextView *view);
void wpl_scroller_free(WplScroller *self);

/* Scrolls, once the view is on screen, unless the lines are in view. No lines cancel an earlier request. */
void wpl_scroller_reveal(WplScroller *self, WplLineRun lines);
