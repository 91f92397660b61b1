#include "analysis/focus.h"

WplFocus wpl_focus_of_range(WplRange range) {
  return (WplFocus){.range = range, .counted = range, .match = WPL_MATCH_STARTS_IN};
}

WplFocus wpl_focus_of_session(WplSession *session) {
  WplFocus focus = wpl_focus_of_range(wpl_session_extent(session));
  focus.range.end = wpl_session_info(session)->duration;
  return focus;
}
