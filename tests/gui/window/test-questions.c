/* What a new user asks of an unprepared program, on a laptop, with the pointer alone and three clicks at
 * most. */
#include "app/code/code-pane.h"
#include "app/code/code-sheet.h"
#include "app/panes/finding-card.h"
#include "app/runs/run-chooser.h"
#include "app/settings.h"
#include "gui/window/support.h"

static GtkWindow *open_training(void) {
  g_settings_set(wpl_settings(), "window-size", "(ii)", 1366, 768);
  return wpl_gui_open_sample("train");
}

/* With no scrolling. */
static GtkWidget *expect_in_sight(gpointer root, const char *part) {
  wpl_gui_expect(root, part);
  wpl_gui_settle();
  GtkWidget *label = wpl_gui_find_label(root, part);
  GtkWidget *frame = label;
  while (!GTK_IS_SCROLLED_WINDOW(frame) && !GTK_IS_NATIVE(frame))
    frame = gtk_widget_get_parent(frame);
  graphene_rect_t bounds;
  g_assert_true(gtk_widget_compute_bounds(label, frame, &bounds));
  g_assert_cmpfloat(bounds.origin.y, >=, 0);
  g_assert_cmpfloat(bounds.origin.y + bounds.size.height, <=, gtk_widget_get_height(frame));
  return label;
}

static void test_why_slow(void) {
  GtkWindow *window = open_training();
  expect_in_sight(window, "CPU code bounds this");
  WplFindingCard *first = wpl_gui_find(window, WPL_TYPE_FINDING_CARD);
  expect_in_sight(first, "encode");
  expect_in_sight(first, "train.py:");
  const WplListing *listing = wpl_code_sheet_get_listing(wpl_gui_find(window, WPL_TYPE_CODE_SHEET));
  g_assert_cmpuint(listing->site, ==, wpl_finding_card_get_finding(first)->site);
  wpl_gui_finish(window);
}

static void test_slowest_step(void) {
  GtkWindow *window = open_training();
  WplModel *model = wpl_gui_model(window);
  GtkWidget *chooser = wpl_gui_find(window, WPL_TYPE_RUN_CHOOSER);
  wpl_gui_click_label(chooser, "Step ");
  wpl_gui_click_label(chooser, "Slowest");
  g_assert_cmpuint(wpl_model_get_run(model), ==, wpl_runs_steps(wpl_model_get_runs(model))->slowest);
  expect_in_sight(chooser, " ms (+");
  wpl_gui_key("Escape");
  wpl_gui_finish(window);
}

static void test_launching_line_and_gain(void) {
  GtkWindow *window = open_training();
  WplEvent kernel = wpl_longest_event(wpl_gui_model(window), WPL_KIND_KERNEL, "");
  double x, y;
  GtkWidget *timeline = wpl_gui_locate(window, &kernel, &x, &y);
  wpl_gui_click_at(timeline, x, y, 1);
  g_assert_true(wpl_event_is_same(wpl_model_get_selection(wpl_gui_model(window)), &kernel));
  expect_in_sight(wpl_gui_find(window, WPL_TYPE_CODE_PANE), "train.py");

  wpl_gui_click(expect_in_sight(wpl_gui_find_named(window, "sidebar"), "What If"));
  expect_in_sight(window, "Predicted: ");
  wpl_gui_finish(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/questions/why-slow", test_why_slow);
  g_test_add_func("/questions/slowest-step", test_slowest_step);
  g_test_add_func("/questions/launching-line-and-gain", test_launching_line_and_gain);
  return g_test_run();
}
