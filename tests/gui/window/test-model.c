#include "app/what-if/prediction.h"
#include "base/job.h"
#include "gui/window/support.h"
#include "support/open.h"

static WplModel *open_story(void) {
  g_autoptr(WplSession) session = wpl_must_open(wpl_story_write((WplStory){"work.warpline", 3}));
  return wpl_model_new(session, NULL);
}

static void count(guint *times) {
  (*times)++;
}

static void test_focus(void) {
  g_autoptr(WplModel) model = open_story();
  guint changes = 0;
  g_signal_connect_swapped(model, "range-changed", G_CALLBACK(count), &changes);
  g_assert_cmpuint(wpl_model_get_focus(model)->run, ==, 3);

  wpl_model_set_selected_range(model, &(WplRange){10, 20});
  wpl_model_set_selected_range(model, &(WplRange){10, 20});
  wpl_model_set_visible_range(model, (WplRange){0, 100});
  g_assert_cmpuint(changes, ==, 1);
  g_assert_cmpint(wpl_model_get_focus(model)->range.end, ==, 20);
  wpl_model_set_selected_range(model, NULL);
  g_assert_cmpint(wpl_model_get_focus(model)->range.end, ==, 100);
  g_assert_cmpuint(wpl_model_get_focus(model)->run, ==, 0);

  wpl_model_set_selected_range(model, &(WplRange){10, 20});
  wpl_model_set_run(model, 2);
  g_assert_false(wpl_model_get_selected_range(model, NULL));
  g_assert_cmpuint(wpl_model_get_focus(model)->run, ==, 2);
  g_assert_cmpint(wpl_model_run_time(model, RUN_PERIOD + 5), ==, 5);
  g_assert_cmpuint(changes, ==, 4);
}

static void test_findings_are_of_shown_run(void) {
  g_autoptr(WplModel) model = open_story();
  g_assert_null(wpl_model_get_findings(model));
  wpl_model_set_run(model, 2);
  while (wpl_model_get_findings(model) == NULL || wpl_jobs_are_busy())
    g_main_context_iteration(NULL, TRUE);
  g_assert_cmpint(wpl_findings_get(wpl_model_get_findings(model), 0)->event.start, ==,
                  RUN_PERIOD + 1500 * US);
}

static void wait_for_workers(void) {
  while (wpl_jobs_are_busy())
    g_main_context_iteration(NULL, TRUE);
}

static void test_cancelled_diagnosis_rests(void) {
  g_autoptr(WplModel) model = open_story();
  g_assert_null(wpl_model_get_findings(model));
  wpl_model_set_diagnosis_cancelled(model, TRUE);
  wait_for_workers();
  g_assert_null(wpl_model_get_findings(model));
  g_assert_false(wpl_jobs_are_busy());

  wpl_model_set_run(model, 2);
  g_assert_null(wpl_model_get_findings(model));
  wait_for_workers();
  g_assert_nonnull(wpl_model_get_findings(model));
}

/* Each run queues a 1 ms kernel in 100 µs, and a short one that starts at once on another stream. */
static void test_prediction_is_aligned_where_the_cpu_runs_ahead(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId streams[] = {sketch.stream, wpl_writer_add(sketch.writer, WPL_TABLE_STREAMS,
                                                   &(WplStream){NULL, 9, sketch.process, sketch.device})};
  for (int64_t i = 0; i < 9; i++) {
    int64_t start = i * 100 * US;
    wpl_writer_add(sketch.writer, WPL_TABLE_RUNS, &(WplRunMark){"step", start, start + 100 * US});
    sketch.stream = streams[0];
    wpl_sketch_call(&sketch, "cudaLaunchKernel", start, start + 10 * US);
    wpl_sketch_add(&sketch, (WplLabel){"long", .kind = WPL_KIND_KERNEL}, (15 + i * 1000) * US,
                   (1015 + i * 1000) * US, 0);
    sketch.stream = streams[1];
    wpl_sketch_call(&sketch, "cudaLaunchKernel", start + 20 * US, start + 30 * US);
    wpl_sketch_add(&sketch, (WplLabel){"short", .kind = WPL_KIND_KERNEL}, start + 35 * US, start + 45 * US,
                   0);
  }
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplModel) model = wpl_model_new(session, NULL);
  while (wpl_model_get_findings(model) == NULL)
    g_main_context_iteration(NULL, TRUE);
  WplEvent kernel = wpl_longest_event(model, WPL_KIND_KERNEL, "long");
  wpl_assumptions_add_faster(wpl_model_get_assumptions(model), wpl_session_label(session, kernel.label));
  g_autoptr(GArray) assumptions = wpl_assumptions_copy(wpl_model_get_assumptions(model));

  WplPrediction prediction = wpl_predict(wpl_model_get_findings(model), assumptions, NULL);
  g_assert_no_error(prediction.error);
  g_assert_cmpfloat_with_epsilon(prediction.after, 500 * US, 25 * US);
  WplRange period = wpl_model_get_run_range(prediction.model);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(wpl_model_get_session(prediction.model),
                                               &(WplQuery){WPL_ALL_TIME, .least_duration = 400 * US}, NULL);
  g_assert_cmpfloat_with_epsilon(wpl_cursor_next(cursor)->start, period.start, 25 * US);
  wpl_prediction_clear(&prediction);
}

/* Two kernels of one name, which differ in their parameters, each run on a single block. */
static WplSession *session_with_twins(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId launch = wpl_writer_add(
      sketch.writer, WPL_TABLE_LAUNCHES,
      &(WplLaunch){.grid_x = 1, .grid_y = 1, .grid_z = 1, .block_x = 32, .block_y = 1, .block_z = 1});
  const char *names[] = {"blur(float*)", "blur(double*)"};
  for (int64_t i = 0; i < 2; i++) {
    int64_t start = i * 2000 * US, end = start + (2000 - i * 1000) * US;
    wpl_sketch_call(&sketch, "cudaLaunchKernel", start, start + 5 * US);
    wpl_sketch_add(&sketch, (WplLabel){names[i], .kind = WPL_KIND_KERNEL, .launch = launch}, start + 10 * US,
                   end - 10 * US, 0);
    wpl_sketch_call(&sketch, "cudaDeviceSynchronize", start + 6 * US, end - 5 * US);
  }
  return wpl_sketch_finish(&sketch);
}

static void test_findings_of_one_rule_and_subject_are_fixed_apart(void) {
  g_autoptr(WplSession) session = session_with_twins();
  g_autoptr(WplModel) model = wpl_model_new(session, NULL);
  while (wpl_model_get_findings(model) == NULL)
    g_main_context_iteration(NULL, TRUE);
  const WplFindings *findings = wpl_model_get_findings(model);
  const WplFinding *twins[] = {wpl_findings_get(findings, 0), wpl_findings_get(findings, 1)};
  g_assert_cmpstr(twins[0]->id, ==, twins[1]->id);
  g_assert_cmpstr(twins[0]->subject, ==, twins[1]->subject);

  WplAssumptions *assumptions = wpl_model_get_assumptions(model);
  for (int i = 0; i < 2; i++) {
    wpl_assumptions_set_fixed(assumptions, findings, twins[i], TRUE);
    g_assert_true(wpl_assumptions_get_fixed(assumptions, findings, twins[i]));
    g_assert_false(wpl_assumptions_get_fixed(assumptions, findings, twins[!i]));
    g_autoptr(GArray) ticked = wpl_assumptions_copy(assumptions);
    WplPrediction prediction = wpl_predict(findings, ticked, NULL);
    g_assert_cmpint(prediction.before - prediction.after, ==, twins[i]->saving);
    wpl_prediction_clear(&prediction);
    wpl_assumptions_set_fixed(assumptions, findings, twins[i], FALSE);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/model/focus", test_focus);
  g_test_add_func("/model/findings-are-of-shown-run", test_findings_are_of_shown_run);
  g_test_add_func("/model/cancelled-diagnosis-rests", test_cancelled_diagnosis_rests);
  g_test_add_func("/model/prediction-is-aligned", test_prediction_is_aligned_where_the_cpu_runs_ahead);
  g_test_add_func("/model/twin-findings", test_findings_of_one_rule_and_subject_are_fixed_apart);
  return g_test_run();
}
