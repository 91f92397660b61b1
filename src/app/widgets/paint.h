/* What the small charts share. Colours follow the light or dark style. */
#pragma once

#include "session/event.h"

#include <gtk/gtk.h>

/* Stands for the accent colour where a kind is expected. */
#define WPL_KIND_ACCENT WPL_N_KINDS

GdkRGBA wpl_paint_kind(WplKind kind);
/* The widget's text colour, thinned. */
GdkRGBA wpl_paint_ink(GtkWidget *widget, float alpha);
void wpl_paint_box(GtkSnapshot *snapshot, graphene_rect_t box, float radius, GdkRGBA color);
