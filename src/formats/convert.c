#include "formats/convert.h"

#include "base/error.h"
#include "base/shortage.h"
#include "formats/chrome/own-export.h"
#include "formats/readers.h"
#include "formats/sql/tables.h"
#include "session/schema.h"

#include <glib/gi18n.h>
#include <zlib.h>

#define SQLITE_APPLICATION_ID_AT 68
#define TAR_MAGIC_AT 257

#define READER_ADDRESS(name) &wpl_reader_##name,
static const WplReader *const readers[] = {WPL_FOR_EACH_READER(READER_ADDRESS)};

void wpl_name_file_in_error(GError **error, const char *path) {
  if (error != NULL && !g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_prefix_error(error, _("Cannot open %s. "), path);
}

static gboolean read_head(const char *path, WplInput *input, GError **error) {
  if (!wpl_check_is_readable_file(path, error))
    return FALSE;
  gzFile file = gzopen(path, "rbe");
  int cause = errno, length = -1;
  if (file != NULL) {
    length = gzread(file, input->head, WPL_HEAD_BYTES);
    cause = errno;
    input->is_compressed = !gzdirect(file);
    gzclose(file);
  }
  input->head_length = MAX(length, 0);
  if (length > 0 || (length == 0 && !input->is_compressed))
    return TRUE;
  if (input->is_compressed)
    g_set_error_literal(error, WPL_ERROR, WPL_ERROR_DAMAGED,
                        _("Its compressed data is damaged. Copy the file again."));
  else if (!wpl_set_shortage_error(cause, error))
    g_set_error_literal(error, WPL_ERROR, WPL_ERROR_FAILED, g_strerror(cause));
  wpl_name_file_in_error(error, path);
  return FALSE;
}

static gboolean is_database(const WplInput *input) {
  return !input->is_compressed && g_str_equal(input->head, "SQLite format 3");
}

static gboolean is_packed(const WplInput *input) {
  static const char *const signatures[] = {"PK\x03\x04",       "7z\xbc\xaf", "\xfd\x37zXZ",    "BZh",
                                           "\x28\xb5\x2f\xfd", "Rar!",       "SQLite format 3"};
  for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
    if (g_str_has_prefix(input->head, signatures[i]))
      return !is_database(input);
  return g_str_has_prefix(input->head + TAR_MAGIC_AT, "ustar");
}

static const char *reason_to_refuse(const WplInput *input) {
  const char *head = input->head;
  if (input->scanner != NULL)
    return _("It is an SQLite database, but not one of Warpline, Nsight Systems or nvprof.");
  if (input->head_length == 0)
    return _("It is empty.");
  if (is_packed(input))
    return _(
        "It is an archive or a compressed file. Unpack it, then open the trace or the folder that it held.");
  if (g_str_has_prefix(head, "\xff\xfe") || g_str_has_prefix(head, "\xfe\xff"))
    return _("It is UTF-16 text. Save it as UTF-8.");
  if (head[strspn(head, "\xef\xbb\xbf \t\r\n")] == '<')
    return _("It is XML and holds no trace; a Visual Profiler project only names a program. Record that with "
             "“warpline record”, or with “nvprof -o”.");
  return _("It is not a Warpline session, a Chrome or PyTorch trace, or a file of Nsight Systems or nvprof.");
}

static const WplReader *reader_for(const WplInput *input, GError **error) {
  for (size_t i = 0; i < G_N_ELEMENTS(readers) && !is_packed(input); i++)
    if (readers[i]->recognizes(input))
      return readers[i];
  if (input->scanner == NULL || wpl_scanner_check(input->scanner, error))
    g_set_error_literal(error, WPL_ERROR, WPL_ERROR_UNKNOWN_FORMAT, reason_to_refuse(input));
  return NULL;
}

gboolean wpl_inspect_file(const char *path, WplFileSort *sort, GError **error) {
  WplInput input = {0};
  if (!read_head(path, &input, error))
    return FALSE;
  uint32_t application_id;
  memcpy(&application_id, input.head + SQLITE_APPLICATION_ID_AT, sizeof application_id);
  application_id = is_database(&input) ? GUINT32_FROM_BE(application_id) : 0;
  gboolean is_export = application_id == WPL_ROWS_APPLICATION_ID || wpl_own_export_begins(input.head);
  *sort = application_id == WPL_APPLICATION_ID ? WPL_FILE_SESSION
          : is_export                          ? WPL_FILE_EXPORT
                                               : WPL_FILE_TRACE;
  if (is_database(&input) || reader_for(&input, error) != NULL)
    return TRUE;
  wpl_name_file_in_error(error, path);
  return FALSE;
}

gboolean wpl_convert_trace(const char *path, WplWriter *writer, const WplProgress *progress, GError **error) {
  WplInput input = {0};
  if (!read_head(path, &input, error))
    return FALSE;
  g_auto(WplImporter) importer = {0};
  wpl_importer_init(&importer, path, writer, progress);
  g_autoptr(WplScanner) scanner = NULL;
  if (is_database(&input) && (input.scanner = scanner = wpl_scanner_new(&importer, path, error)) == NULL)
    return FALSE;
  const WplReader *reader = reader_for(&input, error);
  if (reader != NULL && reader->read(&importer, &input, error))
    return TRUE;
  wpl_name_file_in_error(error, path);
  return FALSE;
}
