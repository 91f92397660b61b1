#include "base/units.h"

#include "base/error.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* `units` are steps of 1000 and end with NULL. The smallest is never split. */
static WplQuantity format_scaled(double value, const char *const *units) {
  size_t step = 0;
  for (; fabs(value) >= 999.5 && units[step + 1] != NULL; step++)
    value /= 1000;
  int decimals = step == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
  WplQuantity quantity;
  g_snprintf(quantity.text, sizeof quantity.text, "%.*f %s", decimals, value, units[step]);
  return quantity;
}

WplQuantity wpl_format_time(int64_t ns) {
  return format_scaled((double)ns, (const char *const[]){"ns", "µs", "ms", "s", NULL});
}

WplQuantity wpl_format_bytes(int64_t bytes) {
  return format_scaled((double)bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

WplQuantity wpl_format_throughput(int64_t bytes, int64_t ns) {
  double per_second = ns > 0 ? (double)bytes * 1e9 / (double)ns : 0;
  return format_scaled(per_second, (const char *const[]){"B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL});
}

WplQuantity wpl_format_count(int64_t count) {
  WplQuantity quantity;
  g_snprintf(quantity.text, sizeof quantity.text, "%'" PRId64, count);
  return quantity;
}

WplQuantity wpl_format_percent(double fraction) {
  double percent = fraction * 100;
  WplQuantity quantity;
  g_snprintf(quantity.text, sizeof quantity.text, "%.*f %%", percent != 0 && fabs(percent) < 9.95, percent);
  return quantity;
}

gboolean wpl_parse_time(const char *text, int64_t *ns, GError **error) {
  static const struct {
    const char *name;
    double ns;
  } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}};

  char *unit;
  double number = g_ascii_strtod(text, &unit);
  gboolean has_number = unit != text && number >= 0;
  unit += strspn(unit, " ");
  for (size_t i = 0; has_number && i < G_N_ELEMENTS(units); i++) {
    gboolean bare_zero = number == 0 && *unit == '\0';
    if ((bare_zero || g_str_equal(unit, units[i].name)) && number * units[i].ns < 0x1p62) {
      *ns = llround(number * units[i].ns);
      return TRUE;
    }
  }
  g_set_error(error, WPL_ERROR, WPL_ERROR_USAGE,
              _("“%s” is not a time. Write a number and a unit, such as 12.5ms, 40us or 3s."), text);
  return FALSE;
}
