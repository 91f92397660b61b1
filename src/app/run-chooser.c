#include "app/run-chooser.h"

#include "app/widgets/index-list.h"
#include "app/widgets/placeholder.h"
#include "app/widgets/wording.h"
#include "base/units.h"

#include <glib/gi18n.h>

#define RUNS_THAT_FIT 8

struct _WplRunChooser {
  GtkBox parent_instance;
  GtkWidget *previous, *next, *number, *hint, *scroller;
  GtkMenuButton *button;
  GtkListView *list;
  WplModel *model;
};

G_DEFINE_FINAL_TYPE(WplRunChooser, wpl_run_chooser, GTK_TYPE_BOX)

static guint count_runs(WplRunChooser *self) {
  return wpl_runs_count(wpl_model_get_runs(self->model));
}

static gboolean has_runs(WplRunChooser *self) {
  return wpl_runs_are_marked(wpl_model_get_runs(self->model));
}

static void show_run(WplRunChooser *self) {
  guint run = wpl_model_get_run(self->model), count = count_runs(self);
  g_autofree char *label =
      run == WPL_WHOLE_SESSION || !has_runs(self)
          ? g_strdup(_("Whole Session"))
          : g_strdup_printf(_("Run %s of %s"), wpl_format_count(run).text, wpl_format_count(count).text);
  gtk_menu_button_set_label(self->button, label);
  gtk_widget_set_sensitive(self->previous, run > 1);
  gtk_widget_set_sensitive(self->next, run < count);
}

static void on_setup(GtkListItemFactory *factory, GtkListItem *item, gpointer data) {
  GtkBox *row = g_object_new(GTK_TYPE_BOX, "spacing", 12, NULL);
  gtk_box_append(row, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, NULL));
  gtk_box_append(row, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                   PANGO_ELLIPSIZE_END, "max-width-chars", 24, "css-classes",
                                   (const char *[]){"dim-label", NULL}, NULL));
  gtk_box_append(row, g_object_new(GTK_TYPE_LABEL, "css-classes", (const char *[]){"numeric", NULL}, NULL));
  gtk_list_item_set_child(item, GTK_WIDGET(row));
}

/* Row 0 is the whole session. The times are those on the CPU, which take no reading. */
static void on_bind(GtkListItemFactory *factory, GtkListItem *item, WplRunChooser *self) {
  guint run = gtk_list_item_get_position(item);
  WplRunMark whole = {"", 0, wpl_session_info(wpl_model_get_session(self->model))->duration};
  const WplRunMark *mark =
      run != WPL_WHOLE_SESSION ? wpl_runs_mark(wpl_model_get_runs(self->model), run) : &whole;
  g_autofree char *title = run != WPL_WHOLE_SESSION ? g_strdup_printf(_("Run %s"), wpl_format_count(run).text)
                                                    : g_strdup(_("Whole Session"));
  g_autofree char *name = *mark->name != '\0' ? wpl_wording_name(mark->name) : g_strdup("");
  WplQuantity time = wpl_format_time(mark->end - mark->start);
  const char *const texts[] = {title, name, time.text};
  GtkWidget *label = gtk_widget_get_first_child(gtk_list_item_get_child(item));
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++, label = gtk_widget_get_next_sibling(label))
    gtk_label_set_text(GTK_LABEL(label), texts[i]);
}

static void choose(WplRunChooser *self, guint run) {
  gtk_menu_button_popdown(self->button);
  wpl_model_set_run(self->model, run);
}

static void on_number_entered(WplRunChooser *self) {
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->number))));
  guint64 run;
  if (g_ascii_string_to_unsigned(text, 10, 1, count_runs(self), &run, NULL))
    choose(self, run);
  else
    gtk_widget_add_css_class(self->number, "error");
}

/* The rows exist only while the list is open. */
static void on_opened(WplRunChooser *self) {
  gtk_editable_set_text(GTK_EDITABLE(self->number), "");
  gtk_widget_remove_css_class(self->number, "error");
  if (!has_runs(self))
    return;
  g_autoptr(GtkSingleSelection) rows =
      gtk_single_selection_new(G_LIST_MODEL(wpl_index_list_new(count_runs(self) + 1)));
  gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(rows));
  gtk_single_selection_set_selected(rows, wpl_model_get_run(self->model));
}

static void on_list_mapped(WplRunChooser *self) {
  gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u",
                             wpl_model_get_run(self->model));
}

GtkWidget *wpl_run_chooser_new(WplModel *model) {
  WplRunChooser *self = g_object_new(WPL_TYPE_RUN_CHOOSER, NULL);
  self->model = g_object_ref(model);
  gtk_widget_set_visible(self->previous, count_runs(self) > 1);
  gtk_widget_set_visible(self->next, count_runs(self) > 1);
  gtk_widget_set_visible(self->number, count_runs(self) > RUNS_THAT_FIT);
  gtk_widget_set_visible(self->scroller, has_runs(self));
  gtk_widget_set_visible(self->hint, !has_runs(self));
  g_signal_connect_object(model, "run-changed", G_CALLBACK(show_run), self, G_CONNECT_SWAPPED);
  show_run(self);
  return GTK_WIDGET(self);
}

static void wpl_run_chooser_finalize(GObject *object) {
  g_object_unref(WPL_RUN_CHOOSER(object)->model);
  G_OBJECT_CLASS(wpl_run_chooser_parent_class)->finalize(object);
}

static void wpl_run_chooser_class_init(WplRunChooserClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = wpl_run_chooser_finalize;
  g_type_ensure(WPL_TYPE_PLACEHOLDER);
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/run-chooser.ui");
  gtk_widget_class_bind_template_child(widget_class, WplRunChooser, previous);
  gtk_widget_class_bind_template_child(widget_class, WplRunChooser, next);
  gtk_widget_class_bind_template_child(widget_class, WplRunChooser, number);
  gtk_widget_class_bind_template_child(widget_class, WplRunChooser, hint);
  gtk_widget_class_bind_template_child(widget_class, WplRunChooser, scroller);
  gtk_widget_class_bind_template_child(widget_class, WplRunChooser, button);
  gtk_widget_class_bind_template_child(widget_class, WplRunChooser, list);
  gtk_widget_class_bind_template_callback(widget_class, on_setup);
  gtk_widget_class_bind_template_callback(widget_class, on_bind);
  gtk_widget_class_bind_template_callback(widget_class, choose);
  gtk_widget_class_bind_template_callback(widget_class, on_number_entered);
  gtk_widget_class_bind_template_callback(widget_class, on_opened);
  gtk_widget_class_bind_template_callback(widget_class, on_list_mapped);
}

static void wpl_run_chooser_init(WplRunChooser *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
