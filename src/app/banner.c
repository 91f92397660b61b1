#include "app/banner.h"

#include "app/widgets/wording.h"
#include "formats/report/report.h"

#include <glib/gi18n.h>

#define MOST_WARNINGS 50

struct _WplBanner {
  AdwBin parent_instance;
  GtkImage *icon;
  GtkLabel *first, *all;
  GtkMenuButton *more;
  WplSession *session;
  gboolean damaged;
};

G_DEFINE_FINAL_TYPE(WplBanner, wpl_banner, ADW_TYPE_BIN)

/* The gravest first. */
static GPtrArray *list_messages(WplSession *session, const GError *damage) {
  const WplInfo *info = wpl_session_info(session);
  GPtrArray *messages = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  if (damage != NULL) {
    g_autofree char *cause = g_utf8_make_valid(damage->message, -1);
    g_ptr_array_add(messages, g_strdup_printf(_("Some events and figures are missing. %s"), cause));
  }
  g_auto(GStrv) caveats = wpl_session_caveats(session);
  guint n_grave =
      messages->len + MIN(g_strv_length(caveats) - wpl_session_count_notes(session), MOST_WARNINGS);
  for (guint i = 0; caveats[i] != NULL && i < MOST_WARNINGS; i++)
    g_ptr_array_add(messages, wpl_wording_clip(caveats[i]));
  if (info->exit_status != 0)
    g_ptr_array_insert(messages, (int)n_grave,
                       g_strdup_printf(_("The program ended with status %d."), (int)info->exit_status));
  return messages;
}

static void show_messages(WplBanner *self, const GError *damage) {
  g_autoptr(GPtrArray) messages = list_messages(self->session, damage);
  gtk_widget_set_visible(GTK_WIDGET(self), messages->len > 0);
  if (messages->len == 0)
    return;
  gboolean only_notes = damage == NULL && messages->len == wpl_session_count_notes(self->session);
  gtk_image_set_from_icon_name(self->icon,
                               only_notes ? "dialog-information-symbolic" : "dialog-warning-symbolic");
  if (only_notes)
    gtk_widget_add_css_class(GTK_WIDGET(self), "notes");
  guint rest = messages->len - 1;
  g_autofree char *all = g_strjoinv("\n\n", (char **)messages->pdata);
  g_autofree char *more =
      rest > 0 ? g_strdup_printf(ngettext("%u More", "%u More", rest), rest) : g_strdup(_("Details"));
  gtk_label_set_text(self->first, messages->pdata[0]);
  gtk_label_set_text(self->all, all);
  gtk_menu_button_set_label(self->more, more);
}

void wpl_banner_check(WplBanner *self) {
  g_autoptr(GError) damage = NULL;
  if (self->damaged || wpl_session_check(self->session, &damage))
    return;
  self->damaged = TRUE;
  gtk_widget_add_css_class(GTK_WIDGET(self), "damaged");
  show_messages(self, damage);
}

GtkWidget *wpl_banner_new(WplSession *session) {
  WplBanner *self = g_object_new(WPL_TYPE_BANNER, NULL);
  self->session = wpl_session_ref(session);
  show_messages(self, NULL);
  wpl_banner_check(self);
  return GTK_WIDGET(self);
}

static void wpl_banner_finalize(GObject *object) {
  wpl_session_unref(WPL_BANNER(object)->session);
  G_OBJECT_CLASS(wpl_banner_parent_class)->finalize(object);
}

static void wpl_banner_class_init(WplBannerClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = wpl_banner_finalize;
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_ALERT);
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/banner.ui");
  gtk_widget_class_bind_template_child(widget_class, WplBanner, icon);
  gtk_widget_class_bind_template_child(widget_class, WplBanner, first);
  gtk_widget_class_bind_template_child(widget_class, WplBanner, all);
  gtk_widget_class_bind_template_child(widget_class, WplBanner, more);
  gtk_widget_class_bind_template_callback(widget_class, gtk_widget_hide);
}

static void wpl_banner_init(WplBanner *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
