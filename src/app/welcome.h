/* The first screen: Open, Record, the samples and recent files. */
#pragma once

#include <adwaita.h>

#define WPL_TYPE_WELCOME (wpl_welcome_get_type())
G_DECLARE_FINAL_TYPE(WplWelcome, wpl_welcome, WPL, WELCOME, AdwBin)
