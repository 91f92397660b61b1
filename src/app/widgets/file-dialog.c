#include "app/widgets/file-dialog.h"

typedef struct {
  WplFileChosenFunc chosen;
  gpointer owner;
} Request;

GtkFileChooser *wpl_file_dialog_new(GtkWindow *parent, const char *title, GtkFileChooserAction action,
                                    const char *near) {
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new(title, parent, action, NULL, NULL);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  g_autofree char *path = near != NULL ? g_path_get_dirname(near) : g_get_current_dir();
  g_autoptr(GFile) folder = g_file_new_for_path(path);
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog), folder, NULL);
  return GTK_FILE_CHOOSER(dialog);
}

static void on_response(GtkFileChooser *chooser, int response, Request *request) {
  g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;
  if (file != NULL && g_file_peek_path(file) != NULL && request->owner != NULL)
    request->chosen(request->owner, g_file_peek_path(file));
  g_clear_weak_pointer(&request->owner);
  g_free(request);
  g_object_unref(chooser);
}

void wpl_file_dialog_run(GtkFileChooser *chooser, WplFileChosenFunc chosen, gpointer owner) {
  Request *request = g_new0(Request, 1);
  request->chosen = chosen;
  g_set_weak_pointer(&request->owner, owner);
  g_signal_connect(chooser, "response", G_CALLBACK(on_response), request);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}
