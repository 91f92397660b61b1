#pragma once

#include <adwaita.h>

#define WPL_TYPE_APPLICATION (wpl_application_get_type())
G_DECLARE_FINAL_TYPE(WplApplication, wpl_application, WPL, APPLICATION, AdwApplication)

/* Each start is a process of its own, so that a recorded program inherits the environment of the shell that
 * the window was started from. */
WplApplication *wpl_application_new(void);
