/* The colours of the window and of pictures. */
#pragma once

#include "session/sums.h"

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
  WPL_COLOR_PATH, /* the critical path */
  WPL_N_COLORS,
} WplColor;

typedef uint32_t WplRgb; /* 0xRRGGBB */

WplRgb wpl_palette_color_rgb(WplColor color, gboolean dark);

/* Stands where a kind is expected for its colour: kernels that communicate have one of their own. */
#define WPL_KIND_COMMUNICATION WPL_N_KINDS
#define WPL_N_KIND_COLORS (WPL_N_KINDS + 1)

static inline WplKind wpl_label_color_kind(const WplLabel *label) {
  return (label->flags & WPL_LABEL_COMMUNICATION) != 0 ? WPL_KIND_COMMUNICATION : label->kind;
}

/* A thread that is not running is shown as any other wait. */
static inline WplKind wpl_label_shown_kind(const WplLabel *label) {
  return (label->flags & WPL_LABEL_OFF_CPU) != 0 ? WPL_KIND_CALL_WAIT : label->kind;
}

/* Kinds that share a row stay apart for people with protanopia, deuteranopia or tritanopia, and near-black
 * text is readable on each. */
static inline WplRgb wpl_kind_rgb(WplKind kind, gboolean dark) {
  if (kind == WPL_KIND_COMMUNICATION)
    return dark ? 0xb48be8 : 0xc5a0f2;
  return dark ? wpl_kind_traits[kind].dark_rgb : wpl_kind_traits[kind].light_rgb;
}

/* Functions, kernels and the like take one of these by their name. The first is the kind's own colour. They
 * differ mostly in lightness, which all can see, and stay apart from those of the row's other kinds. */
#define WPL_N_SHADES 4
WplRgb wpl_kind_shade(WplKind kind, guint shade, gboolean dark);
guint wpl_shade_of_name(const char *name);

/* A colour that the program chose, made just pale enough for the text on it. */
WplRgb wpl_rgb_under_text(WplRgb chosen);

/* What is one pixel wide needs more contrast than a bar does. */
WplRgb wpl_rgb_deepen(WplRgb color, gboolean dark);

/* The kind whose colour a part of the summary takes. */
WplKind wpl_time_kind(WplTime time);

/* `under` covered by `over`, from not at all (0) to fully (256). */
static inline WplRgb wpl_rgb_mix(WplRgb under, WplRgb over, uint32_t amount) {
  uint32_t red_blue = (under & 0xff00ff) * (256 - amount) + (over & 0xff00ff) * amount;
  uint32_t green = (under & 0xff00) * (256 - amount) + (over & 0xff00) * amount;
  return (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}
