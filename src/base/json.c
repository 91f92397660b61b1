#include "base/json.h"

#include <math.h>
#include <yajl/yajl_gen.h>

struct WplJson {
  yajl_gen generator;
};

/* yajl leaves U+0080 to U+009F as they are, but terminals obey them. It never splits a character. */
static void print(void *stream, const char *text, size_t length) {
  size_t done = 0;
  for (size_t at = 0; at + 1 < length; at++) {
    if ((guchar)text[at] != 0xc2 || (guchar)text[at + 1] >= 0xa0)
      continue;
    fwrite_unlocked(text + done, 1, at - done, stream);
    fprintf(stream, "\\u%04X", (guchar)text[++at]);
    done = at + 1;
  }
  fwrite_unlocked(text + done, 1, length - done, stream);
}

WplJson *wpl_json_new(FILE *stream, gboolean indented) {
  WplJson *json = g_new(WplJson, 1);
  json->generator = yajl_gen_alloc(NULL);
  yajl_gen_config(json->generator, yajl_gen_print_callback, print, stream);
  yajl_gen_config(json->generator, yajl_gen_beautify, indented);
  yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
  return json;
}

void wpl_json_free(WplJson *json) {
  yajl_gen_free(json->generator);
  g_free(json);
}

static yajl_gen after_key(WplJson *json, const char *key) {
  if (key != NULL)
    yajl_gen_string(json->generator, (const unsigned char *)key, strlen(key));
  return json->generator;
}

void wpl_json_begin_object(WplJson *json, const char *key) {
  yajl_gen_map_open(after_key(json, key));
}

void wpl_json_end_object(WplJson *json) {
  yajl_gen_map_close(json->generator);
}

void wpl_json_begin_array(WplJson *json, const char *key) {
  yajl_gen_array_open(after_key(json, key));
}

void wpl_json_end_array(WplJson *json) {
  yajl_gen_array_close(json->generator);
}

void wpl_json_null(WplJson *json, const char *key) {
  yajl_gen_null(after_key(json, key));
}

void wpl_json_boolean(WplJson *json, const char *key, gboolean value) {
  yajl_gen_bool(after_key(json, key), value);
}

void wpl_json_integer(WplJson *json, const char *key, int64_t value) {
  yajl_gen_integer(after_key(json, key), value);
}

void wpl_json_integer_if(WplJson *json, const char *key, int64_t value, gboolean is_known) {
  if (is_known)
    wpl_json_integer(json, key, value);
  else
    wpl_json_null(json, key);
}

void wpl_json_number(WplJson *json, const char *key, const char *digits) {
  yajl_gen_number(after_key(json, key), digits, strlen(digits));
}

/* yajl_gen_double would print the locale's decimal comma. */
void wpl_json_double(WplJson *json, const char *key, double value) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  if (isfinite(value))
    wpl_json_number(json, key, g_ascii_formatd(digits, sizeof digits, "%.12g", value));
  else
    wpl_json_null(json, key);
}

void wpl_json_string(WplJson *json, const char *key, const char *value) {
  if (value != NULL)
    yajl_gen_string(after_key(json, key), (const unsigned char *)value, strlen(value));
  else
    wpl_json_null(json, key);
}
