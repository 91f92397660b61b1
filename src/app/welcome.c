#include "app/welcome.h"

#include "app/panes/follow.h"
#include "app/samples.h"
#include "app/settings.h"
#include "app/widgets/wording.h"

#include <glib/gi18n.h>

#define MOST_RECENT_ROWS 5

struct _WplWelcome {
  AdwBin parent_instance;
  GtkListBox *recent, *samples;
  GtkWidget *recent_section, *samples_section;
  AdwClamp *clamp;
};

G_DEFINE_FINAL_TYPE(WplWelcome, wpl_welcome, ADW_TYPE_BIN)

static void add_row(GtkListBox *list, const char *title, const char *subtitle, const char *path) {
  g_autofree char *title_markup = g_markup_escape_text(title, -1);
  g_autofree char *subtitle_markup = g_markup_escape_text(subtitle, -1);
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup,
                                   "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);
  adw_action_row_add_suffix(row, gtk_image_new_from_icon_name("go-next-symbolic"));
  gtk_actionable_set_action_target_value(GTK_ACTIONABLE(row), g_variant_new_bytestring(path));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-path");
  gtk_list_box_append(list, GTK_WIDGET(row));
}

static void empty_list(GtkListBox *list) {
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0)) != NULL;)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}

static void refresh(gpointer pane) {
  WplWelcome *self = pane;
  empty_list(self->recent);
  g_auto(GStrv) paths = wpl_recent_files();
  for (guint i = 0; paths[i] != NULL && i < MOST_RECENT_ROWS; i++) {
    g_autofree char *name = g_filename_display_basename(paths[i]), *folder = g_path_get_dirname(paths[i]);
    g_autofree char *place = wpl_wording_path(folder);
    add_row(self->recent, name, place, paths[i]);
  }

  empty_list(self->samples);
  for (const WplSample *sample = wpl_samples; sample->file != NULL; sample++) {
    g_autofree char *path = wpl_sample_path(sample);
    if (path != NULL)
      add_row(self->samples, _(sample->title), _(sample->description), path);
  }

  gboolean has_recent = paths[0] != NULL,
           has_samples = gtk_list_box_get_row_at_index(self->samples, 0) != NULL;
  gtk_widget_set_visible(self->recent_section, has_recent);
  gtk_widget_set_visible(self->samples_section, has_samples);
  adw_clamp_set_maximum_size(self->clamp, has_recent && has_samples ? 880 : 500);
}

static void wpl_welcome_class_init(WplWelcomeClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/welcome.ui");
  gtk_widget_class_bind_template_child(widget_class, WplWelcome, recent);
  gtk_widget_class_bind_template_child(widget_class, WplWelcome, samples);
  gtk_widget_class_bind_template_child(widget_class, WplWelcome, recent_section);
  gtk_widget_class_bind_template_child(widget_class, WplWelcome, samples_section);
  gtk_widget_class_bind_template_child(widget_class, WplWelcome, clamp);
}

static void wpl_welcome_init(WplWelcome *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  wpl_pane_follow(self, wpl_settings(), (const char *const[]){"changed::recent-files", NULL}, refresh);
}
