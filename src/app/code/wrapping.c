#include "app/code/wrapping.h"

#define COLUMN_PIXELS 7 /* roughly; rows need not line up with columns */
#define HANG_COLUMNS 3
#define MOST_COLUMNS 11
/* Shorter lines hardly ever wrap, and a tag for each would slow a long file down. */
#define LEAST_HUNG_BYTES 24

static GtkTextTag *find_tag(GtkTextBuffer *buffer, const char *name) {
  return gtk_text_tag_table_lookup(gtk_text_buffer_get_tag_table(buffer), name);
}

static GtkTextTag *hanging_tag(GtkTextBuffer *buffer, const char *line, int tab_width) {
  int columns = HANG_COLUMNS;
  for (; (*line == ' ' || *line == '\t') && columns < MOST_COLUMNS; line++)
    columns = MIN(MOST_COLUMNS, columns + (*line == '\t' ? tab_width : 1));
  char name[16];
  g_snprintf(name, sizeof name, "hang %d", columns);
  return find_tag(buffer, name)
             ?: gtk_text_buffer_create_tag(buffer, name, "indent", -columns * COLUMN_PIXELS, NULL);
}

/* A hyphen where a long name is broken would read as a minus. */
static GtkTextTag *unhyphenated_tag(GtkTextBuffer *buffer) {
  return find_tag(buffer, "plain")
             ?: gtk_text_buffer_create_tag(buffer, "plain", "insert-hyphens", FALSE, NULL);
}

void wpl_wrapping_append(GtkTextBuffer *buffer, const char *text, size_t length, int tab_width) {
  int number = gtk_text_buffer_get_line_count(buffer) - 1;
  GtkTextIter from, to;
  gtk_text_buffer_get_end_iter(buffer, &to);
  gtk_text_buffer_insert_with_tags(buffer, &to, text, (int)length, unhyphenated_tag(buffer), NULL);
  for (const char *line = text, *end; line < text + length; line = end + 1, number++) {
    end = memchr(line, '\n', text + length - line) ?: text + length;
    if (end - line < LEAST_HUNG_BYTES)
      continue;
    gtk_text_buffer_get_iter_at_line(buffer, &from, number);
    gtk_text_buffer_get_iter_at_line(buffer, &to, number + 1);
    gtk_text_buffer_apply_tag(buffer, hanging_tag(buffer, line, tab_width), &from, &to);
  }
}

void wpl_wrapping_keep_room(GtkTextBuffer *buffer, uint32_t line, int width, int height) {
  if (line == 0 || line > (uint32_t)gtk_text_buffer_get_line_count(buffer))
    return;
  GtkTextIter end;
  if (gtk_text_buffer_get_iter_at_line(buffer, &end, (int)line))
    gtk_text_iter_backward_char(&end);
  GtkTextIter last = end;
  GdkPaintable *kept = gtk_text_iter_backward_char(&last) ? gtk_text_iter_get_paintable(&last) : NULL;
  if (kept != NULL && gdk_paintable_get_intrinsic_width(kept) >= width)
    return;
  if (kept != NULL)
    gtk_text_buffer_delete(buffer, &last, &end);
  g_autoptr(GdkPaintable) blank = gdk_paintable_new_empty(width, height);
  gtk_text_buffer_insert_paintable(buffer, &end, blank);
}
