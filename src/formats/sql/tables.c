#include "formats/sql/tables.h"

#include "formats/keys.h"
#include "formats/walk.h"

#define OPERATIONS_PER_CHECK 10000

/* Keeps the first fault, so that a run of statements needs one check. */
typedef struct {
  sqlite3 *connection;
  WplSession *session;
  const WplFocus *focus;
  sqlite3_stmt *insert;
  int status;
} Filler;

static void execute(Filler *filler, const char *sql) {
  if (filler->status == SQLITE_OK)
    filler->status = sqlite3_exec(filler->connection, sql, NULL, NULL, NULL);
}

static void begin_table(Filler *filler, const char *name, const char *columns, size_t n_columns) {
  g_autofree char *create = g_strdup_printf("CREATE TABLE %s (%s)", name, columns);
  execute(filler, create);
  g_autoptr(GString) insert = g_string_new(NULL);
  g_string_printf(insert, "INSERT INTO %s VALUES (?", name);
  for (size_t i = 1; i < n_columns; i++)
    g_string_append(insert, ", ?");
  g_string_append_c(insert, ')');
  g_clear_pointer(&filler->insert, sqlite3_finalize);
  if (filler->status == SQLITE_OK)
    filler->status = sqlite3_prepare_v2(filler->connection, insert->str, -1, &filler->insert, NULL);
}

static void insert_row(Filler *filler) {
  if (filler->status != SQLITE_OK)
    return;
  sqlite3_step(filler->insert);
  filler->status = sqlite3_reset(filler->insert);
}

static void bind_cell(sqlite3_stmt *insert, int place, WplTable table, const WplColumn *column,
                      const void *row) {
  if (column->type == WPL_COLUMN_TEXT)
    sqlite3_bind_text(insert, place, WPL_CELL(const char *, row, column), -1, SQLITE_STATIC);
  else if (column->type == WPL_COLUMN_ENUM)
    sqlite3_bind_text(insert, place, wpl_enum_key(table, column, WPL_CELL(uint32_t, row, column)), -1,
                      SQLITE_STATIC);
  else if (column->type == WPL_COLUMN_DOUBLE)
    sqlite3_bind_double(insert, place, WPL_CELL(double, row, column));
  else if (column->type == WPL_COLUMN_INT64)
    sqlite3_bind_int64(insert, place, WPL_CELL(int64_t, row, column));
  else if (column->type == WPL_COLUMN_ID && WPL_CELL(WplId, row, column) == 0)
    sqlite3_bind_null(insert, place);
  else
    sqlite3_bind_int64(insert, place, WPL_CELL(uint32_t, row, column));
}

static void fill_table(Filler *filler, WplTable table) {
  const WplSchema *schema = wpl_schema(table);
  g_autoptr(GString) columns = g_string_new("id INTEGER PRIMARY KEY");
  for (const WplColumn *column = schema->columns; column < schema->columns + schema->n_columns; column++) {
    gboolean is_text = column->type == WPL_COLUMN_TEXT || column->type == WPL_COLUMN_ENUM;
    g_string_append_printf(columns, ", \"%s\" %s", column->name,
                           is_text                             ? "TEXT"
                           : column->type == WPL_COLUMN_DOUBLE ? "REAL"
                                                               : "INTEGER");
  }
  begin_table(filler, schema->name, columns->str, schema->n_columns + 1);

  for (WplId id = 1; id <= wpl_session_count(filler->session, table) && filler->status == SQLITE_OK; id++) {
    const void *row = wpl_session_row(filler->session, table, id);
    WplRunMark run;
    if (table == WPL_TABLE_RUNS) {
      run = *(const WplRunMark *)row;
      row = &run;
      if (!wpl_focus_clip_run(filler->focus, &run))
        continue;
    }
    sqlite3_bind_int64(filler->insert, 1, id);
    for (size_t i = 0; i < schema->n_columns; i++)
      bind_cell(filler->insert, (int)i + 2, table, &schema->columns[i], row);
    insert_row(filler);
  }
}

static void add_counter_value(const WplEvent *interval, gpointer user_data) {
  Filler *filler = user_data;
  if (filler->status != SQLITE_OK)
    return;
  sqlite3_bind_int64(filler->insert, 1, wpl_session_lane(filler->session, interval->lane)->owner);
  sqlite3_bind_int64(filler->insert, 2, interval->start);
  sqlite3_bind_int64(filler->insert, 3, interval->end);
  sqlite3_bind_int64(filler->insert, 4, interval->value);
  insert_row(filler);
}

static void fill_source_texts(Filler *filler) {
  begin_table(filler, "source_texts", "source INTEGER PRIMARY KEY, text BLOB", 2);
  for (WplId id = 1; id <= wpl_session_count(filler->session, WPL_TABLE_SOURCES); id++) {
    g_autoptr(GBytes) text = wpl_session_source_text(filler->session, id);
    if (text == NULL || filler->status != SQLITE_OK)
      continue;
    sqlite3_bind_int64(filler->insert, 1, id);
    sqlite3_bind_blob64(filler->insert, 2, g_bytes_get_data(text, NULL), g_bytes_get_size(text),
                        SQLITE_STATIC);
    insert_row(filler);
  }
}

static int is_cancelled(void *cancellable) {
  return g_cancellable_is_cancelled(cancellable);
}

static Filler open_filled(WplSession *session, const WplFocus *focus, const char *path,
                          const WplProgress *progress) {
  Filler filler = {.session = session, .focus = focus};
  GCancellable *cancellable = wpl_progress_cancellable(progress);
  filler.status =
      sqlite3_open_v2(path, &filler.connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
  sqlite3_progress_handler(filler.connection, OPERATIONS_PER_CHECK, is_cancelled, cancellable);
  /* Or a misspelt column in double quotes would be read as text. */
  sqlite3_db_config(filler.connection, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  execute(&filler, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
  for (WplTable table = 0; table < WPL_TABLE_LANES; table++)
    fill_table(&filler, table);
  begin_table(&filler, "counter_values", "counter INTEGER, start_ns INTEGER, end_ns INTEGER, value INTEGER",
              4);
  wpl_walk_counters(session, focus, add_counter_value, &filler, cancellable);
  fill_source_texts(&filler);
  g_clear_pointer(&filler.insert, sqlite3_finalize);
  execute(&filler, "COMMIT");
  wpl_sql_add_events(filler.connection, session, focus, progress);
  return filler;
}

sqlite3 *wpl_sql_open(WplSession *session, const WplFocus *focus, const WplProgress *progress) {
  Filler filler = open_filled(session, focus, ":memory:", progress);
  execute(&filler, "CREATE VIEW events AS SELECT * FROM session_events");
  return filler.connection;
}

gboolean wpl_sql_save(WplSession *session, const WplFocus *focus, const WplDraft *draft,
                      const WplProgress *progress, GError **error) {
  Filler filler = open_filled(session, focus, draft->path, progress);
  execute(&filler, "CREATE TABLE events AS SELECT * FROM session_events;"
                   "PRAGMA application_id = " G_STRINGIFY(WPL_ROWS_APPLICATION_ID));
  sqlite3_close(filler.connection);
  if (!wpl_walk_step(focus, focus->range.end, progress, error) || !wpl_session_check(session, error))
    return FALSE;
  return filler.status == SQLITE_OK || wpl_draft_fail(draft, sqlite3_errstr(filler.status), error);
}
