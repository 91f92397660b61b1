#include "app/timeline/palette.h"

typedef struct {
  WplRgb light, dark;
} Shades;

static const Shades color_shades[WPL_N_COLORS] = {
    [WPL_COLOR_BACKGROUND] = {0xffffff, 0x1e1e1e}, [WPL_COLOR_BAND] = {0xf6f5f4, 0x2a2a2a},
    [WPL_COLOR_RULE] = {0xe6e5e3, 0x383838},       [WPL_COLOR_GRID] = {0xf1f0ef, 0x2a2a2a},
    [WPL_COLOR_TEXT] = {0x2e2e32, 0xf2f2f2},       [WPL_COLOR_DIM_TEXT] = {0x6f6e73, 0xa2a1a4},
    [WPL_COLOR_ON_EVENT] = {0x1c1b20, 0x121114},   [WPL_COLOR_ACCENT] = {0x1c71d8, 0x78aeed},
    [WPL_COLOR_WARNING] = {0xf6c915, 0xf6d32d},
};

WplRgb wpl_palette_color_rgb(WplColor color, gboolean dark) {
  return dark ? color_shades[color].dark : color_shades[color].light;
}

GdkRGBA wpl_palette_kind(WplKind kind, gboolean dark) {
  return wpl_rgb_to_rgba(wpl_kind_rgb(kind, dark));
}

GdkRGBA wpl_palette_color(WplColor color, gboolean dark) {
  return wpl_rgb_to_rgba(wpl_palette_color_rgb(color, dark));
}
