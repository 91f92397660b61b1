#include "session/read/session.h"

#include "base/error.h"
#include "session/schema.h"

#include <glib/gi18n.h>
#include <sys/stat.h>
#include <zlib.h>

static const char *const find_sql[WPL_N_FINDS] = {
    [WPL_FIND_CHUNK] = "SELECT crc, data FROM chunks WHERE id = ?",
    [WPL_FIND_STRING] = "SELECT text FROM strings WHERE id = ?",
    [WPL_FIND_SOURCE_TEXT] = "SELECT chunk FROM source_texts WHERE source = ?",
    [WPL_FIND_TILE] = "SELECT chunk FROM tiles WHERE lane = ? AND level = ? AND position = ?",
    [WPL_FIND_STATES] = "SELECT start, chunk FROM states WHERE start <= ? ORDER BY start DESC LIMIT 1",
    [WPL_FIND_FIRST_SLICE] = "SELECT start FROM tallies WHERE start >= ? ORDER BY start LIMIT 1",
    [WPL_FIND_WIDEST_SLICE] =
        "SELECT \"end\", chunk FROM tallies WHERE start = ? AND \"end\" <= ? ORDER BY \"end\" DESC LIMIT 1",
};

void wpl_session_set_damaged(WplSession *session, const char *part) {
  GError *damage =
      g_error_new(WPL_ERROR, WPL_ERROR_DAMAGED,
                  _("%s is damaged: its “%s” cannot be read. Copy or record it again."), session->path, part);
  if (!g_atomic_pointer_compare_and_exchange(&session->damage, NULL, damage))
    g_error_free(damage);
}

gboolean wpl_session_check(WplSession *session, GError **error) {
  const GError *damage = g_atomic_pointer_get(&session->damage);
  if (damage != NULL)
    g_propagate_error(error, g_error_copy(damage));
  return damage == NULL;
}

static gboolean check_format(sqlite3 *database, const char *path, GError **error) {
  int64_t application = 0;
  int64_t version = 0;
  wpl_database_integer(database, "PRAGMA application_id", &application);
  wpl_database_integer(database, "PRAGMA user_version", &version);
  if (application != WPL_APPLICATION_ID) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_UNKNOWN_FORMAT,
                _("%s is not a Warpline session. Make one with “warpline record”."), path);
    return FALSE;
  }
  if (version > WPL_FORMAT_VERSION) {
    g_set_error(
        error, WPL_ERROR, WPL_ERROR_NEWER_FORMAT,
        _("%s has format version %d, and this Warpline reads up to version %d. Update Warpline to open it."),
        path, (int)version, WPL_FORMAT_VERSION);
    return FALSE;
  }
  return TRUE;
}

static void count_rows(WplSession *session) {
  for (WplTable table = 0; table < WPL_N_TABLES; table++) {
    g_autofree char *sql = g_strconcat("SELECT max(id) FROM ", wpl_schema(table)->name, NULL);
    int64_t count = 0;
    /* A row takes at least a byte a column, so a larger count is false. */
    int64_t most = MIN(INT32_MAX, session->file_size / (int64_t)(wpl_schema(table)->n_columns + 4));
    if (wpl_database_integer(session->database, sql, &count) && count >= (table == WPL_TABLE_INFO) &&
        count <= most)
      session->counts[table] = (WplId)count;
    else
      wpl_session_set_damaged(session, wpl_schema(table)->name);
  }
}

WplSession *wpl_session_open(const char *path, GError **error) {
  g_autoptr(sqlite3) database = wpl_database_open_untrusted(path, error);
  if (database == NULL || !check_format(database, path, error))
    return NULL;

  g_autoptr(WplSession) session = g_atomic_rc_box_new0(WplSession);
  struct stat status;
  session->path = g_strdup(path);
  session->file_size = stat(path, &status) == 0 ? status.st_size : 0;
  session->database = g_steal_pointer(&database);
  g_mutex_init(&session->mutex);
  wpl_cache_init(&session->blocks, 4 << 20);
  wpl_cache_init(&session->tiles, 10 << 20);
  wpl_cache_init(&session->label_sets, 4 << 20);
  for (WplFind find = 0; find < WPL_N_FINDS; find++)
    if (sqlite3_prepare_v2(session->database, find_sql[find], -1, &session->finds[find], NULL) != SQLITE_OK)
      wpl_session_set_damaged(session, "schema");
  count_rows(session);
  wpl_session_init_rows(session);
  session->directories = g_new0(WplDirectory *, session->counts[WPL_TABLE_LANES] + 1);
  session->bounds = (WplBounds){wpl_session_info(session)->duration, session->counts[WPL_TABLE_LABELS]};
  return wpl_session_check(session, error) ? g_steal_pointer(&session) : NULL;
}

WplSession *wpl_session_ref(WplSession *session) {
  return g_atomic_rc_box_acquire(session);
}

static void clear_session(gpointer pointer) {
  WplSession *session = pointer;
  for (WplId lane = 0; lane <= session->counts[WPL_TABLE_LANES]; lane++)
    g_free(session->directories[lane]);
  g_free(session->directories);
  wpl_session_clear_rows(session);
  wpl_cache_clear(&session->blocks);
  wpl_cache_clear(&session->tiles);
  wpl_cache_clear(&session->label_sets);
  for (WplFind find = 0; find < WPL_N_FINDS; find++)
    sqlite3_finalize(session->finds[find]);
  sqlite3_close_v2(session->database);
  g_mutex_clear(&session->mutex);
  g_clear_error(&session->damage);
  g_free(session->path);
}

void wpl_session_unref(WplSession *session) {
  g_atomic_rc_box_release_full(session, clear_session);
}

const char *wpl_session_path(WplSession *session) {
  return session->path;
}

WplRange wpl_session_extent(WplSession *session) {
  return (WplRange){0, session->bounds.duration + 1};
}

gboolean wpl_session_find(WplSession *session, WplFind find, const int64_t *parameters, int64_t *results) {
  g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&session->mutex);
  sqlite3_stmt *statement = session->finds[find];
  for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
    sqlite3_bind_int64(statement, i + 1, parameters[i]);
  int status = sqlite3_step(statement);
  for (int i = 0; i < sqlite3_data_count(statement); i++)
    results[i] = sqlite3_column_int64(statement, i);
  sqlite3_reset(statement);
  if (status != SQLITE_ROW && status != SQLITE_DONE)
    wpl_session_set_damaged(session, "index");
  return status == SQLITE_ROW;
}

GBytes *wpl_session_read_chunk(WplSession *session, int64_t chunk) {
  g_mutex_lock(&session->mutex);
  sqlite3_stmt *statement = session->finds[WPL_FIND_CHUNK];
  sqlite3_bind_int64(statement, 1, chunk);
  gboolean exists = sqlite3_step(statement) == SQLITE_ROW;
  int64_t crc = sqlite3_column_int64(statement, 0);
  const void *data = sqlite3_column_blob(statement, 1);
  g_autoptr(GBytes) bytes = g_bytes_new(data, data != NULL ? (size_t)sqlite3_column_bytes(statement, 1) : 0);
  sqlite3_reset(statement);
  g_mutex_unlock(&session->mutex);

  if (exists && crc == (int64_t)crc32_z(0, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)))
    return g_steal_pointer(&bytes);
  wpl_session_set_damaged(session, "chunks");
  return g_bytes_new(NULL, 0);
}

GBytes *wpl_session_source_text(WplSession *session, WplId source) {
  int64_t chunk = 0;
  if (!wpl_session_find(session, WPL_FIND_SOURCE_TEXT, &(int64_t){source}, &chunk))
    return NULL;
  return wpl_session_read_chunk(session, chunk);
}
