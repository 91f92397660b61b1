#include "formats/import.h"

#include "base/draft.h"
#include "base/error.h"
#include "code/links.h"
#include "code/loop-notes.h"
#include "formats/copy.h"
#include "formats/nvidia/nsys-rep.h"
#include "formats/readers.h"
#include "formats/sql/tables.h"
#include "session/schema.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define SQLITE_APPLICATION_ID_AT 68

typedef enum {
  CONTENT_SESSION,
  CONTENT_SQLITE,
  CONTENT_JSON,
  CONTENT_NSYS_REP
} Content;

/* For what is not SQLite. */
static const char *reason_to_refuse(const char *head, size_t length) {
  if (length == 0)
    return _("It is empty.");
  if (g_str_has_prefix(head, "\x1f\x8b")) /* gzip */
    return NULL;
  if (g_str_has_prefix(head, "\xff\xfe") || g_str_has_prefix(head, "\xfe\xff"))
    return _("It is UTF-16 text. Save it as UTF-8.");
  const char *first = head + strspn(head, "\xef\xbb\xbf \t\r\n");
  if (*first == '{' || *first == '[' || first == head + length)
    return NULL;
  if (*first == '<')
    return _("It is XML and holds no trace; a Visual Profiler project only names a program. Record that with "
             "“warpline record”, or with “nvprof -o”.");
  return _("It is not a Warpline session, a Chrome or PyTorch trace, or a file of Nsight Systems or nvprof.");
}

static void name_file(GError **error, const char *path) {
  if (error != NULL && !g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_prefix_error(error, _("Cannot open %s. "), path);
}

static gboolean tell_content(const char *path, Content *content, GError **error) {
  if (!wpl_check_is_readable_file(path, error))
    return FALSE;
  char head[256] = {0};
  FILE *file = fopen(path, "rbe");
  size_t length = file != NULL ? fread(head, 1, sizeof head - 1, file) : 0;
  if (file != NULL)
    fclose(file);

  const char *reason = NULL;
  if (g_str_equal(head, "SQLite format 3")) {
    uint32_t application_id;
    memcpy(&application_id, head + SQLITE_APPLICATION_ID_AT, sizeof application_id);
    *content = GUINT32_FROM_BE(application_id) == WPL_APPLICATION_ID ? CONTENT_SESSION : CONTENT_SQLITE;
  } else if (wpl_is_nsys_rep(head)) {
    *content = CONTENT_NSYS_REP;
  } else {
    *content = CONTENT_JSON;
    reason = reason_to_refuse(head, length);
  }
  if (reason != NULL) {
    g_set_error_literal(error, WPL_ERROR, WPL_ERROR_UNKNOWN_FORMAT, reason);
    name_file(error, path);
  }
  return reason == NULL;
}

static gboolean read_database(WplImporter *importer, sqlite3 *connection, GError **error) {
  g_autoptr(WplScanner) scanner = wpl_scanner_new(importer, connection);
  int64_t application_id = 0;
  wpl_database_integer(connection, "PRAGMA application_id", &application_id);
  if (application_id == WPL_ROWS_APPLICATION_ID)
    return wpl_read_rows(importer, scanner, error);
  if (wpl_scanner_has_table(scanner, "StringTable"))
    return wpl_read_nvprof(importer, scanner, error);
  if (wpl_scanner_has_table(scanner, "StringIds") || wpl_scanner_has_table(scanner, "NVTX_EVENTS") ||
      wpl_scanner_has_table(scanner, "CUPTI_ACTIVITY_KIND_KERNEL"))
    return wpl_read_nsys(importer, scanner, error);
  if (wpl_scanner_check(scanner, error))
    g_set_error_literal(error, WPL_ERROR, WPL_ERROR_UNKNOWN_FORMAT,
                        _("It is an SQLite database, but not one of Warpline, Nsight Systems or nvprof."));
  return FALSE;
}

/* A private folder that goes away with all that is in it. */
typedef char TemporaryFolder;

static void remove_folder(TemporaryFolder *path) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *file = g_build_filename(path, name, NULL);
    g_unlink(file);
  }
  g_rmdir(path);
  g_free(path);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TemporaryFolder, remove_folder)

static gboolean finish(WplWriter *writer, const char *const *source_dirs, const WplProgress *progress,
                       GError **error) {
  if (!wpl_writer_index(writer, progress, error))
    return FALSE;
  if (source_dirs != NULL) {
    wpl_link_sources(writer,
                     &(WplLinkOptions){.source_dirs = source_dirs, .store_text = TRUE, .untrusted = TRUE});
    if (!wpl_add_loop_notes(writer, NULL, progress, error))
      return FALSE;
  }
  return wpl_writer_finish(writer, progress, error);
}

static gboolean convert(const char *path, Content content, const char *const *source_dirs, const char *output,
                        const WplProgress *progress, GError **error) {
  g_autoptr(WplWriter) writer = wpl_writer_new(output, WPL_WRITER_DEFAULT, error);
  if (writer == NULL)
    return FALSE;
  g_autoptr(TemporaryFolder) folder = NULL;
  g_autofree char *exported = NULL;
  if (content == CONTENT_NSYS_REP &&
      ((folder = g_dir_make_tmp("warpline-XXXXXX", error)) == NULL ||
       (exported = wpl_export_nsys_rep(path, folder, progress, error)) == NULL))
    return FALSE;

  g_auto(WplImporter) importer = {0};
  wpl_importer_init(&importer, path, writer, progress);
  if (exported != NULL)
    importer.path = exported;
  g_autoptr(sqlite3) connection = NULL;
  if (content != CONTENT_JSON && (connection = wpl_database_open_untrusted(importer.path, error)) == NULL)
    return FALSE;
  gboolean is_read =
      connection != NULL ? read_database(&importer, connection, error) : wpl_read_chrome(&importer, error);
  if (is_read && finish(writer, source_dirs, progress, error))
    return TRUE;
  name_file(error, path);
  return FALSE;
}

WplSession *wpl_open(const char *path, const WplProgress *progress, GError **error) {
  Content content;
  if (!tell_content(path, &content, error))
    return NULL;
  if (content == CONTENT_SESSION)
    return wpl_session_open(path, error);
  g_autoptr(TemporaryFolder) folder = g_dir_make_tmp("warpline-XXXXXX", error);
  if (folder == NULL)
    return NULL;
  g_autofree char *session = g_build_filename(folder, "imported.warpline", NULL);
  return convert(path, content, NULL, session, progress, error) ? wpl_session_open(session, error) : NULL;
}

gboolean wpl_import(const char *const *paths, const char *const *source_dirs, const char *output,
                    const WplProgress *progress, GError **error) {
  Content content = CONTENT_SESSION;
  for (const char *const *path = paths; *path != NULL; path++)
    if (!tell_content(*path, &content, error))
      return FALSE;
  if (!wpl_check_output(output, paths, error))
    return FALSE;
  if (paths[1] == NULL && content != CONTENT_SESSION)
    return convert(paths[0], content, source_dirs, output, progress, error);

  g_autoptr(WplWriter) writer = wpl_writer_new(output, WPL_WRITER_DEFAULT, error);
  if (writer == NULL)
    return FALSE;
  g_autoptr(GPtrArray) sessions = g_ptr_array_new_with_free_func((GDestroyNotify)wpl_session_unref);
  for (const char *const *path = paths; *path != NULL; path++) {
    WplSession *session = wpl_open(*path, progress, error);
    if (session == NULL)
      return FALSE;
    g_ptr_array_add(sessions, session);
  }
  return wpl_copy_merged(sessions, writer, progress, error) && finish(writer, source_dirs, progress, error);
}
