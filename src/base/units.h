/* Quantities as people read and type them. Formatting follows the locale; parsing does not. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Returned by value, so that `wpl_format_time(ns).text` can be an argument with nothing to free. */
typedef struct {
  char text[48];
} WplQuantity;

WplQuantity wpl_format_time(int64_t ns);         /* three digits: "1.52 ms" */
WplQuantity wpl_format_bytes(int64_t bytes);     /* powers of 1000: "6.22 MB" */
WplQuantity wpl_format_count(int64_t count);     /* digits grouped as the locale does */
WplQuantity wpl_format_percent(double fraction); /* 0.413 is "41 %"; 0.004 is "0.4 %" */
WplQuantity wpl_format_throughput(int64_t bytes, int64_t ns);

/* Reads "12.5ms", "3 s", "40us", "40µs", "7ns" or "2min". Fails with WPL_ERROR_USAGE. */
gboolean wpl_parse_time(const char *text, int64_t *ns, GError **error);
