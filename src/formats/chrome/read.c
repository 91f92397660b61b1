/* Chrome's trace event format, with the categories and arguments of PyTorch's profiler. */
#include "base/error.h"
#include "base/units.h"
#include "formats/chrome/event-labels.h"
#include "formats/keys.h"
#include "formats/readers.h"

#include <glib/gi18n.h>

#define MICROSECONDS 3 /* decimal places to nanoseconds */
#define YEAR_2001_NS INT64_C(1000000000000000000)
#define TORCH_DEVICE_CUDA 1
#define OVERHEAD_PID (-1)
#define FIRST_NAMED_ID (-1000) /* and downwards: for pids and tids that are words */

/* An event that has begun. With no label, it only holds the place of one that is skipped. */
typedef struct {
  WplRecord record;
  uint32_t outer, depth; /* `outer` is an index from 1 in `begun`, or the next free one */
} Begun;

/* Older traces give only the changes in memory, not how much was in use at first. */
typedef struct {
  int64_t first_time, sum, lowest;
} Changes;

typedef struct {
  WplImporter *importer;
  WplMemo *labels, *words, *innermost;
  uint32_t n_words;
  GArray *begun;
  uint32_t free_begun;
  GArray *changes; /* by counter */
  int64_t n_untimed;
} Reader;

static int64_t id_in(Reader *reader, const WplFields *fields, WplField field, gboolean *is_word) {
  const char *text = wpl_fields_text(fields, field);
  int64_t id = 0;
  *is_word = text[0] != '\0' && !wpl_parse_decimal(text, 0, &id);
  if (!*is_word)
    return id;
  wpl_memo_start(reader->words, text, strlen(text));
  uint32_t *number = wpl_memo_slot(reader->words);
  if (*number == 0)
    *number = ++reader->n_words;
  return FIRST_NAMED_ID - (int64_t)*number;
}

typedef struct {
  int64_t pid, tid;
} Track;

static Track track_of(Reader *reader, const WplFields *fields) {
  Track track;
  gboolean is_word;
  track.pid = id_in(reader, fields, WPL_FIELD_PID, &is_word);
  if (is_word)
    wpl_importer_describe_process(
        reader->importer, &(WplProcess){.name = wpl_fields_text(fields, WPL_FIELD_PID), .pid = track.pid});
  track.tid = id_in(reader, fields, WPL_FIELD_TID, &is_word);
  if (is_word)
    wpl_importer_name_thread(reader->importer, track.pid, track.tid, wpl_fields_text(fields, WPL_FIELD_TID));
  return track;
}

/* From the arguments, or else from the track, which may be called "stream 7". */
static int64_t gpu_number(const WplFields *fields, WplField argument, WplField track) {
  if (wpl_fields_have(fields, argument))
    return wpl_fields_number(fields, argument);
  const char *text = wpl_fields_text(fields, track);
  return g_ascii_strtoll(text + strcspn(text, "0123456789"), NULL, 10);
}

static uint32_t device_of(const WplFields *fields) {
  return gpu_number(fields, WPL_FIELD_DEVICE, WPL_FIELD_PID);
}

static WplId owner_of(Reader *reader, const WplFields *fields, WplKind kind) {
  if (wpl_kind_is(kind, WPL_KINDS_GPU)) {
    int64_t pid = wpl_fields_have(fields, WPL_FIELD_PROCESS) ? wpl_fields_number(fields, WPL_FIELD_PROCESS)
                                                             : WPL_MAIN_PID;
    return wpl_importer_stream(reader->importer, pid, device_of(fields),
                               gpu_number(fields, WPL_FIELD_STREAM, WPL_FIELD_TID));
  }
  Track track = track_of(reader, fields);
  if (track.pid == OVERHEAD_PID && (kind == WPL_KIND_PROFILER || kind == WPL_KIND_STARTUP))
    return wpl_importer_profiler_thread(reader->importer);
  return wpl_importer_thread(reader->importer, track.pid, track.tid);
}

static void append_field(WplMemo *memo, const WplFields *fields, WplField field) {
  if (wpl_fields_have(fields, field))
    wpl_memo_append(memo, fields->texts[field]->str, fields->texts[field]->len + 1);
}

static WplId label_of(Reader *reader, const WplFields *fields, WplKind kind) {
  uint32_t device = kind == WPL_KIND_KERNEL ? device_of(fields) : 0;
  wpl_memo_start_with(reader->labels, (int64_t)device << 8 | kind, fields->present >> WPL_FIELD_GRID);
  for (WplField field = WPL_FIELD_GRID; field <= WPL_FIELD_CALL_STACK; field++)
    append_field(reader->labels, fields, field);
  append_field(reader->labels, fields, WPL_FIELD_NAME);
  WplId *id = wpl_memo_slot(reader->labels);
  if (*id == 0)
    *id = wpl_chrome_label(reader->importer, fields, kind, device);
  return *id;
}

static WplRecord record_of(Reader *reader, const WplFields *fields, WplKind kind, WplRange range) {
  WplRecord record = {range.start, range.end, wpl_fields_number(fields, WPL_FIELD_VALUE)};
  if (wpl_kind_is(kind, WPL_KINDS_CALLS | WPL_KINDS_GPU))
    record.correlation = wpl_fields_number(fields, WPL_FIELD_CORRELATION);
  record.owner = owner_of(reader, fields, kind);
  record.label = label_of(reader, fields, kind);
  return record;
}

static void add_record(Reader *reader, const WplRecord *record) {
  const WplLabel *label = wpl_writer_get(reader->importer->writer, WPL_TABLE_LABELS, record->label);
  if (label->kind == WPL_KIND_OPERATOR || label->kind == WPL_KIND_RANGE)
    wpl_importer_add_step(reader->importer, label->name, (WplRange){record->start, record->end});
  wpl_importer_add(reader->importer, record);
}

static void add_slice(Reader *reader, const WplFields *fields, WplKind kind, WplRange range) {
  if (kind == WPL_KIND_RANGE || kind == WPL_KIND_MARK) {
    WplLabel label = {wpl_fields_text(fields, WPL_FIELD_NAME), wpl_fields_text(fields, WPL_FIELD_DOMAIN),
                      kind, wpl_fields_number(fields, WPL_FIELD_FLAGS)};
    wpl_importer_add_annotation(reader->importer, label, owner_of(reader, fields, kind), range);
  } else {
    WplRecord record = record_of(reader, fields, kind, range);
    add_record(reader, &record);
  }
}

/* Phases */

static void on_complete(Reader *reader, const WplFields *fields, int64_t start) {
  int64_t duration;
  WplKind kind;
  if (!wpl_parse_decimal(wpl_fields_text(fields, WPL_FIELD_DURATION), MICROSECONDS, &duration))
    reader->n_untimed++;
  else if (g_str_equal(wpl_fields_text(fields, WPL_FIELD_CATEGORY), "warpline_run"))
    wpl_writer_add(reader->importer->writer, WPL_TABLE_RUNS,
                   &(WplRunMark){wpl_fields_text(fields, WPL_FIELD_NAME), start, start + MAX(duration, 0)});
  else if (wpl_chrome_kind(fields, &kind))
    add_slice(reader, fields, kind, (WplRange){start, start + duration});
}

/* Slices pair on their thread; asynchronous ones by category and id. */
static uint32_t *innermost_of(Reader *reader, const WplFields *fields, gboolean is_async) {
  Track track = track_of(reader, fields);
  wpl_memo_start_with(reader->innermost, is_async, track.pid, is_async ? 0 : track.tid);
  if (is_async) {
    append_field(reader->innermost, fields, WPL_FIELD_CATEGORY);
    append_field(reader->innermost, fields, WPL_FIELD_ID);
  }
  return wpl_memo_slot(reader->innermost);
}

static Begun *begun_at(Reader *reader, uint32_t number) {
  return &g_array_index(reader->begun, Begun, number - 1);
}

static gboolean on_begin(Reader *reader, const WplFields *fields, int64_t time, gboolean is_async,
                         GError **error) {
  uint32_t *innermost = innermost_of(reader, fields, is_async);
  Begun begun = {.outer = *innermost, .depth = *innermost != 0 ? begun_at(reader, *innermost)->depth + 1 : 0};
  if (begun.depth == WPL_MAX_DEPTH) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_LIMIT, _("Its events are nested more than %d deep."),
                WPL_MAX_DEPTH);
    return FALSE;
  }
  WplKind kind;
  if (wpl_chrome_kind(fields, &kind))
    begun.record = record_of(reader, fields, kind, (WplRange){time, time});
  if (reader->free_begun != 0) {
    *innermost = reader->free_begun;
    reader->free_begun = begun_at(reader, *innermost)->outer;
  } else {
    *innermost = g_array_set_size(reader->begun, reader->begun->len + 1)->len;
  }
  *begun_at(reader, *innermost) = begun;
  return TRUE;
}

static void on_end(Reader *reader, const WplFields *fields, int64_t time, gboolean is_async) {
  uint32_t *innermost = innermost_of(reader, fields, is_async), number = *innermost;
  if (number == 0)
    return; /* it began before the capture */
  Begun *begun = begun_at(reader, number);
  begun->record.end = time;
  if (begun->record.label != 0)
    add_record(reader, &begun->record);
  *innermost = begun->outer;
  *begun = (Begun){.outer = reader->free_begun};
  reader->free_begun = number;
}

static void on_memory(Reader *reader, const WplFields *fields, int64_t time) {
  if (wpl_fields_number(fields, WPL_FIELD_DEVICE_TYPE) != TORCH_DEVICE_CUDA)
    return;
  WplWriter *writer = reader->importer->writer;
  WplId counter = wpl_importer_counter(reader->importer, WPL_COUNTER_GPU_MEMORY, device_of(fields));
  if (wpl_fields_have(fields, WPL_FIELD_TOTAL_ALLOCATED)) {
    wpl_writer_set_counter(writer, counter, time, wpl_fields_number(fields, WPL_FIELD_TOTAL_ALLOCATED));
    return;
  }
  int64_t bytes = wpl_fields_number(fields, WPL_FIELD_VALUE);
  while (counter >= reader->changes->len)
    g_array_append_vals(reader->changes, &(Changes){.first_time = INT64_MAX}, 1);
  Changes *changes = &g_array_index(reader->changes, Changes, counter);
  changes->first_time = MIN(changes->first_time, time);
  changes->sum = CLAMP(changes->sum + bytes, WPL_ALL_TIME.start, WPL_ALL_TIME.end);
  changes->lowest = MIN(changes->lowest, changes->sum);
  wpl_writer_change_counter(writer, counter, time, bytes);
}

static void on_instant(Reader *reader, const WplFields *fields, int64_t time) {
  int64_t pid;
  const char *name = wpl_fields_text(fields, WPL_FIELD_NAME);
  if (g_str_equal(name, "[memory]"))
    on_memory(reader, fields, time);
  /* PyTorch brackets its capture with global instants that belong to no process. */
  else if (wpl_fields_text(fields, WPL_FIELD_SCOPE)[0] != 'g' ||
           wpl_parse_decimal(wpl_fields_text(fields, WPL_FIELD_PID), 0, &pid))
    add_slice(reader, fields, WPL_KIND_MARK, (WplRange){time, time});
}

static void on_counter(Reader *reader, const WplFields *fields, int64_t time) {
  for (WplCounterKind kind = 0; kind < WPL_N_COUNTER_KINDS; kind++)
    if (g_str_equal(wpl_fields_text(fields, WPL_FIELD_NAME), wpl_counter_kind_key(kind)))
      wpl_writer_set_counter(
          reader->importer->writer,
          wpl_importer_counter(reader->importer, kind, wpl_fields_number(fields, WPL_FIELD_ID)), time,
          wpl_fields_number(fields, WPL_FIELD_VALUE));
}

/* PyTorch's "thread 1461 (python3)" is the thread python3. */
static char *thread_name_in(const char *text) {
  const char *after = g_str_has_prefix(text, "thread ") ? text + strlen("thread ") : "";
  after += strspn(after, "-0123456789");
  if (g_str_has_prefix(after, " (") && g_str_has_suffix(after, ")"))
    return g_strndup(after + strlen(" ("), strlen(after) - strlen(" ()"));
  return g_strdup(text);
}

static void on_metadata(Reader *reader, const WplFields *fields) {
  const char *what = wpl_fields_text(fields, WPL_FIELD_NAME);
  const char *name = wpl_fields_text(fields, WPL_FIELD_ARGUMENT_NAME);
  Track track = track_of(reader, fields);
  if (g_str_equal(what, "process_name")) {
    wpl_importer_describe_process(reader->importer,
                                  &(WplProcess){name, wpl_fields_text(fields, WPL_FIELD_HOST),
                                                wpl_fields_text(fields, WPL_FIELD_RANK), track.pid});
  } else if (g_str_equal(what, "thread_name")) {
    g_autofree char *thread_name = thread_name_in(name);
    wpl_importer_name_thread(reader->importer, track.pid, track.tid, thread_name);
  } else if (g_str_equal(what, "warpline_stream")) {
    wpl_importer_name_stream(reader->importer, device_of(fields), wpl_fields_number(fields, WPL_FIELD_STREAM),
                             name);
  } else if (g_str_equal(what, "warpline_warning")) {
    wpl_writer_warn(reader->importer->writer, "%s", name);
  } else if (g_str_equal(what, "warpline_note")) {
    wpl_writer_note(reader->importer->writer, "%s", name);
  }
}

static gboolean on_event(const WplFields *fields, gpointer user_data, GError **error) {
  Reader *reader = user_data;
  char phase = wpl_fields_text(fields, WPL_FIELD_PHASE)[0];
  int64_t time;
  if (phase == 'M')
    on_metadata(reader, fields);
  if (phase == '\0' || strchr("XBEbeiIRC", phase) == NULL)
    return TRUE;
  if (!wpl_parse_decimal(wpl_fields_text(fields, WPL_FIELD_TIME), MICROSECONDS, &time))
    reader->n_untimed++;
  else if (phase == 'X')
    on_complete(reader, fields, time);
  else if (phase == 'B' || phase == 'b')
    return on_begin(reader, fields, time, phase == 'b', error);
  else if (phase == 'E' || phase == 'e')
    on_end(reader, fields, time, phase == 'e');
  else if (phase == 'C')
    on_counter(reader, fields, time);
  else
    on_instant(reader, fields, time);
  return TRUE;
}

/* The file as a whole */

static void on_device(const WplFields *fields, gpointer user_data) {
  Reader *reader = user_data;
  WplDevice device = {
      .name = wpl_fields_text(fields, WPL_FIELD_NAME),
      .host = wpl_fields_text(fields, WPL_FIELD_HOST),
      .memory_bytes = wpl_fields_number(fields, WPL_FIELD_MEMORY_BYTES),
      .memory_bytes_per_s = wpl_fields_number(fields, WPL_FIELD_MEMORY_BANDWIDTH),
      .index = wpl_fields_number(fields, WPL_FIELD_ID),
      .compute_major = wpl_fields_number(fields, WPL_FIELD_COMPUTE_MAJOR),
      .compute_minor = wpl_fields_number(fields, WPL_FIELD_COMPUTE_MINOR),
      .multiprocessors = wpl_fields_number(fields, WPL_FIELD_MULTIPROCESSORS),
      .max_threads_per_multiprocessor = wpl_fields_number(fields, WPL_FIELD_SM_THREADS),
      .max_blocks_per_multiprocessor = wpl_fields_number(fields, WPL_FIELD_SM_BLOCKS),
      .registers_per_multiprocessor = wpl_fields_number(fields, WPL_FIELD_SM_REGISTERS),
      .shared_bytes_per_multiprocessor = wpl_fields_number(fields, WPL_FIELD_SM_SHARED_BYTES),
      .copy_engines = wpl_fields_number(fields, WPL_FIELD_COPY_ENGINES),
  };
  wpl_importer_describe_device(reader->importer, &device);
}

static void close_unfinished(Reader *reader) {
  WplImporter *importer = reader->importer;
  int64_t last = importer->seen.end;
  for (guint i = 1; i <= reader->begun->len; i++)
    if (begun_at(reader, i)->record.label != 0)
      last = MAX(last, begun_at(reader, i)->record.start);
  for (guint i = 1; i <= reader->begun->len; i++) {
    WplRecord record = begun_at(reader, i)->record;
    if (record.label == 0)
      continue;
    record.label = wpl_importer_flagged(importer, record.label, WPL_LABEL_UNFINISHED);
    record.end = last;
    add_record(reader, &record);
  }
}

static void on_file(const WplFields *fields, gpointer user_data) {
  Reader *reader = user_data;
  WplWriter *writer = reader->importer->writer;
  close_unfinished(reader);
  for (WplId counter = 1; counter < reader->changes->len; counter++) {
    const Changes *changes = &g_array_index(reader->changes, Changes, counter);
    if (changes->lowest < 0) /* at least what was freed had been in use */
      wpl_writer_change_counter(writer, counter, changes->first_time, -changes->lowest);
  }
  if (reader->n_untimed > 0)
    wpl_writer_warn(writer,
                    ngettext("%s entry has no readable time and was left out.",
                             "%s entries have no readable time and were left out.", reader->n_untimed),
                    wpl_format_count(reader->n_untimed).text);

  reader->importer->is_own_export = wpl_fields_have(fields, WPL_FIELD_CUT_SHORT);
  WplInfo *info = wpl_writer_info(writer);
  info->producer = wpl_fields_have(fields, WPL_FIELD_SCHEMA_VERSION) ? "PyTorch profiler" : "Chrome trace";
  info->entry = wpl_writer_text(writer, wpl_fields_text(fields, WPL_FIELD_ENTRY));
  info->cut_short = wpl_fields_number(fields, WPL_FIELD_CUT_SHORT) != 0;
  info->dropped = MAX(0, wpl_fields_number(fields, WPL_FIELD_DROPPED)) + reader->n_untimed;
  info->epoch_ns = wpl_fields_number(fields, WPL_FIELD_BASE_TIME);
  if (info->epoch_ns == 0 && reader->importer->seen.end > YEAR_2001_NS)
    info->epoch_ns = WPL_WALL_CLOCK;
  wpl_importer_describe_process(
      reader->importer,
      &(WplProcess){.rank = wpl_fields_text(fields, WPL_FIELD_FILE_RANK), .pid = WPL_MAIN_PID});
}

gboolean wpl_read_chrome(WplImporter *importer, GError **error) {
  static const WplRecordHandlers handlers = {on_event, on_device, on_file};
  g_autoptr(WplMemo) labels = wpl_memo_new();
  g_autoptr(WplMemo) words = wpl_memo_new();
  g_autoptr(WplMemo) innermost = wpl_memo_new();
  g_autoptr(GArray) begun = g_array_new(FALSE, FALSE, sizeof(Begun));
  g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Changes));
  Reader reader = {importer, labels, words, innermost, .begun = begun, .changes = changes};
  if (!wpl_chrome_read_records(importer, &handlers, &reader, error))
    return FALSE;
  wpl_importer_finish(importer);
  return TRUE;
}
