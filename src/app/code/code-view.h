/* One file's text, read-only, with line numbers and times. Its background is clear: the pane paints behind
 * it. Lines count from 1.
 *
 * Signals:
 *   line-pointed (guint line)    by the pointer or the text cursor; 0 when the pointer leaves
 *   line-activated (guint line)  a click on the text or its time, or Enter
 *   line-opened (guint line)     a click on the number, or Ctrl+Enter */
#pragma once

#include "app/code/listing.h"
#include "app/code/time-gutter.h"

#include <gtksourceview/gtksource.h>

#define WPL_TYPE_CODE_VIEW (wpl_code_view_get_type())
G_DECLARE_FINAL_TYPE(WplCodeView, wpl_code_view, WPL, CODE_VIEW, GtkSourceView)

/* Stays where it is if the text is the same as before, and else forgets its times. A long text is filled in
 * over several frames. */
void wpl_code_view_set_document(WplCodeView *self, const WplDocument *document);
void wpl_code_view_take_times(WplCodeView *self, WplTimeGutter *times);
const WplTimeGutter *wpl_code_view_get_times(WplCodeView *self);

/* Scrolls unless the lines are in view, as far as they fit. */
void wpl_code_view_reveal(WplCodeView *self, WplLineRun lines);
void wpl_code_view_place_cursor(WplCodeView *self, uint32_t line);
uint32_t wpl_code_view_get_cursor(WplCodeView *self);
WplLineRun wpl_code_view_get_visible_lines(WplCodeView *self);

/* Where the lines begin and end, in the view's coordinates. They may be out of view. */
void wpl_code_view_locate(WplCodeView *self, WplLineRun lines, int *top, int *bottom);
/* Likewise for the tag with a line's time. FALSE if it has none. */
gboolean wpl_code_view_locate_time(WplCodeView *self, uint32_t line, graphene_rect_t *bounds);
