#include "app/runs/run-difference.h"

#include "analysis/comparison.h"
#include "analysis/summary.h"
#include "app/panes/follow.h"
#include "app/runs/run-titles.h"
#include "app/widgets/figures.h"
#include "app/widgets/wording.h"
#include "base/units.h"
#include "scene/titles.h"

#include <glib/gi18n.h>

#define MOST_ITEMS 5
#define DELAY_MS 60
#define WHOLE_RUN 0.99
#define IDLE_CHANGE_DIVISOR 10 /* of the change in duration, for a reason to be named */
#define SAME_CHANGE_DIVISOR 100

struct _WplRunDifference {
  AdwBin parent_instance;
  WplFigures *figures;
  WplModel *model;
  WplJob job;
};

G_DEFINE_FINAL_TYPE(WplRunDifference, wpl_run_difference, ADW_TYPE_BIN)

typedef struct {
  WplRuns *runs;
  guint run;
  WplSummary summaries[2]; /* of the typical run and this one */
  WplComparison *comparison;
  guint n_items;
  struct {
    const WplItemChange *change;
    WplEvent longest; /* in this run; lane 0 if it does not occur there */
  } items[MOST_ITEMS];
} Work;

/* The range that marks a run, and the functions and loops around it, only repeat its duration. */
static gboolean is_the_run(const Work *work, const WplItemChange *item) {
  const char *name = wpl_item_change_name(item);
  guint typical = wpl_runs_steps(work->runs)->typical;
  return g_str_equal(name, wpl_runs_get(work->runs, work->run)->mark.name) ||
         g_str_equal(name, wpl_runs_get(work->runs, typical)->mark.name) ||
         (wpl_kind_is(item->kind, WPL_KINDS_SCOPES) &&
          wpl_share(item->before.total, work->summaries[0].duration) > WHOLE_RUN &&
          wpl_share(item->after.total, work->summaries[1].duration) > WHOLE_RUN);
}

/* A function that only calls another changes by as much, and would crowd out the other causes. */
static gboolean repeats_previous(const Work *work, const WplItemChange *item, const WplEvent *longest) {
  if (work->n_items == 0)
    return FALSE;
  const WplItemChange *previous = work->items[work->n_items - 1].change;
  int64_t change = wpl_change_difference(&item->time);
  return wpl_kind_is(previous->kind, WPL_KINDS_SCOPES) && wpl_kind_is(item->kind, WPL_KINDS_SCOPES) &&
         wpl_range_overlap(wpl_event_range(&work->items[work->n_items - 1].longest),
                           wpl_event_range(longest)) > 0 &&
         ABS(wpl_change_difference(&previous->time) - change) <= ABS(change) / SAME_CHANGE_DIVISOR;
}

static void compare(gpointer data, const WplProgress *progress) {
  Work *work = data;
  WplSession *session = wpl_runs_session(work->runs);
  guint typical = wpl_runs_steps(work->runs)->typical;
  WplFocus focus = wpl_runs_focus(work->runs, work->run);
  work->summaries[0] = wpl_summary_of(session, wpl_runs_focus(work->runs, typical).range);
  work->summaries[1] = wpl_summary_of(session, focus.range);
  work->comparison = wpl_comparison_new((WplSide){work->runs, typical}, (WplSide){work->runs, work->run},
                                        NULL, 0, progress->cancellable, NULL);
  const GArray *items = work->comparison != NULL ? work->comparison->items : NULL;
  for (guint i = 0; items != NULL && i < items->len && work->n_items < MOST_ITEMS; i++) {
    const WplItemChange *item = &g_array_index(items, WplItemChange, i);
    if (is_the_run(work, item) || !wpl_item_change_matters(work->comparison, item))
      continue;
    WplEvent longest;
    if (item->after.name == NULL ||
        !wpl_total_longest_event(session, &focus, &item->after, progress->cancellable, &longest))
      longest = (WplEvent){0};
    if (repeats_previous(work, item, &longest))
      continue;
    work->items[work->n_items].longest = longest;
    work->items[work->n_items++].change = item;
  }
}

static void add_change(WplFigures *figures, const char *title, int64_t typical, int64_t own) {
  g_autofree char *change = wpl_wording_difference(own - typical);
  g_autofree char *value = g_strdup_printf("%s (%s)", wpl_format_time(own).text, change);
  wpl_figures_value(figures, title, value);
}

static void add_idle_changes(WplFigures *figures, const WplSummary *typical, const WplSummary *own) {
  for (size_t i = 0; i < G_N_ELEMENTS(wpl_idle_parts); i++) {
    int64_t before = typical->times.ns[wpl_idle_parts[i]], after = own->times.ns[wpl_idle_parts[i]];
    if (ABS(after - before) <= ABS(own->duration - typical->duration) / IDLE_CHANGE_DIVISOR)
      continue;
    /* Translators: %s is a reason, such as "CPU code running". */
    g_autofree char *title = g_strdup_printf(_("GPU idle: %s"), wpl_time_title(wpl_idle_parts[i]));
    add_change(figures, title, before, after);
  }
}

static void add_item(WplRunDifference *self, const WplItemChange *item, const WplEvent *longest) {
  g_autoptr(GString) title = g_string_new(NULL);
  gboolean sampled = item->before.sampled || item->after.sampled;
  g_autofree char *change = wpl_wording_difference(wpl_change_difference(&item->time));
  wpl_title_add(title, g_strconcat(sampled ? WPL_INFERRED_SIGN : "", change, NULL));
  if (item->before.calls != item->after.calls && !sampled)
    wpl_title_add(title, g_strdup_printf("%s× → %s×", wpl_format_count(item->before.calls).text,
                                         wpl_format_count(item->after.calls).text));
  g_autofree char *name = wpl_name_caption(wpl_item_change_name(item));
  if (longest->lane != 0)
    wpl_figures_event(self->figures, title->str, self->model, longest);
  else
    wpl_figures_value(self->figures, title->str, name);
}

static void show(gpointer owner, gpointer data) {
  WplRunDifference *self = owner;
  const Work *work = data;
  const WplSummary *typical = &work->summaries[0], *own = &work->summaries[1];
  g_autofree char *title = wpl_run_title(work->runs, work->run);
  g_autofree char *heading = g_strdup_printf(_("%s against the typical one"), title);
  wpl_figures_begin(self->figures);
  wpl_figures_heading(self->figures, heading);
  add_change(self->figures, _("Duration"), typical->duration, own->duration);
  add_change(self->figures, _("GPU busy"), typical->gpu_busy, own->gpu_busy);
  add_idle_changes(self->figures, typical, own);
  wpl_figures_heading(self->figures, work->n_items > 0 ? _("Largest differences")
                                                       : _("No kernel, call or function differs by much"));
  for (guint i = 0; i < work->n_items; i++)
    add_item(self, work->items[i].change, &work->items[i].longest);
  wpl_figures_end(self->figures);
  gtk_widget_show(GTK_WIDGET(self->figures));
}

static void work_free(gpointer data) {
  Work *work = data;
  g_clear_pointer(&work->comparison, wpl_comparison_free);
  wpl_runs_unref(work->runs);
  g_free(work);
}

static void refresh(gpointer pane) {
  static const WplJobKind kind = {compare, show, work_free, .delay_ms = DELAY_MS};
  WplRunDifference *self = pane;
  WplRuns *runs = wpl_model_get_runs(self->model);
  guint run = wpl_model_get_run(self->model);
  if (run == WPL_WHOLE_SESSION || run == wpl_runs_steps(runs)->typical) {
    wpl_job_cancel(&self->job);
    gtk_widget_hide(GTK_WIDGET(self->figures));
    return;
  }
  Work work = {wpl_runs_ref(runs), run};
  wpl_job_start(&self->job, &kind, self, g_memdup2(&work, sizeof work));
}

GtkWidget *wpl_run_difference_new(WplModel *model) {
  WplRunDifference *self = g_object_new(WPL_TYPE_RUN_DIFFERENCE, NULL);
  self->model = g_object_ref(model);
  wpl_pane_follow(self, model, (const char *const[]){"run-changed", NULL}, refresh);
  return GTK_WIDGET(self);
}

static void wpl_run_difference_dispose(GObject *object) {
  WplRunDifference *self = WPL_RUN_DIFFERENCE(object);
  wpl_job_cancel(&self->job);
  g_clear_object(&self->model);
  G_OBJECT_CLASS(wpl_run_difference_parent_class)->dispose(object);
}

static void wpl_run_difference_class_init(WplRunDifferenceClass *class) {
  G_OBJECT_CLASS(class)->dispose = wpl_run_difference_dispose;
}

static void wpl_run_difference_init(WplRunDifference *self) {
  self->figures = g_object_new(WPL_TYPE_FIGURES, "visible", FALSE, NULL);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->figures));
}
