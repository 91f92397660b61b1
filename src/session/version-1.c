/* Version 1's plain tables lack some of today's columns, and are otherwise the same, numbers and all. So the
 * row reader reads them. Its lanes and blocks differ, and what can be worked out from its events is left. */
#include "session/version-1.h"

#include "base/library-code.h"
#include "base/temporary-folder.h"
#include "session/read/rows.h"
#include "session/writer.h"

#include <glib/gi18n.h>

#define BLOCK_EVENTS 1024
#define DIRECTORY_FIELDS 10
/* Where time 0 goes: the writer takes GPU work that starts and ends at 0 for untimed. */
#define ORIGIN 1

/* An event opens with its label, shifted above these bits. */
enum {
  HAS_VALUE = 1,
  HAS_CORRELATION = 2,
  HAS_LINK = 4,
  LABEL_SHIFT = 3
};

typedef struct {
  WplTrack track;
  int64_t owner, n_events, directory;
} Lane;

typedef struct {
  WplSessionFile *file;
  WplRowReader *rows;
  WplWriter *writer;
  int64_t n_events, n_bytes;
  const WplProgress *progress;
  GError **error;
} Migration;

static void copy_site(Migration *migration, WplSite site) {
  const WplSource *source = wpl_row_reader_get(migration->rows, WPL_TABLE_SOURCES, site.source);
  site.flags = wpl_traced_path_is_library(source->path) ? WPL_SITE_LIBRARY : 0;
  wpl_writer_append(migration->writer, WPL_TABLE_SITES, &site);
}

/* Each row keeps its id. */
static void copy_row(Migration *migration, WplTable table, WplId id) {
  const void *row = wpl_row_reader_get(migration->rows, table, id);
  const WplRunMark *run = row;
  if (table == WPL_TABLE_RUNS)
    wpl_writer_append(migration->writer, table,
                      &(WplRunMark){run->name, run->start + ORIGIN, run->end + ORIGIN});
  else if (table == WPL_TABLE_SITES)
    copy_site(migration, *(const WplSite *)row);
  else
    wpl_writer_append(migration->writer, table, row);

  int64_t chunk = 0;
  if (table == WPL_TABLE_SOURCES &&
      wpl_session_file_find(migration->file, WPL_FIND_SOURCE_TEXT, &(int64_t){id}, &chunk)) {
    g_autoptr(GBytes) text = wpl_session_file_chunk(migration->file, chunk);
    wpl_writer_set_source_text(migration->writer, id, text);
  }
}

static void copy_rows(Migration *migration) {
  WplInfo *info = wpl_writer_info(migration->writer);
  *info = *(const WplInfo *)wpl_row_reader_get(migration->rows, WPL_TABLE_INFO, 1);
  info->epoch_ns = info->epoch_ns > ORIGIN ? info->epoch_ns - ORIGIN : 0;
  wpl_writer_cover(migration->writer, (WplRange){ORIGIN, ORIGIN + info->duration});
  for (WplTable table = WPL_TABLE_WARNINGS; table < WPL_TABLE_LANES; table++)
    for (WplId id = 1; id <= wpl_row_reader_count(migration->rows, table); id++)
      copy_row(migration, table, id);
}

static gboolean copy_event(Migration *migration, const Lane *lane, WplRecord event) {
  event.start += ORIGIN;
  event.end += ORIGIN;
  event.owner = lane->owner;
  if (lane->track == WPL_TRACK_COUNTER) {
    wpl_writer_set_counter(migration->writer, event.owner, event.start, event.value);
    return TRUE;
  }
  const WplLabel *label = wpl_row_reader_get(migration->rows, WPL_TABLE_LABELS, event.label);
  if (event.label == 0 || wpl_kind_track(label->kind) != lane->track)
    return FALSE;
  wpl_writer_add_event(migration->writer, &event);
  migration->n_events++;
  return TRUE;
}

static gboolean copy_block(Migration *migration, const Lane *lane, int64_t chunk, int64_t count) {
  g_autoptr(GBytes) stored = wpl_session_file_chunk(migration->file, chunk);
  WplUnpacker bytes = wpl_unpacker_of(stored);
  WplBounds bounds = wpl_row_reader_bounds(migration->rows);
  WplRecord event = {0};
  uint64_t correlation = 0;
  for (int64_t i = 0; i < count && !bytes.failed; i++) {
    int64_t head = wpl_unpack_at_most(&bytes, (((int64_t)bounds.n_labels + 1) << LABEL_SHIFT) - 1);
    event.label = (WplId)(head >> LABEL_SHIFT);
    event.start = event.end + wpl_unpack_at_most(&bytes, bounds.duration - event.end);
    event.end = event.start + wpl_unpack_at_most(&bytes, bounds.duration - event.start);
    event.value = head & HAS_VALUE ? wpl_unpack_signed(&bytes) : 0;
    event.correlation = (head & HAS_CORRELATION) ? correlation += (uint64_t)wpl_unpack_signed(&bytes) : 0;
    if (head & HAS_LINK)
      wpl_unpack(&bytes); /* the writer links calls and work again */
    bytes.failed = bytes.failed || !copy_event(migration, lane, event);
  }
  /* Lanes that share their blocks would make a small file hold any number of events. */
  migration->n_bytes += (int64_t)g_bytes_get_size(stored);
  return !bytes.failed && bytes.at == bytes.end &&
         migration->n_bytes <= wpl_session_file_size(migration->file);
}

static gboolean copy_lane(Migration *migration, const Lane *lane) {
  g_autoptr(GBytes) stored = wpl_session_file_chunk(migration->file, lane->directory);
  WplUnpacker directory = wpl_unpacker_of(stored);
  double n_in_all = (double)MAX(1, wpl_writer_info(migration->writer)->n_events);
  int64_t chunk = 0;
  for (int64_t left = lane->n_events; left > 0; left -= BLOCK_EVENTS) {
    chunk += wpl_unpack_at_most(&directory, INT64_MAX - chunk);
    for (int field = 1; field < DIRECTORY_FIELDS; field++)
      wpl_unpack(&directory);
    if (directory.failed || !copy_block(migration, lane, chunk, MIN(left, BLOCK_EVENTS)))
      wpl_session_file_set_damaged(migration->file, "events");
    if (!wpl_session_file_check(migration->file, migration->error) ||
        !wpl_progress_step(migration->progress, _("Copying events"),
                           MIN(1, (double)migration->n_events / n_in_all), migration->error))
      return FALSE;
  }
  return TRUE;
}

/* All but the devices' lanes, which repeat their streams. */
static GArray *read_lanes(Migration *migration) {
  GArray *lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
  sqlite3_stmt *statement = NULL;
  sqlite3_prepare_v2(wpl_session_file_lock(migration->file),
                     "SELECT \"row\", owner, n_events, directory_chunk FROM lanes ORDER BY id", -1,
                     &statement, NULL);
  int status;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    Lane lane = {(WplTrack)sqlite3_column_int(statement, 0), sqlite3_column_int64(statement, 1),
                 sqlite3_column_int64(statement, 2), sqlite3_column_int64(statement, 3)};
    if (lane.track > WPL_TRACK_COUNTER || lane.owner < 1 ||
        lane.owner > wpl_row_reader_count(migration->rows, wpl_track_owner_table(lane.track)))
      break;
    if (lane.track != WPL_TRACK_DEVICE)
      g_array_append_val(lanes, lane);
  }
  sqlite3_finalize(statement);
  wpl_session_file_unlock(migration->file);
  if (status != SQLITE_DONE)
    wpl_session_file_set_damaged(migration->file, "lanes");
  return lanes;
}

static gboolean migrate(Migration *migration, const char *output) {
  g_autoptr(WplWriter) writer = wpl_writer_new(output, WPL_WRITER_LENIENT, migration->error);
  if (writer == NULL)
    return FALSE;
  migration->writer = writer;
  copy_rows(migration);
  g_autoptr(GArray) lanes = read_lanes(migration);
  for (guint i = 0; i < lanes->len; i++)
    if (!copy_lane(migration, &g_array_index(lanes, Lane, i)))
      return FALSE;
  if (migration->n_events != wpl_writer_info(writer)->n_events)
    wpl_session_file_set_damaged(migration->file, "lanes");
  return wpl_session_file_check(migration->file, migration->error) &&
         wpl_writer_finish(writer, migration->progress, migration->error);
}

sqlite3 *wpl_migrate_version_1(sqlite3 *database, const char *path, const WplProgress *progress,
                               GError **error) {
  Migration migration = {wpl_session_file_new(database, path), .progress = progress, .error = error};
  migration.rows = wpl_row_reader_new(migration.file);
  sqlite3 *migrated = NULL;
  g_autoptr(WplTemporaryFolder) folder = wpl_temporary_folder_new(error);
  if (folder != NULL) {
    g_autofree char *output = g_build_filename(folder, "migrated.warpline", NULL);
    if (migrate(&migration, output))
      migrated = wpl_database_open_untrusted(output, error);
  }
  wpl_row_reader_free(migration.rows);
  wpl_session_file_free(migration.file);
  return migrated;
}
