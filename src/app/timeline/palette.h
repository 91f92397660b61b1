/* The colours of events, for every pane. Kinds that share a row stay apart for people with protanopia,
 * deuteranopia or tritanopia, and WPL_COLOR_ON_EVENT is readable on each. */
#pragma once

#include "session/event.h"

#include <gdk/gdk.h>

/* What the timeline paints around the events. */
typedef enum {
  WPL_COLOR_BACKGROUND,
  WPL_COLOR_BAND, /* behind a thread's or device's heading */
  WPL_COLOR_RULE, /* lines between rows */
  WPL_COLOR_GRID,
  WPL_COLOR_TEXT,
  WPL_COLOR_DIM_TEXT,
  WPL_COLOR_ON_EVENT,
  WPL_COLOR_ACCENT,
  WPL_COLOR_WARNING,
  WPL_N_COLORS,
} WplColor;

GdkRGBA wpl_palette_kind(WplKind kind, gboolean dark);
GdkRGBA wpl_palette_color(WplColor color, gboolean dark);
