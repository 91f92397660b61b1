#include "app/what-if/assumption-list.h"

#include "app/widgets/wording.h"
#include "base/text.h"
#include "base/units.h"

#include <glib/gi18n.h>

#define MOST_OFFERS 8
#define LONGEST_OFFER 60

struct _WplAssumptionList {
  GtkBox parent_instance;
  GtkBox *items;
  GtkWidget *clear;
  WplModel *model;
};

G_DEFINE_FINAL_TYPE(WplAssumptionList, wpl_assumption_list, GTK_TYPE_BOX)

static guint index_of(gpointer control) {
  return GPOINTER_TO_UINT(g_object_get_data(control, "index"));
}

static void on_percent_changed(GtkSpinButton *percent, WplAssumptions *assumptions) {
  wpl_assumptions_set_factor(assumptions, index_of(percent), gtk_spin_button_get_value(percent) / 100);
}

static void on_removed(GtkButton *button, WplAssumptions *assumptions) {
  wpl_assumptions_remove(assumptions, index_of(button));
}

static void add_control(GtkBox *item, GtkWidget *control, guint index, const char *title) {
  g_object_set_data(G_OBJECT(control), "index", GUINT_TO_POINTER(index));
  gtk_widget_set_tooltip_text(control, title);
  gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  gtk_box_append(item, control);
}

static GtkWidget *make_item(WplAssumptions *assumptions, guint index) {
  const WplAssumption *assumption = wpl_assumptions_get(assumptions, index);
  GtkBox *item = g_object_new(GTK_TYPE_BOX, "spacing", 6, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(item), "assumption");
  g_autofree char *title = assumption->name != NULL ? g_strdup(assumption->title)
                                                    : g_strdup_printf(_("Fixed: %s"), assumption->title);
  gtk_box_append(item, g_object_new(GTK_TYPE_LABEL, "label", title, "tooltip-text", title, "ellipsize",
                                    PANGO_ELLIPSIZE_END, "max-width-chars", 36, "width-chars",
                                    (int)MIN(12, g_utf8_strlen(title, -1)), NULL));
  if (assumption->name != NULL) {
    GtkWidget *percent = gtk_spin_button_new_with_range(0, 999, 10);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(percent), assumption->factor * 100);
    g_signal_connect(percent, "value-changed", G_CALLBACK(on_percent_changed), assumptions);
    add_control(item, percent, index, _("Percent of Its Time That Remains"));
    /* xgettext:no-c-format */
    gtk_box_append(item, gtk_label_new(_("% of its time")));
  }
  GtkWidget *remove =
      g_object_new(GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "has-frame", FALSE, NULL);
  g_signal_connect(remove, "clicked", G_CALLBACK(on_removed), assumptions);
  add_control(item, remove, index, _("Remove This Change"));
  return GTK_WIDGET(item);
}

static void list_items(WplAssumptionList *self) {
  WplAssumptions *assumptions = wpl_model_get_assumptions(self->model);
  /* GTK 4.8 leaks a widget that is taken away while it has the focus. */
  if (gtk_widget_get_focus_child(GTK_WIDGET(self)) != NULL)
    gtk_widget_grab_focus(gtk_widget_get_first_child(GTK_WIDGET(self)));
  for (GtkWidget *item; (item = gtk_widget_get_first_child(GTK_WIDGET(self->items))) != NULL;)
    gtk_box_remove(self->items, item);
  for (guint i = 0; i < wpl_assumptions_count(assumptions); i++)
    gtk_box_append(self->items, make_item(assumptions, i));
  gtk_widget_set_visible(self->clear, wpl_assumptions_count(assumptions) > 1);
}

static void offer(GMenu *section, const char *name, int64_t time, const char *action, guint target) {
  g_autofree char *cut = wpl_text_cut(name, LONGEST_OFFER);
  g_autofree char *text =
      time > 0 ? g_strdup_printf("%s (%s)", cut, wpl_format_time(time).text) : g_strdup(cut);
  g_autofree char *label = wpl_wording_menu_label(text);
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_menu_item_set_action_and_target(item, action, "u", target);
  g_menu_append_item(section, item);
}

static void offer_label(GMenu *section, WplSession *session, WplId id, int64_t time) {
  const WplLabel *label = wpl_session_label(session, id);
  g_autofree char *name = wpl_label_caption(label);
  if (id != 0 && wpl_can_assume_faster(label))
    offer(section, name, time, "assumptions.faster", id);
}

static void add_section(GMenu *menu, const char *title, GMenu *section) {
  if (g_menu_model_get_n_items(G_MENU_MODEL(section)) > 0)
    g_menu_append_section(menu, title, G_MENU_MODEL(section));
}

static void fill_menu(GtkMenuButton *button, gpointer data) {
  WplAssumptionList *self = data;
  WplSession *session = wpl_model_get_session(self->model);
  g_autoptr(GMenu) menu = g_menu_new(), selected = g_menu_new(), fixes = g_menu_new(), on_path = g_menu_new();
  const WplEvent *event = wpl_model_get_selection(self->model);
  offer_label(selected, session, event != NULL ? event->label : 0, 0);

  const WplFindings *findings = wpl_model_get_findings(self->model);
  guint n_items = 0;
  const WplPathItem *items = findings != NULL ? wpl_path_items(wpl_findings_path(findings), &n_items) : NULL;
  for (guint i = 0; i < MIN(n_items, MOST_OFFERS); i++)
    offer_label(on_path, session, items[i].label, items[i].total);
  for (guint i = 0; findings != NULL && i < MIN(wpl_findings_count(findings), MOST_OFFERS); i++) {
    const WplFinding *finding = wpl_findings_get(findings, i);
    if (finding->edit != NULL)
      offer(fixes, finding->title, finding->saving, "assumptions.fix", i);
  }
  add_section(menu, _("Make the Selected Event Faster"), selected);
  add_section(menu, _("Fix a Finding"), fixes);
  add_section(menu, _("Make Faster What Is on the Critical Path"), on_path);
  if (g_menu_model_get_n_items(G_MENU_MODEL(menu)) == 0)
    g_menu_append(menu, _("Select an event in the timeline first"), "assumptions.none");
  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static void add_faster(GtkWidget *widget, const char *action, GVariant *label) {
  WplModel *model = WPL_ASSUMPTION_LIST(widget)->model;
  wpl_assumptions_add_faster(wpl_model_get_assumptions(model),
                             wpl_session_label(wpl_model_get_session(model), g_variant_get_uint32(label)));
}

static void add_fix(GtkWidget *widget, const char *action, GVariant *index) {
  WplModel *model = WPL_ASSUMPTION_LIST(widget)->model;
  const WplFindings *findings = wpl_model_get_findings(model);
  if (findings != NULL && g_variant_get_uint32(index) < wpl_findings_count(findings))
    wpl_assumptions_set_fixed(wpl_model_get_assumptions(model), findings,
                              wpl_findings_get(findings, g_variant_get_uint32(index)), TRUE);
}

GtkWidget *wpl_assumption_list_new(WplModel *model) {
  WplAssumptionList *self = g_object_new(WPL_TYPE_ASSUMPTION_LIST, "spacing", 6, NULL);
  self->model = g_object_ref(model);
  GtkMenuButton *add = g_object_new(GTK_TYPE_MENU_BUTTON, "label", _("Add a Change"), NULL);
  gtk_menu_button_set_create_popup_func(add, fill_menu, self, NULL);
  self->items = g_object_new(GTK_TYPE_BOX, "spacing", 6, NULL);
  self->clear = g_object_new(GTK_TYPE_BUTTON, "label", _("Remove All"), "has-frame", FALSE, NULL);
  g_signal_connect_swapped(self->clear, "clicked", G_CALLBACK(wpl_assumptions_clear),
                           wpl_model_get_assumptions(model));
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(add));
  gtk_box_append(GTK_BOX(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->items, "hexpand", TRUE,
                                             "vscrollbar-policy", GTK_POLICY_NEVER, NULL));
  gtk_box_append(GTK_BOX(self), self->clear);
  g_signal_connect_object(wpl_model_get_assumptions(model), "list-changed", G_CALLBACK(list_items), self,
                          G_CONNECT_SWAPPED);
  list_items(self);
  return GTK_WIDGET(self);
}

static void wpl_assumption_list_finalize(GObject *object) {
  g_object_unref(WPL_ASSUMPTION_LIST(object)->model);
  G_OBJECT_CLASS(wpl_assumption_list_parent_class)->finalize(object);
}

static void wpl_assumption_list_class_init(WplAssumptionListClass *class) {
  G_OBJECT_CLASS(class)->finalize = wpl_assumption_list_finalize;
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "assumptions.faster", "u", add_faster);
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "assumptions.fix", "u", add_fix);
}

static void wpl_assumption_list_init(WplAssumptionList *self) {}
