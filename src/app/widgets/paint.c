#include "app/widgets/paint.h"

#include "app/timeline/palette.h"

#include <adwaita.h>

GdkRGBA wpl_paint_kind(WplKind kind) {
  gboolean dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  return kind == WPL_KIND_ACCENT ? wpl_palette_color(WPL_COLOR_ACCENT, dark) : wpl_palette_kind(kind, dark);
}

GdkRGBA wpl_paint_ink(GtkWidget *widget, float alpha) {
  GdkRGBA color;
  gtk_style_context_get_color(gtk_widget_get_style_context(widget), &color);
  color.alpha *= alpha;
  return color;
}

void wpl_paint_box(GtkSnapshot *snapshot, graphene_rect_t box, float radius, GdkRGBA color) {
  GskRoundedRect outline;
  gsk_rounded_rect_init_from_rect(&outline, &box, MIN(radius, MIN(box.size.width, box.size.height) / 2));
  gtk_snapshot_push_rounded_clip(snapshot, &outline);
  gtk_snapshot_append_color(snapshot, &color, &box);
  gtk_snapshot_pop(snapshot);
}
