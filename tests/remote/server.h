/* An sshd on loopback that serves the user who runs the test, with keys, settings and a home of its own.
 * Starting it puts an `ssh` first on the PATH that knows this server alone, as WPL_TEST_HOST. */
#pragma once

#include <glib.h>

#define WPL_TEST_HOST "far"

/* NULL once it runs, or else the reason to skip. It ends with this process. */
const char *wpl_server_start(void);

/* Gives it a new, empty home folder, which is returned, and this login shell. The home's `bin` leads its
 * PATH, and a greeting comes before what scripts print. CONNECTION_PID there is the process that serves the
 * connection. */
const char *wpl_server_reset(const char *shell);
/* Since the last reset. */
guint wpl_server_count_logins(void);
