#include "gui/window/support.h"

#include "app/settings.h"
#include "app/timeline/timeline.h"
#include "base/paths.h"

#include <math.h>

typedef struct {
  WplSketch sketch;
  WplId launch, site;
  int64_t start;
} Teller;

static void add(Teller *teller, WplLabel label, int start, int end, int64_t value) {
  wpl_sketch_add(&teller->sketch, label, teller->start + start * US, teller->start + end * US, value);
}

static void launch(Teller *teller, const char *name, int at, int duration) {
  wpl_sketch_call(&teller->sketch, "cudaLaunchKernel", teller->start + at * US,
                  teller->start + (at + 10) * US);
  add(teller, (WplLabel){name, .kind = WPL_KIND_KERNEL, .launch = teller->launch}, at + 20,
      at + 20 + duration, 0);
}

static void add_run(Teller *teller, gboolean fixed) {
  int end = fixed ? 2000 : 4000;
  wpl_writer_add(teller->sketch.writer, WPL_TABLE_RUNS,
                 &(WplRunMark){"work", teller->start, teller->start + end * US});
  add(teller, (WplLabel){"work", .kind = WPL_KIND_FUNCTION}, 0, end, 0);
  wpl_sketch_call(&teller->sketch, "cudaMemcpyAsync", teller->start + 100 * US, teller->start + 140 * US);
  add(teller,
      wpl_label_of_copy(WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PINNED, WPL_MEMORY_DEVICE, WPL_LABEL_ASYNC), 150,
      450, 6000000);
  launch(teller, fixed ? "soften(float*)" : "blur(float*)", 500, 100);
  launch(teller, fixed ? "soften(float*)" : "blur(float*)", 700, 120);
  launch(teller, "<b>sum</b>", 900, 30);
  if (fixed)
    launch(teller, "count_bins(int*)", 960, 1000);
  else
    add(teller, (WplLabel){"count_loop_0", .kind = WPL_KIND_LOOP, .site = teller->site}, 1500, 3900, 2073600);
}

static WplId add_site(WplWriter *writer, const char *path, WplSite site) {
  site.source = wpl_writer_add(writer, WPL_TABLE_SOURCES, &(WplSource){path});
  g_autoptr(GBytes) text = g_bytes_new_take(g_strnfill(100, '\n'), 100);
  wpl_writer_set_source_text(writer, site.source, text);
  return wpl_writer_add(writer, WPL_TABLE_SITES, &site);
}

const char *wpl_story_write(WplStory story) {
  const char *path = wpl_scratch_path(story.file);
  Teller teller = {wpl_sketch_at(path)};
  WplWriter *writer = teller.sketch.writer;
  wpl_writer_info(writer)->command = story.command;
  if (story.warning != NULL)
    wpl_writer_warn(writer, "%s", story.warning);
  WplId origin = add_site(writer, "work.m", (WplSite){.line = 31});
  teller.site = add_site(
      writer, "work.cu",
      (WplSite){.variable = "count", .line = 88, .origin = origin, .dependency = WPL_DEPENDENCY_SCATTER});
  teller.launch = wpl_writer_add(writer, WPL_TABLE_LAUNCHES,
                                 &(WplLaunch){8100, 1, 1, 250, 1, 1, 32, .device = teller.sketch.device});
  wpl_writer_add(writer, WPL_TABLE_METRICS,
                 &(WplMetrics){story.fixed ? "soften(float*)" : "blur(float*)", teller.launch, 100000,
                               .compute_pct = 66, .memory_pct = story.fixed ? 45 : 31, .tensor_pct = NAN,
                               .instructions = 1e6, .dram_read_bytes = 1e8, .fp32_operations = 2e8,
                               .peak_fp32_per_s = 6e13, .peak_fp64_per_s = 3e13,
                               .peak_dram_bytes_per_s = 4e12});
  for (int run = 0; run < story.n_runs; run++, teller.start += RUN_PERIOD)
    add_run(&teller, story.fixed);
  wpl_session_unref(wpl_sketch_finish(&teller.sketch));
  return path;
}

char *wpl_gui_sample_path(const char *name) {
  g_autofree char *file = g_strconcat("samples/", name, ".warpline", NULL);
  return wpl_path_of_data(file);
}

GtkWindow *wpl_gui_open_sample(const char *name) {
  g_autofree char *path = wpl_gui_sample_path(name);
  GtkWindow *window = wpl_gui_open(path);
  g_assert_nonnull(wpl_gui_model(window));
  return window;
}

static gboolean shows(gpointer root, const char *part) {
  g_autofree char *text = wpl_gui_text(root);
  return strstr(text, part) != NULL;
}

void wpl_gui_expect(gpointer root, const char *part) {
  g_assert_nonnull(root);
  for (gint64 began = g_get_monotonic_time(); !shows(root, part);) {
    g_autofree char *text = wpl_gui_text(root);
    g_autofree char *wish = g_strdup_printf("“%s” is in “%s”", part, text);
    wpl_gui_iterate(began, G_STRLOC, wish);
  }
}

void wpl_gui_expect_no(gpointer root, const char *part) {
  wpl_gui_settle();
  if (shows(root, part))
    g_error("“%s” is still shown", part);
}

const char *wpl_selected_name(WplModel *model) {
  const WplEvent *event = wpl_model_get_selection(model);
  return wpl_session_label(wpl_model_get_session(model), event != NULL ? event->label : 0)->name;
}

static void note_text(GObject *clipboard, GAsyncResult *result, gpointer text) {
  g_autoptr(GError) error = NULL;
  *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, &error);
  g_assert_no_error(error);
}

char *wpl_gui_clipboard(void) {
  char *text = NULL;
  gdk_clipboard_read_text_async(gdk_display_get_clipboard(gdk_display_get_default()), NULL, note_text, &text);
  wpl_gui_wait_until(text != NULL);
  return text;
}

GtkWidget *wpl_gui_open_tab(GtkWindow *window, const char *title, const char *type_name) {
  wpl_gui_click_label(wpl_gui_find_named(window, "tabs_box"), title);
  return wpl_gui_find(window, g_type_from_name(type_name));
}

void wpl_gui_select_named(WplModel *model, const char *name) {
  WplSession *session = wpl_model_get_session(model);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){.range = WPL_ALL_TIME}, NULL);
  const WplEvent *event = wpl_cursor_next(cursor);
  while (!g_str_equal(wpl_session_label(session, event->label)->name, name))
    event = wpl_cursor_next(cursor);
  wpl_model_select(model, event);
  wpl_gui_settle();
}

WplEvent wpl_longest_event(WplModel *model, WplKind kind, const char *part) {
  WplSession *session = wpl_model_get_session(model);
  WplQuery query = wpl_focus_query(wpl_model_get_run_focus(model), WPL_KINDS(kind));
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, NULL);
  WplEvent longest = {0};
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;)
    if (wpl_event_duration(event) > wpl_event_duration(&longest) &&
        strstr(wpl_session_label(session, event->label)->name, part) != NULL)
      longest = *event;
  g_assert_cmpuint(longest.lane, !=, 0);
  return longest;
}

GtkWidget *wpl_gui_locate(GtkWindow *window, const WplEvent *event, double *x, double *y) {
  WplTimeline *timeline = wpl_gui_find(window, WPL_TYPE_TIMELINE);
  WplAxis axis = wpl_timeline_get_axis(timeline);
  WplLanePlace place = wpl_layout_place_event(wpl_timeline_get_layout(timeline), event);
  g_assert_nonnull(place.row);
  *x = wpl_axis_x(&axis, event->start + wpl_event_duration(event) / 2);
  *y = (place.top + place.bottom) / 2;
  return GTK_WIDGET(timeline);
}

void wpl_gui_choose_file(const char *path) {
  g_autoptr(GtkWindow) chooser = g_object_ref(wpl_gui_dialog(GTK_TYPE_FILE_CHOOSER_DIALOG));
  if (gtk_file_chooser_get_action(GTK_FILE_CHOOSER(chooser)) != GTK_FILE_CHOOSER_ACTION_SAVE)
    wpl_gui_key("ctrl+l");
  /* Pasted, since the entry completes what is typed, at a pace of its own. */
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(chooser)), path);
  wpl_gui_key("ctrl+a ctrl+v");
  wpl_gui_wait_until(gtk_widget_is_sensitive(gtk_window_get_default_widget(chooser)));
  wpl_gui_key("Return");
  wpl_gui_wait_until(!gtk_widget_get_mapped(GTK_WIDGET(chooser)));
}

/* A search also fails when some other window goes while it looks. */
static gboolean try_to_activate(const char *pattern) {
  g_auto(WplOutcome) outcome =
      wpl_run("xdotool", "search", "--onlyvisible", "--name", pattern, "windowactivate", "--sync");
  return outcome.status == 0;
}

void wpl_gui_activate_foreign(const char *pattern) {
  wpl_gui_wait_until(try_to_activate(pattern));
}

void wpl_gui_resize(GtkWindow *window, int width, int height) {
  GdkSurface *surface = gtk_native_get_surface(GTK_NATIVE(window));
  int scale = gdk_surface_get_scale_factor(surface);
  wpl_gui_xdotool("getactivewindow windowsize %d %d", width * scale, height * scale);
  wpl_gui_wait_until(gdk_surface_get_width(surface) == width && gdk_surface_get_height(surface) == height);
  wpl_gui_settle();
}

void wpl_gui_finish(GtkWindow *window) {
  WplModel *model = NULL;
  g_set_weak_pointer(&model, wpl_gui_model(window));
  gtk_window_close(window);
  wpl_gui_settle();
  wpl_gui_wait_until(model == NULL);

  g_autoptr(GSettingsSchema) schema = NULL;
  g_object_get(wpl_settings(), "settings-schema", &schema, NULL);
  g_auto(GStrv) keys = g_settings_schema_list_keys(schema);
  for (char **key = keys; *key != NULL; key++)
    g_settings_reset(wpl_settings(), *key);
}
