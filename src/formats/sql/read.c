/* Reads back the tables of tables.h. Their owner may have changed them, so no id is taken on trust. */
#include "formats/keys.h"
#include "formats/readers.h"

#include <math.h>

/* The writer takes GPU work that starts and ends at 0 for untimed, so times are moved by this. */
#define ORIGIN 1

typedef struct {
  WplWriter *writer;
  WplMemo *new_ids;
  WplTable table;
} Reader;

static WplId id_in(Reader *reader, WplTable table, WplCells *cells, int column) {
  wpl_memo_start_with(reader->new_ids, table, wpl_cell_number(cells, column));
  return wpl_memo_peek(reader->new_ids);
}

static int64_t time_in(WplCells *cells, int column) {
  return MIN(wpl_cell_number(cells, column), INT64_MAX - ORIGIN) + ORIGIN;
}

static uint32_t enum_named(WplTable table, const WplColumn *column, const char *key) {
  for (uint32_t value = 0; value < column->bound; value++)
    if (g_str_equal(key, wpl_enum_key(table, column, value)))
      return value;
  return 0;
}

static void read_cell(Reader *reader, const WplColumn *column, void *row, WplCells *cells, int place) {
  if (column->type == WPL_COLUMN_TEXT)
    WPL_CELL(const char *, row, column) = wpl_writer_text(reader->writer, wpl_cell_text(cells, place));
  else if (column->type == WPL_COLUMN_ENUM)
    WPL_CELL(uint32_t, row, column) = enum_named(reader->table, column, wpl_cell_text(cells, place));
  else if (column->type == WPL_COLUMN_ID)
    WPL_CELL(WplId, row, column) = id_in(reader, column->bound, cells, place);
  else if (column->type == WPL_COLUMN_DOUBLE)
    WPL_CELL(double, row, column) = wpl_cell_is_null(cells, place) ? NAN : wpl_cell_real(cells, place);
  else if (column->type == WPL_COLUMN_INT64)
    WPL_CELL(int64_t, row, column) =
        reader->table == WPL_TABLE_RUNS ? time_in(cells, place) : wpl_cell_number(cells, place);
  else
    WPL_CELL(uint32_t, row, column) = wpl_cell_number(cells, place);
}

static void on_row(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  const WplSchema *schema = wpl_schema(reader->table);
  g_autofree void *row = g_malloc0(schema->row_size);
  for (size_t i = 0; i < schema->n_columns; i++)
    read_cell(reader, &schema->columns[i], row, cells, (int)i + 1);
  if (reader->table == WPL_TABLE_INFO) {
    WplInfo *info = memcpy(wpl_writer_info(reader->writer), row, sizeof *info);
    info->epoch_ns = info->epoch_ns > 0 ? info->epoch_ns - ORIGIN : 0;
    return;
  }
  WplId id = wpl_writer_add(reader->writer, reader->table, row);
  wpl_memo_start_with(reader->new_ids, reader->table, wpl_cell_number(cells, 0));
  *wpl_memo_slot(reader->new_ids) = id;
}

static void on_event(WplCells *cells, gpointer user_data) {
  enum {
    START,
    END,
    LABEL,
    THREAD,
    STREAM,
    CORRELATION,
    BYTES,
    ITERATIONS,
    FOLDED
  };
  Reader *reader = user_data;
  WplRecord record = {
      .start = time_in(cells, START),
      .end = time_in(cells, END),
      .value =
          wpl_cell_number(cells, BYTES) | wpl_cell_number(cells, ITERATIONS) | wpl_cell_number(cells, FOLDED),
      .correlation = wpl_cell_number(cells, CORRELATION),
      .label = id_in(reader, WPL_TABLE_LABELS, cells, LABEL),
  };
  const WplLabel *label = wpl_writer_get(reader->writer, WPL_TABLE_LABELS, record.label);
  record.owner = wpl_kind_is(label->kind, WPL_KINDS_GPU) ? id_in(reader, WPL_TABLE_STREAMS, cells, STREAM)
                                                         : id_in(reader, WPL_TABLE_THREADS, cells, THREAD);
  wpl_writer_add_event(reader->writer, &record);
}

static void on_counter_value(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  wpl_writer_set_counter(reader->writer, id_in(reader, WPL_TABLE_COUNTERS, cells, 0), time_in(cells, 1),
                         wpl_cell_number(cells, 2));
}

static void on_source_text(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  size_t length;
  const uint8_t *bytes = wpl_cell_bytes(cells, 1, &length);
  g_autoptr(GBytes) text = g_bytes_new(bytes, length);
  wpl_writer_set_source_text(reader->writer, id_in(reader, WPL_TABLE_SOURCES, cells, 0), text);
}

gboolean wpl_read_rows(WplImporter *importer, WplScanner *scanner, GError **error) {
  g_autoptr(WplMemo) new_ids = wpl_memo_new();
  Reader reader = {importer->writer, new_ids};
  for (reader.table = 0; reader.table < WPL_TABLE_LANES; reader.table++) {
    const WplSchema *schema = wpl_schema(reader.table);
    g_autoptr(GString) columns = g_string_new("!id");
    for (size_t i = 0; i < schema->n_columns; i++)
      g_string_append_printf(columns, " %s", schema->columns[i].name);
    wpl_scan(scanner, schema->name, columns->str, on_row, &reader);
  }
  wpl_scan(scanner, "events", "!start_ns !end_ns !label !thread !stream correlation bytes iterations folded",
           on_event, &reader);
  wpl_scan(scanner, "counter_values", "!counter !start_ns !value", on_counter_value, &reader);
  wpl_scan(scanner, "source_texts", "!source !text", on_source_text, &reader);
  return wpl_scanner_check(scanner, error);
}
