#include "app/record/checks-button.h"

#include "base/paths.h"

#include <glib/gi18n.h>
#include <yajl/yajl_tree.h>

struct _WplChecksButton {
  AdwBin parent_instance;
  GtkImage *icon;
  GtkLabel *summary;
  GtkWidget *spinner;
  GtkBox *list;

  char *host;
  GSubprocess *doctor; /* while it runs */
  GCancellable *cancellable;
  gboolean is_checked;
};

G_DEFINE_FINAL_TYPE(WplChecksButton, wpl_checks_button, ADW_TYPE_BIN)

static void show_state(GtkImage *icon, const char *state) {
  static const struct {
    const char *key, *icon, *style, *name;
  } states[] = {
      {"ok", "object-select-symbolic", "success", N_("Passed")},
      {"warning", "dialog-warning-symbolic", "warning", N_("Warning")},
      {"failed", "dialog-error-symbolic", "error", N_("Failed")},
      {"skipped", "dialog-question-symbolic", "dim-label", N_("Not checked")},
  };
  size_t i = 0;
  while (i + 1 < G_N_ELEMENTS(states) && !g_str_equal(states[i].key, state))
    i++;
  gtk_image_set_from_icon_name(icon, states[i].icon);
  gtk_widget_set_css_classes(GTK_WIDGET(icon), (const char *[]){states[i].style, NULL});
  gtk_accessible_update_property(GTK_ACCESSIBLE(icon), GTK_ACCESSIBLE_PROPERTY_LABEL, _(states[i].name), -1);
}

static void show_summary(WplChecksButton *self, const char *state, const char *summary) {
  show_state(self->icon, state);
  gtk_label_set_text(self->summary, summary);
  gtk_widget_set_visible(GTK_WIDGET(self->icon), self->doctor == NULL);
  gtk_widget_set_visible(self->spinner, self->doctor != NULL);
  gtk_spinner_set_spinning(GTK_SPINNER(self->spinner), self->doctor != NULL);
}

static void add_text(GtkWidget *box, const char *text, const char *style) {
  g_autofree char *valid = g_strstrip(g_utf8_make_valid(text, -1));
  if (*valid != '\0')
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_LABEL, "label", valid, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                                PANGO_WRAP_WORD_CHAR, "width-chars", 56, "max-width-chars", 56, "css-classes",
                                (const char *[]){style, NULL}, NULL));
}

static void add_row(WplChecksButton *self, const char *state, const char *title, const char *finding,
                    const char *remedy) {
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *icon = g_object_new(GTK_TYPE_IMAGE, "valign", GTK_ALIGN_START, NULL);
  GtkWidget *texts = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
  show_state(GTK_IMAGE(icon), state);
  add_text(texts, title, "heading");
  add_text(texts, finding, NULL);
  add_text(texts, remedy, NULL);
  gtk_box_append(GTK_BOX(row), icon);
  gtk_box_append(GTK_BOX(row), texts);
  gtk_box_append(self->list, row);
}

static void clear_rows(WplChecksButton *self) {
  for (GtkWidget *row; (row = gtk_widget_get_first_child(GTK_WIDGET(self->list))) != NULL;)
    gtk_box_remove(self->list, row);
}

static const char *text_of(yajl_val check, const char *key) {
  yajl_val value = yajl_tree_get(check, (const char *[]){key, NULL}, yajl_t_string);
  return value != NULL ? value->u.string : "";
}

static void show_result(WplChecksButton *self, const char *json, const char *complaint) {
  yajl_val root = yajl_tree_parse(json, NULL, 0);
  yajl_val checks = root != NULL ? yajl_tree_get(root, (const char *[]){"checks", NULL}, yajl_t_array) : NULL;
  gboolean has_failed = FALSE, has_warned = FALSE;
  clear_rows(self);
  for (size_t i = 0; checks != NULL && i < checks->u.array.len; i++) {
    yajl_val check = checks->u.array.values[i];
    const char *state = text_of(check, "state");
    has_failed |= g_str_equal(state, "failed");
    has_warned |= g_str_equal(state, "warning");
    add_row(self, state, text_of(check, "title"), text_of(check, "finding"), text_of(check, "remedy"));
  }
  if (checks == NULL) {
    add_row(self, "failed", _("The checks could not be run."), complaint, "");
    show_summary(self, "failed", _("Cannot Check"));
  } else if (has_failed) {
    show_summary(self, "failed", _("No GPU Recording"));
  } else {
    show_summary(self, has_warned ? "warning" : "ok", has_warned ? _("Ready, With Limits") : _("Ready"));
  }
  yajl_tree_free(root);
}

static void on_doctor_done(GObject *doctor, GAsyncResult *result, gpointer data) {
  g_autofree char *output = NULL;
  g_autofree char *complaint = NULL;
  g_autoptr(GError) error = NULL;
  g_subprocess_communicate_utf8_finish(G_SUBPROCESS(doctor), result, &output, &complaint, &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  WplChecksButton *self = data;
  g_clear_object(&self->doctor);
  show_result(self, output ?: "", error != NULL ? error->message : complaint);
}

static void give_up(WplChecksButton *self) {
  g_cancellable_cancel(self->cancellable);
  if (self->doctor != NULL)
    g_subprocess_send_signal(self->doctor, SIGTERM);
  g_clear_object(&self->cancellable);
  g_clear_object(&self->doctor);
}

static void check(WplChecksButton *self) {
  give_up(self);
  g_autofree char *warpline = wpl_path_of_program("warpline");
  g_autofree char *remote = *self->host != '\0' ? g_strconcat("--remote=", self->host, NULL) : NULL;
  g_autoptr(GError) error = NULL;
  self->is_checked = TRUE;
  self->doctor = g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, &error,
                                  warpline, "doctor", "--for-window", remote, NULL);
  if (self->doctor == NULL) {
    show_result(self, "", error->message);
    return;
  }
  self->cancellable = g_cancellable_new();
  g_subprocess_communicate_utf8_async(self->doctor, NULL, self->cancellable, on_doctor_done, self);
  show_summary(self, "skipped", _("Checking…"));
}

static void on_opened(WplChecksButton *self) {
  if (!self->is_checked)
    check(self);
}

void wpl_checks_button_set_host(WplChecksButton *self, const char *host) {
  if (g_strcmp0(self->host, host) == 0)
    return;
  g_free(self->host);
  self->host = g_strdup(host);
  self->is_checked = FALSE;
  give_up(self);
  clear_rows(self);
  show_summary(self, "skipped", _("Check the Host"));
  if (*host == '\0' && gtk_widget_get_mapped(GTK_WIDGET(self)))
    check(self);
}

static void wpl_checks_button_map(GtkWidget *widget) {
  WplChecksButton *self = WPL_CHECKS_BUTTON(widget);
  GTK_WIDGET_CLASS(wpl_checks_button_parent_class)->map(widget);
  if (!self->is_checked && g_strcmp0(self->host, "") == 0)
    check(self);
}

/* The checks use the GPU, and so must not overlap a recording. */
static void wpl_checks_button_unmap(GtkWidget *widget) {
  WplChecksButton *self = WPL_CHECKS_BUTTON(widget);
  if (self->doctor != NULL) {
    give_up(self);
    self->is_checked = FALSE;
    show_summary(self, "skipped", _("Check the Host"));
  }
  GTK_WIDGET_CLASS(wpl_checks_button_parent_class)->unmap(widget);
}

static void wpl_checks_button_dispose(GObject *object) {
  WplChecksButton *self = WPL_CHECKS_BUTTON(object);
  give_up(self);
  g_clear_pointer(&self->host, g_free);
  G_OBJECT_CLASS(wpl_checks_button_parent_class)->dispose(object);
}

static void wpl_checks_button_class_init(WplChecksButtonClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = wpl_checks_button_dispose;
  widget_class->map = wpl_checks_button_map;
  widget_class->unmap = wpl_checks_button_unmap;
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/checks-button.ui");
  gtk_widget_class_bind_template_child(widget_class, WplChecksButton, icon);
  gtk_widget_class_bind_template_child(widget_class, WplChecksButton, summary);
  gtk_widget_class_bind_template_child(widget_class, WplChecksButton, spinner);
  gtk_widget_class_bind_template_child(widget_class, WplChecksButton, list);
  gtk_widget_class_bind_template_callback(widget_class, check);
  gtk_widget_class_bind_template_callback(widget_class, on_opened);
}

static void wpl_checks_button_init(WplChecksButton *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
