#include "app/banner.h"
#include "app/welcome.h"
#include "app/window.h"
#include "base/paths.h"
#include "gui/window/support.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

static const char *story;

static void expect_title(GtkWindow *window, const char *title) {
  wpl_gui_wait_until(g_str_equal(gtk_window_get_title(window), title));
  wpl_gui_dialog(WPL_TYPE_WINDOW);
}

static void expect_complaint(const char *part) {
  wpl_gui_expect(wpl_gui_dialog(ADW_TYPE_MESSAGE_DIALOG), part);
  wpl_gui_key("Return");
  wpl_gui_dialog(WPL_TYPE_WINDOW);
}

static void test_dialog_and_recent(void) {
  const char *other = wpl_story_write((WplStory){"a_<b> & c.warpline", 1});
  GtkWindow *window = wpl_gui_open(NULL);
  wpl_gui_expect_no(window, "Recent");
  wpl_gui_click_label(window, "Open…");
  wpl_gui_choose_file(other);
  expect_title(window, "a_<b> & c.warpline");
  wpl_gui_key("ctrl+o");
  wpl_gui_choose_file(story);
  expect_title(window, "work.warpline");

  wpl_gui_click(wpl_gui_find(wpl_gui_find_named(window, "open"), GTK_TYPE_MENU_BUTTON));
  wpl_gui_click_label(wpl_gui_find_named(window, "open"), "<b> & c.warpline");
  expect_title(window, "a_<b> & c.warpline");
  wpl_gui_key("ctrl+w");
  wpl_gui_click_label(wpl_gui_find(window, WPL_TYPE_WELCOME), "work.warpline");
  expect_title(window, "work.warpline");

  g_unlink(other);
  wpl_gui_key("ctrl+w");
  wpl_gui_click_label(window, "a_<b> & c.warpline");
  expect_complaint("a_<b> & c.warpline");
  wpl_gui_expect_no(window, "c.warpline");
  wpl_gui_finish(window);
}

static void test_folder(void) {
  const char *folder = wpl_scratch_path("ranks");
  g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
  const char *const names[] = {"first.warpline", "second.warpline"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_build_filename(folder, names[i], NULL);
    g_assert_cmpint(g_rename(wpl_story_write((WplStory){names[i], 1, .fixed = i == 1}), path), ==, 0);
  }
  GtkWindow *window = wpl_gui_open(NULL);
  wpl_gui_key("ctrl+shift+o");
  wpl_gui_choose_file(folder);
  expect_title(window, "ranks");
  wpl_gui_expect(window, "21 events");
  wpl_gui_finish(window);
}

static void test_drop(void) {
  GtkWindow *window = wpl_gui_open(NULL);
  g_autofree char *uri = g_filename_to_uri(story, NULL, NULL), *list = g_strconcat(uri, "\r\n", NULL);
  g_autoptr(GBytes) bytes = g_bytes_new(list, strlen(list));
  g_autoptr(GdkContentProvider) content = gdk_content_provider_new_for_bytes("text/uri-list", bytes);
  GtkWidget *file = gtk_label_new("work.warpline");
  gtk_widget_add_controller(file, g_object_new(GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
  GtkWindow *file_manager = wpl_gui_host(file, 200, 100);

  wpl_gui_point(file, 100, 50);
  /* Newer versions of GTK start a drag only once the button has been held for a moment. */
  wpl_gui_xdotool("mousedown 1 sleep 0.3");
  wpl_gui_point(file, 150, 50);
  for (int x = 400; x <= 600; x += 100)
    wpl_gui_point(window, x, 200);

  wpl_gui_wait_until(gtk_widget_get_state_flags(wpl_gui_find_named(window, "toasts")) &
                     GTK_STATE_FLAG_DROP_ACTIVE);
  wpl_gui_xdotool("mouseup 1");
  wpl_gui_wait_until(wpl_gui_model(window) != NULL);
  g_assert_cmpstr(gtk_window_get_title(window), ==, "work.warpline");
  wpl_gui_close(file_manager);
  wpl_gui_finish(window);
}

static void test_arguments(void) {
  g_autofree char *program = wpl_path_of_program("warpline");
  g_setenv("G_DEBUG", "fatal-warnings", TRUE);
  const char *second = wpl_story_write((WplStory){"second.warpline", 1});
  g_autoptr(GSubprocess) process =
      g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, NULL, program, story, second, NULL);
  wpl_gui_activate_foreign("^second.warpline$");
  wpl_gui_activate_foreign("^work.warpline$");
  wpl_gui_key("ctrl+q");
  g_assert_true(g_subprocess_wait_check(process, NULL, NULL));
}

static const char *write_trace(const char *name, int n_kernels, const char *end) {
  g_autoptr(GString) json = g_string_new("{\"traceEvents\": [");
  for (int i = 0; i < n_kernels; i++)
    g_string_append_printf(json,
                           "%s{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"k\", \"ts\": %d, \"dur\": 5, "
                           "\"args\": {\"device\": 0, \"stream\": 7}}",
                           i > 0 ? "," : "", 10 + 10 * i);
  return wpl_scratch_file(name, g_string_append(json, end)->str, -1);
}

static void test_trace_cut_short(void) {
  GtkWindow *window = wpl_gui_open(write_trace("trace.json", 3, ",{\"ph\": \"X\", \"ca"));
  wpl_gui_expect(window, "3 events in 25.0 µs");
  wpl_gui_expect(wpl_gui_find(window, WPL_TYPE_BANNER), "cut short");
  wpl_gui_click(wpl_gui_find_named(window, "dismiss"));
  g_assert_null(wpl_gui_find(window, WPL_TYPE_BANNER));
  wpl_gui_finish(window);
}

static void check_banner_with_note(int exit_status, const char *first) {
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_info(sketch.writer)->exit_status = exit_status;
  wpl_writer_note(sketch.writer, "Tiny loops were skipped.");
  wpl_session_unref(wpl_sketch_finish(&sketch));
  GtkWindow *window = wpl_gui_open(sketch.path);
  GtkWidget *banner = wpl_gui_find(window, WPL_TYPE_BANNER);
  wpl_gui_expect(banner, first);
  g_assert_cmpint(gtk_widget_has_css_class(banner, "notes"), ==, exit_status == 0);
  wpl_gui_finish(window);
}

static void test_note_is_no_warning(void) {
  check_banner_with_note(0, "Tiny loops were skipped.");
  check_banner_with_note(3, "The program ended with status 3.");
}

static void test_failure_keeps_session(void) {
  GtkWindow *window = wpl_gui_open(story);
  WplModel *model = wpl_gui_model(window);
  g_assert_null(wpl_gui_find(window, WPL_TYPE_BANNER));
  g_autoptr(GFile) notes = g_file_new_for_path(wpl_scratch_file("notes.warpline", "Buy milk\n", -1));
  wpl_window_open(WPL_WINDOW(window), notes);
  expect_complaint("notes.warpline");
  g_assert_true(wpl_gui_model(window) == model);

  /* No event is handled between the two, so the import cannot have been shown. */
  g_autoptr(GFile) trace = g_file_new_for_path(write_trace("large.json", 20000, "]}"));
  wpl_window_open(WPL_WINDOW(window), trace);
  g_assert_nonnull(wpl_gui_find_label(window, "Opening large.json"));
  g_signal_emit_by_name(wpl_gui_find_named(window, "cancel_opening"), "clicked");
  wpl_gui_settle();
  g_assert_true(wpl_gui_model(window) == model);
  wpl_gui_expect(window, "Profiling Summary");
  wpl_gui_finish(window);
}

static void note_time(gint64 *time) {
  *time = g_get_monotonic_time();
}

static void test_frames_end(void) {
  GtkWindow *window = wpl_gui_open(NULL);
  g_autoptr(GFile) file = g_file_new_for_path(story);
  wpl_window_open(WPL_WINDOW(window), file);
  gtk_progress_bar_pulse(wpl_gui_find(window, GTK_TYPE_PROGRESS_BAR));
  wpl_gui_settle();

  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
  gint64 last_frame = g_get_monotonic_time();
  gulong handler = g_signal_connect_swapped(clock, "update", G_CALLBACK(note_time), &last_frame);
  wpl_gui_wait_until(g_get_monotonic_time() - last_frame > G_TIME_SPAN_SECOND);
  g_signal_handler_disconnect(clock, handler);
  wpl_gui_finish(window);
}

static void test_damage(void) {
  const char *path = wpl_story_write((WplStory){"damaged.warpline", 2, .warning = "A <b>warning</b>"});
  sqlite3 *database;
  g_assert_cmpint(sqlite3_open(path, &database), ==, SQLITE_OK);
  g_assert_cmpint(sqlite3_exec(database, "UPDATE chunks SET crc = crc + 1 WHERE id = 1", NULL, NULL, NULL),
                  ==, SQLITE_OK);
  sqlite3_close(database);

  GtkWindow *window = wpl_gui_open(path);
  GtkWidget *banner = wpl_gui_find(window, WPL_TYPE_BANNER);
  wpl_gui_expect(banner, "Some events and figures are missing.");
  wpl_gui_click_label(banner, "1 More");
  wpl_gui_expect(banner, "A <b>warning</b>");
  wpl_gui_key("Escape");
  wpl_gui_finish(window);
}

static void test_empty_session(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_session_unref(wpl_sketch_finish(&sketch));
  GtkWindow *window = wpl_gui_open(sketch.path);
  static const char *const tabs[][2] = {
      {"alt+2", "No GPU Work"}, {"alt+3", "Nothing Starts"}, {"alt+4", "No Events"}};
  for (size_t i = 0; i < G_N_ELEMENTS(tabs); i++) {
    wpl_gui_key(tabs[i][0]);
    wpl_gui_expect(window, tabs[i][1]);
  }
  wpl_gui_click_label(window, "Whole Session");
  wpl_gui_expect(window, "No Runs or Steps");
  wpl_gui_key("Escape");
  wpl_gui_finish(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  story = wpl_story_write((WplStory){"work.warpline", 2});
  g_test_add_func("/opening/dialog-and-recent", test_dialog_and_recent);
  g_test_add_func("/opening/folder", test_folder);
  g_test_add_func("/opening/drop", test_drop);
  g_test_add_func("/opening/trace-cut-short", test_trace_cut_short);
  g_test_add_func("/opening/note-is-no-warning", test_note_is_no_warning);
  g_test_add_func("/opening/failure-keeps-session", test_failure_keeps_session);
  g_test_add_func("/opening/frames-end", test_frames_end);
  g_test_add_func("/opening/damage", test_damage);
  g_test_add_func("/opening/empty-session", test_empty_session);
  g_test_add_func("/opening/arguments", test_arguments);
  return g_test_run();
}
