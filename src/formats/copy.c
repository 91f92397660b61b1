#include "formats/copy.h"

#include "session/schema.h"

typedef struct {
  const WplContents *contents;
  WplSession *session;
  WplWriter *writer;
  const WplCopyOptions *options;
  WplId *new_ids[WPL_TABLE_LANES];
  GHashTable *new_arguments;
} Copy;

static void copy_row(Copy *copy, WplTable table, WplId id, const void *held) {
  const WplSchema *schema = wpl_schema(table);
  const WplCopyOptions *options = copy->options;
  g_autofree void *row = g_memdup2(held, schema->row_size);
  for (const WplColumn *column = schema->columns; column < schema->columns + schema->n_columns; column++)
    if (column->type == WPL_COLUMN_ID)
      WPL_CELL(WplId, row, column) = copy->new_ids[column->bound][WPL_CELL(WplId, row, column)];
  if (table == WPL_TABLE_RUNS) {
    ((WplRunMark *)row)->start += options->shift;
    ((WplRunMark *)row)->end += options->shift;
  }
  copy->new_ids[table][id] = options->add_row != NULL ? options->add_row(table, id, row, options->user_data)
                                                      : wpl_writer_add(copy->writer, table, row);
  g_autoptr(GBytes) text = table == WPL_TABLE_SOURCES ? wpl_contents_source_text(copy->contents, id) : NULL;
  if (text != NULL)
    wpl_writer_set_source_text(copy->writer, copy->new_ids[table][id], text);
}

static WplId copy_arguments(Copy *copy, WplId set) {
  WplId id = set != 0 ? GPOINTER_TO_UINT(g_hash_table_lookup(copy->new_arguments, GUINT_TO_POINTER(set))) : 0;
  if (set == 0 || id != 0)
    return id;
  g_autofree WplArguments *arguments = wpl_session_arguments(copy->session, set);
  id = wpl_writer_add_arguments(copy->writer, arguments->items, arguments->count);
  g_hash_table_insert(copy->new_arguments, GUINT_TO_POINTER(set), GUINT_TO_POINTER(id));
  return id;
}

void wpl_copy_event(WplWriter *writer, const WplRecord *record, int64_t waiting) {
  WplKind kind = ((const WplLabel *)wpl_writer_get(writer, WPL_TABLE_LABELS, record->label))->kind;
  wpl_writer_add_event(writer, record);
  if (wpl_kind_is(kind, WPL_KINDS_CALLS) && kind != WPL_KIND_CALL_WAIT && waiting > 0 &&
      (double)record->start + (double)waiting < (double)INT64_MAX / 2)
    wpl_writer_add_call_wait(writer, record->owner, (WplRange){record->start, record->start + waiting});
}

static void copy_interval(const Copy *copy, const WplEvent *event, WplId old_counter) {
  const WplCopyOptions *options = copy->options;
  WplId counter = copy->new_ids[WPL_TABLE_COUNTERS][old_counter];
  WplRange range = {event->start + options->shift, event->end + options->shift};
  if (options->seams != NULL && !wpl_seams_take_interval(options->seams, counter, &range))
    return;
  if (wpl_session_counter(copy->session, old_counter)->kind != WPL_COUNTER_GPU_MEMORY) {
    wpl_writer_set_counter(copy->writer, counter, range.start, event->value);
    return;
  }
  /* Merged ranks may share a GPU, and then their memory adds up. */
  wpl_writer_change_counter(copy->writer, counter, range.start, MAX(0, event->value));
  wpl_writer_change_counter(copy->writer, counter, range.end, -MAX(0, event->value));
}

static void copy_event(const WplEvent *event, gpointer user_data) {
  Copy *copy = user_data;
  const WplCopyOptions *options = copy->options;
  const WplLane *lane = wpl_session_lane(copy->session, event->lane);
  if (lane->track == WPL_TRACK_COUNTER) {
    copy_interval(copy, event, lane->owner);
    return;
  }
  WplSeamEvent copied = {{event->start + options->shift, event->end + options->shift, event->value,
                          event->correlation, copy->new_ids[WPL_TABLE_LABELS][event->label],
                          copy->new_ids[wpl_track_owner_table(lane->track)][lane->owner],
                          copy_arguments(copy, event->arguments),
                          copy->new_ids[WPL_TABLE_SITES][event->stack]},
                         lane->track == WPL_TRACK_CALLS ? event->waiting : 0};
  if (options->seams != NULL && !wpl_seams_take_event(options->seams, copy->writer, &copied,
                                                      wpl_event_launch_time(event, lane) + options->shift))
    return;
  if (options->keeps_event == NULL || options->keeps_event(&copied.record, options->user_data))
    wpl_copy_event(copy->writer, &copied.record, copied.waiting);
}

static void copy_edges(const Copy *copy) {
  g_autoptr(GArray) edges = wpl_session_edges(copy->session, wpl_contents_focus(copy->contents)->counted);
  for (guint i = 0; i < edges->len; i++) {
    WplEdge edge = g_array_index(edges, WplEdge, i);
    edge.time += copy->options->shift;
    if (copy->options->seams != NULL && wpl_seams_comes_later(copy->options->seams, edge.time))
      continue;
    edge.process = copy->new_ids[WPL_TABLE_PROCESSES][edge.process];
    edge.stream = copy->new_ids[WPL_TABLE_STREAMS][edge.stream];
    edge.from_stream = copy->new_ids[WPL_TABLE_STREAMS][edge.from_stream];
    wpl_writer_add_edge(copy->writer, &edge);
  }
}

gboolean wpl_copy_rows_and_events(const WplContents *contents, WplWriter *writer,
                                  const WplCopyOptions *options, const WplProgress *progress,
                                  GError **error) {
  g_autoptr(GHashTable) new_arguments = g_hash_table_new(NULL, NULL);
  Copy copy = {contents, wpl_contents_session(contents), writer, options, .new_arguments = new_arguments};
  for (WplTable table = WPL_TABLE_WARNINGS; table < WPL_TABLE_LANES; table++) {
    WplId count = wpl_contents_count(contents, table);
    copy.new_ids[table] = g_new0(WplId, (size_t)count + 1);
    for (WplId id = 1; id <= count; id++)
      if (wpl_contents_row(contents, table, id) != NULL)
        copy_row(&copy, table, id, wpl_contents_row(contents, table, id));
  }
  const WplFocus *focus = wpl_contents_focus(contents);
  WplFocus whole = wpl_focus_of_session(copy.session);
  const WplInfo *info = wpl_session_info(copy.session);
  if (wpl_focus_equal(focus, &whole) && info->duration > 0)
    wpl_writer_cover(writer, (WplRange){options->shift, options->shift + info->duration});
  copy_edges(&copy);
  gboolean is_done = wpl_contents_walk(contents, copy_event, &copy, progress, error);
  for (WplTable table = 0; table < WPL_TABLE_LANES; table++)
    g_free(copy.new_ids[table]);
  return is_done && wpl_writer_check(writer, error);
}

void wpl_copy_info(const WplContents *contents, WplWriter *writer) {
  const WplSchema *schema = wpl_schema(WPL_TABLE_INFO);
  WplInfo *info = wpl_writer_info(writer);
  *info = *(const WplInfo *)wpl_contents_row(contents, WPL_TABLE_INFO, 1);
  info->epoch_ns = info->epoch_ns > 0 ? info->epoch_ns - WPL_COPY_ORIGIN : 0;
  for (const WplColumn *column = schema->columns; column < schema->columns + schema->n_columns; column++)
    if (column->type == WPL_COLUMN_TEXT)
      WPL_CELL(const char *, info, column) = wpl_writer_text(writer, WPL_CELL(const char *, info, column));
}

gboolean wpl_copy_contents(const WplContents *contents, WplWriter *writer, const WplProgress *progress,
                           GError **error) {
  wpl_copy_info(contents, writer);
  return wpl_copy_rows_and_events(contents, writer, &(WplCopyOptions){WPL_COPY_ORIGIN}, progress, error);
}
