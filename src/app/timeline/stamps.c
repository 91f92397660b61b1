#include "app/timeline/stamps.h"

#include <math.h>

#define MOST_BYTES (4 << 20)
#define MOST_WIDTH 1200 /* logical pixels */

struct WplStamps {
  PangoLayout *layouts[WPL_N_FONTS];
  GHashTable *by_text[WPL_N_FONTS];
  size_t n_bytes, most_bytes;
  int scale;
  int new_names_left;
  gboolean withheld;
};

static void stamp_free(void *data) {
  WplStamp *stamp = data;
  cairo_surface_destroy(stamp->mask);
  g_array_unref(stamp->cuts);
  g_free(stamp);
}

WplStamps *wpl_stamps_new(const PangoFontDescription *font, double dpi, int scale) {
  static const double sizes[WPL_N_FONTS] = {
      [WPL_FONT_NAME] = 0.9, [WPL_FONT_HEADING] = 0.85, [WPL_FONT_EVENT] = 0.85, [WPL_FONT_SMALL] = 0.78};
  WplStamps *stamps = g_new0(WplStamps, 1);
  stamps->scale = scale;
  stamps->most_bytes = (size_t)MOST_BYTES * scale * scale;
  stamps->new_names_left = G_MAXINT;

  PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
  pango_cairo_context_set_font_options(context, options);
  cairo_font_options_destroy(options);

  double size = pango_font_description_get_size(font);
  if (!pango_font_description_get_size_is_absolute(font))
    size *= dpi / 72;
  for (WplFont id = 0; id < WPL_N_FONTS; id++) {
    PangoFontDescription *derived = pango_font_description_copy(font);
    pango_font_description_set_absolute_size(derived, size * sizes[id] * scale);
    pango_font_description_set_weight(derived,
                                      id == WPL_FONT_HEADING ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    PangoLayout *layout = stamps->layouts[id] = pango_layout_new(context);
    pango_layout_set_font_description(layout, derived);
    pango_font_description_free(derived);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_auto_dir(layout, FALSE);
    stamps->by_text[id] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, stamp_free);
  }
  g_object_unref(context);
  return stamps;
}

void wpl_stamps_free(WplStamps *stamps) {
  for (WplFont id = 0; id < WPL_N_FONTS; id++) {
    g_object_unref(stamps->layouts[id]);
    g_hash_table_unref(stamps->by_text[id]);
  }
  g_free(stamps);
}

int wpl_stamps_scale(const WplStamps *stamps) {
  return stamps->scale;
}

static WplStamp *render(PangoLayout *layout, const char *text, int most_width) {
  WplStamp *stamp = g_new(WplStamp, 1);
  pango_layout_set_text(layout, text, -1);
  pango_layout_get_pixel_size(layout, &stamp->width, &stamp->height);
  stamp->width = MIN(stamp->width, most_width);
  stamp->baseline = PANGO_PIXELS(pango_layout_get_baseline(layout));

  stamp->cuts = g_array_new(FALSE, FALSE, sizeof(int));
  int x = 0;
  for (GSList *run = pango_layout_get_line_readonly(layout, 0)->runs; run != NULL; run = run->next) {
    const PangoGlyphString *glyphs = ((PangoGlyphItem *)run->data)->glyphs;
    for (int i = 0; i < glyphs->num_glyphs; i++) {
      x += glyphs->glyphs[i].geometry.width;
      g_array_append_vals(stamp->cuts, &(int){PANGO_PIXELS(x)}, 1);
    }
  }

  stamp->mask = cairo_image_surface_create(CAIRO_FORMAT_A8, stamp->width, stamp->height);
  cairo_t *cr = cairo_create(stamp->mask);
  pango_cairo_show_layout(cr, layout);
  cairo_destroy(cr);
  cairo_surface_flush(stamp->mask);
  return stamp;
}

const WplStamp *wpl_stamps_get(WplStamps *stamps, WplFont font, const char *text) {
  WplStamp *stamp = g_hash_table_lookup(stamps->by_text[font], text);
  if (stamp != NULL)
    return stamp;
  if (font == WPL_FONT_EVENT && stamps->new_names_left-- <= 0) {
    stamps->withheld = TRUE;
    return NULL;
  }
  stamp = render(stamps->layouts[font], text, MOST_WIDTH * stamps->scale);
  g_hash_table_insert(stamps->by_text[font], g_strdup(text), stamp);
  stamps->n_bytes += (size_t)stamp->width * stamp->height + 1024;
  return stamp;
}

double wpl_stamps_width(WplStamps *stamps, WplFont font, const char *text) {
  return ceil((double)wpl_stamps_get(stamps, font, text)->width / stamps->scale);
}

double wpl_stamps_line_height(WplStamps *stamps) {
  return ceil((double)wpl_stamps_get(stamps, WPL_FONT_NAME, "…")->height / stamps->scale);
}

void wpl_stamps_begin_frame(WplStamps *stamps, int most_new_names) {
  /* Starting afresh while names are still being caught up on might never end. */
  if (stamps->n_bytes > stamps->most_bytes * (stamps->withheld ? 16 : 1)) {
    for (WplFont id = 0; id < WPL_N_FONTS; id++)
      g_hash_table_remove_all(stamps->by_text[id]);
    stamps->n_bytes = 0;
    most_new_names = G_MAXINT; /* one slow frame, rather than one with no names */
  }
  stamps->new_names_left = most_new_names;
  stamps->withheld = FALSE;
}

gboolean wpl_stamps_were_withheld(const WplStamps *stamps) {
  return stamps->withheld;
}
