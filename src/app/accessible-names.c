#include "app/accessible-names.h"

#include <glib/gi18n.h>
#include <gtk/gtk.h>

#define FOLLOWED "wpl-accessible-name"

static void collect_text(GtkWidget *widget, GString *out) {
  const char *text = GTK_IS_LABEL(widget)         ? gtk_label_get_text(GTK_LABEL(widget))
                     : GTK_IS_INSCRIPTION(widget) ? gtk_inscription_get_text(GTK_INSCRIPTION(widget))
                                                  : NULL;
  if (text != NULL && *text != '\0')
    g_string_append_printf(out, "%s%s", out->len > 0 ? ", " : "", text);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    if (gtk_widget_get_visible(child) && !GTK_IS_NATIVE(child))
      collect_text(child, out);
}

static void set_name(GtkWidget *widget, const char *name) {
  gtk_accessible_reset_relation(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

/* A menu button or drop-down, and the button inside that takes the focus for it. */
static gboolean is_inner_button(GtkWidget *widget) {
  GtkWidget *parent = gtk_widget_get_parent(widget);
  return GTK_IS_TOGGLE_BUTTON(widget) && (GTK_IS_MENU_BUTTON(parent) || GTK_IS_DROP_DOWN(parent));
}

static void name_after_content(GtkWidget *widget) {
  GtkWidget *outer = is_inner_button(widget) ? gtk_widget_get_parent(widget) : widget;
  g_autoptr(GString) text = g_string_new(NULL);
  collect_text(widget, text);
  const char *name = text->len > 0 ? text->str : gtk_widget_get_tooltip_text(outer);
  if (name == NULL)
    return;
  set_name(widget, name);
  /* A drop-down may have a label beside it or a tooltip, which says more than its value. */
  g_autoptr(GList) labels = gtk_widget_list_mnemonic_labels(outer);
  if (outer != widget && labels == NULL)
    set_name(outer, GTK_IS_DROP_DOWN(outer) ? gtk_widget_get_tooltip_text(outer) ?: name : name);
}

/* Rows are used again for other items, so one has its name only while it has the focus. */
static void forget_name(GtkWidget *row) {
  gtk_accessible_reset_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL);
}

static void follow_focus(GtkWidget *row) {
  GtkEventController *focus = gtk_event_controller_focus_new();
  g_signal_connect_swapped(focus, "enter", G_CALLBACK(name_after_content), row);
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(forget_name), row);
  gtk_widget_add_controller(row, focus);
}

static gboolean is_new(GtkWidget *widget) {
  gboolean is_first_time = g_object_get_data(G_OBJECT(widget), FOLLOWED) == NULL;
  g_object_set_data(G_OBJECT(widget), FOLLOWED, widget);
  return is_first_time;
}

static void name_widget(GtkWidget *widget) {
  GtkWidget *parent = gtk_widget_get_parent(widget);
  GtkAccessibleRole role = gtk_accessible_get_accessible_role(GTK_ACCESSIBLE(widget));
  GtkWidget *button = GTK_IS_LABEL(widget) ? gtk_widget_get_ancestor(widget, GTK_TYPE_BUTTON) : NULL;
  if (button != NULL && gtk_widget_get_native(button) == gtk_widget_get_native(widget) &&
      (is_inner_button(button) || parent != button || gtk_label_get_use_underline(GTK_LABEL(widget)))) {
    /* A label with a mnemonic would be read twice, once with its underscore. */
    name_after_content(button);
    if (is_new(widget))
      g_signal_connect_object(widget, "notify::label", G_CALLBACK(name_after_content), button,
                              G_CONNECT_SWAPPED);
  } else if (is_inner_button(widget) || role == GTK_ACCESSIBLE_ROLE_COLUMN_HEADER) {
    name_after_content(widget);
  } else if (GTK_IS_LIST_VIEW(parent) && is_new(widget)) {
    follow_focus(widget);
  } else if (GTK_IS_BUTTON(widget) && gtk_widget_has_css_class(widget, "close") &&
             gtk_widget_get_ancestor(widget, GTK_TYPE_SEARCH_BAR) != NULL) {
    set_name(widget, _("Close"));
  }
}

static void name_descendants(GtkWidget *widget) {
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child)) {
    name_widget(child);
    name_descendants(child);
  }
}

static gboolean on_map(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data) {
  GtkWidget *widget = g_value_get_object(values);
  name_widget(widget);
  /* Screen readers also see what these hold back. */
  if (GTK_IS_STACK(widget) || GTK_IS_REVEALER(widget))
    name_descendants(widget);
  return TRUE;
}

void wpl_accessible_names_install(void) {
  g_type_class_ref(GTK_TYPE_WIDGET); /* which makes the signal */
  g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_map, NULL, NULL);
}
