#include "formats/saved-rows.h"

#include "base/secrets.h"
#include "formats/copy.h"
#include "formats/keys.h"
#include "formats/memo.h"

#include <math.h>

struct WplSavedRows {
  WplWriter *writer;
  WplMemo *new_ids;
};

WplSavedRows *wpl_saved_rows_new(WplWriter *writer) {
  WplSavedRows rows = {writer, wpl_memo_new()};
  return g_memdup2(&rows, sizeof rows);
}

void wpl_saved_rows_free(WplSavedRows *rows) {
  wpl_memo_free(rows->new_ids);
  g_free(rows);
}

static WplId new_id(WplSavedRows *rows, WplTable table, int64_t id) {
  if (id == 0)
    return 0;
  wpl_memo_start_with(rows->new_ids, table, id);
  return wpl_memo_peek(rows->new_ids);
}

static int64_t new_time(int64_t time) {
  return MIN(time, INT64_MAX - WPL_COPY_ORIGIN) + WPL_COPY_ORIGIN;
}

static uint32_t enum_named(WplTable table, const WplColumn *column, const char *key) {
  for (uint32_t value = 0; value < column->bound; value++)
    if (g_strcmp0(key, wpl_enum_key(table, column, value)) == 0)
      return value;
  return 0;
}

static void read_cell(WplSavedRows *rows, WplTable table, const WplColumn *column, void *row,
                      const char *text) {
  int64_t number = text != NULL ? g_ascii_strtoll(text, NULL, 10) : 0;
  if (column->type == WPL_COLUMN_TEXT) {
    /* Earlier releases stored secrets. */
    g_autofree char *hidden = table <= WPL_TABLE_PROCESSES ? wpl_secrets_hide(text) : NULL;
    WPL_CELL(const char *, row, column) = wpl_writer_text(rows->writer, hidden != NULL ? hidden : text);
  } else if (column->type == WPL_COLUMN_ENUM) {
    WPL_CELL(uint32_t, row, column) = enum_named(table, column, text);
  } else if (column->type == WPL_COLUMN_ID) {
    WPL_CELL(WplId, row, column) = new_id(rows, column->bound, number);
  } else if (column->type == WPL_COLUMN_DOUBLE) {
    WPL_CELL(double, row, column) = text != NULL ? g_ascii_strtod(text, NULL) : NAN;
  } else if (column->type == WPL_COLUMN_INT64) {
    gboolean is_time = table == WPL_TABLE_RUNS && column->offset != offsetof(WplRunMark, cut_off);
    WPL_CELL(int64_t, row, column) = is_time ? new_time(number) : number;
  } else {
    WPL_CELL(uint32_t, row, column) = number;
  }
}

void wpl_saved_rows_add(WplSavedRows *rows, WplTable table, int64_t id, const char *const *cells) {
  const WplSchema *schema = wpl_schema(table);
  g_autofree void *row = g_malloc0(schema->row_size);
  for (size_t i = 0; i < schema->n_columns; i++)
    read_cell(rows, table, &schema->columns[i], row, cells[i]);
  if (table == WPL_TABLE_INFO) {
    WplInfo *info = memcpy(wpl_writer_info(rows->writer), row, sizeof *info);
    info->epoch_ns = info->epoch_ns > 0 ? info->epoch_ns - WPL_COPY_ORIGIN : 0;
    info->dropped = CLAMP(info->dropped, 0, INT64_MAX / 2);
    return;
  }
  WplId added = wpl_writer_add(rows->writer, table, row);
  wpl_memo_start_with(rows->new_ids, table, id);
  *wpl_memo_slot(rows->new_ids) = added;
}

void wpl_saved_rows_set_source_text(WplSavedRows *rows, int64_t source, GBytes *text) {
  wpl_writer_set_source_text(rows->writer, new_id(rows, WPL_TABLE_SOURCES, source), text);
}

WplTable wpl_saved_rows_owner_table(WplSavedRows *rows, int64_t label) {
  const WplLabel *row = wpl_writer_get(rows->writer, WPL_TABLE_LABELS, new_id(rows, WPL_TABLE_LABELS, label));
  return wpl_track_owner_table(wpl_kind_track(row->kind));
}

void wpl_saved_rows_add_event(WplSavedRows *rows, WplRecord record, int64_t waiting) {
  record.start = new_time(record.start);
  record.end = new_time(record.end);
  record.owner = new_id(rows, wpl_saved_rows_owner_table(rows, record.label), record.owner);
  record.label = new_id(rows, WPL_TABLE_LABELS, record.label);
  record.stack = new_id(rows, WPL_TABLE_SITES, record.stack);
  wpl_copy_event(rows->writer, &record, waiting);
}

void wpl_saved_rows_add_edge(WplSavedRows *rows, const char *kind, WplEdge edge) {
  edge.time = new_time(edge.time);
  edge.process = new_id(rows, WPL_TABLE_PROCESSES, edge.process);
  edge.stream = new_id(rows, WPL_TABLE_STREAMS, edge.stream);
  edge.from_stream = new_id(rows, WPL_TABLE_STREAMS, edge.from_stream);
  for (edge.kind = 0; edge.kind < WPL_N_EDGE_KINDS; edge.kind++)
    if (g_strcmp0(kind, wpl_edge_kind_key(edge.kind)) == 0)
      wpl_writer_add_edge(rows->writer, &edge);
}

void wpl_saved_rows_set_counter(WplSavedRows *rows, int64_t counter, int64_t time, int64_t value) {
  wpl_writer_set_counter(rows->writer, new_id(rows, WPL_TABLE_COUNTERS, counter), new_time(time), value);
}
