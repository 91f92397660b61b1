#include "analysis/devices.h"
#include "app/panes/follow.h"
#include "app/panes/pane.h"
#include "app/settings.h"
#include "app/widgets/figures.h"
#include "app/widgets/paragraph.h"
#include "app/widgets/wording.h"
#include "base/job.h"
#include "base/units.h"
#include "scene/palette.h"
#include "scene/titles.h"

#include <glib/gi18n.h>

#define MOST_DEVICES 16

#define WPL_TYPE_SUMMARY_PANE (wpl_summary_pane_get_type())
G_DECLARE_FINAL_TYPE(WplSummaryPane, wpl_summary_pane, WPL, SUMMARY_PANE, GtkBox)

struct _WplSummaryPane {
  GtkBox parent_instance;
  GtkLabel *scope, *sentence;
  GtkWidget *bound;
  GtkCheckButton *path_lit;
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
  GArray *devices; /* WplDeviceSummary */
} Work;

static void summarize(gpointer data, const WplProgress *progress) {
  Work *work = data;
  work->summary = wpl_summary_of(work->session, work->focus.range);
  work->devices = wpl_device_summaries(work->session, work->focus.range);
}

static void add_time(WplFigures *figures, const WplTimes *times, WplTime time, int64_t whole) {
  g_autofree char *value = g_strdup_printf("%s · %s", wpl_format_time(times->ns[time]).text,
                                           wpl_format_percent(wpl_share(times->ns[time], whole)).text);
  wpl_figures_part(figures, wpl_time_title(time), value, wpl_time_kind(time));
}

static void add_part(WplFigures *figures, const WplSummary *summary, WplTime time) {
  add_time(figures, &summary->times, time, summary->duration);
}

static void add_gpu(WplFigures *figures, const Work *work) {
  const WplSummary *summary = &work->summary;
  wpl_figures_meter(figures, _("GPU utilization"), wpl_gpu_utilization(work->devices), WPL_KIND_KERNEL);
  wpl_figures_explain(
      figures,
      _("The share of the range in which a kernel, copy or memset ran. With several GPUs, it is their mean"));
  if (wpl_count_used_devices(work->devices) > 1)
    return; /* the parts of a mean are given for each GPU */
  add_part(figures, summary, wpl_summary_kernel_part(summary));
  add_part(figures, summary, WPL_TIME_COPIES);
  if (summary->times.ns[WPL_TIME_COMMUNICATION] > 0)
    add_part(figures, summary, WPL_TIME_EXPOSED_COMMUNICATION);
  if (summary->times.ns[WPL_TIME_GPU_UNKNOWN] > 0)
    add_part(figures, summary, WPL_TIME_GPU_UNKNOWN);
}

/* A CPU that waits for a busy GPU costs nothing, so waiting stands apart. */
static void add_cpu(WplFigures *figures, const WplSummary *summary, gboolean in_detail) {
  int64_t waiting = summary->times.ns[WPL_TIME_CALL_WAIT];
  wpl_figures_meter(figures, _("CPU overhead"), wpl_share(summary->cpu_overhead - waiting, summary->duration),
                    WPL_KIND_CALL_COPY);
  wpl_figures_explain(figures, _("The share of the range in which a thread was in a CUDA call, and was not "
                                 "just waiting for the GPU"));
  for (size_t i = 0; in_detail && i < G_N_ELEMENTS(wpl_overhead_parts); i++)
    if (wpl_overhead_parts[i] != WPL_TIME_CALL_WAIT)
      add_part(figures, summary, wpl_overhead_parts[i]);
  if (in_detail && summary->startup > 0)
    add_part(figures, summary, WPL_TIME_STARTUP);
  wpl_figures_meter(figures, wpl_time_title(WPL_TIME_CALL_WAIT), wpl_share(waiting, summary->duration),
                    WPL_KIND_CALL_WAIT);
  wpl_figures_explain(figures, wpl_format_time(waiting).text);
}

static void add_device(WplFigures *figures, const Work *work, const WplDeviceSummary *device,
                       gboolean in_detail) {
  const WplTimes *times = &device->summary.times;
  int64_t whole = work->summary.duration;
  g_autofree char *title = wpl_device_title(work->session, device->device, FALSE);
  g_autofree char *full_title = wpl_device_title(work->session, device->device, TRUE);
  wpl_figures_meter(figures, title, wpl_share(times->ns[WPL_TIME_GPU_BUSY], whole), WPL_KIND_KERNEL);
  wpl_figures_explain(figures, full_title);
  add_time(figures, times, WPL_TIME_COMPUTE, whole);
  if (times->ns[WPL_TIME_COPIES] > 0)
    add_time(figures, times, WPL_TIME_COPIES, whole);
  if (times->ns[WPL_TIME_GPU_UNKNOWN] > 0)
    add_time(figures, times, WPL_TIME_GPU_UNKNOWN, whole);
  if (times->ns[WPL_TIME_COMMUNICATION] > 0) {
    add_time(figures, times, WPL_TIME_COMMUNICATION, whole);
    add_time(figures, times, WPL_TIME_EXPOSED_COMMUNICATION, whole);
  }
  for (size_t i = 0; in_detail && i < G_N_ELEMENTS(wpl_idle_parts); i++)
    if (times->ns[wpl_idle_parts[i]] > 0)
      add_time(figures, times, wpl_idle_parts[i], whole);
}

static void add_devices(WplFigures *figures, const Work *work, gboolean in_detail) {
  wpl_figures_heading(figures, _("Utilization of each GPU"));
  guint n_used = 0;
  for (guint i = 0; i < work->devices->len; i++) {
    const WplDeviceSummary *device = &g_array_index(work->devices, WplDeviceSummary, i);
    if (device->is_used && n_used++ < MOST_DEVICES)
      add_device(figures, work, device, in_detail);
  }
  if (n_used > MOST_DEVICES) {
    guint rest = n_used - MOST_DEVICES;
    g_autofree char *more =
        g_strdup_printf(ngettext("%u more in “warpline report”", "%u more in “warpline report”", rest), rest);
    wpl_figures_value(figures, more, "");
  }
}

static void add_idle(WplFigures *figures, const char *title, const WplSummary *summary) {
  wpl_figures_heading(figures, title);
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
                                  : work->focus.typical                   ? _("Typical step")
                                  : work->focus.run != 0                  ? _("Whole run")
                                  : wpl_focus_equal(&work->focus, &whole) ? _("Whole session")
                                                                          : _("Visible range"));

  wpl_figures_begin(self->figures);
  g_autofree char *range =
      wpl_wording_range((WplRange){wpl_model_run_time(self->model, work->focus.range.start),
                                   wpl_model_run_time(self->model, work->focus.range.end)});
  wpl_figures_value(self->figures, _("Range"), range);
  wpl_figures_time(self->figures, _("Duration"), summary->duration);
  add_gpu(self->figures, work);
  add_cpu(self->figures, summary, in_detail);
  add_idle(self->figures,
           wpl_count_used_devices(work->devices) > 1 ? _("Why all GPUs are idle") : _("Why the GPU is idle"),
           summary);
  if (wpl_count_used_devices(work->devices) > 1)
    add_devices(self->figures, work, in_detail);
  wpl_figures_end(self->figures);
}

static void work_free(gpointer data) {
  Work *work = data;
  g_clear_pointer(&work->devices, g_array_unref);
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

/* The sentence is of the selected range or the shown run, as the findings are. It stays, faint, while the
 * next one is worked out, so that the figures below do not jump. */
static void show_bound(WplSummaryPane *self) {
  const WplPath *path = wpl_model_get_path(self->model, NULL);
  gtk_widget_set_opacity(GTK_WIDGET(self->sentence), path != NULL ? 1 : 0.3);
  if (path == NULL && !wpl_model_get_diagnosis_cancelled(self->model))
    return;
  g_autofree char *sentence = path != NULL ? wpl_path_describe(path) : NULL;
  gtk_widget_set_visible(self->bound, sentence != NULL);
  if (sentence == NULL)
    return;
  g_autofree char *clipped = wpl_wording_clip(sentence);
  const char *caveat =
      wpl_graph_is_sampled(wpl_path_graph(path)) ? _("This is estimated from parts of the range.") : NULL;
  g_autofree char *text = g_strjoin(" ", clipped, caveat, NULL);
  gtk_label_set_text(self->sentence, text);
  wpl_paragraph_guide_breaks(self->sentence);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->path_lit),
                              wpl_graph_infers_waits(wpl_path_graph(path))
                                  ? _("This trace does not say what its waits wait for, so that is inferred.")
                                  : NULL);
}

static void show_path_lit(WplSummaryPane *self) {
  gtk_check_button_set_active(self->path_lit, wpl_model_get_path_lit(self->model));
}

static void on_path_toggled(WplSummaryPane *self) {
  wpl_model_set_path_lit(self->model, gtk_check_button_get_active(self->path_lit));
}

static GtkWidget *create(WplModel *model) {
  WplSummaryPane *self = g_object_new(WPL_TYPE_SUMMARY_PANE, NULL);
  self->model = g_object_ref(model);
  g_settings_bind(wpl_settings(), "summary-breakdown", self->breakdown, "active", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(wpl_settings(), "summary-unfolded", self->unfolded, "active", G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_swapped(self->breakdown, "toggled", G_CALLBACK(refresh), self);
  g_signal_connect_object(model, "findings-changed", G_CALLBACK(show_bound), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "path-lit-changed", G_CALLBACK(show_path_lit), self, G_CONNECT_SWAPPED);
  show_bound(self);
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
  gtk_widget_class_bind_template_child(widget_class, WplSummaryPane, bound);
  gtk_widget_class_bind_template_child(widget_class, WplSummaryPane, sentence);
  gtk_widget_class_bind_template_child(widget_class, WplSummaryPane, path_lit);
  gtk_widget_class_bind_template_callback(widget_class, on_path_toggled);
}

static void wpl_summary_pane_init(WplSummaryPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

const WplPaneType wpl_summary_pane = {WPL_PANE_SIDEBAR, create};
