#include "app/panes/finding-card.h"

#include "app/widgets/paragraph.h"
#include "app/widgets/wording.h"
#include "base/units.h"

#include <glib/gi18n.h>

#define MOST_LINKS 4

struct _WplFindingCard {
  GtkListBoxRow parent_instance;
  GtkImage *icon;
  GtkLabel *title, *saving, *message, *details, *suggestion, *links;
  GtkToggleButton *expander;
  GtkCheckButton *fixed;
  WplModel *model;
  WplFindings *findings;
  const WplFinding *finding;
};

G_DEFINE_FINAL_TYPE(WplFindingCard, wpl_finding_card, GTK_TYPE_LIST_BOX_ROW)

static void set_paragraph(GtkLabel *label, const char *lead_in, const char *text) {
  g_autofree char *clipped = wpl_wording_clip(text);
  g_autofree char *markup = g_markup_printf_escaped("<b>%s</b> %s", lead_in, clipped);
  gtk_label_set_markup(label, markup);
  wpl_paragraph_guide_breaks(label);
  gtk_widget_set_visible(GTK_WIDGET(label), *text != '\0');
}

/* The line to fix, then each line that it was generated from. */
static void show_links(WplFindingCard *self) {
  WplSession *session = wpl_model_get_session(self->model);
  g_autoptr(GString) links = g_string_new(NULL);
  WplId site = self->finding->site;
  for (int i = 0; site != 0 && i < MOST_LINKS; i++, site = wpl_session_site(session, site)->origin) {
    g_autofree char *place = wpl_site_caption(session, site);
    g_autofree char *link =
        place != NULL
            ? g_markup_printf_escaped("   <a href='%u'><span allow_breaks='false'>%s</span></a>", site, place)
            : g_strdup("");
    g_string_append(links, link);
  }
  if (links->len == 0) {
    /* The message takes their place, beside the buttons. */
    gtk_widget_hide(GTK_WIDGET(self->message));
    gtk_label_set_text(self->links, gtk_label_get_text(self->message));
    wpl_paragraph_guide_breaks(self->links);
    return;
  }
  g_autofree char *lead_in = g_markup_printf_escaped("<span alpha='60%%'>%s</span>", _("Relevant code"));
  gtk_label_set_markup(self->links, g_string_prepend(links, lead_in)->str);
}

static void show_saving(WplFindingCard *self) {
  int64_t saving = self->finding->saving;
  if (saving == WPL_NO_ESTIMATE)
    return;
  int64_t least = self->finding->least_saving;
  WplQuantity from = wpl_format_time(least), to = wpl_format_time(saving);
  g_autofree char *text = least >= saving || g_str_equal(from.text, to.text)
                              ? g_strdup_printf(_("saves %s"), to.text)
                          : least == 0 ? g_strdup_printf(_("saves up to %s"), to.text)
                                       : g_strdup_printf(_("saves %s to %s"), from.text, to.text);
  g_autofree char *tooltip =
      g_strdup_printf(least < saving ? _("Fixing this is predicted to save up to %s of the time")
                                     : _("Fixing this is predicted to save %s of the time"),
                      wpl_format_percent(self->finding->share).text);
  gtk_label_set_text(self->saving, text);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->saving), tooltip);
}

static gboolean follow_link(WplFindingCard *self, const char *site) {
  if (self->finding->event.lane != 0)
    wpl_model_reveal(self->model, &self->finding->event);
  wpl_model_show_site(self->model, g_ascii_strtoull(site, NULL, 10));
  return TRUE;
}

static void on_expander_toggled(GtkToggleButton *expander) {
  gtk_button_set_label(GTK_BUTTON(expander),
                       gtk_toggle_button_get_active(expander) ? _("Collapse info") : _("Expand info"));
}

static void on_fixed_toggled(WplFindingCard *self) {
  wpl_assumptions_set_fixed(wpl_model_get_assumptions(self->model), self->findings, self->finding,
                            gtk_check_button_get_active(self->fixed));
}

static void show_fixed(WplFindingCard *self) {
  gtk_check_button_set_active(self->fixed, wpl_assumptions_get_fixed(wpl_model_get_assumptions(self->model),
                                                                     self->findings, self->finding));
}

GtkWidget *wpl_finding_card_new(WplModel *model, WplFindings *findings, guint index) {
  WplFindingCard *self = g_object_new(WPL_TYPE_FINDING_CARD, NULL);
  self->model = g_object_ref(model);
  self->findings = wpl_findings_ref(findings);
  const WplFinding *finding = self->finding = wpl_findings_get(findings, index);

  g_autofree char *message = wpl_wording_clip(finding->message);
  gtk_label_set_text(self->title, finding->title);
  gtk_label_set_text(self->message, message);
  wpl_paragraph_guide_breaks(self->message);
  set_paragraph(self->details, _("Additional info:"), finding->details);
  set_paragraph(self->suggestion, _("Try:"), finding->suggestion);
  show_saving(self);
  show_links(self);
  show_fixed(self);
  gtk_widget_set_visible(GTK_WIDGET(self->fixed), finding->edit != NULL);
  g_signal_connect_object(model, "assumptions-changed", G_CALLBACK(show_fixed), self, G_CONNECT_SWAPPED);
  if (finding->minor || finding->saving == WPL_NO_ESTIMATE) {
    gtk_image_set_from_icon_name(self->icon, "dialog-information-symbolic");
    gtk_widget_add_css_class(GTK_WIDGET(self), "minor");
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, finding->title,
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, message, -1);
  return GTK_WIDGET(self);
}

const WplFinding *wpl_finding_card_get_finding(WplFindingCard *self) {
  return self->finding;
}

void wpl_finding_card_expand(WplFindingCard *self) {
  gtk_toggle_button_set_active(self->expander, TRUE);
}

void wpl_finding_card_reveal(WplFindingCard *self) {
  const WplFinding *finding = self->finding;
  if (finding->event.lane != 0)
    wpl_model_reveal(self->model, &finding->event);
  if (finding->site != 0)
    wpl_model_show_site(self->model, finding->site);
}

static void wpl_finding_card_finalize(GObject *object) {
  WplFindingCard *self = WPL_FINDING_CARD(object);
  wpl_findings_unref(self->findings);
  g_object_unref(self->model);
  G_OBJECT_CLASS(wpl_finding_card_parent_class)->finalize(object);
}

static void wpl_finding_card_class_init(WplFindingCardClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = wpl_finding_card_finalize;
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/finding-card.ui");
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, icon);
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, title);
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, saving);
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, message);
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, details);
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, suggestion);
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, links);
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, expander);
  gtk_widget_class_bind_template_child(widget_class, WplFindingCard, fixed);
  gtk_widget_class_bind_template_callback(widget_class, on_fixed_toggled);
  gtk_widget_class_bind_template_callback(widget_class, follow_link);
  gtk_widget_class_bind_template_callback(widget_class, on_expander_toggled);
}

static void wpl_finding_card_init(WplFindingCard *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
