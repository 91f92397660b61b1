/* Real H100 recordings, explored with the pointer and the keys. */
#include "app/compare/compare-view.h"
#include "app/record/record-dialog.h"
#include "app/samples.h"
#include "base/units.h"
#include "gui/window/support.h"

static int64_t visible_duration(WplModel *model) {
  return wpl_range_duration(wpl_model_get_visible_range(model));
}

static void explore(GtkWindow *window, WplKind kind, const char *name) {
  WplModel *model = wpl_gui_model(window);
  WplRange run = wpl_model_get_run_range(model);
  WplEvent event = wpl_longest_event(model, kind, name);
  double x, y;
  GtkWidget *timeline = wpl_gui_locate(window, &event, &x, &y);

  do {
    int64_t before = visible_duration(model);
    wpl_gui_wheel(timeline, x, y, 3, NULL);
    g_assert_cmpint(visible_duration(model), <, before);
    wpl_gui_locate(window, &event, &x, &y);
  } while (visible_duration(model) > 50 * wpl_event_duration(&event));
  wpl_gui_expect(wpl_gui_find(window, g_type_from_name("WplSummaryPane")),
                 wpl_format_time(visible_duration(model)).text);

  double old_x = x, shift = x > gtk_widget_get_width(timeline) / 2.0 ? -100 : 100;
  wpl_gui_drag(timeline, x, y, x + shift, y, NULL);
  wpl_gui_locate(window, &event, &x, &y);
  g_assert_cmpfloat_with_epsilon(x, old_x + shift, 2);

  wpl_gui_click_at(timeline, x, y, 1);
  g_assert_true(wpl_event_is_same(wpl_model_get_selection(model), &event));
  GtkWidget *statistics = wpl_gui_find(window, g_type_from_name("WplStatisticsPane"));
  wpl_gui_expect(statistics, name);
  wpl_gui_expect(statistics, wpl_format_time(wpl_event_duration(&event)).text);

  wpl_gui_key("Home");
  g_assert_cmpint(visible_duration(model), ==, wpl_range_duration(run));
  wpl_gui_expect(window, wpl_model_get_run_focus(model)->typical ? "Typical step" : "Whole run");
}

static void test_fog(void) {
  GtkWindow *window = wpl_gui_open(NULL);
  wpl_gui_click_label(window, "Fog removal");
  wpl_gui_expect(window, "Run 2 of 2");
  wpl_gui_settle();
  explore(window, WPL_KIND_KERNEL, "blur");

  wpl_gui_click(wpl_gui_find(wpl_gui_find_named(window, "compare"), GTK_TYPE_MENU_BUTTON));
  wpl_gui_click_label(wpl_gui_find_named(window, "compare"), "atomic.warpline");
  wpl_gui_expect(window, "× faster");
  wpl_gui_expect(wpl_gui_find(window, WPL_TYPE_COMPARE_VIEW), "Fixed\nLong CPU loop");
  wpl_gui_finish(window);
}

static void test_pytorch(void) {
  GtkWindow *window =
      wpl_gui_open(g_test_get_filename(G_TEST_DIST, "gui/window/pytorch-training.warpline", NULL));
  wpl_gui_expect(window, "Run 3 of 5");
  explore(window, WPL_KIND_KERNEL, "fmha_cutlassB");

  wpl_gui_key("ctrl+f");
  wpl_gui_type("layer_norm");
  wpl_gui_key("Return");
  wpl_gui_wait_until(strstr(wpl_selected_name(wpl_gui_model(window)), "layer_norm") != NULL);
  wpl_gui_click(wpl_gui_find_named(window, "find"));
  wpl_gui_finish(window);
}

static void test_run_again(void) {
  GtkWindow *window = wpl_gui_open_sample("fog_serial");
  wpl_gui_key("F5");
  wpl_gui_expect(wpl_gui_dialog(WPL_TYPE_RECORD_DIALOG), "A sample comes without its program");
  wpl_gui_key("Escape");
  wpl_gui_finish(window);
}

static void test_smallest_screen(void) {
  for (const WplSample *sample = wpl_samples; sample->file != NULL; sample++) {
    g_autofree char *path = wpl_sample_path(sample);
    if (path == NULL)
      continue;
    GtkWindow *window = wpl_gui_open(path);
    WplEvent kernel = wpl_longest_event(wpl_gui_model(window), WPL_KIND_KERNEL, "");
    wpl_model_reveal(wpl_gui_model(window), &kernel);
    wpl_gui_settle();
    GtkRequisition least;
    /* The window itself would scroll what does not fit. */
    gtk_widget_get_preferred_size(wpl_gui_find_named(window, "whole"), &least, NULL);
    g_assert_cmpint(least.width, <=, 1280);
    g_assert_cmpint(least.height, <=, 660); /* leaves room for a panel */
    wpl_gui_finish(window);
  }
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/samples/fog", test_fog);
  g_test_add_func("/samples/pytorch", test_pytorch);
  g_test_add_func("/samples/run-again", test_run_again);
  g_test_add_func("/samples/smallest-screen", test_smallest_screen);
  return g_test_run();
}
