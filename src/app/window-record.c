/* Record… and Run Again. */
#include "app/window-private.h"

#include "app/record/record-dialog.h"
#include "app/samples.h"

#include <glib/gi18n.h>

static void on_recorded(WplWindow *self, const char *path, const WplInvocation *invocation,
                        GtkWindow *dialog) {
  if (dialog == self->record_dialog) {
    g_clear_pointer(&self->output_dialog, gtk_window_destroy);
    self->output_dialog = g_steal_pointer(&self->record_dialog);
  }
  wpl_window_open_recorded(self, path, wpl_invocation_copy(invocation));
}

static WplRecordDialog *present_dialog(WplWindow *self, const WplInvocation *invocation) {
  g_clear_pointer(&self->record_dialog, gtk_window_destroy);
  self->record_dialog = wpl_record_dialog_new(GTK_WINDOW(self), invocation);
  g_signal_connect_object(self->record_dialog, "recorded", G_CALLBACK(on_recorded), self, G_CONNECT_SWAPPED);
  gtk_window_present(self->record_dialog);
  return WPL_RECORD_DIALOG(self->record_dialog);
}

void wpl_window_record(WplWindow *self, const WplInvocation *invocation) {
  wpl_record_dialog_start(present_dialog(self, invocation));
}

static void record(GSimpleAction *action, GVariant *parameter, gpointer self) {
  g_autoptr(GPtrArray) recent = wpl_recent_invocations();
  present_dialog(self, recent->len > 0 ? recent->pdata[0] : NULL);
}

/* A session file may come from anyone, so its command never runs unseen. */
static void run_again(GSimpleAction *action, GVariant *parameter, gpointer data) {
  WplWindow *self = data;
  if (self->invocation != NULL) {
    wpl_window_record(self, self->invocation);
    return;
  }
  g_autoptr(WplInvocation) stored = wpl_invocation_of_session(self->document.session);
  wpl_record_dialog_ask_for_review(present_dialog(self, stored), wpl_is_sample(self->document.path));
}

static void show_output(GSimpleAction *action, GVariant *parameter, gpointer self) {
  wpl_record_dialog_present_output(WPL_RECORD_DIALOG(WPL_WINDOW(self)->output_dialog));
}

static gboolean is_same_program(WplSession *session, const WplInvocation *invocation) {
  g_auto(GStrv) old = NULL, new = NULL;
  return g_shell_parse_argv(wpl_session_info(session)->command, NULL, &old, NULL) &&
         g_shell_parse_argv(invocation->command, NULL, &new, NULL) && g_str_equal(old[0], new[0]);
}

void wpl_window_note_origin(WplWindow *self, WplInvocation *invocation) {
  if (self->offer != NULL)
    adw_toast_dismiss(self->offer);
  g_clear_object(&self->offer);
  wpl_document_clear(&self->previous);
  g_clear_pointer(&self->invocation, wpl_invocation_free);
  self->invocation = invocation;
  if (invocation == NULL || self->model == NULL || !is_same_program(self->document.session, invocation))
    return;
  self->previous = wpl_document_copy(&self->document);
  self->offer =
      g_object_new(ADW_TYPE_TOAST, "title", _("See what changed since the last recording"), "button-label",
                   _("_Compare"), "action-name", "win.compare-with-previous", "timeout", 0, NULL);
  adw_toast_overlay_add_toast(self->toasts, g_object_ref(self->offer));
}

void wpl_window_init_recording(WplWindow *self) {
  static const GActionEntry actions[] = {
      {"record", record}, {"run-again", run_again}, {"show-output", show_output}};
  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
