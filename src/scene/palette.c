#include "scene/palette.h"

#include <math.h>

#define LEAST_LUMINANCE 0.235 /* gives WPL_COLOR_ON_EVENT a contrast of 4.5 */

typedef struct {
  WplRgb light, dark;
} Shades;

static const Shades color_shades[WPL_N_COLORS] = {
    [WPL_COLOR_BACKGROUND] = {0xffffff, 0x1e1e1e}, [WPL_COLOR_BAND] = {0xf6f5f4, 0x2a2a2a},
    [WPL_COLOR_RULE] = {0xe6e5e3, 0x383838},       [WPL_COLOR_GRID] = {0xf1f0ef, 0x2a2a2a},
    [WPL_COLOR_TEXT] = {0x2e2e32, 0xf2f2f2},       [WPL_COLOR_DIM_TEXT] = {0x6f6e73, 0xa2a1a4},
    [WPL_COLOR_ON_EVENT] = {0x1c1b20, 0x121114},   [WPL_COLOR_ACCENT] = {0x1c71d8, 0x78aeed},
    [WPL_COLOR_WARNING] = {0xf6c915, 0xf6d32d},    [WPL_COLOR_PATH] = {0xc01c28, 0xff6b6b},
};

WplRgb wpl_palette_color_rgb(WplColor color, gboolean dark) {
  return dark ? color_shades[color].dark : color_shades[color].light;
}

/* In the light style, then in the dark one. */
static const WplRgb further_shades[WPL_N_KIND_COLORS][2][WPL_N_SHADES - 1] = {
    [WPL_KIND_FUNCTION] = {{0xc5d2fa, 0x59abce, 0x7cbdd8}, {0x6fb2cf, 0xb7bdf2, 0xb7cff2}},
    [WPL_KIND_RANGE] = {{0x54d39e, 0x75efbc, 0xbaf7dd}, {0x27c49e, 0xa6edd1, 0x59deaa}},
    [WPL_KIND_OPERATOR] = {{0x9e71f4, 0xa09cf7, 0xaa7cd9}, {0x9291f2, 0x9e71f4, 0x9f76d0}},
    [WPL_KIND_PYTHON] = {{0xb5c056, 0xe5eca4, 0xa8a350}, {0xd6de8d, 0xb9a247, 0xa9ca46}},
    [WPL_KIND_LOOP] = {{0xba70c9, 0xda7ebf, 0xe7aee7}, {0xba77d9, 0xc86aad, 0xe5a7e6}},
    [WPL_KIND_KERNEL] = {{0x2aac5f, 0x73dd8e, 0x4f966c}, {0x7fd2b0, 0x389e56, 0x46cdbf}},
};

WplRgb wpl_kind_shade(WplKind kind, guint shade, gboolean dark) {
  WplRgb further = shade > 0 ? further_shades[kind][dark != FALSE][shade - 1] : 0;
  return further != 0 ? further : wpl_kind_rgb(kind, dark);
}

/* Kernels' names can be thousands of characters long, and this is asked for each bar. */
guint wpl_shade_of_name(const char *name) {
  uint32_t hash = 0;
  for (size_t i = 0; i < 256 && name[i] != '\0'; i++)
    hash = hash * 31 + (uint8_t)name[i];
  return (hash * 0x9e3779b1U >> 24) % WPL_N_SHADES;
}

static double luminance(WplRgb rgb) {
  static const double weights[] = {0.072, 0.715, 0.213};
  double sum = 0;
  for (int i = 0; i < 3; i++)
    sum += weights[i] * pow(((rgb >> 8 * i & 255) / 255.0 + 0.055) / 1.055, 2.4);
  return sum;
}

WplRgb wpl_rgb_under_text(WplRgb chosen) {
  /* White would vanish in the light style. */
  WplRgb color = luminance(chosen) > 0.9 ? wpl_rgb_mix(chosen, 0, 32) : chosen;
  while (luminance(color) < LEAST_LUMINANCE)
    color = wpl_rgb_mix(color, 0xffffff, 16);
  return color;
}

WplKind wpl_time_kind(WplTime time) {
  static const WplKind time_kinds[WPL_N_TIMES] = {
      [WPL_TIME_KERNELS] = WPL_KIND_KERNEL,
      [WPL_TIME_COPIES] = WPL_KIND_COPY,
      [WPL_TIME_CALL_LAUNCH] = WPL_KIND_CALL_LAUNCH,
      [WPL_TIME_CALL_COPY] = WPL_KIND_CALL_COPY,
      [WPL_TIME_CALL_ALLOCATION] = WPL_KIND_CALL_ALLOCATION,
      [WPL_TIME_CALL_OTHER] = WPL_KIND_CALL_OTHER,
      [WPL_TIME_CALL_WAIT] = WPL_KIND_CALL_WAIT,
      [WPL_TIME_IDLE_PROFILER] = WPL_KIND_PROFILER,
      [WPL_TIME_IDLE_LAUNCH_LATENCY] = WPL_KIND_CALL_WAIT,
      [WPL_TIME_IDLE_IN_CALL] = WPL_KIND_CALL_LAUNCH,
      [WPL_TIME_IDLE_CPU_CODE] = WPL_KIND_LOOP,
      [WPL_TIME_STARTUP] = WPL_KIND_STARTUP,
      [WPL_TIME_COMPUTE] = WPL_KIND_KERNEL,
      [WPL_TIME_COMMUNICATION] = WPL_KIND_COMMUNICATION,
      [WPL_TIME_EXPOSED_COMMUNICATION] = WPL_KIND_COMMUNICATION,
      [WPL_TIME_GPU_UNKNOWN] = WPL_KIND_UNTIMED,
  };
  return time_kinds[time];
}

/* This multiplies the colour by itself, which keeps its hue; the more so the paler it is. Most of its
 * brightness is in the green. */
WplRgb wpl_rgb_deepen(WplRgb color, gboolean dark) {
  if (dark)
    return color;
  uint32_t red = color >> 16, green = color >> 8 & 255, blue = color & 255;
  WplRgb squared = red * red / 270 << 16 | green * green / 270 << 8 | blue * blue / 270;
  return wpl_rgb_mix(color, squared, CLAMP(((int)green - 170) * 4, 60, 256));
}
