#include "app/panes/finding-card.h"
#include "app/panes/follow.h"
#include "app/panes/pane.h"
#include "app/widgets/placeholder.h"

#include <glib/gi18n.h>

#define CARDS_AT_A_TIME 30
#define CARD_MARGIN 6

#define WPL_TYPE_DIAGNOSTICS_PANE (wpl_diagnostics_pane_get_type())
G_DECLARE_FINAL_TYPE(WplDiagnosticsPane, wpl_diagnostics_pane, WPL, DIAGNOSTICS_PANE, GtkBox)

struct _WplDiagnosticsPane {
  GtkBox parent_instance;
  GtkStack *stack;
  GtkProgressBar *progress;
  GtkLabel *scope;
  GtkListBox *cards;
  GtkWidget *placeholder, *viewport;
  GtkButton *more, *predict;
  WplModel *model;
  WplFindings *findings; /* those on the cards */
  guint n_cards;
  double height; /* of the viewport */
};

G_DEFINE_FINAL_TYPE(WplDiagnosticsPane, wpl_diagnostics_pane, GTK_TYPE_BOX)

static WplFindingCard *card_at(WplDiagnosticsPane *self, guint index) {
  return WPL_FINDING_CARD(gtk_list_box_get_row_at_index(self->cards, (int)index));
}

/* Adds the next cards. Minor findings come only after all the major ones, on a request of their own. */
static void add_cards(WplDiagnosticsPane *self, gboolean on_request) {
  guint all = wpl_findings_count(self->findings), major = wpl_findings_count_major(self->findings);
  guint end = MIN(self->n_cards + CARDS_AT_A_TIME, on_request && self->n_cards >= major ? all : major);
  for (; self->n_cards < end; self->n_cards++)
    gtk_list_box_append(self->cards, wpl_finding_card_new(self->model, self->findings, self->n_cards));

  guint rest = (end < major ? major : all) - end;
  g_autofree char *label =
      g_strdup_printf(end < major ? ngettext("Show %u More Finding", "Show %u More Findings", rest)
                                  : ngettext("Show %u Minor Finding", "Show %u Minor Findings", rest),
                      rest);
  gtk_button_set_label(self->more, label);
  gtk_widget_set_visible(GTK_WIDGET(self->more), rest > 0);
  gtk_widget_set_visible(GTK_WIDGET(self->cards), end > 0);
  gtk_widget_set_visible(self->placeholder, end == 0);
}

static void on_more(WplDiagnosticsPane *self) {
  add_cards(self, TRUE);
}

static void cancel(WplDiagnosticsPane *self) {
  wpl_model_set_diagnosis_cancelled(self->model, TRUE);
}

static void start_again(WplDiagnosticsPane *self) {
  wpl_model_set_diagnosis_cancelled(self->model, FALSE);
}

static void on_card_activated(WplDiagnosticsPane *self, WplFindingCard *card) {
  wpl_finding_card_expand(card);
  wpl_finding_card_reveal(card);
  gtk_list_box_select_row(self->cards, GTK_LIST_BOX_ROW(card));
}

static gboolean scroll_to_chosen(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  WplDiagnosticsPane *self = WPL_DIAGNOSTICS_PANE(widget);
  GtkListBoxRow *card = gtk_list_box_get_selected_row(self->cards);
  graphene_rect_t box;
  if (card != NULL &&
      gtk_widget_compute_bounds(GTK_WIDGET(card), gtk_widget_get_first_child(self->viewport), &box))
    gtk_adjustment_clamp_page(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->viewport)),
                              box.origin.y - CARD_MARGIN, box.origin.y + box.size.height + CARD_MARGIN);
  return G_SOURCE_REMOVE;
}

/* Choosing a finding may unfold rows of the timeline, which then takes height from this pane. */
static void on_viewport_changed(WplDiagnosticsPane *self, GtkAdjustment *adjustment) {
  if (gtk_adjustment_get_page_size(adjustment) < self->height)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_chosen, NULL, NULL);
  self->height = gtk_adjustment_get_page_size(adjustment);
}

/* Selecting a flagged event marks its card. */
static void follow_selection(WplDiagnosticsPane *self) {
  const WplEvent *event = wpl_model_get_selection(self->model);
  const WplFinding *flag =
      event != NULL ? wpl_findings_flagging(self->findings, event->label, event->start) : NULL;
  WplFindingCard *marked = NULL;
  for (guint i = 0; flag != NULL && i < self->n_cards; i++)
    if (wpl_finding_card_get_finding(card_at(self, i)) == flag)
      marked = card_at(self, i);
  gtk_list_box_select_row(self->cards, GTK_LIST_BOX_ROW(marked));
}

static void show_scope(WplDiagnosticsPane *self) {
  const char *text = wpl_model_get_selected_range(self->model, NULL) ? _("In the selected range")
                     : wpl_graph_is_of_mean_run(wpl_findings_graph(self->findings))
                         ? _("Pooled over the uneven steps, and given for the mean one")
                     : wpl_model_get_run_focus(self->model)->typical
                         ? _("Pooled over the steady steps, and given for one step")
                         : "";
  g_autoptr(GString) lines = g_string_new(text);
  if (wpl_graph_misses_work(wpl_findings_graph(self->findings)))
    g_string_append_printf(lines, "%s%s", lines->len > 0 ? "\n" : "",
                           _("The GPU did more than the trace shows, so its idle time was not judged."));
  gtk_label_set_text(self->scope, lines->str);
  gtk_widget_set_visible(GTK_WIDGET(self->scope), lines->len > 0);
}

/* This does not wait until the pane is in sight, since old findings hold on to their graph. */
static void drop_cards(WplDiagnosticsPane *self) {
  for (; self->n_cards > 0; self->n_cards--)
    gtk_list_box_remove(self->cards, GTK_WIDGET(card_at(self, 0)));
  g_clear_pointer(&self->findings, wpl_findings_unref);
}

static void refresh(gpointer pane) {
  WplDiagnosticsPane *self = pane;
  gtk_progress_bar_set_fraction(self->progress, 0);
  WplFindings *findings = wpl_model_get_findings(self->model);
  const char *without = wpl_model_get_diagnosis_cancelled(self->model) ? "cancelled" : "looking";
  gtk_stack_set_visible_child_name(self->stack, findings != NULL ? "findings" : without);
  if (findings == NULL)
    return;
  self->findings = wpl_findings_ref(findings);
  show_scope(self);
  add_cards(self, FALSE);
  if (self->n_cards > 0)
    wpl_finding_card_expand(card_at(self, 0));
  follow_selection(self);
}

static void offer_prediction(WplDiagnosticsPane *self) {
  guint count = wpl_assumptions_count(wpl_model_get_assumptions(self->model));
  g_autofree char *label =
      g_strdup_printf(ngettext("Predict With %u Change", "Predict With %u Changes", count), count);
  gtk_button_set_label(self->predict, label);
  gtk_widget_set_visible(GTK_WIDGET(self->predict), count > 0);
}

static GtkWidget *create(WplModel *model) {
  WplDiagnosticsPane *self = g_object_new(WPL_TYPE_DIAGNOSTICS_PANE, NULL);
  self->model = g_object_ref(model);
  g_signal_connect_object(model, "findings-changed", G_CALLBACK(drop_cards), self, G_CONNECT_SWAPPED);
  wpl_pane_follow(self, model, (const char *const[]){"findings-changed", NULL}, refresh);
  g_signal_connect_object(model, "selection-changed", G_CALLBACK(follow_selection), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "assumptions-changed", G_CALLBACK(offer_prediction), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "diagnosis-advanced", G_CALLBACK(gtk_progress_bar_set_fraction),
                          self->progress, G_CONNECT_SWAPPED);
  g_signal_connect_object(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->viewport)), "changed",
                          G_CALLBACK(on_viewport_changed), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

static void wpl_diagnostics_pane_dispose(GObject *object) {
  WplDiagnosticsPane *self = WPL_DIAGNOSTICS_PANE(object);
  g_clear_pointer(&self->findings, wpl_findings_unref);
  g_clear_object(&self->model);
  G_OBJECT_CLASS(wpl_diagnostics_pane_parent_class)->dispose(object);
}

static void wpl_diagnostics_pane_class_init(WplDiagnosticsPaneClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = wpl_diagnostics_pane_dispose;
  g_type_ensure(WPL_TYPE_PLACEHOLDER);
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/diagnostics-pane.ui");
  gtk_widget_class_bind_template_child(widget_class, WplDiagnosticsPane, stack);
  gtk_widget_class_bind_template_child(widget_class, WplDiagnosticsPane, progress);
  gtk_widget_class_bind_template_child(widget_class, WplDiagnosticsPane, scope);
  gtk_widget_class_bind_template_child(widget_class, WplDiagnosticsPane, cards);
  gtk_widget_class_bind_template_child(widget_class, WplDiagnosticsPane, placeholder);
  gtk_widget_class_bind_template_child(widget_class, WplDiagnosticsPane, viewport);
  gtk_widget_class_bind_template_child(widget_class, WplDiagnosticsPane, more);
  gtk_widget_class_bind_template_child(widget_class, WplDiagnosticsPane, predict);
  gtk_widget_class_bind_template_callback(widget_class, on_more);
  gtk_widget_class_bind_template_callback(widget_class, cancel);
  gtk_widget_class_bind_template_callback(widget_class, start_again);
  gtk_widget_class_bind_template_callback(widget_class, on_card_activated);
}

static void wpl_diagnostics_pane_init(WplDiagnosticsPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

static guint count_findings(WplModel *model) {
  WplFindings *findings = wpl_model_get_findings(model);
  return findings != NULL ? wpl_findings_count_major(findings) : 0;
}

const WplPaneType wpl_diagnostics_pane = {WPL_PANE_TAB, create, "diagnostics", N_("Diagnostics"),
                                          count_findings};
