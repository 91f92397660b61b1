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

/* The same as 0xRRGGBB, for painting pixels. */
typedef uint32_t WplRgb;
WplRgb wpl_palette_kind_rgb(WplKind kind, gboolean dark);
WplRgb wpl_palette_color_rgb(WplColor color, gboolean dark);

/* `under` covered by `over`, from not at all (0) to fully (256). */
static inline WplRgb wpl_rgb_mix(WplRgb under, WplRgb over, uint32_t amount) {
  uint32_t red_blue = (under & 0xff00ff) * (256 - amount) + (over & 0xff00ff) * amount;
  uint32_t green = (under & 0xff00) * (256 - amount) + (over & 0xff00) * amount;
  return (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

static inline GdkRGBA wpl_rgb_to_rgba(WplRgb rgb) {
  return (GdkRGBA){(float)(rgb >> 16 & 255) / 255, (float)(rgb >> 8 & 255) / 255, (float)(rgb & 255) / 255,
                   1};
}
