/* The find bar and the filter, by real input. */
#include "gui/timeline/stage.h"
#include "session/lookup.h"

static void find(const WplStage *stage, const char *text) {
  g_object_set(stage->find_bar, "active", TRUE, NULL);
  wpl_gui_settle();
  wpl_gui_type(text);
}

static void test_find(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  find(&stage, "Blur");
  wpl_gui_expect(stage.window, "4 matches");
  g_assert_nonnull(wpl_model_get_highlight(stage.model));

  wpl_gui_key("Return");
  wpl_gui_expect(stage.window, "3 of 4");
  wpl_stage_assert_selected(&stage, "blur<float>@560");
  wpl_gui_key("Return Return");
  wpl_gui_expect(stage.window, "1 of 4");
  wpl_stage_assert_selected(&stage, "blur<float>@-9440");
  g_assert_cmpint(wpl_range_overlap(wpl_model_get_visible_range(stage.model), (WplRange){560 * US, 680 * US}),
                  ==, 120 * US);
  wpl_gui_key("shift+Return");
  wpl_gui_expect(stage.window, "4 of 4");
  wpl_gui_click(wpl_gui_find_named(stage.window, "previous_button"));
  wpl_gui_expect(stage.window, "3 of 4");

  /* From another selection, the place is counted afresh. */
  WplEvent first;
  wpl_session_event(stage.rows->session, wpl_model_get_selection(stage.model)->lane, 0, &first);
  wpl_model_select(stage.model, &first);
  wpl_gui_key("Return");
  wpl_gui_expect(stage.window, "1 of 4");

  wpl_gui_type("x");
  wpl_gui_expect(stage.window, "No matches");
  wpl_gui_key("Escape");
  g_assert_null(wpl_model_get_highlight(stage.model));
  g_assert_true(gtk_widget_has_focus(GTK_WIDGET(stage.timeline)));
}

static void test_find_unfolds_a_crowd(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_crowded_session(500, 200));
  wpl_model_set_run(stage.model, WPL_WHOLE_SESSION);
  find(&stage, "task_321_");
  wpl_gui_key("Return");
  wpl_gui_expect(stage.window, "1 of 1");
  wpl_stage_assert_selected(&stage, "task_321_@821");
  const WplLayout *layout = wpl_timeline_get_layout(stage.timeline);
  WplId lane = wpl_model_get_selection(stage.model)->lane;
  g_assert_cmpuint(wpl_layout_hit(layout, 600, wpl_layout_place(layout, lane).top + 1).lane, ==, lane);
}

static void test_filter(void) {
  g_auto(WplStage) stage = wpl_stage_new(wpl_fog_like_session(1));
  const WplFilter *filter = wpl_model_get_filter(stage.model);
  wpl_gui_click(stage.filter_button);
  wpl_gui_type("cuda\t100");
  wpl_gui_key("Return");
  wpl_gui_expect(stage.window, "is not a time");
  wpl_gui_type("us");
  g_assert_cmpstr(filter->text, ==, "cuda");
  g_assert_cmpint(filter->least_duration, ==, 100 * US);
  wpl_gui_click(wpl_gui_find_named(stage.window, "call_copy"));
  g_assert_cmpuint(filter->kinds, ==, WPL_KINDS(WPL_KIND_CALL_COPY));
  g_assert_false(wpl_nth_row(stage.rows, WPL_TRACK_LOOPS, 0)->shown);
  wpl_gui_key("Escape");

  wpl_gui_click_at(stage.timeline, wpl_stage_x(&stage, 200), wpl_stage_y(&stage, WPL_TRACK_CALLS), 1);
  wpl_gui_key("Left");
  wpl_stage_assert_selected(&stage, "cudaMemcpy@-9900");
  find(&stage, "cuda");
  wpl_gui_expect(stage.window, "2 matches");

  wpl_gui_click(stage.filter_button);
  wpl_gui_click_label(stage.window, "Clear Filter");
  g_assert_false(wpl_model_is_filtered(stage.model));
  g_assert_cmpstr(gtk_editable_get_text(wpl_gui_find_named(stage.window, "name_entry")), ==, "");
  wpl_gui_expect(stage.window, "8 matches");
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/find/next-and-previous", test_find);
  g_test_add_func("/find/crowd", test_find_unfolds_a_crowd);
  g_test_add_func("/find/filter", test_filter);
  return g_test_run();
}
