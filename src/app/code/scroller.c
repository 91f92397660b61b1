#include "app/code/scroller.h"

#define CONTEXT_PIXELS 50

struct WplScroller {
  GtkTextView *view;
  GtkAdjustment *down;
  WplLineRun wanted;
  guint tick, laying_out;
  gboolean is_under_way;
  uint32_t top_line;
  double end, end_before; /* the largest scroll position, now and before the last change */
};

static GtkTextIter start_of(WplScroller *self, uint32_t line) {
  GtkTextIter iter;
  gtk_text_buffer_get_iter_at_line(gtk_text_view_get_buffer(self->view), &iter,
                                   (int)CLAMP(line, 1, G_MAXINT) - 1);
  return iter;
}

/* `y` is where the line starts, from the top of the view. 0 for a line that is not laid out. */
static int height_of(WplScroller *self, uint32_t line, int *y) {
  GtkTextIter iter = start_of(self, line);
  int height = 0;
  gtk_text_view_get_line_yrange(self->view, &iter, y, &height);
  gtk_text_view_buffer_to_window_coords(self->view, GTK_TEXT_WINDOW_WIDGET, 0, *y, NULL, y);
  return height;
}

static void put_at_top(WplScroller *self, uint32_t line) {
  int y = 0;
  height_of(self, line, &y);
  gtk_adjustment_set_value(self->down, line <= 1 ? 0 : gtk_adjustment_get_value(self->down) + y);
}

/* Scrolling to a mark lays out the lines around it, but only once some line has changed. Inside a frame, that
 * would come too late for the scroll bars. */
static gboolean lay_out_wanted_lines(gpointer data) {
  WplScroller *self = data;
  self->laying_out = 0;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
  GtkTextIter start = start_of(self, self->wanted.first);
  GtkTextMark *mark = gtk_text_buffer_create_mark(buffer, NULL, &start, TRUE);
  gtk_text_view_scroll_to_mark(self->view, mark, 0, TRUE, 1, 0);
  gtk_text_buffer_delete_mark(buffer, mark);

  GtkTextIter before = start_of(self, self->wanted.first - 1), after = start_of(self, self->wanted.first + 1);
  GtkTextTag *tag = gtk_text_buffer_create_tag(buffer, NULL, "rise", 0, NULL);
  gtk_text_buffer_apply_tag(buffer, tag, &before, &after);
  gtk_text_tag_table_remove(gtk_text_buffer_get_tag_table(buffer), tag);
  return G_SOURCE_REMOVE;
}

/* The line to have at the top of a view of this height; 0 if any that it would show is not laid out. */
static uint32_t choose_top_line(WplScroller *self, int height) {
  uint32_t count = gtk_text_buffer_get_line_count(gtk_text_view_get_buffer(self->view));
  uint32_t first = MIN(self->wanted.first, count);
  int spare = height, y = 0;
  for (uint32_t line = first, below = 0; line <= count && (int)below < height; line++) {
    int own = height_of(self, line, &y);
    if (own == 0)
      return 0;
    below += own;
    spare -= line <= self->wanted.last ? own : 0;
  }
  /* Lines that do not fit anyway get a row above them. */
  int context = spare > 0 ? MIN(spare / 2, MAX(CONTEXT_PIXELS, spare / 3)) : CONTEXT_PIXELS / 2;
  for (; first > 1; first--) {
    int own = height_of(self, first - 1, &y);
    if (own == 0)
      return 0;
    context -= own;
    if (context < 0)
      break;
  }
  return first;
}

/* FALSE if it must be tried again in the next frame. */
static gboolean try_to_reveal(WplScroller *self) {
  int height = gtk_widget_get_height(GTK_WIDGET(self->view)), top = 0, last_top = 0;
  if (height == 0 || height_of(self, 1, &top) == 0)
    return height == 0 && gtk_widget_get_width(GTK_WIDGET(self->view)) > 0;
  int last_height = height_of(self, self->wanted.last, &last_top);
  height_of(self, self->wanted.first, &top);
  if (!self->is_under_way && last_height > 0 && top >= 0 && last_top + last_height <= height)
    return TRUE;

  uint32_t first = choose_top_line(self, height);
  self->is_under_way = first == 0;
  if (self->is_under_way) {
    if (self->laying_out == 0)
      self->laying_out = g_idle_add_full(G_PRIORITY_HIGH_IDLE, lay_out_wanted_lines, self, NULL);
    return FALSE;
  }
  self->top_line = 0;
  put_at_top(self, first);
  return TRUE;
}

static gboolean on_tick(GtkWidget *view, GdkFrameClock *clock, gpointer data) {
  WplScroller *self = data;
  if (self->wanted.first != 0 && gtk_widget_get_mapped(view)) {
    if (!try_to_reveal(self))
      return G_SOURCE_CONTINUE;
    self->wanted = (WplLineRun){0};
  }
  self->tick = 0;
  return G_SOURCE_REMOVE;
}

static void start(WplScroller *self) {
  if (self->wanted.first != 0 && self->tick == 0)
    self->tick = gtk_widget_add_tick_callback(GTK_WIDGET(self->view), on_tick, self, NULL);
}

void wpl_scroller_reveal(WplScroller *self, WplLineRun lines) {
  self->wanted = lines;
  self->top_line = lines.first != 0 ? self->top_line : 0;
  start(self);
}

/* As lines above the view gain height, GTK moves the scroll position down before it makes room for that.
 * Near the end of what is laid out, the position is cut short and the view slips back into those lines. */
static void on_scrolled(WplScroller *self) {
  GdkRectangle visible;
  GtkTextIter iter;
  gtk_text_view_get_visible_rect(self->view, &visible);
  gtk_text_view_get_line_at_y(self->view, &iter, visible.y, NULL);
  uint32_t line = gtk_text_iter_get_line(&iter) + 1;
  uint32_t before = self->top_line;
  self->top_line = line;
  if (line < before && self->end_before < self->end &&
      gtk_adjustment_get_value(self->down) == self->end_before)
    put_at_top(self, before);
}

static void on_room_made(WplScroller *self) {
  self->end_before = self->end;
  self->end = gtk_adjustment_get_upper(self->down) - gtk_adjustment_get_page_size(self->down);
}

static void follow_adjustment(WplScroller *self, GtkAdjustment *adjustment) {
  if (self->down != NULL)
    g_signal_handlers_disconnect_by_data(self->down, self);
  g_set_object(&self->down, adjustment);
  if (adjustment == NULL)
    return;
  g_signal_connect_data(adjustment, "value-changed", G_CALLBACK(on_scrolled), self, NULL,
                        G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_swapped(adjustment, "changed", G_CALLBACK(on_room_made), self);
}

static void on_map(WplScroller *self) {
  follow_adjustment(self, gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view)));
  start(self);
}

WplScroller *wpl_scroller_new(GtkTextView *view) {
  WplScroller *self = g_new0(WplScroller, 1);
  self->view = view;
  g_signal_connect_swapped(view, "map", G_CALLBACK(on_map), self);
  return self;
}

void wpl_scroller_free(WplScroller *self) {
  follow_adjustment(self, NULL);
  g_signal_handlers_disconnect_by_data(self->view, self);
  if (self->tick != 0)
    gtk_widget_remove_tick_callback(GTK_WIDGET(self->view), self->tick);
  g_clear_handle_id(&self->laying_out, g_source_remove);
  g_free(self);
}
