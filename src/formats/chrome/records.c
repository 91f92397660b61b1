#include "formats/chrome/records.h"

#include "base/error.h"

#include <glib/gi18n.h>
#include <sys/stat.h>
#include <yajl/yajl_parse.h>
#include <zlib.h>

#define CHUNK_BYTES (1 << 20)
#define LONGEST_WORD 10
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FILE_FIELDS ((UINT64_C(1) << WPL_FIELD_PHASE) - 1)
#define NO_FIELD WPL_N_FIELDS

/* Where in a trace the parser is. */
typedef enum {
  IN_IGNORED,
  IN_FILE,
  IN_FILE_INFO,
  IN_EVENT,
  IN_ARGUMENTS,
  IN_DEVICE,
  /* Arrays */
  IN_EVENTS,
  IN_DEVICES,
  IN_LIST,
  AT_START,
  N_PLACES,
} Place;

typedef struct {
  const char *name;
  size_t length;
  WplField field;
  Place inside;
} Member;

#define FIELD(name, field)                                                                                   \
  { name, sizeof(name) - 1, WPL_FIELD_##field }
#define LIST(name, field)                                                                                    \
  { name, sizeof(name) - 1, WPL_FIELD_##field, IN_LIST }
#define NESTED(name, place)                                                                                  \
  { name, sizeof(name) - 1, NO_FIELD, place }
#define MEMBERS(...) ((const Member[]){__VA_ARGS__, {NULL, 0, NO_FIELD}})

static const Member unknown_member = {NULL, 0, NO_FIELD};
static const Member *const members[N_PLACES] = {
    [IN_IGNORED] = &unknown_member,
    [IN_FILE] = MEMBERS(NESTED("traceEvents", IN_EVENTS), NESTED("deviceProperties", IN_DEVICES),
                        NESTED("distributedInfo", IN_FILE_INFO), NESTED("warpline", IN_FILE_INFO),
                        FIELD("baseTimeNanoseconds", BASE_TIME), FIELD("schemaVersion", SCHEMA_VERSION)),
    [IN_FILE_INFO] = MEMBERS(FIELD("rank", FILE_RANK), FIELD("cutShort", CUT_SHORT),
                             FIELD("dropped", DROPPED), FIELD("entry", ENTRY)),
    [IN_EVENT] = MEMBERS(FIELD("ph", PHASE), FIELD("cat", CATEGORY), FIELD("name", NAME), FIELD("pid", PID),
                         FIELD("tid", TID), FIELD("ts", TIME), FIELD("dur", DURATION),
                         NESTED("args", IN_ARGUMENTS), FIELD("id", ID), FIELD("s", SCOPE)),
    [IN_ARGUMENTS] = MEMBERS(
        FIELD("correlation", CORRELATION), FIELD("device", DEVICE), FIELD("stream", STREAM),
        LIST("grid", GRID), LIST("block", BLOCK), FIELD("registers per thread", REGISTERS),
        FIELD("shared memory", SHARED_BYTES), FIELD("bytes", VALUE), FIELD("graph id", GRAPH),
        FIELD("name", ARGUMENT_NAME), FIELD("Call stack", CALL_STACK), FIELD("kernel_file", FILE),
        FIELD("Device Type", DEVICE_TYPE), FIELD("Device Id", DEVICE), FIELD("Bytes", VALUE),
        FIELD("Total Allocated", TOTAL_ALLOCATED),
        /* The rest are written by Warpline's own export. */
        FIELD("process", PROCESS), FIELD("host", HOST), FIELD("rank", RANK), FIELD("iterations", VALUE),
        FIELD("value", VALUE), FIELD("dynamic shared memory", DYNAMIC_SHARED_BYTES),
        FIELD("local memory", LOCAL_BYTES), FIELD("label flags", FLAGS), FIELD("domain", DOMAIN),
        FIELD("file", FILE), FIELD("line", LINE), FIELD("last line", LAST_LINE),
        FIELD("source file", ORIGIN_FILE), FIELD("source line", ORIGIN_LINE), FIELD("dependency", DEPENDENCY),
        FIELD("variable", VARIABLE)),
    [IN_DEVICE] =
        MEMBERS(FIELD("id", ID), FIELD("name", NAME), FIELD("host", HOST),
                FIELD("totalGlobalMem", MEMORY_BYTES), FIELD("memoryBandwidth", MEMORY_BANDWIDTH),
                FIELD("computeMajor", COMPUTE_MAJOR), FIELD("computeMinor", COMPUTE_MINOR),
                FIELD("numSms", MULTIPROCESSORS), FIELD("maxThreadsPerMultiprocessor", SM_THREADS),
                FIELD("maxBlocksPerMultiprocessor", SM_BLOCKS), FIELD("regsPerMultiprocessor", SM_REGISTERS),
                FIELD("sharedMemPerMultiprocessor", SM_SHARED_BYTES), FIELD("copyEngines", COPY_ENGINES)),
};

typedef struct {
  WplImporter *importer;
  const WplRecordHandlers *handlers;
  gpointer user_data;
  WplFields fields;
  yajl_handle yajl;
  Place places[WPL_MAX_JSON_DEPTH + 1];
  gboolean is_array[WPL_MAX_JSON_DEPTH + 1];
  int depth;
  const Member *member; /* whose value comes next */
  WplField list;        /* what IN_LIST adds to */
  gboolean has_event_list, is_replaying;
  int64_t n_events, n_tokens;
  GError *error;
} Parser;

static int refuse_long_text(Parser *parser, int limit) {
  g_set_error(&parser->error, WPL_ERROR, WPL_ERROR_LIMIT, _("It holds a text of more than %d MiB."),
              limit >> 20);
  return FALSE;
}

static int on_key(void *data, const unsigned char *key, size_t length) {
  Parser *parser = data;
  const Member *member = members[parser->is_replaying ? IN_IGNORED : parser->places[parser->depth]];
  while (member->name != NULL && (member->length != length || memcmp(member->name, key, length) != 0))
    member++;
  parser->member = member;
  return TRUE;
}

static int on_text(void *data, const char *text, size_t length) {
  Parser *parser = data;
  gboolean in_list = parser->places[parser->depth] == IN_LIST;
  WplField field = in_list ? parser->list : parser->member->field;
  parser->member = &unknown_member;
  parser->n_tokens++;
  if (field == NO_FIELD)
    return TRUE;

  GString *kept = parser->fields.texts[field];
  if (in_list && wpl_fields_have(&parser->fields, field))
    g_string_append_c(kept, ',');
  else
    g_string_truncate(kept, 0);
  if (kept->len + length > WPL_MAX_TEXT_BYTES)
    return refuse_long_text(parser, WPL_MAX_TEXT_BYTES);
  g_string_append_len(kept, text, length);
  parser->fields.present |= UINT64_C(1) << field;
  return TRUE;
}

static int on_string(void *data, const unsigned char *text, size_t length) {
  return on_text(data, (const char *)text, length);
}

static int on_null(void *data) {
  Parser *parser = data;
  parser->member = &unknown_member;
  parser->n_tokens++;
  return TRUE;
}

static int on_boolean(void *data, int value) {
  return on_text(data, value ? "1" : "0", 1);
}

static int enter(Parser *parser, gboolean is_array) {
  if (parser->is_replaying)
    return TRUE;
  if (parser->depth == WPL_MAX_JSON_DEPTH) {
    g_set_error(&parser->error, WPL_ERROR, WPL_ERROR_LIMIT, _("Its JSON is nested more than %d deep."),
                WPL_MAX_JSON_DEPTH);
    return FALSE;
  }
  Place outer = parser->places[parser->depth];
  Place place = outer == AT_START     ? (is_array ? IN_EVENTS : IN_FILE)
                : outer == IN_EVENTS  ? IN_EVENT
                : outer == IN_DEVICES ? IN_DEVICE
                                      : parser->member->inside;
  if ((place >= IN_EVENTS) != is_array)
    place = IN_IGNORED;
  if (place == IN_EVENT || place == IN_DEVICE)
    parser->fields.present &= FILE_FIELDS;
  if (place == IN_LIST)
    parser->list = parser->member->field;
  parser->has_event_list |= place == IN_EVENTS && outer == IN_FILE;
  parser->places[++parser->depth] = place;
  parser->is_array[parser->depth] = is_array;
  return on_null(parser);
}

static int on_object(void *data) {
  return enter(data, FALSE);
}

static int on_array(void *data) {
  return enter(data, TRUE);
}

static int on_end(void *data) {
  Parser *parser = data;
  Place place = parser->places[parser->depth--];
  if (place == IN_DEVICE)
    parser->handlers->device(&parser->fields, parser->user_data);
  if (place != IN_EVENT || !wpl_fields_have(&parser->fields, WPL_FIELD_PHASE))
    return TRUE;
  parser->n_events++;
  return parser->handlers->event(&parser->fields, parser->user_data, &parser->error);
}

/* The format lets a bare array of events stay open, or end in a comma, so that a program can just stop. */
static gboolean is_between_bare_events(const Parser *parser) {
  return parser->depth == 1 && parser->places[1] == IN_EVENTS;
}

/* yajl cannot go on after a fault. This starts a new one, which has just read a null at the parser's place.
 */
static void start_yajl(Parser *parser) {
  static const yajl_callbacks callbacks = {
      .yajl_null = on_null,
      .yajl_boolean = on_boolean,
      .yajl_number = on_text,
      .yajl_string = on_string,
      .yajl_start_map = on_object,
      .yajl_map_key = on_key,
      .yajl_end_map = on_end,
      .yajl_start_array = on_array,
      .yajl_end_array = on_end,
  };
  g_clear_pointer(&parser->yajl, yajl_free);
  parser->yajl = yajl_alloc(&callbacks, NULL, parser);
  yajl_config(parser->yajl, yajl_dont_validate_strings, 1); /* the writer mends bad UTF-8 */
  parser->is_replaying = TRUE;
  for (int depth = 1; depth <= parser->depth; depth++) {
    const char *opening = parser->is_array[depth] ? "[" : "{\"\":";
    yajl_parse(parser->yajl, (const unsigned char *)opening, strlen(opening));
  }
  parser->is_replaying = FALSE;
  if (parser->depth > 0)
    yajl_parse(parser->yajl, (const unsigned char *)"null", strlen("null"));
}

static gboolean is_in_word(int character) {
  return g_ascii_isalpha(character) || character == '-' || character == '/';
}

/* Python and older PyTorch write these where there is no number, though they are not JSON. Returns the end of
 * the one that reaches `at`, or 0. */
static int end_of_missing_number(const unsigned char *chunk, int length, int at) {
  static const char *const words[] = {"N/A", "nan", "inf", "infinity"};
  int start = at, end = at;
  while (start > 0 && is_in_word(chunk[start - 1]))
    start--;
  while (end < length && is_in_word(chunk[end]))
    end++;
  start += start < end && chunk[start] == '-';
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    if ((int)strlen(words[i]) == end - start &&
        g_ascii_strncasecmp((const char *)chunk + start, words[i], end - start) == 0)
      return end;
  return 0;
}

/* Returns where the JSON breaks in the chunk, or -1. */
static int parse_chunk(Parser *parser, const unsigned char *chunk, int from, int length) {
  while (yajl_parse(parser->yajl, chunk + from, length - from) != yajl_status_ok) {
    int used = MIN(length, from + (int)yajl_get_bytes_consumed(parser->yajl));
    int resume = end_of_missing_number(chunk, length, used);
    if (parser->error != NULL || parser->depth == 0 || resume <= from)
      return used;
    start_yajl(parser);
    from = resume;
  }
  return -1;
}

/* Never ends inside a short word. */
static int read_chunk(gzFile file, unsigned char *chunk) {
  int length = gzread(file, chunk, CHUNK_BYTES - LONGEST_WORD);
  while (length > 0 && length < CHUNK_BYTES && is_in_word(chunk[length - 1]) &&
         gzread(file, chunk + length, 1) == 1)
    length++;
  return length;
}

/* Returns the offset at which the JSON breaks, or -1 if it is whole. */
static int64_t feed(Parser *parser, gzFile file, int64_t file_bytes) {
  g_autofree unsigned char *chunk = g_malloc(CHUNK_BYTES);
  int64_t offset = 0, token_bytes = 0;
  for (int length; (length = read_chunk(file, chunk)) > 0; offset += length) {
    gboolean has_mark = offset == 0 && length >= 3 && memcmp(chunk, BYTE_ORDER_MARK, 3) == 0;
    int64_t tokens_before = parser->n_tokens;
    int used = parse_chunk(parser, chunk, has_mark ? 3 : 0, length);
    if (used >= 0)
      return is_between_bare_events(parser) && used > 0 && chunk[used - 1] == ']' ? -1 : offset + used;
    /* yajl scans an unfinished token again with each chunk. */
    token_bytes = parser->n_tokens == tokens_before ? token_bytes + length : 0;
    if (token_bytes >= WPL_MAX_JSON_TOKEN_BYTES)
      refuse_long_text(parser, WPL_MAX_JSON_TOKEN_BYTES);
    if (parser->error != NULL ||
        !wpl_importer_step(parser->importer, (double)gzoffset(file) / (double)file_bytes, &parser->error))
      break;
  }
  int status;
  gzerror(file, &status);
  if (status != Z_OK && parser->n_events == 0 && parser->error == NULL)
    g_set_error_literal(&parser->error, WPL_ERROR, WPL_ERROR_DAMAGED,
                        _("Its compressed data is damaged. Copy the file again."));
  return status == Z_OK && (parser->depth == 0 || is_between_bare_events(parser)) ? -1 : offset;
}

static gboolean conclude(Parser *parser, int64_t broken_at, GError **error) {
  if (parser->error != NULL) {
    g_propagate_error(error, parser->error);
    return FALSE;
  }
  g_autofree char *offset = g_strdup_printf("%" G_GINT64_FORMAT, broken_at);
  if (parser->n_events == 0 && broken_at >= 0) {
    g_set_error(error, WPL_ERROR, parser->has_event_list ? WPL_ERROR_DAMAGED : WPL_ERROR_UNKNOWN_FORMAT,
                _("It is not valid JSON at byte %s, before any trace event."), offset);
    return FALSE;
  }
  if (parser->n_events == 0 && !parser->has_event_list) {
    g_set_error_literal(error, WPL_ERROR, WPL_ERROR_UNKNOWN_FORMAT,
                        _("It is JSON, but not a Chrome or PyTorch trace: it has no “traceEvents”."));
    return FALSE;
  }
  parser->handlers->file(&parser->fields, parser->user_data);
  if (broken_at >= 0) {
    wpl_writer_info(parser->importer->writer)->cut_short = TRUE;
    wpl_writer_warn(parser->importer->writer,
                    _("The JSON breaks off at byte %s. Only the events before that were read."), offset);
  }
  return TRUE;
}

gboolean wpl_chrome_read_records(WplImporter *importer, const WplRecordHandlers *handlers, gpointer user_data,
                                 GError **error) {
  struct stat status;
  gzFile file = stat(importer->path, &status) == 0 ? gzopen(importer->path, "rbe") : NULL;
  if (file == NULL) {
    g_set_error_literal(error, WPL_ERROR, WPL_ERROR_FAILED, g_strerror(errno));
    return FALSE;
  }
  gzbuffer(file, CHUNK_BYTES / 8);

  Parser parser = {importer, handlers, user_data, .places = {AT_START}, .member = &unknown_member};
  for (WplField field = 0; field < WPL_N_FIELDS; field++)
    parser.fields.texts[field] = g_string_new(NULL);
  start_yajl(&parser);

  gboolean succeeded = conclude(&parser, feed(&parser, file, MAX(1, status.st_size)), error);

  yajl_free(parser.yajl);
  for (WplField field = 0; field < WPL_N_FIELDS; field++)
    g_string_free(parser.fields.texts[field], TRUE);
  gzclose(file);
  return succeeded;
}
