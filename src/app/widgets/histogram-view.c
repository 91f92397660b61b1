#include "app/widgets/histogram-view.h"

#include "app/widgets/paint.h"
#include "base/units.h"

#include <glib/gi18n.h>
#include <math.h>

#define SHORTEST_BAR 3 /* a rare occurrence stays visible beside thousands */

struct _WplHistogramView {
  GtkWidget parent_instance;
  WplHistogram histogram;
  WplKind kind;
};

G_DEFINE_FINAL_TYPE(WplHistogramView, wpl_histogram_view, GTK_TYPE_WIDGET)

static void wpl_histogram_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  WplHistogramView *self = WPL_HISTOGRAM_VIEW(widget);
  const WplHistogram *histogram = &self->histogram;
  float width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget) - 1;
  int64_t most = 1;
  for (guint i = 0; i < histogram->n_bins; i++)
    most = MAX(most, histogram->counts[i]);

  for (guint i = 0; i < histogram->n_bins; i++) {
    if (histogram->counts[i] == 0)
      continue;
    float left = roundf(width * i / histogram->n_bins), right = roundf(width * (i + 1) / histogram->n_bins);
    float bar = MAX(SHORTEST_BAR, roundf(height * histogram->counts[i] / most));
    GdkRGBA color = wpl_paint_kind(self->kind);
    color.alpha = i == histogram->own_bin ? 1 : 0.45f;
    wpl_paint_box(snapshot, GRAPHENE_RECT_INIT(left + 1, height - bar, right - left - 2, bar), 2, color);
    if (i == histogram->own_bin)
      wpl_paint_box(snapshot, GRAPHENE_RECT_INIT(left + 1, height + 1, right - left - 2, 2), 1,
                    wpl_paint_kind(WPL_KIND_ACCENT));
  }
  wpl_paint_box(snapshot, GRAPHENE_RECT_INIT(0, height, width, 1), 0, wpl_paint_ink(widget, 0.15f));
}

static gboolean wpl_histogram_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_key,
                                                 GtkTooltip *tooltip) {
  const WplHistogram *histogram = &WPL_HISTOGRAM_VIEW(widget)->histogram;
  guint bin = x * histogram->n_bins / MAX(gtk_widget_get_width(widget), 1);
  if (x < 0 || bin >= histogram->n_bins)
    return FALSE;
  int64_t count = histogram->counts[bin];
  g_autofree char *text =
      g_strdup_printf(ngettext("%s occurrence from %s to %s", "%s occurrences from %s to %s", count),
                      wpl_format_count(count).text, wpl_format_time(histogram->edges[bin]).text,
                      wpl_format_time(histogram->edges[bin + 1]).text);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

void wpl_histogram_view_set(WplHistogramView *self, const WplHistogram *histogram, WplKind kind) {
  self->histogram = *histogram;
  self->kind = kind;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void wpl_histogram_view_class_init(WplHistogramViewClass *class) {
  GTK_WIDGET_CLASS(class)->snapshot = wpl_histogram_view_snapshot;
  GTK_WIDGET_CLASS(class)->query_tooltip = wpl_histogram_view_query_tooltip;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void wpl_histogram_view_init(WplHistogramView *self) {
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Histogram of durations"), -1);
}
