/* Streams a Chrome trace, plain or gzip, and hands over one flat record for each event and each device.
 * Members may come in any order, and those that no importer needs are skipped. Memory is constant. */
#pragma once

#include "formats/importer.h"

#define WPL_MAX_JSON_DEPTH 256
#define WPL_MAX_JSON_TOKEN_BYTES (16 << 20)

typedef enum {
  /* The whole file's */
  WPL_FIELD_BASE_TIME,
  WPL_FIELD_SCHEMA_VERSION,
  WPL_FIELD_FILE_RANK,
  WPL_FIELD_CUT_SHORT,
  WPL_FIELD_DROPPED,
  WPL_FIELD_ENTRY,
  /* An event's */
  WPL_FIELD_PHASE,
  WPL_FIELD_CATEGORY,
  WPL_FIELD_NAME,
  WPL_FIELD_PID,
  WPL_FIELD_TID,
  WPL_FIELD_TIME,
  WPL_FIELD_DURATION,
  WPL_FIELD_ID,
  WPL_FIELD_SCOPE,
  WPL_FIELD_ARGUMENT_NAME,
  WPL_FIELD_HOST,
  WPL_FIELD_RANK,
  WPL_FIELD_PROCESS,
  WPL_FIELD_DEVICE,
  WPL_FIELD_STREAM,
  WPL_FIELD_CORRELATION,
  WPL_FIELD_VALUE,
  WPL_FIELD_DEVICE_TYPE,
  WPL_FIELD_TOTAL_ALLOCATED,
  /* What an event's label depends on, besides its category and name */
  WPL_FIELD_GRID, /* "4,1,1" */
  WPL_FIELD_BLOCK,
  WPL_FIELD_REGISTERS,
  WPL_FIELD_SHARED_BYTES,
  WPL_FIELD_DYNAMIC_SHARED_BYTES,
  WPL_FIELD_LOCAL_BYTES,
  WPL_FIELD_GRAPH,
  WPL_FIELD_FLAGS,
  WPL_FIELD_DOMAIN,
  WPL_FIELD_FILE,
  WPL_FIELD_LINE,
  WPL_FIELD_LAST_LINE,
  WPL_FIELD_ORIGIN_FILE,
  WPL_FIELD_ORIGIN_LINE,
  WPL_FIELD_DEPENDENCY,
  WPL_FIELD_VARIABLE,
  WPL_FIELD_CALL_STACK,
  /* A device's, besides its id, name and host */
  WPL_FIELD_MEMORY_BYTES,
  WPL_FIELD_MEMORY_BANDWIDTH,
  WPL_FIELD_COMPUTE_MAJOR,
  WPL_FIELD_COMPUTE_MINOR,
  WPL_FIELD_MULTIPROCESSORS,
  WPL_FIELD_SM_THREADS,
  WPL_FIELD_SM_BLOCKS,
  WPL_FIELD_SM_REGISTERS,
  WPL_FIELD_SM_SHARED_BYTES,
  WPL_FIELD_COPY_ENGINES,
  WPL_N_FIELDS,
} WplField;

/* Numbers and strings alike are kept as text, since files use either for the same member. */
typedef struct {
  uint64_t present;
  GString *texts[WPL_N_FIELDS];
} WplFields;

static inline gboolean wpl_fields_have(const WplFields *fields, WplField field) {
  return (fields->present >> field & 1) != 0;
}

static inline const char *wpl_fields_text(const WplFields *fields, WplField field) {
  return wpl_fields_have(fields, field) ? fields->texts[field]->str : "";
}

/* A decimal number times 10^`scale`, rounded. Exact, where a double would lose the nanoseconds of a date.
 * FALSE if it is no number or is 2^62 or more. */
gboolean wpl_parse_decimal(const char *text, int scale, int64_t *value);
/* 0 if it is missing or no number. */
int64_t wpl_fields_number(const WplFields *fields, WplField field);

typedef struct {
  gboolean (*event)(const WplFields *fields, gpointer user_data, GError **error);
  void (*device)(const WplFields *fields, gpointer user_data);
  void (*file)(const WplFields *fields, gpointer user_data); /* once, at the end */
} WplRecordHandlers;

/* Where the JSON breaks after its first event, this succeeds and marks the session as cut short. */
gboolean wpl_chrome_read_records(WplImporter *importer, const WplRecordHandlers *handlers, gpointer user_data,
                                 GError **error);
