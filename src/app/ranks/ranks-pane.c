/* Who waits for whom: a heat map of ranks by runs, beside the tables of ranks and collectives. */
#include "app/panes/follow.h"
#include "app/panes/pane.h"
#include "app/ranks/heat-map.h"
#include "app/ranks/rank-tables.h"
#include "app/runs/run-titles.h"
#include "base/units.h"

#include <glib/gi18n.h>

#define TABLE_WIDTH 600
#define MARGIN 6
#define HEIGHT_AROUND_ROWS 170
#define ROW_HEIGHT 26

#define WPL_TYPE_RANKS_PANE (wpl_ranks_pane_get_type())
G_DECLARE_FINAL_TYPE(WplRanksPane, wpl_ranks_pane, WPL, RANKS_PANE, AdwBin)

struct _WplRanksPane {
  AdwBin parent_instance;
  WplModel *model;
  WplHeatMap *map;
  GtkDropDown *time;
  GtkLabel *caption, *verdict;
  guint n_ranks;
  guint first_run, last_run; /* of the map; 0 while it is empty */
  WplJob reading;
};

G_DEFINE_FINAL_TYPE(WplRanksPane, wpl_ranks_pane, ADW_TYPE_BIN)

typedef struct {
  WplRuns *runs;
  WplRankGrid *grid;
} Work;

static void work_free(gpointer data) {
  Work *work = data;
  g_clear_pointer(&work->grid, wpl_rank_grid_free);
  wpl_runs_unref(work->runs);
  g_free(work);
}

static void read_grid(gpointer data, const WplProgress *progress) {
  Work *work = data;
  work->grid = wpl_rank_grid_new(work->runs, progress->cancellable);
}

static void show_time(WplRanksPane *self) {
  wpl_heat_map_set_time(self->map, gtk_drop_down_get_selected(self->time));
  WplQuantity most = wpl_format_time(wpl_heat_map_get_most(self->map));
  const WplRuns *runs = wpl_model_get_runs(self->model);
  g_autofree char *first = wpl_run_title(runs, self->first_run);
  g_autofree char *caption = self->first_run == 0 ? g_strdup(_("Analyzing"))
                             : self->first_run == self->last_run
                                 ? g_strdup_printf(_("%s · full color is %s"), first, most.text)
                                 : g_strdup_printf(_("%s to %s · full color is %s"), first,
                                                   wpl_format_count(self->last_run).text, most.text);
  gtk_label_set_text(self->caption, caption);
}

static void show(gpointer owner, gpointer data) {
  WplRanksPane *self = owner;
  Work *work = data;
  const GArray *runs = work->grid->runs;
  self->first_run = g_array_index(runs, guint, 0);
  self->last_run = g_array_index(runs, guint, runs->len - 1);
  wpl_heat_map_set_grid(self->map, g_steal_pointer(&work->grid));
  if (wpl_heat_map_get_most(self->map) == 0)
    gtk_drop_down_set_selected(self->time, WPL_RANK_COMPUTE);
  show_time(self);
}

static void refresh(gpointer pane) {
  static const WplJobKind kind = {read_grid, show, work_free};
  WplRanksPane *self = pane;
  self->first_run = self->last_run = 0;
  wpl_heat_map_set_grid(self->map, NULL);
  show_time(self);
  wpl_job_start(&self->reading, &kind, self,
                g_memdup2(&(Work){wpl_runs_ref(wpl_model_get_runs(self->model))}, sizeof(Work)));
}

static const WplFinding *find_straggler(const WplFindings *findings) {
  for (guint i = 0; i < wpl_findings_count(findings); i++)
    if (g_str_equal(wpl_findings_get(findings, i)->id, "straggler"))
      return wpl_findings_get(findings, i);
  return NULL;
}

/* It stays, faint, while the next one is worked out. */
static void show_verdict(WplRanksPane *self) {
  const WplFindings *findings = wpl_model_get_findings(self->model);
  gtk_widget_set_opacity(GTK_WIDGET(self->verdict), findings != NULL ? 1 : 0.3);
  if (findings == NULL)
    return;
  const WplFinding *straggler = find_straggler(findings);
  g_autofree char *text = straggler != NULL
                              ? g_strdup_printf(_("The other ranks wait for %s."), straggler->subject)
                              : g_strdup(_("No rank was found to hold the others up here."));
  gtk_label_set_text(self->verdict, text);
}

static GtkWidget *make_map_side(WplRanksPane *self) {
  const char *titles[WPL_N_RANK_TIMES + 1] = {0};
  for (WplRankTime time = 0; time < WPL_N_RANK_TIMES; time++)
    titles[time] = wpl_rank_time_title(time);
  self->time = GTK_DROP_DOWN(gtk_drop_down_new_from_strings(titles));
  gtk_drop_down_set_selected(self->time, WPL_RANK_WAITING);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->time), _("Time to Show in the Map"));
  g_signal_connect_swapped(self->time, "notify::selected", G_CALLBACK(show_time), self);
  self->caption = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                               (const char *[]){"dim-label", "caption", NULL}, NULL);
  GtkWidget *bar = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2 * MARGIN);
  gtk_box_append(GTK_BOX(bar), GTK_WIDGET(self->time));
  gtk_box_append(GTK_BOX(bar), GTK_WIDGET(self->caption));

  self->map = wpl_heat_map_new(self->model);
  GtkWidget *side =
      g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", MARGIN, "margin-start",
                   MARGIN, "margin-end", MARGIN, "margin-top", MARGIN / 2, NULL);
  gtk_box_append(GTK_BOX(side), bar);
  gtk_box_append(GTK_BOX(side), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->map, "vexpand", TRUE,
                                             "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
  return side;
}

static GtkWidget *create(WplModel *model) {
  WplRanksPane *self = g_object_new(WPL_TYPE_RANKS_PANE, NULL);
  self->model = g_object_ref(model);
  g_autoptr(WplRanks) ranks = wpl_ranks_new(wpl_model_get_session(model));
  self->n_ranks = ranks->count;
  self->verdict = g_object_new(GTK_TYPE_LABEL, "visible", ranks->count > 1, "xalign", 0.0, "ellipsize",
                               PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, "css-classes",
                               (const char *[]){"lead-in", NULL}, NULL);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->verdict));
  gtk_box_append(GTK_BOX(box),
                 g_object_new(GTK_TYPE_PANED, "start-child", wpl_rank_tables_new(model), "end-child",
                              make_map_side(self), "position", TABLE_WIDTH, "resize-start-child", FALSE,
                              "shrink-end-child", FALSE, "vexpand", TRUE, NULL));
  adw_bin_set_child(ADW_BIN(self), box);
  g_signal_connect_object(model, "findings-changed", G_CALLBACK(show_verdict), self, G_CONNECT_SWAPPED);
  show_verdict(self);
  wpl_pane_follow(self, model, (const char *const[]){"runs-changed", NULL}, refresh);
  wpl_pane_rest_when_hidden(self, &self->reading);
  return GTK_WIDGET(self);
}

static int height(GtkWidget *pane) {
  return HEIGHT_AROUND_ROWS + ROW_HEIGHT * (int)WPL_RANKS_PANE(pane)->n_ranks;
}

static gboolean applies(WplSession *session) {
  g_autoptr(WplRanks) ranks = wpl_ranks_new(session);
  g_autoptr(WplLabelSet) communication = wpl_communication_labels(session);
  return communication != NULL || wpl_ranks_are_parallel(ranks);
}

static void wpl_ranks_pane_dispose(GObject *object) {
  WplRanksPane *self = WPL_RANKS_PANE(object);
  wpl_job_cancel(&self->reading);
  G_OBJECT_CLASS(wpl_ranks_pane_parent_class)->dispose(object);
  g_clear_object(&self->model);
}

static void wpl_ranks_pane_class_init(WplRanksPaneClass *class) {
  G_OBJECT_CLASS(class)->dispose = wpl_ranks_pane_dispose;
}

static void wpl_ranks_pane_init(WplRanksPane *self) {}

const WplPaneType wpl_ranks_pane = {WPL_PANE_FULL_TAB,  create,          "ranks", N_("Ranks"),
                                    .applies = applies, .height = height};
