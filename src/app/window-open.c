/* Opening files, alone or to compare them: by dialog, drop, recent list or sample. */
#include "app/window-private.h"

#include "app/compare/compare-view.h"
#include "app/samples.h"
#include "app/settings.h"
#include "app/widgets/file-dialog.h"
#include "app/widgets/progress-bar.h"
#include "app/widgets/wording.h"
#include "formats/import.h"

#include <glib/gi18n.h>

typedef struct {
  guint count; /* 2 for a comparison */
  WplDocument documents[2];
  WplModel *models[2];
  WplInvocation *invocation;
  const char *failed; /* the path that `error` is about */
  GError *error;
} Opening;

static void load(gpointer data, const WplProgress *progress) {
  Opening *opening = data;
  for (guint i = 0; i < opening->count; i++) {
    WplDocument *document = &opening->documents[i];
    opening->failed = document->path;
    if (document->session == NULL)
      document->session = wpl_open(document->path, progress, &opening->error);
    if (document->session == NULL || !wpl_progress_step(progress, _("Finding the runs"), -1, &opening->error))
      return;
    opening->models[i] = wpl_model_new(document->session, progress->cancellable);
    if (opening->models[i] == NULL)
      return; /* cancelled */
  }
}

static void show_progress(gpointer owner, const char *stage, double fraction) {
  wpl_progress_bar_show(WPL_WINDOW(owner)->progress, stage, fraction);
}

static void show(gpointer owner, gpointer data) {
  WplWindow *self = owner;
  Opening *opening = data;
  if (opening->error != NULL) {
    if (!g_file_test(opening->failed, G_FILE_TEST_EXISTS))
      wpl_recent_files_remove(opening->failed);
    wpl_window_update(self);
    wpl_window_complain(self, _("Cannot Open the File"), opening->error->message);
    return;
  }
  const char *path = opening->documents[opening->count - 1].path;
  wpl_recent_files_add(path);
  if (opening->count == 1) {
    wpl_window_note_origin(self, g_steal_pointer(&opening->invocation));
    wpl_window_show_session(self, path, opening->models[0]);
    return;
  }
  if (self->offer != NULL)
    adw_toast_dismiss(self->offer);
  adw_bin_set_child(self->comparison, wpl_compare_view_new(opening->models[0], opening->documents[0].path,
                                                           opening->models[1], path));
  wpl_window_update(self);
}

static void opening_free(gpointer data) {
  Opening *opening = data;
  for (guint i = 0; i < opening->count; i++) {
    wpl_document_clear(&opening->documents[i]);
    g_clear_object(&opening->models[i]);
  }
  g_clear_pointer(&opening->invocation, wpl_invocation_free);
  g_clear_error(&opening->error);
  g_free(opening);
}

static void start(WplWindow *self, Opening opening) {
  static const WplJobKind kind = {load, show, opening_free, show_progress};
  g_autofree char *name = g_filename_display_basename(opening.documents[opening.count - 1].path);
  g_autofree char *title = g_strdup_printf(_("Opening %s"), name);
  adw_status_page_set_title(self->opening_page, title);
  wpl_progress_bar_rest(self->progress);
  wpl_job_start(&self->opening, &kind, self, g_memdup2(&opening, sizeof opening));
  wpl_window_update(self);
}

void wpl_window_open_recorded(WplWindow *self, const char *path, WplInvocation *invocation) {
  start(self, (Opening){1, {{g_strdup(path)}}, .invocation = invocation});
}

static void open_path(gpointer self, const char *path) {
  wpl_window_open_recorded(self, path, NULL);
}

void wpl_window_open(WplWindow *self, GFile *file) {
  if (g_file_peek_path(file) != NULL)
    open_path(self, g_file_peek_path(file));
  else
    wpl_window_complain(self, _("Cannot Open the File"),
                        _("Only files on this computer can be opened. Copy it here first."));
}

static void compare_with_path(gpointer data, const char *path) {
  WplWindow *self = data;
  if (self->model != NULL)
    start(self, (Opening){2, {wpl_document_copy(&self->document), {g_strdup(path)}}});
}

static void compare_with_previous(GSimpleAction *action, GVariant *parameter, gpointer data) {
  WplWindow *self = data;
  start(self, (Opening){2, {wpl_document_copy(&self->previous), wpl_document_copy(&self->document)}});
}

static void choose_file(GSimpleAction *action, GVariant *parameter, gpointer data) {
  WplWindow *self = data;
  gboolean to_compare = g_str_equal(g_action_get_name(G_ACTION(action)), "compare");
  GtkFileChooser *chooser =
      wpl_file_dialog_new(GTK_WINDOW(self), to_compare ? _("Compare With") : _("Open a Session or Trace"),
                          GTK_FILE_CHOOSER_ACTION_OPEN, self->document.path);
  static const char *const suffixes[] = {"warpline", "json", "gz",   "sqlite", "nsys-rep",
                                         "nvprof",   "nvvp", "prof", "sql"};
  g_autoptr(GtkFileFilter) traces =
      g_object_new(GTK_TYPE_FILE_FILTER, "name", _("Sessions and Traces"), NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
    gtk_file_filter_add_suffix(traces, suffixes[i]);
  g_autoptr(GtkFileFilter) all = g_object_new(GTK_TYPE_FILE_FILTER, "name", _("All Files"), NULL);
  gtk_file_filter_add_pattern(all, "*");
  gtk_file_chooser_add_filter(chooser, traces);
  gtk_file_chooser_add_filter(chooser, all);
  wpl_file_dialog_run(chooser, to_compare ? compare_with_path : open_path, self);
}

static void open_listed(GSimpleAction *action, GVariant *path, gpointer self) {
  open_path(self, g_variant_get_bytestring(path));
}

static void compare_with_listed(GSimpleAction *action, GVariant *path, gpointer self) {
  compare_with_path(self, g_variant_get_bytestring(path));
}

/* The first file opens here, and each further one in a window of its own. */
static gboolean on_drop(WplWindow *self, const GValue *value) {
  for (GSList *first = g_value_get_boxed(value), *link = first; link != NULL; link = link->next) {
    WplWindow *window = link == first ? self : wpl_window_new(gtk_window_get_application(GTK_WINDOW(self)));
    wpl_window_open(window, link->data);
    gtk_window_present(GTK_WINDOW(window));
  }
  return TRUE;
}

static void add_file_item(WplWindow *self, GMenu *section, const char *action, const char *path) {
  if (g_strcmp0(path, self->document.path) == 0)
    return;
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *label = wpl_wording_menu_label(name);
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_menu_item_set_action_and_target_value(item, action, g_variant_new_bytestring(path));
  g_menu_append_item(section, item);
}

static void list_files(WplWindow *self, GMenu *menu, const char *action) {
  g_autoptr(GMenu) recent = g_menu_new(), samples = g_menu_new();
  g_autoptr(GHashTable) sample_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (const WplSample *sample = wpl_samples; sample->file != NULL; sample++) {
    char *path = wpl_sample_path(sample);
    if (path != NULL && g_hash_table_add(sample_paths, path))
      add_file_item(self, samples, action, path);
  }
  g_auto(GStrv) paths = wpl_recent_files();
  for (char **path = paths; *path != NULL; path++)
    if (!g_hash_table_contains(sample_paths, *path))
      add_file_item(self, recent, action, *path);

  g_menu_remove_all(menu);
  if (g_menu_model_get_n_items(G_MENU_MODEL(recent)) > 0)
    g_menu_append_section(menu, _("Recent"), G_MENU_MODEL(recent));
  if (g_menu_model_get_n_items(G_MENU_MODEL(samples)) > 0)
    g_menu_append_section(menu, _("Samples"), G_MENU_MODEL(samples));
}

void wpl_window_list_recent_files(WplWindow *self) {
  list_files(self, self->recent_menu, "win.open-path");
  list_files(self, self->compare_menu, "win.compare-with-path");
}

void wpl_window_init_opening(WplWindow *self) {
  static const GActionEntry actions[] = {
      {"open", choose_file},
      {"open-path", open_listed, "ay"},
      {"compare", choose_file},
      {"compare-with-path", compare_with_listed, "ay"},
      {"compare-with-previous", compare_with_previous},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
  g_signal_connect_object(wpl_settings(), "changed::recent-files", G_CALLBACK(wpl_window_list_recent_files),
                          self, G_CONNECT_SWAPPED);

  GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(target), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self->toasts), GTK_EVENT_CONTROLLER(target));
}
