/* One window: the first screen, a session's workspace, or a comparison. */
#pragma once

#include "app/model.h"
#include "app/record/invocation.h"

#include <adwaita.h>

#define WPL_TYPE_WINDOW (wpl_window_get_type())
G_DECLARE_FINAL_TYPE(WplWindow, wpl_window, WPL, WINDOW, AdwApplicationWindow)

WplWindow *wpl_window_new(GtkApplication *application);

/* Opens a session or trace on a worker. What was open stays if that fails or is cancelled. */
void wpl_window_open(WplWindow *self, GFile *file);
/* Starts recording at once, and opens the result. */
void wpl_window_record(WplWindow *self, const WplInvocation *invocation);

/* NULL while no session is open. */
WplModel *wpl_window_get_model(WplWindow *self);
