#include "support/open.h"

WplSession *wpl_must_open(const char *path) {
  g_autoptr(GError) error = NULL;
  WplSession *session = wpl_session_open(path, &error);
  g_assert_no_error(error);
  return session;
}
