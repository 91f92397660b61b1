#include "formats/merge.h"

#include "analysis/ranks/clocks.h"
#include "base/units.h"
#include "code/untimed.h"
#include "formats/copy.h"

#include <glib/gi18n.h>

#define MOST_CLOCKS_NAMED 8

/* The one that is being added, as one session or in pieces. */
typedef struct {
  int64_t start;
  int64_t dropped;                  /* each piece tells of all that were dropped until its end */
  char *stand_in_host;              /* tells its rows from equal ones of a recording of the same time */
  WplId n_earlier[WPL_TABLE_LANES]; /* the rows that other recordings gave */
  gboolean piece_tells_of_untimed;
  WplUntimed untimed; /* what no piece has the times of */
} Recording;

struct WplMerge {
  WplWriter *writer;
  GArray *places; /* WplRange: where each recording went */
  Recording recording;
  int64_t earliest;
  GHashTable *devices_by_uuid;
  WplClocks *clocks;
  guint n_corrected;       /* clocks */
  int64_t largest_unnamed; /* of their offsets */
};

typedef struct {
  WplMerge *merge;
  const char **device_ranks; /* by its device */
  WplSeams *seams;
  WplId n_earlier_labels;
} Addition;

WplMerge *wpl_merge_new(WplWriter *writer) {
  WplMerge merge = {writer, g_array_new(FALSE, FALSE, sizeof(WplRange)),
                    .devices_by_uuid = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .clocks = wpl_clocks_new()};
  return g_memdup2(&merge, sizeof merge);
}

void wpl_merge_free(WplMerge *merge) {
  g_array_unref(merge->places);
  g_free(merge->recording.stand_in_host);
  g_hash_table_unref(merge->devices_by_uuid);
  wpl_clocks_free(merge->clocks);
  g_free(merge);
}

/* `host` is the row's member. */
static WplId add_apart(const Addition *addition, WplTable table, void *row, const char **host) {
  WplWriter *writer = addition->merge->writer;
  const Recording *recording = &addition->merge->recording;
  WplId id = wpl_writer_add(writer, table, row);
  if (id > recording->n_earlier[table] || recording->stand_in_host == NULL)
    return id;
  *host = recording->stand_in_host;
  return wpl_writer_add(writer, table, row);
}

static WplId add_device(const Addition *addition, WplId old_id, WplDevice *device) {
  WplMerge *merge = addition->merge;
  if (device->rank[0] == '\0' && addition->device_ranks[old_id] != NULL)
    device->rank = addition->device_ranks[old_id];
  if (device->uuid[0] == '\0')
    return device->host[0] == '\0' && device->rank[0] == '\0'
               ? add_apart(addition, WPL_TABLE_DEVICES, device, &device->host)
               : wpl_writer_add(merge->writer, WPL_TABLE_DEVICES, device);
  WplId id = GPOINTER_TO_UINT(g_hash_table_lookup(merge->devices_by_uuid, device->uuid));
  if (id == 0) {
    id = wpl_writer_add(merge->writer, WPL_TABLE_DEVICES, device);
    g_hash_table_insert(merge->devices_by_uuid, g_strdup(device->uuid), GUINT_TO_POINTER(id));
  }
  return id;
}

/* Each recording numbers its own graphs, and their nodes must not be taken for one another's. */
static WplId add_graph(WplMerge *merge, WplLabel label) {
  WplId id = wpl_writer_add(merge->writer, WPL_TABLE_LABELS, &label);
  if (id > merge->recording.n_earlier[WPL_TABLE_LABELS])
    return id;
  g_autofree char *name = g_strdup_printf("%s (%u)", label.name, merge->places->len);
  label.name = name;
  return wpl_writer_add(merge->writer, WPL_TABLE_LABELS, &label);
}

static gboolean take_row_of_piece(const Addition *addition, WplTable table, void *row) {
  if (table == WPL_TABLE_WARNINGS && wpl_untimed_is_told_by(row)) {
    addition->merge->recording.piece_tells_of_untimed = TRUE;
    return FALSE;
  }
  if (table == WPL_TABLE_GRAPH_NODES)
    return ((const WplGraphNode *)row)->graph > addition->n_earlier_labels;
  return table != WPL_TABLE_RUNS || wpl_seams_take_run(addition->seams, row);
}

static WplId add_row(WplTable table, WplId old_id, void *row, gpointer user_data) {
  const Addition *addition = user_data;
  if (addition->seams != NULL && !take_row_of_piece(addition, table, row))
    return 0;
  if (table == WPL_TABLE_DEVICES)
    return add_device(addition, old_id, row);
  if (table == WPL_TABLE_PROCESSES)
    return add_apart(addition, table, row, &((WplProcess *)row)->host);
  if (table == WPL_TABLE_LABELS && ((WplLabel *)row)->kind == WPL_KIND_GRAPH &&
      ((WplLabel *)row)->launch != 0)
    return add_graph(addition->merge, *(WplLabel *)row);
  return wpl_writer_add(addition->merge->writer, table, row);
}

static void count_if_untimed(WplMerge *merge, const WplRecord *record) {
  const WplLabel *label = wpl_writer_get(merge->writer, WPL_TABLE_LABELS, record->label);
  if ((label->flags & WPL_LABEL_UNTIMED) != 0 && wpl_kind_is(label->kind, WPL_KINDS_GPU))
    wpl_untimed_count(&merge->recording.untimed, record);
}

static gboolean keep_event_of_piece(const WplRecord *record, gpointer addition) {
  count_if_untimed(((Addition *)addition)->merge, record);
  return TRUE;
}

static void merge_info(WplMerge *merge, const WplContents *contents, gboolean is_first_piece) {
  WplInfo *merged = wpl_writer_info(merge->writer);
  const WplInfo *info = wpl_contents_row(contents, WPL_TABLE_INFO, 1);
  int64_t counted = is_first_piece ? 0 : merge->recording.dropped;
  merge->recording.dropped = MAX(counted, info->dropped);
  if (merge->places->len == 0) {
    wpl_copy_info(contents, merge->writer);
    merged->epoch_ns = info->epoch_ns > 0 ? -WPL_COPY_ORIGIN : 0;
    return;
  }
  merged->cut_short |= info->cut_short;
  merged->partly_read |= info->partly_read;
  if (__builtin_add_overflow(merged->dropped, merge->recording.dropped - counted, &merged->dropped))
    merged->dropped = INT64_MAX;
  if (merged->exit_status == 0)
    merged->exit_status = info->exit_status;
  merged->command = merged->options = merged->environment = NULL; /* no one command would make it again */
}

static WplRange place_of(WplMerge *merge, int64_t epoch_ns, int64_t duration) {
  int64_t start = MIN(epoch_ns, WPL_ALL_TIME.end); /* the cap keeps the sums from overflowing */
  if (start <= 0)
    start = merge->earliest;
  else if (merge->earliest == 0 || start < merge->earliest)
    merge->earliest = start;
  return (WplRange){WPL_COPY_ORIGIN + start, WPL_COPY_ORIGIN + start + duration};
}

static void note_offset(WplMerge *merge, const WplClockOffset *offset) {
  WplQuantity size = wpl_format_time(ABS(offset->ahead));
  if (merge->n_corrected++ >= MOST_CLOCKS_NAMED)
    merge->largest_unnamed = MAX(merge->largest_unnamed, ABS(offset->ahead));
  else if (offset->host[0] != '\0')
    wpl_writer_note(merge->writer,
                    offset->ahead > 0
                        ? _("Collectives show that the clock of %s is %s ahead. That was corrected.")
                        : _("Collectives show that the clock of %s is %s behind. That was corrected."),
                    offset->host, size.text);
  else
    wpl_writer_note(merge->writer,
                    offset->ahead > 0
                        ? _("Collectives show that the clock of rank %s is %s ahead. That was corrected.")
                        : _("Collectives show that the clock of rank %s is %s behind. That was corrected."),
                    offset->rank, size.text);
}

static WplRange correct_clock(WplMerge *merge, WplSession *session, WplRange place,
                              GCancellable *cancellable) {
  WplClockOffset offset = wpl_clocks_add(merge->clocks, session, place.start, cancellable);
  if (offset.ahead != 0 && offset.n_collectives > 0)
    note_offset(merge, &offset);
  return (WplRange){place.start - offset.ahead, place.end - offset.ahead};
}

void wpl_merge_finish(WplMerge *merge) {
  if (merge->n_corrected <= MOST_CLOCKS_NAMED)
    return;
  guint count = merge->n_corrected - MOST_CLOCKS_NAMED;
  wpl_writer_note_n(merge->writer, "%u more clock was corrected, by %s.",
                    "%u more clocks were corrected, by up to %s.", count, count,
                    wpl_format_time(merge->largest_unnamed).text);
}

static void begin_recording(WplMerge *merge, WplSession *session, int64_t duration,
                            GCancellable *cancellable) {
  Recording *recording = &merge->recording;
  WplRange place = correct_clock(merge, session,
                                 place_of(merge, wpl_session_info(session)->epoch_ns, duration), cancellable);
  recording->start = place.start;
  recording->piece_tells_of_untimed = FALSE;
  recording->untimed = (WplUntimed){0};
  g_clear_pointer(&recording->stand_in_host, g_free);
  for (guint i = 0; i < merge->places->len && recording->stand_in_host == NULL; i++)
    if (wpl_range_overlap(place, g_array_index(merge->places, WplRange, i)) > 0)
      recording->stand_in_host = g_strdup_printf(WPL_STAND_IN_HOST "%u", merge->places->len + 1);
  for (WplTable table = 0; table < WPL_TABLE_LANES; table++)
    recording->n_earlier[table] = wpl_writer_count(merge->writer, table);
  g_array_append_val(merge->places, place);
}

static gboolean add_session(WplMerge *merge, WplSession *session, WplSeams *seams,
                            const WplProgress *progress, GError **error) {
  WplFocus whole = wpl_focus_of_session(session);
  g_autoptr(WplContents) contents = wpl_contents_new(session, &whole, WPL_WITH_EVERYTHING, progress, error);
  if (contents == NULL)
    return FALSE;
  gboolean is_first_piece = seams == NULL || wpl_seams_next(seams) == 0;
  merge_info(merge, contents, is_first_piece);
  g_autofree const char **ranks =
      g_new0(const char *, (size_t)wpl_session_count(session, WPL_TABLE_DEVICES) + 1);
  for (WplId id = wpl_session_count(session, WPL_TABLE_STREAMS); id > 0; id--) {
    const WplStream *stream = wpl_session_stream(session, id);
    ranks[stream->device] = wpl_session_process(session, stream->process)->rank;
  }
  if (is_first_piece)
    begin_recording(merge, session,
                    seams != NULL ? wpl_seams_duration(seams) : wpl_session_info(session)->duration,
                    wpl_progress_cancellable(progress));
  int64_t start = seams != NULL ? wpl_seams_place(seams, merge->recording.start) : merge->recording.start;
  Addition addition = {merge, ranks, seams, wpl_writer_count(merge->writer, WPL_TABLE_LABELS)};
  WplCopyOptions options = {start, add_row, &addition, seams != NULL ? keep_event_of_piece : NULL, seams};
  return wpl_copy_rows_and_events(contents, merge->writer, &options, progress, error);
}

gboolean wpl_merge_add(WplMerge *merge, WplSession *session, const WplProgress *progress, GError **error) {
  return add_session(merge, session, NULL, progress, error);
}

gboolean wpl_merge_add_piece(WplMerge *merge, WplSession *session, WplSeams *seams,
                             const WplProgress *progress, GError **error) {
  return add_session(merge, session, seams, progress, error);
}

void wpl_merge_finish_pieces(WplMerge *merge, const WplSeams *seams) {
  g_autoptr(GArray) events = wpl_seams_left_over(seams);
  for (guint i = 0; i < events->len; i++) {
    const WplSeamEvent *event = &g_array_index(events, WplSeamEvent, i);
    wpl_copy_event(merge->writer, &event->record, event->waiting);
    count_if_untimed(merge, &event->record);
  }
  if (merge->recording.piece_tells_of_untimed)
    wpl_untimed_warn(&merge->recording.untimed, merge->writer);
}
