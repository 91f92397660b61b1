#include "app/panes/follow.h"
#include "app/panes/pane.h"
#include "app/panes/stack-view.h"
#include "app/panes/statistics-figures.h"
#include "app/widgets/histogram-view.h"
#include "app/widgets/paragraph.h"
#include "app/widgets/placeholder.h"
#include "app/widgets/roofline-view.h"
#include "app/widgets/traffic-view.h"
#include "app/widgets/wording.h"
#include "base/job.h"
#include "base/units.h"
#include "session/event-names.h"

#include <glib/gi18n.h>

#define WPL_TYPE_STATISTICS_PANE (wpl_statistics_pane_get_type())
G_DECLARE_FINAL_TYPE(WplStatisticsPane, wpl_statistics_pane, WPL, STATISTICS_PANE, GtkBox)

struct _WplStatisticsPane {
  GtkBox parent_instance;
  GtkWidget *placeholder, *card, *busy, *again, *what_if, *chart, *metrics_section, *occurrences_section;
  GtkLabel *kind, *name, *caveat, *shortest, *longest, *metrics_hint;
  WplFigures *figures, *occurrences, *metrics, *roof;
  WplStackView *stack;
  WplHistogramView *histogram;
  WplRooflineView *roofline;
  WplTrafficView *traffic;
  WplModel *model;
  WplJob job;
};

G_DEFINE_FINAL_TYPE(WplStatisticsPane, wpl_statistics_pane, GTK_TYPE_BOX)

typedef struct {
  WplSession *session;
  WplEvent event;
  WplStatistics *statistics;
  WplArguments *arguments, *callers_arguments;
} Work;

static void measure(gpointer data, const WplProgress *progress) {
  Work *work = data;
  wpl_progress_step(progress, "", -1, NULL);
  work->arguments = wpl_session_arguments(work->session, work->event.arguments);
  work->statistics = wpl_statistics_new(work->session, &work->event, progress->cancellable);
  work->callers_arguments = wpl_session_arguments(work->session, work->statistics->caller.arguments);
}

static void show_name(WplStatisticsPane *self, const WplEvent *event) {
  const WplLabel *label = wpl_session_label(wpl_model_get_session(self->model), event->label);
  WplLabel own = *label;
  g_autofree char *own_name = wpl_event_name(wpl_model_get_session(self->model), event);
  own.name = own_name;
  g_autofree char *name = wpl_label_caption(&own), *full = wpl_wording_clip(own_name);
  gtk_label_set_text(self->name, name);
  wpl_paragraph_guide_breaks(self->name);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->name), full);
  gtk_label_set_text(self->kind, wpl_kind_title(label->kind));
  const char *caveat = wpl_label_caveat(label);
  gtk_label_set_text(self->caveat, caveat != NULL ? caveat : "");
  gtk_widget_set_visible(GTK_WIDGET(self->caveat), caveat != NULL);
  gtk_widget_hide(self->placeholder);
  gtk_widget_show(self->card);
}

static void show_name_alone(WplStatisticsPane *self, gboolean stopped) {
  const WplEvent *event = wpl_model_get_selection(self->model);
  if (event == NULL)
    return;
  show_name(self, event);
  gtk_widget_set_visible(self->busy, !stopped);
  gtk_widget_set_visible(self->again, stopped);
  gtk_widget_hide(GTK_WIDGET(self->figures));
  gtk_widget_hide(GTK_WIDGET(self->stack));
  gtk_widget_hide(self->occurrences_section);
  gtk_widget_hide(self->metrics_section);
}

/* Only slow work gets here: otherwise one event's figures replace the last one's without a blink. */
static void show_waiting(gpointer owner, const char *stage, double fraction) {
  show_name_alone(owner, FALSE);
}

static void stop(GtkWidget *widget, const char *action, GVariant *parameter) {
  WplStatisticsPane *self = WPL_STATISTICS_PANE(widget);
  wpl_job_cancel(&self->job);
  show_name_alone(self, TRUE);
}

static void show_histogram(WplStatisticsPane *self, const WplHistogram *histogram, WplKind kind) {
  wpl_list_occurrences(self->occurrences, histogram);
  gtk_widget_set_visible(self->occurrences_section, histogram->count > 1);
  gtk_widget_set_visible(self->chart, histogram->n_bins > 1);
  wpl_histogram_view_set(self->histogram, histogram, kind);
  gtk_label_set_text(self->shortest, wpl_format_time(histogram->shortest).text);
  gtk_label_set_text(self->longest, wpl_format_time(histogram->longest).text);
}

/* A scope's or kernel's site is its own lines, and no stack. */
static void show_stack(WplStatisticsPane *self, const WplStatistics *statistics) {
  WplSession *session = wpl_model_get_session(self->model);
  const WplLabel *label = wpl_session_label(session, statistics->event.label);
  if (wpl_kind_is(label->kind, WPL_KINDS_GPU)) {
    WplId of_call = wpl_session_label(session, statistics->call.label)->site;
    wpl_stack_view_set(self->stack, self->model, _("Launched From"),
                       statistics->event.stack != 0 ? statistics->event.stack : of_call);
  } else {
    gboolean is_stack = !wpl_kind_is(label->kind, WPL_KINDS_SCOPES);
    wpl_stack_view_set(self->stack, self->model, _("Stack"), is_stack ? label->site : 0);
  }
}

/* Why a kernel has no metrics, or whose it is shown with. NULL if they are its own. */
static char *describe_metrics(WplSession *session, const WplStatistics *statistics) {
  const WplMetrics *metrics = statistics->metrics;
  if (wpl_session_count(session, WPL_TABLE_METRICS) == 0)
    return g_strdup(_("This kernel was not measured. Turn on Kernel Profile Metrics when you record, to see "
                      "what limits it."));
  if (metrics == NULL)
    return g_strdup(_("Other launches were measured, but none like this one."));
  if (metrics->launch == 0 || metrics->launch == wpl_session_label(session, statistics->event.label)->launch)
    return NULL;
  const WplLaunch *other = wpl_session_launch(session, metrics->launch);
  return g_strdup_printf(_("This launch was not measured. These figures are from another launch of the "
                           "kernel, with a grid of %u × %u × %u."),
                         other->grid_x, other->grid_y, other->grid_z);
}

static void show(gpointer owner, gpointer data) {
  WplStatisticsPane *self = owner;
  const Work *work = data;
  const WplStatistics *statistics = work->statistics;
  WplKind kind = wpl_session_label(work->session, work->event.label)->kind;
  show_name(self, &work->event);
  gtk_widget_hide(self->busy);
  gtk_widget_show(GTK_WIDGET(self->figures));
  wpl_list_event(self->figures, self->model, statistics, work->arguments, work->callers_arguments);
  show_stack(self, statistics);
  show_histogram(self, &statistics->histogram, kind);

  gtk_widget_set_visible(self->metrics_section, kind == WPL_KIND_KERNEL);
  g_autofree char *hint = describe_metrics(work->session, statistics);
  gtk_label_set_text(self->metrics_hint, hint != NULL ? hint : "");
  gtk_widget_set_visible(GTK_WIDGET(self->metrics_hint), hint != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->metrics), statistics->metrics != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->roofline), statistics->has_roofline);
  wpl_traffic_view_set(self->traffic, statistics->metrics);
  if (statistics->metrics != NULL)
    wpl_list_metrics(self->metrics, statistics->metrics, gtk_widget_get_visible(GTK_WIDGET(self->traffic)));
  if (statistics->has_roofline)
    wpl_list_roofline(self->roof, &statistics->roofline);
  wpl_roofline_view_set(self->roofline, &statistics->roofline);
}

static void work_free(gpointer data) {
  Work *work = data;
  g_clear_pointer(&work->statistics, wpl_statistics_free);
  g_free(work->arguments);
  g_free(work->callers_arguments);
  wpl_session_unref(work->session);
  g_free(work);
}

static void refresh(gpointer pane) {
  static const WplJobKind kind = {measure, show, work_free, show_waiting};
  WplStatisticsPane *self = pane;
  const WplEvent *event = wpl_model_get_selection(self->model);
  gtk_widget_hide(self->again);
  WplSession *session = wpl_model_get_session(self->model);
  gtk_widget_set_visible(self->what_if,
                         event != NULL && wpl_can_assume_faster(wpl_session_label(session, event->label)));
  if (event == NULL) {
    wpl_job_cancel(&self->job);
    gtk_widget_show(self->placeholder);
    gtk_widget_hide(self->card);
    gtk_widget_hide(self->busy);
    gtk_widget_hide(GTK_WIDGET(self->stack));
    gtk_widget_hide(self->occurrences_section);
    gtk_widget_hide(self->metrics_section);
    return;
  }
  Work work = {wpl_session_ref(session), *event};
  wpl_job_start(&self->job, &kind, self, g_memdup2(&work, sizeof work));
}

static void copy_name(GtkWidget *widget, const char *action, GVariant *parameter) {
  WplModel *model = WPL_STATISTICS_PANE(widget)->model;
  const WplEvent *event = wpl_model_get_selection(model);
  if (event == NULL)
    return;
  g_autofree char *name = wpl_event_name(wpl_model_get_session(model), event);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), name);
  gtk_widget_activate_action(widget, "win.say", "s", _("Copied to the clipboard"));
}

static void make_faster(WplStatisticsPane *self) {
  WplSession *session = wpl_model_get_session(self->model);
  wpl_assumptions_add_faster(wpl_model_get_assumptions(self->model),
                             wpl_session_label(session, wpl_model_get_selection(self->model)->label));
  gtk_widget_activate_action(GTK_WIDGET(self), "win.show-tab", "s", "what-if");
}

static GtkWidget *create(WplModel *model) {
  WplStatisticsPane *self = g_object_new(WPL_TYPE_STATISTICS_PANE, NULL);
  self->model = g_object_ref(model);
  wpl_pane_follow(self, model, (const char *const[]){"selection-changed", "run-changed", NULL}, refresh);
  wpl_pane_rest_when_hidden(self, &self->job);
  return GTK_WIDGET(self);
}

static void wpl_statistics_pane_dispose(GObject *object) {
  WplStatisticsPane *self = WPL_STATISTICS_PANE(object);
  wpl_job_cancel(&self->job);
  g_clear_object(&self->model);
  G_OBJECT_CLASS(wpl_statistics_pane_parent_class)->dispose(object);
}

static void wpl_statistics_pane_class_init(WplStatisticsPaneClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = wpl_statistics_pane_dispose;
  gtk_widget_class_install_action(widget_class, "statistics.copy-name", NULL, copy_name);
  gtk_widget_class_install_action(widget_class, "statistics.stop", NULL, stop);

  g_type_ensure(WPL_TYPE_FIGURES);
  g_type_ensure(WPL_TYPE_HISTOGRAM_VIEW);
  g_type_ensure(WPL_TYPE_PLACEHOLDER);
  g_type_ensure(WPL_TYPE_ROOFLINE_VIEW);
  g_type_ensure(WPL_TYPE_STACK_VIEW);
  g_type_ensure(WPL_TYPE_TRAFFIC_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/statistics-pane.ui");
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, placeholder);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, card);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, busy);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, again);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, occurrences_section);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, chart);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, metrics_section);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, metrics_hint);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, kind);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, name);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, caveat);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, stack);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, shortest);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, longest);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, figures);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, occurrences);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, metrics);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, histogram);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, roofline);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, roof);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, traffic);
  gtk_widget_class_bind_template_child(widget_class, WplStatisticsPane, what_if);
  gtk_widget_class_bind_template_callback(widget_class, make_faster);
  gtk_widget_class_bind_template_callback(widget_class, refresh);
}

static void wpl_statistics_pane_init(WplStatisticsPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

const WplPaneType wpl_statistics_pane = {WPL_PANE_SIDEBAR, create};
