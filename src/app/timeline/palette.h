/* The window's colours: those of events, which the HTML report shares, and those around them. */
#pragma once

#include "formats/appearance.h"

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

/* 0xRRGGBB, for painting pixels. wpl_kind_rgb gives a kind's. */
typedef uint32_t WplRgb;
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
