#include "app/settings.h"

#include "config.h"

#include "base/paths.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>
#include <glib/gi18n.h>

#define MOST_RECENT_FILES 10

/* The schema lies with Warpline's own data, so that a build folder and any prefix work. The values go to a
 * key file, since GPU machines are often reached through ssh or a container, where dconf has no session bus.
 */
static GSettings *open_settings(void) {
  g_autofree char *folder = wpl_path_of_data("schemas");
  g_autoptr(GError) error = NULL;
  GSettingsSchemaSource *source = g_settings_schema_source_new_from_directory(folder, NULL, TRUE, &error);
  if (source == NULL) {
    g_printerr(_("warpline: %s. Build or install Warpline again.\n"), error->message);
    exit(1);
  }
  g_autoptr(GSettingsSchema) schema = g_settings_schema_source_lookup(source, WPL_APP_ID, FALSE);
  g_settings_schema_source_unref(source);
  g_autofree char *file = g_build_filename(g_get_user_config_dir(), "warpline", "settings.ini", NULL);
  g_autoptr(GSettingsBackend) backend =
      g_keyfile_settings_backend_new(file, "/dev/warpline/Warpline/", "Warpline");
  return g_settings_new_full(schema, backend, NULL);
}

GSettings *wpl_settings(void) {
  static GSettings *settings;
  if (settings == NULL)
    settings = open_settings();
  return settings;
}

/* Paths are bytes, which need not be UTF-8. */
GStrv wpl_recent_files(void) {
  g_autoptr(GVariant) paths = g_settings_get_value(wpl_settings(), "recent-files");
  return g_variant_dup_bytestring_array(paths, NULL);
}

static void update_recent_files(const char *path, gboolean keep) {
  g_auto(GStrv) old = wpl_recent_files();
  const char *paths[MOST_RECENT_FILES] = {path};
  gssize count = keep ? 1 : 0;
  for (char **other = old; *other != NULL && count < MOST_RECENT_FILES; other++)
    if (!g_str_equal(*other, path))
      paths[count++] = *other;
  g_settings_set_value(wpl_settings(), "recent-files", g_variant_new_bytestring_array(paths, count));
}

void wpl_recent_files_add(const char *path) {
  update_recent_files(path, TRUE);
}

void wpl_recent_files_remove(const char *path) {
  update_recent_files(path, FALSE);
}
