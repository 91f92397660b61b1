/* What the Code pane's tests share. */
#pragma once

#include "app/code/code-sheet.h"
#include "gui/window/support.h"

/* The middle of a line, from the top of its view. */
int wpl_gui_line_y(WplCodeView *view, uint32_t line);
void wpl_gui_point_at_line(WplCodeSheet *sheet, WplSide side, uint32_t line);
/* `expected` is NULL for a line with no figures. */
void wpl_gui_assert_line_time(WplCodeSheet *sheet, WplSide side, uint32_t line, const char *expected);
