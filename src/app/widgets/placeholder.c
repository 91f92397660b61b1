#include "app/widgets/placeholder.h"

enum {
  PROP_ICON_NAME = 1,
  PROP_TITLE,
  PROP_DESCRIPTION
};

struct _WplPlaceholder {
  GtkBox parent_instance;
  GObject *icon, *title, *description;
};

G_DEFINE_FINAL_TYPE(WplPlaceholder, wpl_placeholder, GTK_TYPE_BOX)

void wpl_placeholder_set_text(WplPlaceholder *self, const char *title, const char *description) {
  g_object_set(self, "title", title, "description", description, NULL);
}

static void wpl_placeholder_set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  WplPlaceholder *self = WPL_PLACEHOLDER(object);
  if (id == PROP_ICON_NAME)
    g_object_set_property(self->icon, "icon-name", value);
  else
    g_object_set_property(id == PROP_TITLE ? self->title : self->description, "label", value);
}

static void wpl_placeholder_class_init(WplPlaceholderClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->set_property = wpl_placeholder_set_property;
  static const char *const names[] = {"icon-name", "title", "description"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    g_object_class_install_property(G_OBJECT_CLASS(class), PROP_ICON_NAME + i,
                                    g_param_spec_string(names[i], NULL, NULL, NULL, G_PARAM_WRITABLE));

  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/placeholder.ui");
  gtk_widget_class_bind_template_child(widget_class, WplPlaceholder, icon);
  gtk_widget_class_bind_template_child(widget_class, WplPlaceholder, title);
  gtk_widget_class_bind_template_child(widget_class, WplPlaceholder, description);
}

static void wpl_placeholder_init(WplPlaceholder *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
