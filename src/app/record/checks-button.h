/* Sums up `warpline doctor`, and lists its checks in a popover. They run in a process of their own. */
#pragma once

#include <adwaita.h>

#define WPL_TYPE_CHECKS_BUTTON (wpl_checks_button_get_type())
G_DECLARE_FINAL_TYPE(WplChecksButton, wpl_checks_button, WPL, CHECKS_BUTTON, AdwBin)

/* "" is this machine, which is checked when the button is shown. Another is contacted only when the popover
 * is opened. */
void wpl_checks_button_set_host(WplChecksButton *self, const char *host);
