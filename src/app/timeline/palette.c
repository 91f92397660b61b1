#include "app/timeline/palette.h"

typedef struct {
  WplRgb light, dark;
} Shades;

static const Shades kind_shades[WPL_N_KINDS] = {
    [WPL_KIND_FUNCTION] = {0x93b8ef, 0x83ace9},
    [WPL_KIND_RANGE] = {0x97ece2, 0x7bdbd2},
    [WPL_KIND_MARK] = {0xef7b7b, 0xe57070},
    [WPL_KIND_OPERATOR] = {0x9a86ee, 0x8e7de7},
    [WPL_KIND_PYTHON] = {0xd9d47a, 0xc6c168},
    [WPL_KIND_LOOP] = {0xdc8add, 0xcf80d0},
    [WPL_KIND_CALL_LAUNCH] = {0xf8e27f, 0xf2d666},
    [WPL_KIND_CALL_COPY] = {0xfca041, 0xe28c35},
    [WPL_KIND_CALL_ALLOCATION] = {0xc99e71, 0xb58d5b},
    [WPL_KIND_CALL_WAIT] = {0xc8cac8, 0xb9b7b6},
    [WPL_KIND_CALL_OTHER] = {0x8cc4e9, 0x76bae7},
    [WPL_KIND_STARTUP] = {0xea6f8c, 0xe05d7a},
    [WPL_KIND_PROFILER] = {0x8986ae, 0x8588aa},
    [WPL_KIND_KERNEL] = {0x4ec590, 0x40b585},
    [WPL_KIND_COPY] = {0xfca041, 0xe28c35},
    [WPL_KIND_MEMSET] = {0xfcdbcb, 0xeed398},
    [WPL_KIND_GRAPH] = {0x75a0e7, 0x7397d9},
};

static const Shades color_shades[WPL_N_COLORS] = {
    [WPL_COLOR_BACKGROUND] = {0xffffff, 0x1e1e1e}, [WPL_COLOR_BAND] = {0xf6f5f4, 0x2a2a2a},
    [WPL_COLOR_RULE] = {0xe6e5e3, 0x383838},       [WPL_COLOR_GRID] = {0xf1f0ef, 0x2a2a2a},
    [WPL_COLOR_TEXT] = {0x2e2e32, 0xf2f2f2},       [WPL_COLOR_DIM_TEXT] = {0x6f6e73, 0xa2a1a4},
    [WPL_COLOR_ON_EVENT] = {0x1c1b20, 0x121114},   [WPL_COLOR_ACCENT] = {0x1c71d8, 0x78aeed},
    [WPL_COLOR_WARNING] = {0xf6c915, 0xf6d32d},
};

WplRgb wpl_palette_kind_rgb(WplKind kind, gboolean dark) {
  return dark ? kind_shades[kind].dark : kind_shades[kind].light;
}

WplRgb wpl_palette_color_rgb(WplColor color, gboolean dark) {
  return dark ? color_shades[color].dark : color_shades[color].light;
}

GdkRGBA wpl_palette_kind(WplKind kind, gboolean dark) {
  return wpl_rgb_to_rgba(wpl_palette_kind_rgb(kind, dark));
}

GdkRGBA wpl_palette_color(WplColor color, gboolean dark) {
  return wpl_rgb_to_rgba(wpl_palette_color_rgb(color, dark));
}
