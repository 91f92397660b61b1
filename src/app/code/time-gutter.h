/* Each line's time, as a tag at the right edge of a code view that is redder for a larger share of the range.
 * A tag lies in room that is kept after its line's text, so that lines with no time have the whole width. */
#pragma once

#include "analysis/line-times.h"

#include <gtk/gtk.h>

typedef struct WplTimeGutter WplTimeGutter;

/* Copies those of `times`, which is from wpl_line_times or NULL, that are of `source`. */
WplTimeGutter *wpl_time_gutter_new(const GArray *times, WplId source, int64_t duration);
void wpl_time_gutter_free(WplTimeGutter *self);

/* What a line's tag says, and the same in full sentences. NULL for a line with no time. */
char *wpl_time_gutter_get_text(const WplTimeGutter *self, uint32_t line);
char *wpl_time_gutter_explain(const WplTimeGutter *self, uint32_t line);

/* Keeps room in the view's text for every tag, whatever its figure becomes. */
void wpl_time_gutter_make_room(const WplTimeGutter *self, GtkTextView *view);

/* Where the tag is of a line that ends at `bottom`. FALSE if it has none. */
gboolean wpl_time_gutter_locate(const WplTimeGutter *self, GtkWidget *view, uint32_t line, int bottom,
                                graphene_rect_t *bounds);
void wpl_time_gutter_snapshot(const WplTimeGutter *self, GtkWidget *view, GtkSnapshot *snapshot,
                              uint32_t line, int bottom);
