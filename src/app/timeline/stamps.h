/* Lines of text, shaped and rendered once and kept as masks. A frame shows the same few names hundreds of
 * times, and copying a mask costs a small part of what Pango and cairo take for it. Needs no display. */
#pragma once

#include <pango/pangocairo.h>

typedef enum {
  WPL_FONT_NAME,
  WPL_FONT_HEADING,
  WPL_FONT_EVENT,
  WPL_FONT_SMALL,
  WPL_N_FONTS,
} WplFont;

/* In device pixels. */
typedef struct {
  cairo_surface_t *mask; /* A8 */
  int width, height, baseline;
  GArray *cuts; /* int, rising: where the text may be cut between two letters */
} WplStamp;

typedef struct WplStamps WplStamps;

/* The fonts are derived from `font`, the interface's, at `dpi`. */
WplStamps *wpl_stamps_new(const PangoFontDescription *font, double dpi, int scale);
void wpl_stamps_free(WplStamps *stamps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplStamps, wpl_stamps_free)

int wpl_stamps_scale(const WplStamps *stamps);
/* Valid until the next wpl_stamps_begin_frame. NULL for a new name of an event once the frame has had its
 * share of those. */
const WplStamp *wpl_stamps_get(WplStamps *stamps, WplFont font, const char *text);
/* In logical pixels. Not for WPL_FONT_EVENT. */
double wpl_stamps_width(WplStamps *stamps, WplFont font, const char *text);
double wpl_stamps_line_height(WplStamps *stamps);

/* Keeps memory bounded, and limits the new names of events until the next call. */
void wpl_stamps_begin_frame(WplStamps *stamps, int most_new_names);
gboolean wpl_stamps_were_withheld(const WplStamps *stamps);
