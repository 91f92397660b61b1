#include "formats/html/markup.h"

void wpl_html(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  fputs(markup, stream);
}
