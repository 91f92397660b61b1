/* Writes JSON to a stream. `key` is NULL inside arrays and at the top. Numbers never follow the locale. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

typedef struct WplJson WplJson;

WplJson *wpl_json_new(FILE *stream, gboolean indented);
void wpl_json_free(WplJson *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplJson, wpl_json_free)

void wpl_json_begin_object(WplJson *json, const char *key);
void wpl_json_end_object(WplJson *json);
void wpl_json_begin_array(WplJson *json, const char *key);
void wpl_json_end_array(WplJson *json);

void wpl_json_null(WplJson *json, const char *key);
void wpl_json_boolean(WplJson *json, const char *key, gboolean value);
void wpl_json_integer(WplJson *json, const char *key, int64_t value);
void wpl_json_integer_if(WplJson *json, const char *key, int64_t value, gboolean is_known); /* else null */
void wpl_json_double(WplJson *json, const char *key, double value);      /* null unless finite */
void wpl_json_string(WplJson *json, const char *key, const char *value); /* null for NULL */
/* A number already written out, for values that a double cannot hold. */
void wpl_json_number(WplJson *json, const char *key, const char *digits);
