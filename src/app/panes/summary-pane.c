#include "app/panes/panes.h"

#include "analysis/summary.h"
#include "app/job.h"
#include "app/panes/follow.h"
#include "app/settings.h"
#include "app/widgets/figures.h"
#include "app/widgets/wording.h"
#include "base/units.h"
#include "formats/appearance.h"

#include <glib/gi18n.h>

#define MOST_DEVICES 16

struct _WplSummaryPane {
  GtkBox parent_instance;
  GtkLabel *scope;
  WplFigures *figures;
  GtkToggleButton *breakdown, *unfolded;
  WplModel *model;
  WplJob job;
};

G_DEFINE_FINAL_TYPE(WplSummaryPane, wpl_summary_pane, GTK_TYPE_BOX)

typedef struct {
  WplSession *session;
  WplFocus focus;
  gboolean selected;
  WplSummary summary;
  WplId n_devices;
  int64_t device_busy[MOST_DEVICES];
} Work;

static void summarize(gpointer data, const WplProgress *progress) {
  Work *work = data;
  work->summary = wpl_summary_of(work->session, work->focus.range);
  work->n_devices = MIN(wpl_session_count(work->session, WPL_TABLE_DEVICES), MOST_DEVICES);
  for (WplId i = 0; work->n_devices > 1 && i < work->n_devices; i++)
    work->device_busy[i] = wpl_device_busy(work->session, i + 1, work->focus.range);
}

static void add_share(WplFigures *figures, const char *title, int64_t ns, const WplSummary *summary,
                      WplKind kind) {
  g_autofree char *value = g_strdup_printf("%s · %s", wpl_format_time(ns).text,
                                           wpl_format_percent(wpl_share(ns, summary->duration)).text);
  wpl_figures_part(figures, title, value, kind);
}

static void add_part(WplFigures *figures, const WplSummary *summary, WplTime time) {
  add_share(figures, wpl_time_title(time), summary->times.ns[time], summary, wpl_time_kind(time));
}

static void add_gpu(WplFigures *figures, const Work *work, gboolean in_detail) {
  const WplSummary *summary = &work->summary;
  wpl_figures_meter(figures, _("GPU utilization"), wpl_share(summary->gpu_busy, summary->duration),
                    WPL_KIND_KERNEL);
  wpl_figures_explain(figures, _("The share of the range in which a kernel, copy or memset ran on any GPU"));
  add_part(figures, summary, WPL_TIME_KERNELS);
  add_part(figures, summary, WPL_TIME_COPIES);
  for (WplId i = 0; in_detail && work->n_devices > 1 && i < work->n_devices; i++) {
    const WplDevice *device = wpl_session_device(work->session, i + 1);
    g_autofree char *title = g_strdup_printf(_("GPU %u"), device->index);
    add_share(figures, title, work->device_busy[i], summary, WPL_KIND_ACCENT);
  }
}

static void add_idle(WplFigures *figures, const WplSummary *summary) {
  wpl_figures_heading(figures, _("Why the GPU is idle"));
  for (size_t i = 0; i < G_N_ELEMENTS(wpl_idle_parts); i++) {
    WplTime time = wpl_idle_parts[i];
    int64_t ns = summary->times.ns[time];
    if (time == WPL_TIME_IDLE_PROFILER && ns == 0)
      continue;
    wpl_figures_meter(figures, wpl_time_title(time), wpl_share(ns, summary->duration), wpl_time_kind(time));
    wpl_figures_explain(figures, wpl_format_time(ns).text);
  }
}

static void show(gpointer owner, gpointer data) {
  WplSummaryPane *self = owner;
  const Work *work = data;
  const WplSummary *summary = &work->summary;
  gboolean in_detail = gtk_toggle_button_get_active(self->breakdown);
  WplFocus whole = wpl_focus_of_session(work->session);
  gtk_label_set_text(self->scope, work->selected                          ? _("Selected range")
                                  : work->focus.run != 0                  ? _("Whole run")
                                  : wpl_focus_equal(&work->focus, &whole) ? _("Whole session")
                                                                          : _("Visible range"));

  wpl_figures_begin(self->figures);
  g_autofree char *range =
      wpl_wording_range((WplRange){wpl_model_run_time(self->model, work->focus.range.start),
                                   wpl_model_run_time(self->model, work->focus.range.end)});
  wpl_figures_value(self->figures, _("Range"), range);
  wpl_figures_time(self->figures, _("Duration"), summary->duration);
  add_gpu(self->figures, work, in_detail);
  wpl_figures_meter(self->figures, _("CPU overhead"), wpl_share(summary->cpu_overhead, summary->duration),
                    WPL_KIND_CALL_COPY);
  wpl_figures_explain(self->figures, _("The share of the range in which any thread was in a CUDA call"));
  for (size_t i = 0; in_detail && i < G_N_ELEMENTS(wpl_overhead_parts); i++)
    add_part(self->figures, summary, wpl_overhead_parts[i]);
  if (in_detail && summary->startup > 0)
    add_part(self->figures, summary, WPL_TIME_STARTUP);
  add_idle(self->figures, summary);
  wpl_figures_end(self->figures);
}

static void work_free(gpointer data) {
  Work *work = data;
  wpl_session_unref(work->session);
  g_free(work);
}

static void refresh(gpointer pane) {
  static const WplJobKind kind = {summarize, show, work_free, .keeps_up = TRUE};
  WplSummaryPane *self = pane;
  Work work = {wpl_session_ref(wpl_model_get_session(self->model)), *wpl_model_get_focus(self->model),
               wpl_model_get_selected_range(self->model, NULL)};
  wpl_job_start(&self->job, &kind, self, g_memdup2(&work, sizeof work));
}

GtkWidget *wpl_summary_pane_new(WplModel *model) {
  WplSummaryPane *self = g_object_new(WPL_TYPE_SUMMARY_PANE, NULL);
  self->model = g_object_ref(model);
  g_settings_bind(wpl_settings(), "summary-breakdown", self->breakdown, "active", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(wpl_settings(), "summary-unfolded", self->unfolded, "active", G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_swapped(self->breakdown, "toggled", G_CALLBACK(refresh), self);
  wpl_pane_follow(self, model,
                  (const char *const[]){"range-changed", "run-changed", "selected-range-changed", NULL},
                  refresh);
  return GTK_WIDGET(self);
}

static void wpl_summary_pane_dispose(GObject *object) {
  WplSummaryPane *self = WPL_SUMMARY_PANE(object);
  wpl_job_cancel(&self->job);
  g_clear_object(&self->model);
  G_OBJECT_CLASS(wpl_summary_pane_parent_class)->dispose(object);
}

static void wpl_summary_pane_class_init(WplSummaryPaneClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = wpl_summary_pane_dispose;
  g_type_ensure(WPL_TYPE_FIGURES);
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/summary-pane.ui");
  gtk_widget_class_bind_template_child(widget_class, WplSummaryPane, scope);
  gtk_widget_class_bind_template_child(widget_class, WplSummaryPane, figures);
  gtk_widget_class_bind_template_child(widget_class, WplSummaryPane, breakdown);
  gtk_widget_class_bind_template_child(widget_class, WplSummaryPane, unfolded);
}

static void wpl_summary_pane_init(WplSummaryPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
