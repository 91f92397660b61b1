#include "gui/harness.h"

typedef gboolean (*Test)(GtkWidget *widget, gconstpointer data);

static GtkWidget *find(GtkWidget *widget, Test test, gconstpointer data) {
  if (!gtk_widget_get_mapped(widget))
    return NULL;
  if (test(widget, data))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child)) {
    GtkWidget *found = find(child, test, data);
    if (found != NULL)
      return found;
  }
  return NULL;
}

static gboolean has_type(GtkWidget *widget, gconstpointer type) {
  return G_TYPE_CHECK_INSTANCE_TYPE(widget, *(const GType *)type);
}

static gboolean has_name(GtkWidget *widget, gconstpointer name) {
  return g_strcmp0(gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), name) == 0 ||
         g_str_equal(gtk_widget_get_name(widget), name);
}

static const char *text_of(GtkWidget *widget) {
  if (GTK_IS_LABEL(widget))
    return gtk_label_get_text(GTK_LABEL(widget));
  return GTK_IS_INSCRIPTION(widget) ? gtk_inscription_get_text(GTK_INSCRIPTION(widget)) : NULL;
}

static gboolean holds_text(GtkWidget *widget, gconstpointer part) {
  return text_of(widget) != NULL && strstr(text_of(widget), part) != NULL;
}

static gboolean collect_text(GtkWidget *widget, gconstpointer text) {
  if (text_of(widget) != NULL)
    g_string_append_printf((GString *)text, "%s\n", text_of(widget));
  return FALSE;
}

gpointer wpl_gui_find(gpointer root, GType type) {
  return find(root, has_type, &type);
}

gpointer wpl_gui_find_named(gpointer root, const char *name) {
  return find(root, has_name, name);
}

gpointer wpl_gui_find_label(gpointer root, const char *part) {
  return find(root, holds_text, part);
}

char *wpl_gui_text(gpointer root) {
  GString *text = g_string_new(NULL);
  find(root, collect_text, text);
  return g_string_free(text, FALSE);
}
