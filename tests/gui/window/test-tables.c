#include "app/timeline/timeline.h"
#include "app/widgets/histogram-view.h"
#include "gui/window/support.h"

static const char *story;

static void test_kernels(void) {
  GtkWindow *window = wpl_gui_open(story);
  WplModel *model = wpl_gui_model(window);
  GtkWidget *pane = wpl_gui_open_tab(window, "Kernels", "WplKernelsPane");
  wpl_gui_expect(pane, "300 µs\nblur\n40 %\n220 µs\n–\n2\n110 µs\n100 µs\n120 µs\n<b>sum</b>\n");
  wpl_gui_click_label(pane, "Calls");
  wpl_gui_click_label(pane, "Calls");
  wpl_gui_expect(pane, "Max\nblur\n");

  wpl_gui_click_label(pane, "blur");
  g_assert_cmpint(wpl_event_duration(wpl_model_get_selection(model)), ==, 120 * US);
  g_assert_nonnull(wpl_model_get_highlight(model));
  wpl_gui_key("ctrl+c");
  g_autofree char *copied = wpl_gui_clipboard();
  g_assert_cmpstr(copied, ==,
                  "Name\tShare\tTime\tOn Path\tCalls\tMean\tMin\tMax\nblur(float*)\t40 %\t220 µs\t–\t2\t110 "
                  "µs\t100 µs\t120 µs\n");
  wpl_gui_key("Down");
  g_assert_cmpstr(wpl_selected_name(model), ==, "Memcpy HtoD");

  wpl_model_set_visible_range(model, (WplRange){RUN_PERIOD + 500 * US, RUN_PERIOD + 600 * US});
  wpl_gui_expect(pane, "Max\nblur\n100 %\n100 µs\n\n1\n");
  wpl_model_set_visible_range(model, (WplRange){RUN_PERIOD + 1000 * US, RUN_PERIOD + 2000 * US});
  wpl_gui_expect(pane, "No GPU Work Here");
  wpl_gui_click_label(pane, "Kernels and Copies");
  wpl_gui_click_label(pane, "Functions and Loops");
  wpl_gui_expect(pane, "count_loop_0");
  wpl_model_set_run(model, 2);
  wpl_gui_expect(pane, "count_loop_0\n60 %\n2.40 ms\n2.40 ms\n1\n");
  wpl_gui_finish(window);
}

static void test_grouping(void) {
  GtkWindow *window = wpl_gui_open_sample("train");
  GtkWidget *pane = wpl_gui_open_tab(window, "Kernels", "WplKernelsPane");
  wpl_gui_click_label(pane, "By Name");
  wpl_gui_click_label(pane, "By Line");
  wpl_gui_click_label(pane, "train.py:");
  WplModel *model = wpl_gui_model(window);
  g_assert_cmpint(
      wpl_session_label(wpl_model_get_session(model), wpl_model_get_selection(model)->label)->kind, ==,
      WPL_KIND_KERNEL);
  wpl_gui_click_label(pane, "By Line");
  wpl_gui_key("Home Down Return");
  wpl_gui_expect(pane, "AddmmBackward0");
  wpl_gui_finish(window);
}

/* Half of the launches of blur take 100 µs, and half take 120. */
static void test_histogram_bar(void) {
  GtkWindow *window = wpl_gui_open(story);
  WplEvent blur = wpl_longest_event(wpl_gui_model(window), WPL_KIND_KERNEL, "blur");
  wpl_model_select(wpl_gui_model(window), &blur);
  wpl_gui_settle();
  GtkWidget *histogram = wpl_gui_find(window, WPL_TYPE_HISTOGRAM_VIEW);
  gtk_widget_grab_focus(histogram);
  wpl_gui_key("Return");
  GtkWidget *pane = wpl_gui_find(window, g_type_from_name("WplEventsPane"));
  wpl_gui_expect(pane, "1 to 2 of 2 occurrences from 119 µs to 120 µs");
  wpl_gui_click_at(histogram, 3, 10, 1);
  wpl_gui_expect(pane, "1 to 2 of 2 occurrences from 100 µs");
  wpl_gui_click_label(pane, "blur");
  g_assert_cmpint(wpl_model_get_selection(wpl_gui_model(window))->start, ==, 520 * US);
  const GArray *rows = wpl_table_view_get_rows(wpl_gui_find(pane, WPL_TYPE_TABLE_VIEW));
  wpl_model_set_run(wpl_gui_model(window), 1);
  wpl_gui_settle();
  g_assert_true(wpl_table_view_get_rows(wpl_gui_find(pane, WPL_TYPE_TABLE_VIEW)) ==
                rows); /* not read again */
  wpl_gui_click_label(pane, "All Events");
  wpl_gui_expect(pane, "1 to 10 of 10 events");
  wpl_gui_finish(window);
}

static void test_call_tree(void) {
  GtkWindow *window = wpl_gui_open(story);
  GtkWidget *pane = wpl_gui_open_tab(window, "Call Tree", "WplCallTreePane");
  wpl_gui_expect(pane, "work\n4.00 ms\n1.53 ms\n550 µs\n1\n4.00 ms\ncount_loop_0\n2.40 ms");
  wpl_gui_expect_no(pane, "blur");

  wpl_gui_click_label(pane, "cudaLaunchKernel");
  g_assert_cmpstr(wpl_selected_name(wpl_gui_model(window)), ==, "cudaLaunchKernel");
  wpl_gui_key("Right");
  wpl_gui_expect(pane, "blur\n220 µs");
  wpl_gui_key("Down");
  g_assert_cmpstr(wpl_selected_name(wpl_gui_model(window)), ==, "blur(float*)");

  wpl_model_set_run(wpl_gui_model(window), WPL_WHOLE_SESSION);
  wpl_gui_expect(pane, "blur\n440 µs");
  wpl_gui_click(wpl_gui_find_named(pane, "arrow"));
  wpl_gui_expect_no(pane, "work");
  wpl_gui_finish(window);
}

static void test_keyboard(void) {
  GtkWindow *window = wpl_gui_open(story);
  wpl_gui_key("alt+2");
  wpl_gui_key("Home Down");
  g_assert_cmpstr(wpl_selected_name(wpl_gui_model(window)), ==, "blur(float*)");
  wpl_gui_finish(window);
}

static void work_until_stopped(gpointer data, const WplProgress *progress) {
  while (wpl_progress_step(progress, "", -1, NULL))
    g_usleep(1000);
}

static void test_stop(void) {
  static const WplJobKind kind = {work_until_stopped, .free = g_free};
  WplTableView *table = wpl_table_view_new("Slow", NULL, 0, (WplOrder){0}, NULL);
  GtkWindow *window = wpl_gui_host(GTK_WIDGET(table), 500, 300);
  WplJob job = {0};
  wpl_table_view_set_busy(table, &job);
  wpl_gui_expect(table, "Stop");
  wpl_gui_settle();
  wpl_gui_point(wpl_gui_find_label(table, "Stop"), 5, 5);
  wpl_job_start(&job, &kind, NULL, NULL);
  wpl_gui_xdotool("click 1");
  wpl_gui_expect(table, "Stopped");
  wpl_gui_close(window);
}

/* No event is handled between starting work and stopping it, so its answer cannot have come. */
static void test_start_again(void) {
  static const char *const tabs[][2] = {
      {"alt+2", "blur"}, {"alt+3", "count_loop_0"}, {"alt+4", "cudaMemcpyAsync"}};
  GtkWindow *window = wpl_gui_open(story);
  for (guint i = 0; i < G_N_ELEMENTS(tabs); i++) {
    wpl_gui_key(tabs[i][0]);
    WplTableView *table = wpl_gui_find(window, WPL_TYPE_TABLE_VIEW);
    wpl_model_set_run(wpl_gui_model(window), 1 + i % 2);
    gtk_widget_activate_action(GTK_WIDGET(table), "table.stop", NULL);
    wpl_gui_expect_no(table, tabs[i][1]);
    g_assert_cmpuint(wpl_table_view_get_rows(table)->len, ==, 0);
    gtk_widget_grab_focus(wpl_gui_find_named(table, "again"));
    wpl_gui_key("space");
    wpl_gui_expect(table, tabs[i][1]);
  }
  wpl_gui_finish(window);
}

static void test_events(void) {
  GtkWindow *window = wpl_gui_open(wpl_story_write((WplStory){"long.warpline", 25}));
  WplModel *model = wpl_gui_model(window);
  GtkWidget *pane = wpl_gui_open_tab(window, "Events", "WplEventsPane");
  wpl_gui_expect(pane, "1 to 10 of 10 events");
  wpl_model_set_run(model, WPL_WHOLE_SESSION);
  wpl_gui_expect(pane, "1 to 100 of 250 events");
  wpl_gui_click(wpl_gui_find_named(pane, "events.next-page"));
  wpl_gui_expect(pane, "On Path\nwork\n100.000 ms\n");
  wpl_gui_click(wpl_gui_find_named(pane, "events.next-page"));
  wpl_gui_expect(pane, "201 to 250 of 250 events");
  g_assert_false(gtk_widget_is_sensitive(wpl_gui_find_named(pane, "events.next-page")));

  /* Choosing a row zooms the timeline in on it, and the table stays as it is. */
  wpl_gui_click_label(pane, "cudaMemcpyAsync");
  g_assert_cmpint(wpl_model_get_selection(model)->start, ==, 20 * RUN_PERIOD + 100 * US);
  g_assert_cmpint(wpl_range_duration(wpl_model_get_visible_range(model)), <, RUN_PERIOD);
  wpl_gui_expect(pane, "201 to 250 of 250 events");
  wpl_gui_click_label(pane, "Duration");
  wpl_gui_expect(pane, "On Path\ncudaLaunchKernel\n500 µs\n10.0 µs");

  wpl_model_set_run(model, WPL_WHOLE_SESSION);
  wpl_model_set_filter(model, &(WplFilter){.kinds = WPL_KINDS(WPL_KIND_KERNEL), .least_duration = 110 * US});
  wpl_gui_expect(pane, "1 to 25 of 25 events that pass the filter");
  wpl_gui_click(wpl_gui_find_named(pane, "copy"));
  g_autofree char *copied = wpl_gui_clipboard();
  g_auto(GStrv) lines = g_strsplit(copied, "\n", -1);
  g_assert_cmpuint(g_strv_length(lines), ==, 1 + 25 + 1);
  wpl_model_set_filter(model, &(WplFilter){.least_duration = RUN_PERIOD});
  wpl_gui_expect(pane, "No Events Pass the Filter");
  wpl_gui_finish(window);
}

static guint count_names(GtkWindow *window, const char *name) {
  const WplDrawList *list =
      wpl_scene_draw_list(wpl_timeline_get_scene(wpl_gui_find(window, WPL_TYPE_TIMELINE)));
  guint count = 0;
  for (guint i = 0; i < list->shapes->len; i++) {
    const WplShape *shape = &g_array_index(list->shapes, WplShape, i);
    count += shape->type == WPL_SHAPE_TEXT && g_str_equal(list->text->str + shape->first, name) &&
             shape->color == wpl_palette_color_rgb(WPL_COLOR_ON_EVENT, FALSE);
  }
  return count;
}

/* So many names share the label "request *". */
static void test_own_names(void) {
  WplSketch sketch = wpl_sketch_at(wpl_scratch_path("requests.warpline"));
  for (int64_t i = 0; i < 3000; i++) {
    g_autofree char *name = g_strdup_printf("request %d", (int)i);
    WplRecord record = {10 * i * US, (10 * i + 9) * US, 0, 0, 0, sketch.thread};
    wpl_writer_name_event(sketch.writer, &(WplLabel){name, .kind = WPL_KIND_RANGE}, &record);
    wpl_writer_add_event(sketch.writer, &record);
  }
  wpl_session_unref(wpl_sketch_finish(&sketch));
  GtkWindow *window = wpl_gui_open(sketch.path);
  WplModel *model = wpl_gui_model(window);
  wpl_model_set_visible_range(model, (WplRange){23430 * US, 23480 * US});
  GtkWidget *pane = wpl_gui_open_tab(window, "Events", "WplEventsPane");
  wpl_gui_click(wpl_gui_find_named(window, "filter"));
  wpl_gui_type("2345");
  wpl_gui_expect(pane, "1 to 1 of 1 event that passes the filter");
  wpl_gui_key("Escape");
  wpl_gui_wait_until(count_names(window, "request 2345") == 1);
  g_assert_cmpuint(count_names(window, "request 2344"), ==, 0);

  wpl_gui_click_label(pane, "request 2345");
  const WplLabel *label =
      wpl_session_label(wpl_model_get_session(model), wpl_model_get_selection(model)->label);
  g_assert_cmpstr(label->name, ==, "request *");
  gtk_widget_activate_action(wpl_gui_find(window, WPL_TYPE_TIMELINE), "timeline.copy-name", NULL);
  g_autofree char *copied = wpl_gui_clipboard();
  g_assert_cmpstr(copied, ==, "request 2345");
  wpl_gui_key("ctrl+f");
  wpl_gui_type("request");
  wpl_gui_expect(window, "1 match");
  wpl_gui_finish(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  story = wpl_story_write((WplStory){"work.warpline", 2});
  g_test_add_func("/tables/kernels", test_kernels);
  g_test_add_func("/tables/grouping", test_grouping);
  g_test_add_func("/tables/histogram-bar", test_histogram_bar);
  g_test_add_func("/tables/call-tree", test_call_tree);
  g_test_add_func("/tables/keyboard", test_keyboard);
  g_test_add_func("/tables/stop", test_stop);
  g_test_add_func("/tables/start-again", test_start_again);
  g_test_add_func("/tables/events", test_events);
  g_test_add_func("/tables/own-names", test_own_names);
  return g_test_run();
}
