#include "app/compare/change-tables.h"
#include "app/compare/compare-view.h"
#include "app/timeline/timeline.h"
#include "app/window.h"
#include "gui/window/support.h"

static WplModel *model_of(GtkWidget *side) {
  return wpl_timeline_get_model(wpl_gui_find(side, WPL_TYPE_TIMELINE));
}

static void assert_aligned(WplModel *a, WplModel *b) {
  WplRange first = wpl_model_get_visible_range(a), second = wpl_model_get_visible_range(b);
  g_assert_cmpint(wpl_model_run_time(a, first.start), ==, wpl_model_run_time(b, second.start));
  g_assert_cmpint(wpl_range_duration(first), ==, wpl_range_duration(second));
}

static void test_compare(void) {
  GtkWindow *window = wpl_gui_open(wpl_story_write((WplStory){"slow.warpline", 6}));
  wpl_gui_click_label(window, "Compare…");
  wpl_gui_choose_file(wpl_story_write((WplStory){"fast.warpline", 7, .fixed = TRUE}));
  wpl_gui_expect(window, "2.00× faster\nMedians of 5 runs before and 6 after");
  GtkWidget *view = wpl_gui_find(wpl_gui_dialog(WPL_TYPE_WINDOW), WPL_TYPE_COMPARE_VIEW);
  wpl_gui_expect(view, "Run time\n4.00 ms → 2.00 ms\n−2.00 ms");
  wpl_gui_expect(view, "Fixed\nLong CPU loop");
  wpl_gui_expect(view, "Note\ncount_loop_0\n2.40 ms\n–\n−2.40 ms\n1 → 0\nGone");

  GtkWidget *sides = wpl_gui_find_named(view, "timelines");
  WplModel *before = model_of(gtk_widget_get_first_child(sides)),
           *after = model_of(gtk_widget_get_last_child(sides));
  g_assert_cmpint(wpl_range_duration(wpl_model_get_visible_range(after)), ==, 4000 * US);
  assert_aligned(before, after);
  wpl_gui_wheel(gtk_widget_get_last_child(sides), 500, 180, 3, NULL);
  g_assert_cmpint(wpl_range_duration(wpl_model_get_visible_range(before)), <, 4000 * US);
  assert_aligned(before, after);

  wpl_gui_click_label(view, "Long CPU loop");
  g_assert_cmpstr(wpl_selected_name(before), ==, "count_loop_0");
  wpl_gui_click_label(wpl_gui_find(view, WPL_TYPE_TABLE_VIEW), "count_bins");
  g_assert_nonnull(wpl_model_get_highlight(after));

  wpl_gui_click_label(view, "Pair Renamed");
  wpl_gui_click(wpl_gui_find_named(view, "new"));
  wpl_gui_click_label(wpl_gui_find_named(view, "new"), "soften");
  wpl_gui_click(wpl_gui_find_named(view, "pair"));
  wpl_gui_expect(view, "soften\n220 µs\n220 µs\n0 ns\n2\nRenamed");
  wpl_gui_click_label(view, "Kernel Metrics");
  wpl_gui_expect(view, "Points\nsoften\nMemory throughput\n31 %\n45 %\n+14.0");

  wpl_gui_click(wpl_gui_find_named(view, "swap"));
  wpl_gui_expect(view, "slower");
  wpl_gui_expect(view, "Points\nblur\nMemory throughput\n45 %\n31 %\n−14.0");
  wpl_gui_resize(window, 1280, 720);
  wpl_gui_click(wpl_gui_find_named(window, "back"));
  g_assert_cmpstr(gtk_window_get_title(window), ==, "slow.warpline");
  wpl_gui_finish(window);
}

/* No event is handled between the swap and the checks, so its answer cannot have come. */
static void test_swap_under_way(void) {
  GtkWindow *window = wpl_gui_open_sample("fog_serial");
  g_autofree char *other = wpl_gui_sample_path("fog_atomic");
  gtk_widget_activate_action(GTK_WIDGET(window), "win.compare-with-path", "^ay", other);
  wpl_gui_expect(window, "Fixed\nLong CPU loop");
  wpl_gui_settle();
  g_signal_emit_by_name(wpl_gui_find_named(window, "swap"), "clicked");
  g_assert_false(gtk_widget_is_sensitive(wpl_gui_find_label(window, "Long CPU loop")));
  g_assert_false(gtk_widget_is_sensitive(wpl_gui_find_label(window, "Pair Renamed")));
  wpl_gui_expect(window, "New\nLong CPU loop");
  g_assert_true(gtk_widget_is_sensitive(wpl_gui_find_label(window, "Long CPU loop")));
  wpl_gui_finish(window);
}

static void test_sorting_before_rows(void) {
  WplTableView *table = wpl_change_table_new();
  GtkWindow *window = wpl_gui_host(GTK_WIDGET(table), 600, 300);
  wpl_gui_click_label(table, "Before");
  g_assert_cmpuint(wpl_table_view_get_order(table).column, ==, 1);
  wpl_gui_close(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/compare/two-sessions", test_compare);
  g_test_add_func("/compare/swap-under-way", test_swap_under_way);
  g_test_add_func("/compare/sorting-before-rows", test_sorting_before_rows);
  return g_test_run();
}
