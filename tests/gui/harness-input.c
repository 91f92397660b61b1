#include "gui/harness.h"

#include <gdk/x11/gdkx.h>
#include <math.h>

static void note_exit(GObject *process, GAsyncResult *result, gpointer ended) {
  g_autoptr(GError) error = NULL;
  g_subprocess_wait_check_finish(G_SUBPROCESS(process), result, &error);
  g_assert_no_error(error);
  *(gboolean *)ended = TRUE;
}

/* The window keeps running meanwhile, as it would under a person's hand. */
static void run(const char *const *argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GSubprocess) process = g_subprocess_newv(argv, G_SUBPROCESS_FLAGS_NONE, &error);
  g_assert_no_error(error);
  gboolean ended = FALSE;
  g_subprocess_wait_check_async(process, NULL, note_exit, &ended);
  wpl_gui_wait_until(ended);
  wpl_gui_settle();
}

void wpl_gui_xdotool(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *command = g_strconcat("xdotool ", words, NULL);
  g_auto(GStrv) argv = g_strsplit(command, " ", -1);
  run((const char *const *)argv);
}

typedef struct {
  int x, y;
} Pixel;

static Pixel on_screen(GtkWidget *widget, double x, double y) {
  g_assert_nonnull(widget);
  GtkNative *native = gtk_widget_get_native(widget);
  graphene_point_t point;
  gboolean placed = gtk_widget_compute_point(widget, GTK_WIDGET(native), &GRAPHENE_POINT_INIT(x, y), &point);
  g_assert_true(placed);
  double left, top;
  gtk_native_get_surface_transform(native, &left, &top);

  Display *display = gdk_x11_display_get_xdisplay(gtk_widget_get_display(widget));
  int scale = gtk_widget_get_scale_factor(widget);
  Pixel pixel;
  Window child;
  XTranslateCoordinates(display, gdk_x11_surface_get_xid(gtk_native_get_surface(native)),
                        DefaultRootWindow(display), (int)lround((point.x + left) * scale),
                        (int)lround((point.y + top) * scale), &pixel.x, &pixel.y, &child);
  return pixel;
}

void wpl_gui_point(gpointer widget, double x, double y) {
  Pixel pixel = on_screen(widget, x, y);
  wpl_gui_xdotool("mousemove %d %d", pixel.x, pixel.y);
}

/* Whether clicks make a double click must not depend on how busy the machine is, so distance decides. */
static void continue_last_click(gboolean continues) {
  g_object_set(gtk_settings_get_default(), "gtk-double-click-time", G_MAXINT, "gtk-double-click-distance",
               continues ? 5 : 0, NULL);
}

void wpl_gui_click_at(gpointer widget, double x, double y, int n_clicks) {
  Pixel pixel = on_screen(widget, x, y);
  for (int click = 0; click < n_clicks; click++) {
    continue_last_click(click > 0);
    wpl_gui_xdotool("mousemove %d %d click 1", pixel.x, pixel.y);
  }
  continue_last_click(FALSE);
}

static void scroll_into_view(GtkWidget *widget) {
  GtkWidget *scroller = gtk_widget_get_ancestor(widget, GTK_TYPE_SCROLLED_WINDOW);
  graphene_rect_t bounds;
  if (scroller == NULL || scroller == widget ||
      gtk_widget_get_native(scroller) != gtk_widget_get_native(widget) ||
      !gtk_widget_compute_bounds(widget, scroller, &bounds) ||
      (bounds.origin.y >= 0 && bounds.origin.y + bounds.size.height <= gtk_widget_get_height(scroller)))
    return;
  GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
  double top = gtk_adjustment_get_value(adjustment) + bounds.origin.y;
  gtk_adjustment_clamp_page(adjustment, top, top + bounds.size.height);
  wpl_gui_settle();
}

/* A popover follows a change of its size some frames later. */
static void follow_until_still(GtkWidget *widget) {
  Pixel aimed, now;
  do {
    aimed = on_screen(widget, 0, 0);
    wpl_gui_point(widget, gtk_widget_get_width(widget) / 2.0, gtk_widget_get_height(widget) / 2.0);
    now = on_screen(widget, 0, 0);
  } while (now.x != aimed.x || now.y != aimed.y);
}

void wpl_gui_click(gpointer widget) {
  g_assert_nonnull(widget);
  scroll_into_view(widget);
  if (GTK_IS_POPOVER(gtk_widget_get_native(widget)))
    follow_until_still(widget);
  wpl_gui_click_at(widget, gtk_widget_get_width(widget) / 2.0, gtk_widget_get_height(widget) / 2.0, 1);
}

void wpl_gui_click_label(gpointer root, const char *part) {
  wpl_gui_wait_until(wpl_gui_find_label(root, part) != NULL);
  wpl_gui_settle();
  wpl_gui_click(wpl_gui_find_label(root, part));
}

void wpl_gui_click_link(gpointer root, const char *text) {
  wpl_gui_wait_until(wpl_gui_find_label(root, text) != NULL);
  wpl_gui_settle();
  GtkLabel *label = wpl_gui_find_label(root, text);
  scroll_into_view(GTK_WIDGET(label));
  const char *whole = gtk_label_get_text(label);
  PangoRectangle letter;
  pango_layout_index_to_pos(gtk_label_get_layout(label), (int)(strstr(whole, text) - whole) + 1, &letter);
  int x, y;
  gtk_label_get_layout_offsets(label, &x, &y);
  x += PANGO_PIXELS(letter.x + letter.width / 2);
  y += PANGO_PIXELS(letter.y + letter.height / 2);
  wpl_gui_point(label, x, y);
  wpl_gui_click_at(label, x, y, 1);
}

static void hold(const char *modifier, gboolean down) {
  if (modifier != NULL)
    wpl_gui_xdotool("%s %s", down ? "keydown" : "keyup", modifier);
}

void wpl_gui_drag(gpointer widget, double x0, double y0, double x1, double y1, const char *modifier) {
  Pixel from = on_screen(widget, x0, y0), to = on_screen(widget, x1, y1);
  continue_last_click(FALSE);
  hold(modifier, TRUE);
  wpl_gui_xdotool("mousemove %d %d mousedown 1", from.x, from.y);
  wpl_gui_xdotool("mousemove %d %d", (from.x + to.x) / 2, (from.y + to.y) / 2);
  wpl_gui_xdotool("mousemove %d %d", to.x, to.y);
  wpl_gui_xdotool("mouseup 1");
  hold(modifier, FALSE);
}

void wpl_gui_wheel(gpointer widget, double x, double y, int steps_up, const char *modifier) {
  wpl_gui_point(widget, x, y);
  hold(modifier, TRUE);
  wpl_gui_xdotool("click --repeat %d --delay 1 %d", ABS(steps_up), steps_up > 0 ? 4 : 5);
  hold(modifier, FALSE);
}

void wpl_gui_key(const char *keys) {
  wpl_gui_xdotool("key %s", keys);
}

void wpl_gui_type(const char *text) {
  run((const char *const[]){"xdotool", "type", "--delay", "1", "--", text, NULL});
}

void wpl_gui_screenshot(GtkWindow *window, const char *path) {
  wpl_gui_settle();
  GtkWidget *widget = GTK_WIDGET(window);
  Pixel first = on_screen(widget, 0, 0);
  Pixel last = on_screen(widget, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
  g_autofree char *area =
      g_strdup_printf("%dx%d+%d+%d", last.x - first.x, last.y - first.y, first.x, first.y);
  run((const char *const[]){"import", "-silent", "-window", "root", "-crop", area, "+repage", "-strip", path,
                            NULL});
}
