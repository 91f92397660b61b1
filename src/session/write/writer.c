#include "session/writer.h"

#include "base/error.h"
#include "base/units.h"
#include "session/schema.h"
#include "session/write/indexer.h"
#include "session/write/site-order.h"

#include <glib/gi18n.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define BATCH_ITEMS 16 /* so that small inputs spill too */
#else
#define BATCH_ITEMS (1 << 20)
#endif
#define FURTHEST_TIME (INT64_C(1) << 62)

struct WplWriter {
  WplIndexJob job; /* its sorter is gone once the events are indexed */
  WplInfo info;
  int64_t n_untimed;
};

WplWriter *wpl_writer_new(const char *path, WplWriterFlags flags, GError **error) {
  WplOutput *output = wpl_output_new(path, error);
  if (output == NULL)
    return NULL;
  WplWriter *writer = g_new0(WplWriter, 1);
  gboolean is_lenient = (flags & WPL_WRITER_LENIENT) != 0;
  writer->job = (WplIndexJob){.output = output,
                              .rows = wpl_rows_new(output, is_lenient),
                              .sorter = wpl_sorter_new(output, BATCH_ITEMS),
                              .extent = {INT64_MAX, INT64_MIN},
                              .is_lenient = is_lenient};
  return writer;
}

void wpl_writer_free(WplWriter *writer) {
  g_clear_pointer(&writer->job.sorter, wpl_sorter_free);
  wpl_rows_free(writer->job.rows);
  wpl_output_free(writer->job.output);
  g_free(writer);
}

gboolean wpl_writer_check(WplWriter *writer, GError **error) {
  return wpl_output_check(writer->job.output, error);
}

WplId wpl_writer_add(WplWriter *writer, WplTable table, const void *row) {
  g_return_val_if_fail(table != WPL_TABLE_INFO && table != WPL_TABLE_LANES, 0);
  return wpl_rows_add(writer->job.rows, table, row);
}

WplId wpl_writer_count(WplWriter *writer, WplTable table) {
  return wpl_rows_count(writer->job.rows, table);
}

const void *wpl_writer_get(WplWriter *writer, WplTable table, WplId id) {
  return wpl_rows_get(writer->job.rows, table, id);
}

void wpl_writer_set(WplWriter *writer, WplTable table, WplId id, const void *row) {
  wpl_rows_set(writer->job.rows, table, id, row);
}

WplInfo *wpl_writer_info(WplWriter *writer) {
  return &writer->info;
}

const char *wpl_writer_text(WplWriter *writer, const char *text) {
  return wpl_rows_text(writer->job.rows, text);
}

void wpl_writer_add_warning(WplWriter *writer, gboolean is_note, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  wpl_writer_add(writer, WPL_TABLE_WARNINGS, &(WplWarning){message, is_note});
}

void wpl_writer_set_source_text(WplWriter *writer, WplId source, GBytes *text) {
  wpl_rows_set_source_text(writer->job.rows, source, text);
}

static gboolean is_timed(int64_t start, int64_t end) {
  return start <= end && start > -FURTHEST_TIME && end < FURTHEST_TIME;
}

static void extend(WplWriter *writer, int64_t start, int64_t end) {
  writer->job.extent.start = MIN(writer->job.extent.start, start);
  writer->job.extent.end = MAX(writer->job.extent.end, end);
}

static gboolean check_id(WplWriter *writer, WplTable table, WplId id) {
  if (id != 0 && id <= wpl_writer_count(writer, table))
    return TRUE;
  wpl_output_fail(writer->job.output, WPL_ERROR_FAILED, _("An event refers to a missing row of %s."),
                  wpl_schema(table)->name);
  return FALSE;
}

static void add_item(WplWriter *writer, WplTable owner_table, WplId owner, WplItem item) {
  g_return_if_fail(writer->job.sorter != NULL);
  if (!check_id(writer, owner_table, owner) || !is_timed(item.start, item.end))
    return;
  item.owner = owner;
  wpl_sorter_add(writer->job.sorter, &item);
  writer->job.n_items++;
}

void wpl_writer_add_event(WplWriter *writer, const WplRecord *record) {
  if (!check_id(writer, WPL_TABLE_LABELS, record->label))
    return;
  const WplLabel *label = wpl_writer_get(writer, WPL_TABLE_LABELS, record->label);
  gboolean is_on_gpu = wpl_kind_is(label->kind, WPL_KINDS_GPU);
  if (!is_timed(record->start, record->end) || (is_on_gpu && record->start == 0 && record->end == 0)) {
    writer->n_untimed++;
    return;
  }
  extend(writer, record->start, record->end);
  add_item(writer, is_on_gpu ? WPL_TABLE_STREAMS : WPL_TABLE_THREADS, record->owner,
           (WplItem){record->start, record->end, record->value, record->correlation, record->label});
}

void wpl_writer_add_call_site(WplWriter *writer, WplId thread, int64_t time, WplId site) {
  if (site != 0 && check_id(writer, WPL_TABLE_SITES, site))
    add_item(writer, WPL_TABLE_THREADS, thread,
             (WplItem){time, time, .subject = site, .type = WPL_ITEM_CALL_SITE});
}

void wpl_writer_add_call_value(WplWriter *writer, WplId process, uint64_t correlation, int64_t time,
                               int64_t value) {
  add_item(writer, WPL_TABLE_PROCESSES, process,
           (WplItem){time, time, value, correlation, .type = WPL_ITEM_CALL_VALUE});
}

void wpl_writer_set_counter(WplWriter *writer, WplId counter, int64_t time, int64_t value) {
  add_item(writer, WPL_TABLE_COUNTERS, counter, (WplItem){time, time, value, .type = WPL_ITEM_COUNTER_VALUE});
}

void wpl_writer_change_counter(WplWriter *writer, WplId counter, int64_t time, int64_t change) {
  add_item(writer, WPL_TABLE_COUNTERS, counter,
           (WplItem){time, time, change, .type = WPL_ITEM_COUNTER_CHANGE});
}

static void settle_extent(WplWriter *writer) {
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_RUNS); id++) {
    const WplRunMark *run = wpl_writer_get(writer, WPL_TABLE_RUNS, id);
    if (is_timed(run->start, run->end))
      extend(writer, run->start, run->end);
  }
  if (writer->job.extent.start > writer->job.extent.end)
    writer->job.extent = (WplRange){0, 0};
  if (wpl_range_duration(writer->job.extent) > WPL_MAX_DURATION)
    wpl_output_fail(writer->job.output, WPL_ERROR_LIMIT,
                    _("The events span more than the limit of 73 years."));
}

static void warn_of_dropped_events(WplWriter *writer) {
  int64_t n_too_deep = writer->job.n_too_deep;
  if (writer->n_untimed > 0)
    wpl_writer_warn(writer,
                    ngettext("%s event had no valid time and was left out.",
                             "%s events had no valid time and were left out.", writer->n_untimed),
                    wpl_format_count(writer->n_untimed).text);
  if (n_too_deep > 0)
    wpl_writer_warn(writer,
                    ngettext("%s event was nested more than %d deep and was left out.",
                             "%s events were nested more than %d deep and were left out.", n_too_deep),
                    wpl_format_count(n_too_deep).text, WPL_MAX_DEPTH);
}

gboolean wpl_writer_index(WplWriter *writer, const WplProgress *progress, GError **error) {
  if (writer->job.sorter == NULL)
    return wpl_writer_check(writer, error);
  settle_extent(writer);
  gboolean is_done = wpl_writer_check(writer, error) && wpl_index_items(&writer->job, progress, error);
  g_clear_pointer(&writer->job.sorter, wpl_sorter_free);
  if (is_done)
    warn_of_dropped_events(writer);
  else
    wpl_output_fail(writer->job.output, WPL_ERROR_FAILED, _("Writing the session was stopped."));
  return is_done;
}

gboolean wpl_writer_finish(WplWriter *writer, const WplProgress *progress, GError **error) {
  if (!wpl_writer_index(writer, progress, error))
    return FALSE;
  WplRange extent = writer->job.extent;
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_RUNS); id++) {
    WplRunMark run = *(const WplRunMark *)wpl_writer_get(writer, WPL_TABLE_RUNS, id);
    run.start = CLAMP(run.start, extent.start, extent.end) - extent.start;
    run.end = MAX(run.start, CLAMP(run.end, extent.start, extent.end) - extent.start);
    wpl_writer_set(writer, WPL_TABLE_RUNS, id, &run);
  }

  WplInfo info = writer->info;
  info.duration = wpl_range_duration(extent);
  info.n_events = writer->job.n_written;
  if (__builtin_add_overflow(info.dropped, writer->n_untimed + writer->job.n_too_deep, &info.dropped))
    info.dropped = INT64_MAX;
  if (info.epoch_ns != 0 && __builtin_add_overflow(info.epoch_ns, extent.start, &info.epoch_ns))
    info.epoch_ns = 0;
  wpl_rows_add(writer->job.rows, WPL_TABLE_INFO, &info);
  wpl_order_sites(writer->job.rows);
  wpl_rows_store(writer->job.rows);
  return wpl_output_commit(writer->job.output, error);
}
