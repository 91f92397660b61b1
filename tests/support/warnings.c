#include "support/warnings.h"

const char *wpl_warnings_of(WplSession *session) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_WARNINGS); id++)
    g_string_append_printf(text, "%s\n", wpl_session_warning(session, id)->message);
  return g_intern_string(text->str);
}
