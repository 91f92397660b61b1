#include "app/record/output-view.h"

#include <glib/gi18n.h>

#define MOST_LINES 2000
#define LONGEST_LINE 2000
#define MOST_WAITING_BYTES 65536
#define FLUSH_INTERVAL_MS 100

typedef enum {
  IN_TEXT,
  AFTER_RETURN,
  AFTER_ESCAPE,
  IN_SEQUENCE, /* a colour or cursor movement, which is dropped */
} State;

struct _WplOutputView {
  AdwBin parent_instance;
  GtkTextView *view;
  GtkTextMark *end;
  GString *waiting; /* whole lines that are not yet shown */
  GString *line;    /* the last line, which a carriage return may still overwrite */
  State state;
  guint flush_source;
};

G_DEFINE_FINAL_TYPE(WplOutputView, wpl_output_view, ADW_TYPE_BIN)

static void end_line(WplOutputView *self) {
  g_string_append_c(g_string_append(self->waiting, self->line->str), '\n');
  g_string_truncate(self->line, 0);
}

static State take_byte(WplOutputView *self, guchar byte) {
  if (self->state == AFTER_ESCAPE)
    return byte == '[' ? IN_SEQUENCE : IN_TEXT;
  if (self->state == IN_SEQUENCE)
    return byte < '@' && byte != '\n' ? IN_SEQUENCE : IN_TEXT;
  if (byte == '\r')
    return AFTER_RETURN;
  if (byte == '\n' ||
      (self->line->len >= LONGEST_LINE && (byte < 0x80 || self->line->len >= 2 * LONGEST_LINE)))
    end_line(self);
  if (self->state == AFTER_RETURN)
    g_string_truncate(self->line, 0);
  if (byte >= ' ' || byte == '\t')
    g_string_append_c(self->line, (char)byte);
  return byte == '\033' ? AFTER_ESCAPE : IN_TEXT;
}

static gboolean flush(gpointer data) {
  WplOutputView *self = data;
  self->flush_source = 0;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
  gboolean following = !gtk_widget_has_focus(GTK_WIDGET(self->view)) ||
                       gtk_adjustment_get_value(scroll) + 2 * gtk_adjustment_get_page_size(scroll) >=
                           gtk_adjustment_get_upper(scroll);
  GtkTextIter start, end;
  gtk_text_buffer_get_iter_at_line(buffer, &start, gtk_text_buffer_get_line_count(buffer) - 1);
  gtk_text_buffer_get_end_iter(buffer, &end);
  gtk_text_buffer_delete(buffer, &start, &end);
  g_autofree char *text = g_utf8_make_valid(g_string_append(self->waiting, self->line->str)->str, -1);
  gtk_text_buffer_insert(buffer, &end, text, -1);
  g_string_truncate(self->waiting, 0);

  gtk_text_buffer_get_start_iter(buffer, &start);
  gtk_text_buffer_get_iter_at_line(buffer, &end, MAX(gtk_text_buffer_get_line_count(buffer) - MOST_LINES, 0));
  gtk_text_buffer_delete(buffer, &start, &end);
  if (following)
    gtk_text_view_scroll_mark_onscreen(self->view, self->end);
  return G_SOURCE_REMOVE;
}

void wpl_output_view_append(WplOutputView *self, GBytes *bytes) {
  gsize length;
  const guchar *data = g_bytes_get_data(bytes, &length);
  for (gsize i = 0; i < length; i++)
    self->state = take_byte(self, data[i]);
  if (self->waiting->len > 2 * MOST_WAITING_BYTES) {
    const char *kept = strchr(self->waiting->str + self->waiting->len - MOST_WAITING_BYTES, '\n');
    g_string_prepend(g_string_erase(self->waiting, 0, kept - self->waiting->str), "…");
  }
  if (self->flush_source == 0)
    self->flush_source = g_timeout_add(FLUSH_INTERVAL_MS, flush, self);
}

void wpl_output_view_clear(WplOutputView *self) {
  gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->view), "", 0);
  g_string_truncate(self->waiting, 0);
  g_string_truncate(self->line, 0);
  self->state = IN_TEXT;
}

static void wpl_output_view_dispose(GObject *object) {
  g_clear_handle_id(&WPL_OUTPUT_VIEW(object)->flush_source, g_source_remove);
  G_OBJECT_CLASS(wpl_output_view_parent_class)->dispose(object);
}

static void wpl_output_view_finalize(GObject *object) {
  g_string_free(WPL_OUTPUT_VIEW(object)->waiting, TRUE);
  g_string_free(WPL_OUTPUT_VIEW(object)->line, TRUE);
  G_OBJECT_CLASS(wpl_output_view_parent_class)->finalize(object);
}

static void wpl_output_view_class_init(WplOutputViewClass *class) {
  G_OBJECT_CLASS(class)->dispose = wpl_output_view_dispose;
  G_OBJECT_CLASS(class)->finalize = wpl_output_view_finalize;
}

static void wpl_output_view_init(WplOutputView *self) {
  self->waiting = g_string_new(NULL);
  self->line = g_string_new(NULL);
  self->view = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE, "monospace", TRUE,
                            "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin", 12, "right-margin", 12,
                            "top-margin", 10, "bottom-margin", 10, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Program output"), -1);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
  gtk_text_buffer_set_enable_undo(buffer, FALSE);
  GtkTextIter end;
  gtk_text_buffer_get_end_iter(buffer, &end);
  self->end = gtk_text_buffer_create_mark(buffer, NULL, &end, FALSE);
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
  gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
}
