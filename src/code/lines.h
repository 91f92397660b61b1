/* The text of a file of code, by line. Lines count from 1 and end in LF or CRLF, as they do for compilers. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define WPL_MAX_SOURCE_BYTES (64 << 20)

/* Reads a regular file of at most WPL_MAX_SOURCE_BYTES. Never waits on a pipe or a device. */
GBytes *wpl_source_read(const char *path, GError **error);
char *wpl_source_digest(GBytes *text);

typedef struct WplLines WplLines;

/* Takes any bytes. What is not UTF-8 becomes U+FFFD. O(bytes). */
WplLines *wpl_lines_new(GBytes *text);
void wpl_lines_free(WplLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplLines, wpl_lines_free)

uint32_t wpl_lines_count(const WplLines *lines);
/* Without its line end; "" for a line that is not there. */
const char *wpl_lines_get(const WplLines *lines, uint32_t line);
/* The same from its first character that is not a space. */
const char *wpl_lines_get_trimmed(const WplLines *lines, uint32_t line);

/* The last line of the block that `line` opens, going by indentation, with its closing `end` or brace.
 * It is `line` itself where nothing deeper follows. */
uint32_t wpl_lines_block_end(const WplLines *lines, uint32_t line);
/* Whether the line starts with `word` as a whole word. */
gboolean wpl_lines_start_with(const WplLines *lines, uint32_t line, const char *word);
gboolean wpl_lines_open_loop(const WplLines *lines, uint32_t line);
