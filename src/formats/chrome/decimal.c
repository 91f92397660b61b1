#include "formats/chrome/records.h"

#define LIMIT (INT64_C(1) << 62)
#define MAX_EXPONENT 10000000

static const char *skip_digits(const char *at) {
  while (*at >= '0' && *at <= '9')
    at++;
  return at;
}

gboolean wpl_parse_decimal(const char *text, int scale, int64_t *value) {
  gboolean negative = text[0] == '-';
  const char *digits = text + negative;
  const char *point = skip_digits(digits);
  const char *end = *point == '.' ? skip_digits(point + 1) : point;
  if (point == digits)
    return FALSE;

  int64_t wanted = point - digits + scale; /* digits before the result's own point */
  const char *rest = end;
  if (*end == 'e' || *end == 'E') {
    int64_t exponent = g_ascii_strtoll(end + 1, (char **)&rest, 10);
    wanted += CLAMP(exponent, -MAX_EXPONENT, MAX_EXPONENT);
  }
  if (*rest != '\0')
    return FALSE;

  int64_t result = 0;
  const char *at = digits;
  for (; wanted > 0 && (at < end || result != 0); wanted--) {
    at += at == point && at < end;
    if (result >= LIMIT / 10)
      return FALSE;
    result = result * 10 + (at < end ? *at++ - '0' : 0);
  }
  at += at == point && at < end;
  result += wanted == 0 && at < end && *at >= '5';
  *value = negative ? -result : result;
  return TRUE;
}

int64_t wpl_fields_number(const WplFields *fields, WplField field) {
  int64_t value = 0;
  if (wpl_fields_have(fields, field))
    wpl_parse_decimal(fields->texts[field]->str, 0, &value);
  return value;
}
