#include "gui/code/support.h"

int wpl_gui_line_y(WplCodeView *view, uint32_t line) {
  int top = 0, bottom = 0;
  wpl_code_view_locate(view, (WplLineRun){line, line}, &top, &bottom);
  return (top + bottom) / 2;
}

void wpl_gui_point_at_line(WplCodeSheet *sheet, WplSide side, uint32_t line) {
  WplCodeView *view = wpl_code_sheet_get_view(sheet, side);
  wpl_gui_point(view, 90, wpl_gui_line_y(view, line));
}

void wpl_gui_assert_line_time(WplCodeSheet *sheet, WplSide side, uint32_t line, const char *expected) {
  g_autofree char *text =
      wpl_time_gutter_get_text(wpl_code_view_get_times(wpl_code_sheet_get_view(sheet, side)), line);
  g_assert_cmpstr(text, ==, expected);
}
