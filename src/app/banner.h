/* Says that a session is damaged, was cut short or carries warnings. Hidden while there is nothing to say. */
#pragma once

#include "session/reader.h"

#include <adwaita.h>

#define WPL_TYPE_BANNER (wpl_banner_get_type())
G_DECLARE_FINAL_TYPE(WplBanner, wpl_banner, WPL, BANNER, AdwBin)

GtkWidget *wpl_banner_new(WplSession *session);
/* Damage shows only when the damaged part is read, so call this after reading. O(1). */
void wpl_banner_check(WplBanner *self);
