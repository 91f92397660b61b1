#include "analysis/memory/levels.h"
#include "analysis/ranks/ranks.h"
#include "app/ranks/heat-map.h"
#include "app/timeline/timeline.h"
#include "gui/window/support.h"
#include "ranks/job.h"
#include "session/lookup.h"

static void test_ranks(void) {
  GtkWindow *window = wpl_gui_open(job_write((Job){5, 8, 2, 2000, .odd_rank = 1, .more_compute = 1500}));
  WplModel *model = wpl_gui_model(window);
  g_autoptr(WplRanks) ranks = wpl_ranks_new(wpl_model_get_session(model));
  GtkWidget *pane = wpl_gui_open_tab(window, "Ranks", "WplRanksPane");
  wpl_gui_expect(pane, "rank 1\n7.00 ms\n");
  wpl_gui_expect(pane, "The other ranks wait for rank 1.");
  wpl_gui_expect(pane, "full color is 3.00 ms");

  /* The first cell is rank 0 in the first steady run. Rank 2 is folded under rank 0 until it is asked for. */
  wpl_gui_click_at(wpl_gui_find(pane, WPL_TYPE_HEAT_MAP), 80, 1, 1);
  wpl_gui_wait_until(wpl_model_get_run(model) == 2);
  g_assert_cmpuint(wpl_rank_of_lane(ranks, wpl_model_get_selection(model)->lane), ==, 0);
  wpl_gui_key("Down Down Right");
  wpl_gui_wait_until(wpl_model_get_run(model) == 3);
  g_assert_cmpuint(wpl_rank_of_lane(ranks, wpl_model_get_selection(model)->lane), ==, 2);
  wpl_gui_settle();
  const WplLayout *layout = wpl_timeline_get_layout(wpl_gui_find(window, WPL_TYPE_TIMELINE));
  g_assert_nonnull(wpl_layout_place_event(layout, wpl_model_get_selection(model)).row);
  g_clear_pointer(&ranks, wpl_ranks_free);
  wpl_gui_finish(window);
}

static void test_memory(void) {
  GtkWindow *window =
      wpl_gui_open(g_test_get_filename(G_TEST_DIST, "memory", "keeps-outputs.warpline", NULL));
  WplModel *model = wpl_gui_model(window);
  GtkWidget *pane = wpl_gui_open_tab(window, "Memory", "WplMemoryPane");
  wpl_gui_expect(pane, "The peak is 1.26 GB");
  wpl_gui_expect(pane, "keeps-outputs.py:19 · train\n369 MB\n");
  wpl_gui_expect(pane, "+33.6 MB");
  g_assert_cmpstr(gtk_widget_get_tooltip_text(gtk_widget_get_parent(wpl_gui_find_label(pane, "+33.6 MB"))),
                  ==, "It holds this much more after each run.");

  /* Early in step 6, the outputs of five steps are kept. */
  wpl_model_set_run(model, 6);
  wpl_gui_click_label(wpl_gui_find_named(window, "tabs_box"), "Kernels");
  g_autoptr(GArray) counters = wpl_memory_counters(wpl_model_get_session(model));
  WplRange run = wpl_model_get_run_range(model);
  WplEvent spot = {run.start, run.start + wpl_range_duration(run) / 2,
                   .lane = wpl_session_lanes(wpl_model_get_session(model), WPL_TRACK_COUNTER,
                                             g_array_index(counters, WplId, 0))
                               .first};
  double x, y;
  wpl_gui_wheel(wpl_gui_find(window, WPL_TYPE_TIMELINE), 60, 150, -30, NULL);
  GtkWidget *timeline = wpl_gui_locate(window, &spot, &x, &y);
  wpl_gui_click_at(timeline, x, y, 1);
  wpl_gui_expect(window, "into Step 6");
  wpl_gui_expect(pane, "keeps-outputs.py:19 · train\n168 MB\n");
  wpl_gui_finish(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/ranks-and-memory/ranks", test_ranks);
  g_test_add_func("/ranks-and-memory/memory", test_memory);
  return g_test_run();
}
