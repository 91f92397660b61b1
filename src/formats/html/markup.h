/* Writes HTML. The format is markup; every argument is escaped, so a name stays text. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* For numbers in attributes use integers: %f would follow the locale. */
void wpl_html(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);
