/* Takes the pictures of screenshots/, into the working directory. build-aux/screenshots runs it. */
#include "app/panes/finding-card.h"
#include "app/record/record-dialog.h"
#include "app/settings.h"
#include "app/window.h"
#include "gui/window/support.h"

static void take(GtkWindow *window, const char *name) {
  wpl_gui_xdotool("mousemove 0 0");
  gtk_window_set_focus_visible(window, FALSE);
  wpl_gui_screenshot(window, name);
}

static void click_event(GtkWindow *window, WplKind kind, const char *name) {
  WplEvent event = wpl_longest_event(wpl_gui_model(window), kind, name);
  double x, y;
  GtkWidget *timeline = wpl_gui_locate(window, &event, &x, &y);
  wpl_gui_click_at(timeline, x, y, 1);
}

static void compare_with(GtkWindow *window, const char *name) {
  wpl_gui_click(wpl_gui_find(wpl_gui_find_named(window, "compare"), GTK_TYPE_MENU_BUTTON));
  wpl_gui_click_label(wpl_gui_find_named(window, "compare"), name);
  wpl_gui_expect(window, "Run time");
}

static void take_first_screen(void) {
  GtkWindow *window = wpl_gui_open(NULL);
  wpl_gui_resize(window, 1280, 920);
  take(window, "first-screen.png");
  wpl_gui_finish(window);
}

static void take_training(void) {
  GtkWindow *window = wpl_gui_open_sample("train");
  wpl_gui_click_label(wpl_gui_find(window, WPL_TYPE_FINDING_CARD), "GPU is idle");
  wpl_model_set_run(wpl_gui_model(window), wpl_model_get_run(wpl_gui_model(window)));
  take(window, "train.png");

  g_settings_set_string(wpl_settings(), "style", "dark");
  wpl_gui_key("alt+2");
  click_event(window, WPL_KIND_KERNEL, "");
  take(window, "train-dark.png");
  g_settings_reset(wpl_settings(), "style");

  wpl_gui_key("alt+1");
  wpl_gui_click_label(wpl_gui_find(window, WPL_TYPE_FINDING_CARD), "GPU is idle");
  wpl_model_set_run(wpl_gui_model(window), wpl_model_get_run(wpl_gui_model(window)));
  wpl_gui_click_label(window, "What if fixed");
  wpl_gui_click_label(window, "Predict With 1 Change");
  wpl_gui_expect(window, "Predicted: ");
  take(window, "what-if.png");
  wpl_gui_finish(window);
}

static void take_fog(void) {
  GtkWindow *window = wpl_gui_open_sample("fog_serial");
  wpl_gui_resize(window, 1800, 1000);
  click_event(window, WPL_KIND_LOOP, "histogram");
  take(window, "fog.png");
  g_settings_set_string(wpl_settings(), "style", "dark");
  take(window, "fog-dark.png");
  g_settings_reset(wpl_settings(), "style");

  compare_with(window, "atomic.warpline");
  take(window, "compare.png");
  wpl_gui_finish(window);
}

static void take_kernel_metrics(void) {
  GtkWindow *window = wpl_gui_open_sample("window_local");
  click_event(window, WPL_KIND_KERNEL, "");
  wpl_gui_click_label(window, "Profiling Summary");
  wpl_gui_resize(window, 1600, 1060);
  take(window, "kernel-metrics.png");
  wpl_gui_finish(window);
}

static void take_pytorch(void) {
  GtkWindow *window = wpl_gui_open_sample("train_fixed");
  wpl_gui_key("alt+2");
  wpl_gui_click_label(window, "By Name");
  wpl_gui_click_label(window, "By Line");
  wpl_gui_click_label(wpl_gui_find(window, g_type_from_name("WplKernelsPane")), "train_fixed.py:");
  wpl_model_set_run(wpl_gui_model(window), wpl_model_get_run(wpl_gui_model(window)));
  take(window, "pytorch.png");
  wpl_gui_finish(window);
}

static void take_recording(void) {
  g_autofree char *path =
      g_strconcat(g_test_get_filename(G_TEST_BUILT, "gui/window", NULL), ":", g_getenv("PATH"), NULL);
  g_setenv("PATH", path, TRUE);
  GtkWindow *window = wpl_gui_open(NULL);
  wpl_gui_resize(window, 1280, 720);
  wpl_gui_key("ctrl+r");
  GtkWindow *dialog = wpl_gui_dialog(WPL_TYPE_RECORD_DIALOG);
  wpl_gui_type("steps\t\t20 wait\t/tmp");
  take(dialog, "record.png");
  wpl_gui_key("Return");
  wpl_gui_expect(dialog, "Events\n40\n");
  take(dialog, "recording.png");
  wpl_gui_click_label(dialog, "Stop");
  wpl_gui_wait_until(wpl_gui_model(window) != NULL);
  wpl_gui_dialog(WPL_TYPE_WINDOW);
  click_event(window, WPL_KIND_RANGE, "load");
  wpl_gui_key("f s s s s shift+F9 alt+4");
  take(window, "recorded.png");
  wpl_gui_finish(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/screenshots/training", take_training);
  g_test_add_func("/screenshots/first-screen", take_first_screen);
  g_test_add_func("/screenshots/fog", take_fog);
  g_test_add_func("/screenshots/pytorch", take_pytorch);
  g_test_add_func("/screenshots/recording", take_recording);
  g_test_add_func("/screenshots/kernel-metrics", take_kernel_metrics);
  return g_test_run();
}
