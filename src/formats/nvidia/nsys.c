/* The SQLite export of Nsight Systems. Its tables of the environment and of the host are never read. */
#include "formats/nvidia/activities.h"
#include "formats/readers.h"
#include "session/labels.h"

#define CLASS_BACKTRACE 67 /* a second row for a call that has a backtrace */
#define MEMORY_FREED 1

enum {
  NVTX_MARK = 34,
  NVTX_THREAD_NAME = 39,
  NVTX_PUSH_POP = 59,
  NVTX_START_END = 60,
  NVTX_DOMAIN = 75
};

/* What a key of `numbers` leads to. */
enum {
  KEY_CALL,
  KEY_DOMAIN
};

typedef struct {
  WplActivities activities;
  WplImporter *importer;
  WplMemo *numbers;
  GPtrArray *domains;
  gboolean has_all_domains;
} Reader;

static WplId thread_in(Reader *reader, WplCells *cells, int column) {
  int64_t global_id = wpl_cell_number(cells, column);
  return wpl_importer_thread(reader->importer, wpl_pid_in(global_id), wpl_tid_in(global_id));
}

/* Descriptions */

static void on_start_time(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  wpl_writer_info(reader->importer->writer)->epoch_ns = wpl_cell_number(cells, 0);
}

static void on_process(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  WplProcess process = {.name = wpl_cell_text(cells, 1), .pid = wpl_pid_in(wpl_cell_number(cells, 0))};
  wpl_importer_describe_process(reader->importer, &process);
}

static void on_thread_name(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  int64_t global_id = wpl_cell_number(cells, 0);
  wpl_importer_name_thread(reader->importer, wpl_pid_in(global_id), wpl_tid_in(global_id),
                           wpl_activities_string(&reader->activities, cells, 1));
}

static void on_visible_device(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  if (!wpl_cell_is_null(cells, 2))
    wpl_activities_map_device(&reader->activities, wpl_cell_number(cells, 0), wpl_cell_number(cells, 1),
                              wpl_cell_number(cells, 2));
}

static void read_descriptions(Reader *reader, WplScanner *scanner) {
  wpl_scan(scanner, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", on_start_time, reader);
  wpl_scan(scanner, "PROCESSES", "globalPid name", on_process, reader);
  wpl_scan(scanner, "ThreadNames", "globalTid nameId", on_thread_name, reader);
  wpl_scan(scanner, "TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId", on_visible_device, reader);
  gboolean is_mapped = wpl_scanner_has_table(scanner, "TARGET_INFO_CUDA_DEVICE");
  wpl_activities_read_devices(&reader->activities, "TARGET_INFO_GPU", is_mapped ? "id" : "cuDevice|id");
}

/* Events */

static void on_call(WplCells *cells, gpointer user_data) {
  enum {
    START,
    END,
    THREAD,
    CORRELATION,
    NAME,
    CLASS
  };
  Reader *reader = user_data;
  if (wpl_cell_number(cells, CLASS) == CLASS_BACKTRACE)
    return;
  wpl_memo_start_with(reader->numbers, KEY_CALL, wpl_cell_number(cells, NAME));
  WplId *id = wpl_memo_slot(reader->numbers);
  if (*id == 0) {
    WplLabel label = wpl_label_of_call(wpl_activities_string(&reader->activities, cells, NAME));
    *id = wpl_writer_add(reader->importer->writer, WPL_TABLE_LABELS, &label);
  }
  WplRecord record = {wpl_cell_number(cells, START), wpl_cell_number(cells, END),
                      .correlation = wpl_cell_number(cells, CORRELATION), .label = *id,
                      .owner = thread_in(reader, cells, THREAD)};
  wpl_importer_add(reader->importer, &record);
}

#define NVTX_COLUMNS "!eventType !start end globalTid text textId domainId"
enum {
  NVTX_TYPE,
  NVTX_START,
  NVTX_END,
  NVTX_THREAD,
  NVTX_TEXT,
  NVTX_TEXT_ID,
  NVTX_DOMAIN_ID
};

static const char *nvtx_text(Reader *reader, WplCells *cells) {
  const char *text = wpl_cell_text(cells, NVTX_TEXT);
  return text[0] != '\0' ? text : wpl_activities_string(&reader->activities, cells, NVTX_TEXT_ID);
}

static uint32_t *domain_slot(Reader *reader, WplCells *cells) {
  wpl_memo_start_with(reader->numbers, KEY_DOMAIN, wpl_pid_in(wpl_cell_number(cells, NVTX_THREAD)),
                      wpl_cell_number(cells, NVTX_DOMAIN_ID));
  return wpl_memo_slot(reader->numbers);
}

static void on_nvtx_name(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  int64_t type = wpl_cell_number(cells, NVTX_TYPE), global_id = wpl_cell_number(cells, NVTX_THREAD);
  if (type == NVTX_THREAD_NAME) {
    wpl_importer_name_thread(reader->importer, wpl_pid_in(global_id), wpl_tid_in(global_id),
                             nvtx_text(reader, cells));
  } else if (type == NVTX_DOMAIN) {
    g_ptr_array_add(reader->domains,
                    (char *)wpl_writer_text(reader->importer->writer, nvtx_text(reader, cells)));
    *domain_slot(reader, cells) = reader->domains->len;
  }
}

/* A domain's row nearly always comes before its events. The table is searched only once one does not. */
static const char *domain_in(Reader *reader, WplCells *cells) {
  if (wpl_cell_number(cells, NVTX_DOMAIN_ID) == 0)
    return "";
  const uint32_t *number = domain_slot(reader, cells);
  if (*number == 0 && !reader->has_all_domains) {
    reader->has_all_domains = TRUE;
    wpl_scan(reader->activities.scanner, "NVTX_EVENTS", NVTX_COLUMNS, on_nvtx_name, reader);
  }
  return *number != 0 ? reader->domains->pdata[*number - 1] : "";
}

static void on_nvtx_event(WplCells *cells, gpointer user_data) {
  Reader *reader = user_data;
  int64_t type = wpl_cell_number(cells, NVTX_TYPE), start = wpl_cell_number(cells, NVTX_START);
  if (type != NVTX_MARK && type != NVTX_PUSH_POP && type != NVTX_START_END) {
    on_nvtx_name(cells, reader);
    return;
  }
  WplLabel label = {nvtx_text(reader, cells), domain_in(reader, cells),
                    type == NVTX_MARK ? WPL_KIND_MARK : WPL_KIND_RANGE};
  WplId thread = thread_in(reader, cells, NVTX_THREAD);
  if (type != NVTX_MARK && wpl_cell_is_null(cells, NVTX_END))
    wpl_activities_add_open_range(&reader->activities, label, thread, start);
  else
    wpl_importer_add_annotation(
        reader->importer, label, thread,
        (WplRange){start, type == NVTX_MARK ? start : wpl_cell_number(cells, NVTX_END)});
}

static void on_memory(WplCells *cells, gpointer user_data) {
  enum {
    TIME,
    PROCESS,
    DEVICE,
    BYTES,
    KIND,
    OPERATION,
    CORRELATION
  };
  Reader *reader = user_data;
  WplWriter *writer = reader->importer->writer;
  int64_t time = wpl_cell_number(cells, TIME), pid = wpl_pid_in(wpl_cell_number(cells, PROCESS));
  int64_t bytes = MAX(0, wpl_cell_number(cells, BYTES));
  if (wpl_cell_number(cells, OPERATION) == MEMORY_FREED)
    bytes = -bytes;
  if (wpl_cell_number(cells, CORRELATION) != 0)
    wpl_writer_add_call_value(writer, wpl_importer_process(reader->importer, pid),
                              wpl_cell_number(cells, CORRELATION), time, bytes);
  WplMemoryKind kind = wpl_activities_memory_kind(&reader->activities, cells, KIND);
  if (kind == WPL_MEMORY_PAGEABLE || kind == WPL_MEMORY_PINNED)
    return;
  uint32_t device = wpl_activities_device(&reader->activities, pid, wpl_cell_number(cells, DEVICE));
  wpl_writer_change_counter(writer, wpl_importer_counter(reader->importer, WPL_COUNTER_GPU_MEMORY, device),
                            time, bytes);
}

static void on_overhead(WplCells *cells, gpointer user_data) {
  enum {
    START,
    END,
    THREAD,
    NAME
  };
  Reader *reader = user_data;
  WplLabel label = {wpl_activities_string(&reader->activities, cells, NAME)};
  int64_t global_id = wpl_cell_number(cells, THREAD);
  if (wpl_overhead_kind(label.name, &label.kind))
    wpl_activities_add_overhead(&reader->activities, label, wpl_pid_in(global_id), wpl_tid_in(global_id),
                                (WplRange){wpl_cell_number(cells, START), wpl_cell_number(cells, END)});
}

gboolean wpl_read_nsys(WplImporter *importer, WplScanner *scanner, GError **error) {
  g_autoptr(WplMemo) numbers = wpl_memo_new();
  g_autoptr(GPtrArray) domains = g_ptr_array_new();
  Reader reader = {.importer = importer, .numbers = numbers, .domains = domains};
  wpl_writer_info(importer->writer)->producer = "Nsight Systems";
  wpl_activities_init(&reader.activities, importer, scanner, WPL_DIALECT_NSYS);
  read_descriptions(&reader, scanner);

  wpl_scan(scanner, "CUPTI_ACTIVITY_KIND_RUNTIME", "!start !end globalTid correlationId nameId eventClass",
           on_call, &reader);

  wpl_scan(scanner, "NVTX_EVENTS", NVTX_COLUMNS, on_nvtx_event, &reader);
  wpl_activities_read_gpu_work(&reader.activities);
  wpl_activities_close_ranges(&reader.activities);
  wpl_scan(scanner, "CUDA_GPU_MEMORY_USAGE_EVENTS",
           "!start globalPid deviceId bytes memKind memoryOperationType correlationId", on_memory, &reader);
  wpl_scan(scanner, "PROFILER_OVERHEAD", "start end globalTid nameId", on_overhead, &reader);
  wpl_scan(scanner, "CUPTI_ACTIVITY_KIND_OVERHEAD", "start end globalTid nameId", on_overhead, &reader);

  wpl_activities_clear(&reader.activities);
  wpl_importer_finish(importer);
  return wpl_scanner_check(scanner, error);
}
