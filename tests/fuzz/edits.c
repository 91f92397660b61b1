#include "fuzz/targets.h"
#include "session/database.h"

#include <zlib.h>

typedef enum {
  SET_NUMBER,
  ADD_NUMBER,
  SET_NULL,
  SET_TEXT,
  DELETE_ROW,
  COPY_CELL,
  CUT_BLOB,
  PATCH_BLOB
} Action;
#define N_ACTIONS 10 /* the rest patch blobs too */
#define PATCH_FILE 255

WplFuzzEdit wpl_edit_at(const uint8_t *data, size_t index) {
  WplFuzzEdit edit;
  memcpy(&edit, data + index * sizeof edit, sizeof edit);
  return edit;
}

static int64_t number_of(const WplFuzzEdit *edit) {
  return (int64_t)edit->value >> edit->shift % 64;
}

void wpl_edit_bytes(const WplFuzzEdit *edit, uint8_t *bytes, size_t length) {
  if (length == 0)
    return;
  size_t offset = edit->offset % length, width = MIN((size_t)1 << edit->width % 4, length - offset);
  uint64_t value = 0;
  if (edit->width & 4)
    memcpy(&value, bytes + offset, width);
  value += (uint64_t)number_of(edit);
  memcpy(bytes + offset, &value, width);
}

/* patch(blob, edit) */
static void patch(sqlite3_context *context, int argc, sqlite3_value **argv) {
  WplFuzzEdit edit = wpl_edit_at(sqlite3_value_blob(argv[1]), 0);
  size_t length = sqlite3_value_bytes(argv[0]);
  uint8_t *bytes = g_memdup2(sqlite3_value_blob(argv[0]), length);
  wpl_edit_bytes(&edit, bytes, length);
  sqlite3_result_blob64(context, bytes, length, g_free);
}

static void checksum(sqlite3_context *context, int argc, sqlite3_value **argv) {
  const uint8_t *bytes = sqlite3_value_blob(argv[0]);
  sqlite3_result_int64(context, (int64_t)crc32_z(0, bytes, sqlite3_value_bytes(argv[0])));
}

/* The text in a column of the `choice`-th row, counting round. */
static char *choose(sqlite3 *database, const char *sql, int column, guint choice) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(sqlite3_stmt) statement = NULL;
  sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
  while (sqlite3_step(statement) == SQLITE_ROW)
    g_ptr_array_add(names, g_strdup((const char *)sqlite3_column_text(statement, column)));
  return g_strdup(names->pdata[choice % names->len]);
}

static void apply(sqlite3 *database, const WplFuzzEdit *edit, gboolean is_session) {
  static const char *const values[] = {
      [SET_NUMBER] = "?1",
      [ADD_NUMBER] = "@ + ?1",
      [SET_NULL] = "NULL",
      [SET_TEXT] = "CAST(substr(?2, 9) AS TEXT)",
      [COPY_CELL] = "(SELECT @ FROM $ LIMIT 1 OFFSET ?1 & 3)",
      [CUT_BLOB] = "substr(@, 1, ?1)",
      [PATCH_BLOB] = "patch(@, ?2)",
  };
  Action action = MIN(edit->action % N_ACTIONS, PATCH_BLOB);
  gboolean in_chunk = is_session && action >= CUT_BLOB;
  g_autofree char *table =
      in_chunk ? g_strdup("chunks")
               : choose(database, "SELECT name FROM sqlite_schema WHERE type = 'table'", 0, edit->table);
  g_autofree char *describe = g_strdup_printf("PRAGMA table_info(%s)", table);
  g_autofree char *name = in_chunk ? g_strdup("data") : choose(database, describe, 1, edit->column);
  g_autofree char *first = choose(database, describe, 1, 0);
  g_autofree char *column = g_strdup_printf("[%s]", name);

  /* Rows are told by their first column, since not every table has a rowid. */
  g_autoptr(GString) sql = g_string_new(action == DELETE_ROW ? "DELETE FROM $" : "UPDATE $ SET @ = ");
  g_string_append_printf(
      sql, "%s WHERE [%s] = (SELECT [%s] FROM $ LIMIT 1 OFFSET %u %% max(1, (SELECT count(*) FROM $)))",
      action == DELETE_ROW ? "" : values[action], first, first, edit->row);
  g_string_replace(sql, "$", table, 0);
  g_string_replace(sql, "@", column, 0);
  g_autoptr(sqlite3_stmt) statement = NULL;
  g_assert_cmpint(sqlite3_prepare_v2(database, sql->str, -1, &statement, NULL), ==, SQLITE_OK);
  sqlite3_bind_int64(statement, 1, number_of(edit));
  sqlite3_bind_blob(statement, 2, edit, sizeof *edit, SQLITE_STATIC);
  sqlite3_step(statement); /* a constraint may refuse it */
}

void wpl_edit_database(const char *original, const char *copy, const uint8_t *data, size_t size) {
  g_autofree char *bytes = NULL;
  gsize length;
  g_assert_true(g_file_get_contents(original, &bytes, &length, NULL));
  g_autoptr(sqlite3) database = NULL;
  sqlite3_open(":memory:", &database);
  sqlite3_deserialize(database, "main", memcpy(sqlite3_malloc64(length), bytes, length), (int64_t)length,
                      (int64_t)length, SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
  sqlite3_create_function(database, "patch", 2, SQLITE_UTF8, NULL, patch, NULL, NULL);
  sqlite3_create_function(database, "checksum", 1, SQLITE_UTF8, NULL, checksum, NULL, NULL);
  int64_t n_chunks;
  gboolean is_session = wpl_database_integer(database, "SELECT count(*) FROM chunks", &n_chunks);
  for (size_t i = 0; i < size / sizeof(WplFuzzEdit); i++) {
    WplFuzzEdit edit = wpl_edit_at(data, i);
    if (edit.action != PATCH_FILE)
      apply(database, &edit, is_session);
  }
  sqlite3_exec(database, "UPDATE chunks SET crc = checksum(data) WHERE crc IS NOT checksum(data)", NULL, NULL,
               NULL);

  sqlite3_int64 new_length;
  uint8_t *edited = sqlite3_serialize(database, "main", &new_length, SQLITE_SERIALIZE_NOCOPY);
  for (size_t i = 0; i < size / sizeof(WplFuzzEdit); i++) {
    WplFuzzEdit edit = wpl_edit_at(data, i);
    size_t skipped = (size_t)edit.row * (size_t)new_length / 256;
    if (edit.action == PATCH_FILE)
      wpl_edit_bytes(&edit, edited + skipped, new_length - skipped);
  }
  g_assert_true(
      g_file_set_contents_full(copy, (char *)edited, new_length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}
