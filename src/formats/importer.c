#include "formats/importer.h"

#include "base/error.h"
#include "code/names.h"
#include "session/schema.h"

#include <glib/gi18n.h>

/* What a key of `rows` leads to. */
enum {
  KEY_ROW,
  KEY_DESCRIPTION
};

#define PROFILER_TID 0
#define LEAST_STARTUP_NS 20000000

typedef struct {
  int64_t count;
  WplRecord first_slow; /* held back until it is known whether GPU work came before it */
} ThreadCalls;

void wpl_importer_init(WplImporter *importer, const char *path, WplWriter *writer,
                       const WplProgress *progress) {
  g_autofree char *name = g_filename_display_basename(path);
  *importer = (WplImporter){
      .path = path,
      .writer = writer,
      .progress = progress,
      .seen = {INT64_MAX, INT64_MIN},
      .first_gpu_work = INT64_MAX,
      .rows = wpl_memo_new(),
      .annotations = wpl_memo_new(),
      .coder = wpl_coder_nvtx_new(writer),
      .descriptions = g_ptr_array_new_with_free_func(g_free),
      .calls_by_thread = g_array_new(FALSE, TRUE, sizeof(ThreadCalls)),
      .steps = g_array_new(FALSE, FALSE, sizeof(WplRunMark)),
  };
  wpl_writer_info(writer)->title = wpl_writer_text(writer, name);
}

void wpl_importer_clear(WplImporter *importer) {
  g_clear_pointer(&importer->rows, wpl_memo_free);
  g_clear_pointer(&importer->annotations, wpl_memo_free);
  g_clear_pointer(&importer->coder, wpl_coder_nvtx_free);
  g_clear_pointer(&importer->descriptions, g_ptr_array_unref);
  g_clear_pointer(&importer->calls_by_thread, g_array_unref);
  g_clear_pointer(&importer->steps, g_array_unref);
}

gboolean wpl_importer_step(WplImporter *importer, double fraction, GError **error) {
  WplWriter *writer = importer->writer;
  if (wpl_writer_count(writer, WPL_TABLE_THREADS) + wpl_writer_count(writer, WPL_TABLE_STREAMS) >
      WPL_MAX_LANES) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_LIMIT, _("It has more than %d threads and streams."),
                WPL_MAX_LANES);
    return FALSE;
  }
  return wpl_writer_check(writer, error) &&
         wpl_progress_step(importer->progress, _("Reading the trace"), MIN(fraction, 1), error);
}

/* Rows */

static WplId *row_slot(WplImporter *importer, WplTable table, int64_t a, int64_t b, int64_t c) {
  wpl_memo_start_with(importer->rows, KEY_ROW << 8 | table, a, b, c);
  return wpl_memo_slot(importer->rows);
}

WplId wpl_importer_process(WplImporter *importer, int64_t pid) {
  if (pid == WPL_MAIN_PID)
    return 0; /* until wpl_importer_finish */
  WplId *id = row_slot(importer, WPL_TABLE_PROCESSES, pid, 0, 0);
  if (*id == 0)
    *id = wpl_writer_add(importer->writer, WPL_TABLE_PROCESSES, &(WplProcess){.pid = pid});
  return *id;
}

WplId wpl_importer_thread(WplImporter *importer, int64_t pid, int64_t tid) {
  WplId *id = row_slot(importer, WPL_TABLE_THREADS, pid, tid, 0);
  if (*id == 0)
    *id = wpl_writer_add(importer->writer, WPL_TABLE_THREADS,
                         &(WplThread){.tid = tid, .process = wpl_importer_process(importer, pid)});
  return *id;
}

gboolean wpl_importer_has_thread(WplImporter *importer, int64_t pid, int64_t tid) {
  return *row_slot(importer, WPL_TABLE_THREADS, pid, tid, 0) != 0;
}

WplId wpl_importer_profiler_thread(WplImporter *importer) {
  return wpl_importer_thread(importer, WPL_MAIN_PID, PROFILER_TID);
}

WplId wpl_importer_device(WplImporter *importer, uint32_t index) {
  WplId *id = row_slot(importer, WPL_TABLE_DEVICES, index, 0, 0);
  if (*id == 0)
    *id = wpl_writer_add(importer->writer, WPL_TABLE_DEVICES, &(WplDevice){.index = index});
  return *id;
}

WplId wpl_importer_stream(WplImporter *importer, int64_t pid, uint32_t device, int64_t number) {
  WplId *id = row_slot(importer, WPL_TABLE_STREAMS, pid, device, number);
  if (*id == 0) {
    WplStream stream = {.number = number, .process = wpl_importer_process(importer, pid)};
    stream.device = wpl_importer_device(importer, device);
    *id = wpl_writer_add(importer->writer, WPL_TABLE_STREAMS, &stream);
  }
  return *id;
}

WplId wpl_importer_counter(WplImporter *importer, WplCounterKind kind, uint32_t device) {
  return wpl_writer_add(importer->writer, WPL_TABLE_COUNTERS,
                        &(WplCounter){kind, wpl_importer_device(importer, device)});
}

WplId wpl_importer_site(WplImporter *importer, const char *path, WplSite site) {
  if (path[0] == '\0')
    return 0;
  site.source = wpl_writer_add(importer->writer, WPL_TABLE_SOURCES, &(WplSource){.path = path});
  return wpl_writer_add(importer->writer, WPL_TABLE_SITES, &site);
}

WplId wpl_importer_kernel_label(WplImporter *importer, WplLabel label, const WplLaunch *launch) {
  g_autofree char *name = wpl_name_demangle(label.name);
  label.name = name;
  label.kind = WPL_KIND_KERNEL;
  label.launch = wpl_writer_add(importer->writer, WPL_TABLE_LAUNCHES, launch);
  return wpl_writer_add(importer->writer, WPL_TABLE_LABELS, &label);
}

WplId wpl_importer_flagged(WplImporter *importer, WplId label, uint32_t flags) {
  WplLabel flagged = *(const WplLabel *)wpl_writer_get(importer->writer, WPL_TABLE_LABELS, label);
  flagged.flags |= flags;
  return wpl_writer_add(importer->writer, WPL_TABLE_LABELS, &flagged);
}

static void see(WplImporter *importer, WplRange range) {
  if (range.start > range.end)
    return;
  importer->seen.start = MIN(importer->seen.start, range.start);
  importer->seen.end = MAX(importer->seen.end, range.end);
}

static void add_call(WplImporter *importer, WplRecord call, WplKind kind) {
  if (call.owner >= importer->calls_by_thread->len)
    g_array_set_size(importer->calls_by_thread, call.owner + 1);
  ThreadCalls *calls = &g_array_index(importer->calls_by_thread, ThreadCalls, call.owner);
  calls->count++;
  if ((kind == WPL_KIND_CALL_ALLOCATION || kind == WPL_KIND_CALL_OTHER) &&
      (double)call.end - (double)call.start > LEAST_STARTUP_NS &&
      (calls->first_slow.label == 0 || call.start < calls->first_slow.start)) {
    WplRecord later = calls->first_slow;
    calls->first_slow = call;
    call = later;
  }
  if (call.label != 0)
    wpl_writer_add_event(importer->writer, &call);
}

void wpl_importer_add(WplImporter *importer, const WplRecord *record) {
  WplKind kind = ((const WplLabel *)wpl_writer_get(importer->writer, WPL_TABLE_LABELS, record->label))->kind;
  gboolean is_on_gpu = wpl_kind_is(kind, WPL_KINDS_GPU);
  if (!is_on_gpu || record->end != 0)
    see(importer, (WplRange){record->start, record->end});
  if (is_on_gpu && record->end != 0)
    importer->first_gpu_work = MIN(importer->first_gpu_work, record->start);
  if (wpl_kind_is(kind, WPL_KINDS_CALLS))
    add_call(importer, *record, kind);
  else
    wpl_writer_add_event(importer->writer, record);
}

gboolean wpl_overhead_kind(const char *name, WplKind *kind) {
  gboolean loads_code = strstr(name, "Loading") != NULL || strstr(name, "Compiler") != NULL;
  *kind = loads_code ? WPL_KIND_STARTUP : WPL_KIND_PROFILER;
  return !g_str_equal(name, "Command Buffer Full"); /* the program's own wait, inside its launch call */
}

/* Annotations */

void wpl_importer_add_step(WplImporter *importer, const char *name, WplRange range) {
  if (g_str_has_prefix(name, "ProfilerStep#") && range.start <= range.end)
    g_array_append_vals(importer->steps,
                        &(WplRunMark){wpl_writer_text(importer->writer, name), range.start, range.end}, 1);
}

/* PyTorch numbers each call of an operator, as in "aten::mm, seq = 7, op_id = 312, sizes = […]". Without the
 * numbers, its calls add up under one name. NULL if there are none. */
static char *without_serial_numbers(const char *text) {
  static const char *const keys[] = {", seq = ", ", op_id = "};
  char *shorter = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
    const char *whole = shorter != NULL ? shorter : text, *found = strstr(whole, keys[i]);
    size_t n_digits = found != NULL ? strspn(found + strlen(keys[i]), "0123456789") : 0;
    if (n_digits == 0)
      continue;
    char *cut = g_strdup_printf("%.*s%s", (int)(found - whole), whole, found + strlen(keys[i]) + n_digits);
    g_free(shorter);
    shorter = cut;
  }
  return shorter;
}

void wpl_importer_add_annotation(WplImporter *importer, WplLabel label, WplId thread, WplRange range) {
  if (label.kind == WPL_KIND_MARK
          ? wpl_coder_nvtx_add_mark(importer->coder, label.name, thread, range.start)
          : wpl_coder_nvtx_add_range(importer->coder, label.name, thread, range, label.flags)) {
    see(importer, range);
    return;
  }
  g_autofree char *shorter = strchr(label.name, '=') != NULL ? without_serial_numbers(label.name) : NULL;
  if (shorter != NULL)
    label.name = shorter;
  if (label.kind == WPL_KIND_RANGE)
    wpl_importer_add_step(importer, label.name, range);

  wpl_memo_start_with(importer->annotations, label.kind, label.flags);
  wpl_memo_append(importer->annotations, label.name, strlen(label.name) + 1);
  wpl_memo_append(importer->annotations, label.domain, strlen(label.domain));
  WplId *id = wpl_memo_slot(importer->annotations);
  if (*id == 0)
    *id = wpl_writer_add(importer->writer, WPL_TABLE_LABELS, &label);
  wpl_importer_add(importer, &(WplRecord){range.start, range.end, .label = *id, .owner = thread});
}

/* Descriptions: rows that hold only what is known so far. */

static void *description(WplImporter *importer, WplTable table, int64_t a, int64_t b) {
  wpl_memo_start_with(importer->rows, KEY_DESCRIPTION << 8 | table, a, b);
  uint32_t *number = wpl_memo_slot(importer->rows);
  if (*number == 0) {
    g_ptr_array_add(importer->descriptions, g_malloc0(wpl_schema(table)->row_size));
    *number = importer->descriptions->len;
  }
  return importer->descriptions->pdata[*number - 1];
}

static void keep_text(WplImporter *importer, const char **kept, const char *text) {
  if (text != NULL && text[0] != '\0')
    *kept = wpl_writer_text(importer->writer, text);
}

void wpl_importer_describe_process(WplImporter *importer, const WplProcess *process) {
  WplProcess *kept = description(importer, WPL_TABLE_PROCESSES, process->pid, 0);
  keep_text(importer, &kept->name, process->name);
  keep_text(importer, &kept->host, process->host);
  keep_text(importer, &kept->rank, process->rank);
}

void wpl_importer_describe_device(WplImporter *importer, const WplDevice *device) {
  WplDevice *kept = description(importer, WPL_TABLE_DEVICES, device->index, 0);
  *kept = *device;
  kept->name = kept->host = NULL;
  keep_text(importer, &kept->name, device->name);
  keep_text(importer, &kept->host, device->host);
}

void wpl_importer_name_thread(WplImporter *importer, int64_t pid, int64_t tid, const char *name) {
  WplThread *kept = description(importer, WPL_TABLE_THREADS, pid, tid);
  keep_text(importer, &kept->name, name);
}

void wpl_importer_name_stream(WplImporter *importer, uint32_t device, int64_t number, const char *name) {
  WplStream *kept = description(importer, WPL_TABLE_STREAMS, device, number);
  keep_text(importer, &kept->name, name);
}

/* Finishing */

/* The runtime creates its context inside whichever call first needs one, and other profilers do not say so.
 */
static void add_first_slow_calls(WplImporter *importer) {
  for (guint thread = 1; thread < importer->calls_by_thread->len; thread++) {
    WplRecord call = g_array_index(importer->calls_by_thread, ThreadCalls, thread).first_slow;
    if (call.label == 0)
      continue;
    if (!importer->is_own_export && call.end <= importer->first_gpu_work)
      call.label = wpl_importer_flagged(importer, call.label, WPL_LABEL_STARTUP);
    wpl_writer_add_event(importer->writer, &call);
  }
}

static WplId main_process(WplImporter *importer) {
  WplWriter *writer = importer->writer;
  WplId n_processes = wpl_writer_count(writer, WPL_TABLE_PROCESSES), best = 1;
  if (n_processes == 0)
    return importer->seen.start <= importer->seen.end ? wpl_importer_process(importer, 0) : 0;
  g_autofree int64_t *calls = g_new0(int64_t, n_processes + 1);
  for (WplId id = 1; id < importer->calls_by_thread->len; id++) {
    const WplThread *thread = wpl_writer_get(writer, WPL_TABLE_THREADS, id);
    calls[thread->process] += g_array_index(importer->calls_by_thread, ThreadCalls, id).count;
  }
  for (WplId id = 1; id <= n_processes; id++)
    if (calls[id] > calls[best])
      best = id;
  return best;
}

static void finish_processes(WplImporter *importer, WplId main) {
  WplWriter *writer = importer->writer;
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_PROCESSES); id++) {
    int64_t pid = ((const WplProcess *)wpl_writer_get(writer, WPL_TABLE_PROCESSES, id))->pid;
    if (id == main) {
      WplProcess known = *(WplProcess *)description(importer, WPL_TABLE_PROCESSES, WPL_MAIN_PID, 0);
      known.pid = pid;
      wpl_importer_describe_process(importer, &known);
    }
    WplProcess *process = description(importer, WPL_TABLE_PROCESSES, pid, 0);
    process->pid = pid;
    wpl_writer_set(writer, WPL_TABLE_PROCESSES, id, process);
  }
}

static void finish_threads(WplImporter *importer, WplId main) {
  WplWriter *writer = importer->writer;
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_THREADS); id++) {
    WplThread thread = *(const WplThread *)wpl_writer_get(writer, WPL_TABLE_THREADS, id);
    if (thread.process == 0) {
      thread.process = main;
      thread.name = "CUPTI";
    } else {
      const WplProcess *process = wpl_writer_get(writer, WPL_TABLE_PROCESSES, thread.process);
      thread.name = ((WplThread *)description(importer, WPL_TABLE_THREADS, process->pid, thread.tid))->name;
    }
    wpl_writer_set(writer, WPL_TABLE_THREADS, id, &thread);
  }
}

static void finish_devices_and_streams(WplImporter *importer, WplId main) {
  WplWriter *writer = importer->writer;
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_DEVICES); id++) {
    uint32_t index = ((const WplDevice *)wpl_writer_get(writer, WPL_TABLE_DEVICES, id))->index;
    WplDevice *device = description(importer, WPL_TABLE_DEVICES, index, 0);
    device->index = index;
    wpl_writer_set(writer, WPL_TABLE_DEVICES, id, device);
  }
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_STREAMS); id++) {
    WplStream stream = *(const WplStream *)wpl_writer_get(writer, WPL_TABLE_STREAMS, id);
    const WplDevice *device = wpl_writer_get(writer, WPL_TABLE_DEVICES, stream.device);
    stream.name = ((WplStream *)description(importer, WPL_TABLE_STREAMS, device->index, stream.number))->name;
    if (stream.process == 0)
      stream.process = main;
    wpl_writer_set(writer, WPL_TABLE_STREAMS, id, &stream);
  }
}

void wpl_importer_finish(WplImporter *importer) {
  add_first_slow_calls(importer);
  for (guint i = 0; i < importer->steps->len && !importer->is_own_export; i++)
    wpl_writer_add(importer->writer, WPL_TABLE_RUNS, &g_array_index(importer->steps, WplRunMark, i));
  wpl_coder_nvtx_finish(importer->coder);
  WplId main = main_process(importer);
  finish_processes(importer, main);
  finish_threads(importer, main);
  finish_devices_and_streams(importer, main);
  if (importer->seen.start > importer->seen.end)
    wpl_writer_warn(importer->writer, _("The trace holds no CUDA calls, GPU work or ranges."));
}
