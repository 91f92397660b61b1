#include "formats/chrome/own-export.h"

#include "base/units.h"
#include "formats/chrome/members.h"
#include "formats/saved-rows.h"

#include <glib/gi18n.h>

struct WplOwnExport {
  WplImporter *importer;
  WplSavedRows *rows;
  GByteArray *text; /* of `source`, so far */
  int64_t source, n_foreign;
};

gboolean wpl_own_export_begins(const char *head) {
  const char *member = strstr(head, "\"warpline\"");
  return member != NULL && strstr(member, "\"cutShort\"") != NULL;
}

WplOwnExport *wpl_own_export_new(WplImporter *importer) {
  WplOwnExport own = {importer, wpl_saved_rows_new(importer->writer), g_byte_array_new()};
  return g_memdup2(&own, sizeof own);
}

void wpl_own_export_free(WplOwnExport *own) {
  wpl_saved_rows_free(own->rows);
  g_byte_array_unref(own->text);
  g_free(own);
}

/* Those that the export wrote for the session's sake, less their prefix. */
static size_t collect_arguments(const WplFields *fields, WplArgument *arguments) {
  size_t count = 0;
  for (const WplFieldArgument *given = fields->arguments; given < fields->arguments + fields->n_arguments;
       given++) {
    const char *key = fields->text + given->name.at;
    if (g_str_has_prefix(key, WPL_ARGUMENT_PREFIX))
      key += strlen(WPL_ARGUMENT_PREFIX);
    if (given->field == WPL_FIELD_NONE)
      arguments[count++] = (WplArgument){key, fields->text + given->value.at, TRUE};
  }
  return count;
}

static void add_row(WplOwnExport *own, const WplFields *fields) {
  WplArgument given[WPL_MAX_ARGUMENTS];
  size_t n_given = collect_arguments(fields, given);
  for (WplTable table = 0; table < WPL_TABLE_LANES; table++) {
    const WplSchema *schema = wpl_schema(table);
    if (!g_str_equal(schema->name, wpl_fields_text(fields, WPL_FIELD_CATEGORY)))
      continue;
    g_autofree const char **cells = g_new0(const char *, schema->n_columns);
    for (size_t i = 0; i < n_given; i++)
      for (size_t column = 0; column < schema->n_columns; column++)
        if (g_str_equal(given[i].key, schema->columns[column].name))
          cells[column] = given[i].value;
    wpl_saved_rows_add(own->rows, table, wpl_fields_number(fields, WPL_FIELD_ID), cells);
  }
}

static void end_source_text(WplOwnExport *own) {
  if (own->source == 0)
    return;
  g_autoptr(GBytes) text = g_byte_array_free_to_bytes(own->text);
  wpl_saved_rows_set_source_text(own->rows, own->source, text);
  own->text = g_byte_array_new();
}

static void add_source_text(WplOwnExport *own, const WplFields *fields) {
  if (wpl_fields_number(fields, WPL_FIELD_ID) != own->source)
    end_source_text(own);
  own->source = wpl_fields_number(fields, WPL_FIELD_ID);
  gsize length;
  g_autofree guchar *bytes = g_base64_decode(wpl_fields_text(fields, WPL_FIELD_VALUE), &length);
  if (own->source != 0 && own->text->len < G_MAXINT32)
    g_byte_array_append(own->text, bytes, length);
}

static uint64_t whole_number(const char *text) {
  return text != NULL ? (uint64_t)g_ascii_strtoll(text, NULL, 10) : 0;
}

static void add_edge(WplOwnExport *own, const WplFields *fields) {
  WplEdge edge = {wpl_fields_argument_number(fields, "time_ns"),
                  whole_number(wpl_fields_text(fields, WPL_FIELD_CORRELATION)),
                  whole_number(wpl_fields_argument(fields, "from")),
                  .process = wpl_fields_number(fields, WPL_FIELD_PROCESS),
                  .stream = wpl_fields_number(fields, WPL_FIELD_STREAM),
                  .from_stream = wpl_fields_argument_number(fields, "from_stream")};
  wpl_saved_rows_add_edge(own->rows, wpl_fields_text(fields, WPL_FIELD_CATEGORY), edge);
}

static void add_event(WplOwnExport *own, const WplFields *fields, int64_t time) {
  int64_t numbers[WPL_CHROME_N_NUMBERS];
  const char *text = wpl_fields_text(fields, WPL_FIELD_ROWS);
  for (int i = 0; i < WPL_CHROME_N_NUMBERS; i++)
    numbers[i] = g_ascii_strtoll(text, (char **)&text, 10);
  if (numbers[WPL_CHROME_LABEL] == 0) {
    wpl_saved_rows_set_counter(own->rows, numbers[WPL_CHROME_OWNER], time, numbers[WPL_CHROME_VALUE]);
    return;
  }
  int64_t duration = CLAMP(numbers[WPL_CHROME_DURATION], 0, WPL_MAX_DURATION);
  wpl_parse_decimal(wpl_fields_text(fields, WPL_FIELD_DURATION), WPL_MICROSECONDS, &duration);
  WplArgument arguments[WPL_MAX_ARGUMENTS];
  size_t n_arguments = collect_arguments(fields, arguments);
  WplRecord record = {time,
                      time + duration,
                      numbers[WPL_CHROME_VALUE],
                      whole_number(wpl_fields_text(fields, WPL_FIELD_CORRELATION)),
                      numbers[WPL_CHROME_LABEL],
                      numbers[WPL_CHROME_OWNER],
                      wpl_writer_add_arguments(own->importer->writer, arguments, n_arguments),
                      numbers[WPL_CHROME_STACK]};
  wpl_saved_rows_add_event(own->rows, record, numbers[WPL_CHROME_WAITING]);
}

void wpl_own_export_add(WplOwnExport *own, const WplFields *fields) {
  const char *name = wpl_fields_text(fields, WPL_FIELD_NAME);
  char phase = wpl_fields_text(fields, WPL_FIELD_PHASE)[0];
  int64_t time = 0;
  gboolean is_timed = wpl_parse_decimal(wpl_fields_text(fields, WPL_FIELD_TIME), WPL_MICROSECONDS, &time);
  if (is_timed && wpl_fields_have(fields, WPL_FIELD_ROWS))
    add_event(own, fields, time);
  else if (phase == 'M' && g_str_equal(name, WPL_CHROME_ROW))
    add_row(own, fields);
  else if (phase == 'M' && g_str_equal(name, WPL_CHROME_SOURCE_TEXT))
    add_source_text(own, fields);
  else if (phase == 'M' && g_str_equal(name, WPL_CHROME_EDGE))
    add_edge(own, fields);
  else if (strchr("Msfe", phase) == NULL)
    own->n_foreign += !g_str_equal(wpl_fields_text(fields, WPL_FIELD_CATEGORY), "warpline_run");
}

void wpl_own_export_finish(WplOwnExport *own) {
  WplWriter *writer = own->importer->writer;
  end_source_text(own);
  if (own->n_foreign == 0)
    return;
  wpl_writer_info(writer)->partly_read = TRUE;
  wpl_writer_warn_n(writer, "%s event was added to this export by another program, and was left out.",
                    "%s events were added to this export by another program, and were left out.",
                    own->n_foreign, wpl_format_count(own->n_foreign).text);
}
