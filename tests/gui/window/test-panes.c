#include "app/panes/finding-card.h"
#include "app/runs/run-chart.h"
#include "app/runs/run-chooser.h"
#include "app/timeline/timeline.h"
#include "app/widgets/histogram-view.h"
#include "app/widgets/roofline-view.h"
#include "base/units.h"
#include "gui/window/support.h"
#include "session/lookup.h"

static const char *story;

static void select_longest(WplModel *model, WplKind kind) {
  WplEvent event = wpl_longest_event(model, kind, "");
  wpl_model_select(model, &event);
}

static void test_summary(void) {
  GtkWindow *window = wpl_gui_open(story);
  GtkWidget *summary = wpl_gui_find(window, g_type_from_name("WplSummaryPane"));
  wpl_gui_expect(summary, "Whole run");
  wpl_gui_expect(summary, "Range\n0 – 4.00 ms\nDuration\n4.00 ms\nGPU utilization\n14 %\n");
  wpl_gui_expect(summary, "Kernels\n250 µs");

  wpl_model_set_visible_range(wpl_gui_model(window), (WplRange){RUN_PERIOD, RUN_PERIOD + 1000 * US});
  wpl_gui_expect(summary, "Visible range");
  wpl_gui_expect(summary, "Range\n0 – 1.00 ms\nDuration\n1.00 ms\nGPU utilization\n55 %\n");
  wpl_model_set_selected_range(wpl_gui_model(window),
                               &(WplRange){RUN_PERIOD + 2000 * US, RUN_PERIOD + 3000 * US});
  wpl_gui_expect(summary, "Selected range");
  wpl_gui_expect(summary, "Range\n2.00 – 3.00 ms");
  wpl_gui_expect(summary, "CPU code running\n100 %");

  wpl_gui_expect(summary, "Waiting for the GPU\n0 %");
  wpl_gui_expect_no(summary, "Allocat");
  wpl_gui_click(wpl_gui_find_named(summary, "breakdown"));
  wpl_gui_expect(summary, "Allocat");
  wpl_gui_click_label(summary, "Profiling Summary");
  wpl_gui_expect_no(summary, "GPU utilization");
  wpl_gui_finish(window);
}

static void test_statistics(void) {
  GtkWindow *window = wpl_gui_open(story);
  WplModel *model = wpl_gui_model(window);
  GtkWidget *pane = wpl_gui_find(window, g_type_from_name("WplStatisticsPane"));
  wpl_gui_expect(pane, "No Event Selected");

  select_longest(model, WPL_KIND_COPY);
  wpl_gui_expect(pane,
                 "Size\n6.00 MB\nThroughput\n20.0 GB/s\nDirection\nHost to device\nFrom memory\nPinned");
  select_longest(model, WPL_KIND_LOOP);
  wpl_gui_expect(pane, "Start\n1.50 ms\nDuration\n2.40 ms");
  wpl_gui_expect(pane, "On the CPU, GPU idle\n2.40 ms\nGPU time launched\n0 ns\nIterations\n2073600");
  wpl_gui_expect(pane, "Code\nwork.cu:88\nSource\nwork.m:31");
  wpl_gui_expect_no(pane, "Kernel Profile Metrics");

  select_longest(model, WPL_KIND_KERNEL);
  wpl_gui_expect(pane, "Grid\n8100 × 1 × 1\nBlock\n250 × 1 × 1\nRegisters per thread\n32");
  wpl_gui_expect(pane, "Launch delay\n20.0 µs");
  wpl_gui_expect(pane, "Compute throughput\n66 %\nMemory throughput\n31 %");
  wpl_gui_expect(pane, "Operations per byte\n2.00\nOf the memory roof\n25 %");
  wpl_gui_expect(pane, "Count\n4\nTotal\n440 µs\nMean\n110 µs\n100 µs\n120 µs");
  wpl_gui_expect_no(pane, "Tensor");
  g_assert_nonnull(wpl_gui_find(pane, WPL_TYPE_ROOFLINE_VIEW));
  g_assert_nonnull(wpl_gui_find(pane, WPL_TYPE_HISTOGRAM_VIEW));

  wpl_gui_click(wpl_gui_find_named(pane, "copy_name"));
  g_autofree char *name = wpl_gui_clipboard();
  g_assert_cmpstr(name, ==, "blur(float*)");
  wpl_gui_click_link(pane, "cudaLaunchKernel");
  g_assert_cmpstr(wpl_selected_name(model), ==, "cudaLaunchKernel");
  wpl_gui_click_link(pane, "work");
  wpl_gui_expect(pane, "Callees\n\ncount_loop_0\n2.40 ms");

  wpl_model_select(model, NULL);
  wpl_gui_expect(pane, "No Event Selected");
  wpl_gui_finish(window);
}

static void test_metrics_of_another_launch(void) {
  WplSketch sketch = wpl_sketch_at(wpl_scratch_path("grids.warpline"));
  static const uint32_t grids[] = {100, 300, 1000};
  for (size_t i = 0; i < G_N_ELEMENTS(grids); i++) {
    WplId launch = wpl_writer_add(
        sketch.writer, WPL_TABLE_LAUNCHES,
        &(WplLaunch){
            .grid_x = grids[i], .grid_y = 1, .grid_z = 1, .block_x = 32, .block_y = 1, .block_z = 1});
    wpl_sketch_add(&sketch, (WplLabel){"scale", .kind = WPL_KIND_KERNEL, .launch = launch},
                   100 * US * (int64_t)i, 100 * US * (int64_t)i + 50 * US, 0);
    if (i == 0)
      wpl_writer_add(sketch.writer, WPL_TABLE_METRICS,
                     &(WplMetrics){"scale", launch, 50 * US, .compute_pct = 66});
  }
  wpl_session_unref(wpl_sketch_finish(&sketch));
  GtkWindow *window = wpl_gui_open(sketch.path);
  WplModel *model = wpl_gui_model(window);
  WplSession *session = wpl_model_get_session(model);
  static const char *const expected[] = {
      "Kernel Profile Metrics\nCompute throughput\n66 %",
      "from another launch of the kernel, with a grid of 100 × 1 × 1.\nCompute throughput\n66 %",
      "none like this one"};
  for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
    WplEvent event;
    g_assert_true(
        wpl_session_event(session, wpl_session_lanes(session, WPL_TRACK_STREAM, 1).first, i, &event));
    wpl_model_select(model, &event);
    wpl_gui_expect(window, expected[i]);
  }
  wpl_gui_expect_no(window, "Compute throughput");
  wpl_gui_finish(window);
}

static void note_site(WplModel *model, guint site, uint32_t *line) {
  *line = wpl_session_site(wpl_model_get_session(model), site)->line;
}

static void test_diagnostics(void) {
  GtkWindow *window = wpl_gui_open(story);
  WplModel *model = wpl_gui_model(window);
  uint32_t line = 0;
  g_signal_connect(model, "show-site", G_CALLBACK(note_site), &line);
  GtkWidget *pane = wpl_gui_find(window, g_type_from_name("WplDiagnosticsPane"));
  WplFindingCard *card = wpl_gui_find(pane, WPL_TYPE_FINDING_CARD);
  const WplFinding *finding = wpl_finding_card_get_finding(card);
  g_assert_cmpstr(finding->id, ==, "long-cpu-loop");
  wpl_gui_expect(card, finding->message);
  wpl_gui_expect(card, finding->details);

  wpl_gui_click_label(card, "Collapse info");
  wpl_gui_expect_no(card, finding->details);
  wpl_gui_click_label(card, "Expand info");
  wpl_gui_expect(card, finding->suggestion);
  wpl_gui_click_label(card, finding->title);
  g_assert_cmpstr(wpl_selected_name(model), ==, "count_loop_0");
  g_assert_cmpuint(line, ==, 88);
  wpl_gui_click_link(card, "work.m:31");
  g_assert_cmpuint(line, ==, 31);

  WplFindings *findings = wpl_model_get_findings(model);
  const WplFinding *last = wpl_findings_get(findings, wpl_findings_count(findings) - 1);
  g_assert_true(last->minor);
  wpl_gui_expect_no(pane, last->message);
  wpl_gui_click_label(pane, "Minor Finding");
  wpl_gui_expect(pane, last->message);
  wpl_gui_finish(window);
}

/* No event is handled between starting work and stopping it, so its answer cannot have come. */
static void test_cancel_diagnostics(void) {
  GtkWindow *window = wpl_gui_open(story);
  GtkWidget *pane = wpl_gui_find(window, g_type_from_name("WplDiagnosticsPane"));
  wpl_model_set_run(wpl_gui_model(window), 1);
  GtkProgressBar *progress = wpl_gui_find(pane, GTK_TYPE_PROGRESS_BAR);
  g_signal_emit_by_name(wpl_gui_model(window), "diagnosis-advanced", 0.25);
  g_assert_cmpfloat(gtk_progress_bar_get_fraction(progress), ==, 0.25);
  gtk_widget_grab_focus(wpl_gui_find_named(pane, "cancel"));
  g_signal_emit_by_name(wpl_gui_find_named(pane, "cancel"), "clicked");
  wpl_gui_expect_no(pane, "Long CPU loop");
  wpl_gui_expect(pane, "Cancelled");
  wpl_gui_click_label(pane, "Start Again");
  wpl_gui_expect(pane, "Long CPU loop");
  g_assert_cmpfloat(gtk_progress_bar_get_fraction(progress), ==, 0);
  wpl_gui_finish(window);
}

static void test_stop_statistics(void) {
  GtkWindow *window = wpl_gui_open(story);
  GtkWidget *pane = wpl_gui_find(window, g_type_from_name("WplStatisticsPane"));
  select_longest(wpl_gui_model(window), WPL_KIND_LOOP);
  gtk_widget_activate_action(pane, "statistics.stop", NULL);
  wpl_gui_expect_no(pane, "Duration");
  wpl_gui_expect(pane, "count_loop_0");
  gtk_widget_grab_focus(wpl_gui_find_named(pane, "again"));
  wpl_gui_key("space");
  wpl_gui_expect(pane, "Duration\n2.40 ms");
  wpl_gui_expect_no(pane, "Start Again");
  wpl_gui_finish(window);
}

static void test_waiting_for_gpu(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"work", .kind = WPL_KIND_FUNCTION}, 0, 1000 * US, 0);
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 100 * US, 110 * US);
  wpl_sketch_add(&sketch, (WplLabel){"blur", .kind = WPL_KIND_KERNEL}, 120 * US, 500 * US, 0);
  wpl_sketch_call(&sketch, "cudaDeviceSynchronize", 200 * US, 500 * US);
  wpl_session_unref(wpl_sketch_finish(&sketch));
  GtkWindow *window = wpl_gui_open(sketch.path);
  select_longest(wpl_gui_model(window), WPL_KIND_FUNCTION);
  wpl_gui_expect(window, "Waiting in CUDA calls\n310 µs\nWaiting for the GPU\n300 µs\nOn the CPU\n690 µs");
  wpl_gui_finish(window);
}

static WplId add_frame(WplSketch *sketch, const char *function, const char *path, WplId caller,
                       uint32_t flags) {
  WplId source = wpl_writer_add(sketch->writer, WPL_TABLE_SOURCES, &(WplSource){.path = path});
  return wpl_writer_add(
      sketch->writer, WPL_TABLE_SITES,
      &(WplSite){function, .source = source, .line = 7, .caller = caller, .flags = flags, .module = "torch"});
}

static void test_arguments_stack_and_devices(void) {
  WplSketch sketch = wpl_sketch_new();
  WplId stack = add_frame(&sketch, "train", "train.py", 0, WPL_SITE_PYTHON);
  stack = add_frame(&sketch, "_call_impl", "module.py", stack, WPL_SITE_PYTHON | WPL_SITE_LIBRARY);
  stack = add_frame(&sketch, "linear", "linear.py", stack, WPL_SITE_PYTHON | WPL_SITE_LIBRARY);
  WplLabel call = {"cudaLaunchKernel", .kind = WPL_KIND_CALL_LAUNCH, .site = stack};
  WplRecord record = {0, 10 * US, .label = wpl_writer_add(sketch.writer, WPL_TABLE_LABELS, &call),
                      .owner = sketch.thread};
  record.arguments = wpl_writer_add_arguments(sketch.writer, &(WplArgument){"shapes", "<b>[[64, 3]]"}, 1);
  wpl_writer_add_event(sketch.writer, &record);
  wpl_sketch_add(&sketch, (WplLabel){"guessed", .kind = WPL_KIND_FUNCTION, WPL_LABEL_INFERRED}, 0, 100 * US,
                 0);
  wpl_sketch_add(&sketch, (WplLabel){"long", .kind = WPL_KIND_KERNEL}, 20 * US, 100 * US, 0);
  WplId second = wpl_writer_add(sketch.writer, WPL_TABLE_DEVICES, &(WplDevice){.index = 1});
  sketch.stream =
      wpl_writer_add(sketch.writer, WPL_TABLE_STREAMS, &(WplStream){NULL, 9, sketch.process, second});
  wpl_sketch_add(&sketch, (WplLabel){"short", .kind = WPL_KIND_KERNEL}, 20 * US, 40 * US, 0);
  wpl_session_unref(wpl_sketch_finish(&sketch));

  GtkWindow *window = wpl_gui_open(sketch.path);
  wpl_gui_expect(window, "GPU utilization\n50 %");
  wpl_gui_expect(window, "GPU 0\n80 %");
  wpl_gui_expect(window, "80.0 µs · 80 %\nGPU 1\n20 %");
  GtkWidget *pane = wpl_gui_find(window, g_type_from_name("WplStatisticsPane"));
  select_longest(wpl_gui_model(window), WPL_KIND_CALL_LAUNCH);
  wpl_gui_expect(pane, "Code\ntrain.py:7\nArguments\n\nshapes\n<b>[[64, 3]]");
  wpl_gui_expect(pane, "2 library frames\ntorch\ntrain\ntrain.py:7");
  wpl_gui_click_label(pane, "All Frames");
  wpl_gui_expect(pane, "linear\nlinear.py:7\n_call_impl\nmodule.py:7\ntrain\ntrain.py:7");
  select_longest(wpl_gui_model(window), WPL_KIND_FUNCTION);
  wpl_gui_expect(pane, "≈ guessed\nFunction\nInferred from stacks and samples");
  wpl_gui_expect(pane, "Duration\nabout 100 µs");
  wpl_gui_finish(window);
}

static void assert_steps(GtkWindow *window, gboolean previous, gboolean next) {
  GtkWidget *chooser = wpl_gui_find(window, WPL_TYPE_RUN_CHOOSER);
  g_assert_cmpint(gtk_widget_is_sensitive(wpl_gui_find_named(chooser, "previous")), ==, previous);
  g_assert_cmpint(gtk_widget_is_sensitive(wpl_gui_find_named(chooser, "next")), ==, next);
}

static void test_run_arrows(void) {
  GtkWindow *window = wpl_gui_open(story);
  assert_steps(window, TRUE, FALSE);
  wpl_gui_key("alt+Right alt+Left");
  wpl_gui_expect(window, "Run 1 of 2");
  assert_steps(window, FALSE, TRUE);
  wpl_model_set_run(wpl_gui_model(window), WPL_WHOLE_SESSION);
  assert_steps(window, FALSE, TRUE);
  wpl_gui_finish(window);
}

/* A million runs of 900 ns, but for one of 5 µs in which a checkpoint is written. */
static void test_many_runs(void) {
  WplSketch sketch = wpl_sketch_new();
  for (int64_t i = 1, start = 0; i <= 1000000; i++) {
    int64_t length = i == 700001 ? 5 * US : 900;
    wpl_writer_add(sketch.writer, WPL_TABLE_RUNS, &(WplRunMark){"step", start, start + length});
    if (i == 1 || i >= 1000000 || length > 900)
      wpl_sketch_add(&sketch, (WplLabel){length > 900 ? "checkpoint" : "step", .kind = WPL_KIND_RANGE}, start,
                     start + length, 0);
    start += length + 100;
  }
  wpl_session_unref(wpl_sketch_finish(&sketch));
  GtkWindow *window = wpl_gui_open(sketch.path);
  WplModel *model = wpl_gui_model(window);
  GtkWidget *chooser = wpl_gui_find(window, WPL_TYPE_RUN_CHOOSER);
  guint typical = wpl_runs_steps(wpl_model_get_runs(model))->typical;
  g_assert_cmpuint(wpl_model_get_run(model), ==, typical);
  g_assert_true(wpl_model_get_focus(model)->typical);

  wpl_gui_click_label(chooser, " of 1000000");
  wpl_gui_click_label(chooser, "Slowest");
  wpl_gui_expect(chooser, "Duration\n5.00 µs (+4.10 µs)");
  wpl_gui_expect(chooser, "GPU idle: CPU code running\n5.00 µs (+4.10 µs)");
  wpl_gui_expect(chooser, "+5.00 µs · 0× → 1×\ncheckpoint");
  wpl_gui_click_label(chooser, "Typical");
  g_assert_cmpuint(wpl_model_get_run(model), ==, typical);

  /* A bar stands for the longest of its runs. */
  GtkWidget *chart = wpl_gui_find(chooser, WPL_TYPE_RUN_CHART);
  int slow_x = 64 + (gtk_widget_get_width(chart) - 64) * 7 / 10;
  for (int x = slow_x - 2; x <= slow_x + 2 && wpl_model_get_run(model) != 700001; x++)
    wpl_gui_click_at(chart, x, 50, 1);
  g_assert_cmpuint(wpl_model_get_run(model), ==, 700001);
  wpl_gui_key("Right Right Page_Up");
  g_assert_cmpuint(wpl_model_get_run(model), ==, 650003);
  wpl_gui_key("End Left Left");
  g_assert_cmpuint(wpl_model_get_run(model), ==, 999998);

  wpl_gui_click(wpl_gui_find_named(chooser, "number"));
  wpl_gui_type("1000001");
  wpl_gui_key("Return");
  g_assert_cmpuint(wpl_model_get_run(model), ==, 999998);
  wpl_gui_key("ctrl+a 2 Return");
  g_assert_cmpint(wpl_model_get_visible_range(model).start, ==, US);
  wpl_gui_click(wpl_gui_find_named(chooser, "next"));
  wpl_gui_expect(chooser, "Run 3 of");
  wpl_gui_key("alt+Left alt+Left alt+Left");
  wpl_gui_click_label(chooser, "Run 1 of");
  wpl_gui_click_label(chooser, "Whole Session");
  wpl_gui_expect(window, "Range\n0 – 1.00 s");
  wpl_gui_finish(window);
}

static void test_custom_runs(void) {
  GtkWindow *window = wpl_gui_open(story);
  WplModel *model = wpl_gui_model(window);
  wpl_gui_expect(window, "Long CPU loop");
  wpl_model_set_selected_range(model, &(WplRange){RUN_PERIOD + 100 * US, RUN_PERIOD + 1000 * US});
  wpl_gui_expect(window, "In the selected range");
  wpl_gui_expect_no(window, "Long CPU loop");

  wpl_gui_key("r");
  wpl_gui_expect(window, "Run 1 of 1");
  g_assert_cmpint(wpl_model_get_run_range(model).start, ==, RUN_PERIOD + 100 * US);
  wpl_gui_click_label(window, "Run 1 of 1");
  wpl_gui_click_label(window, "Back to the Session’s Own Runs");
  wpl_gui_expect(window, "Long CPU loop");

  select_longest(model, WPL_KIND_LOOP);
  gtk_widget_activate_action(wpl_gui_find(window, g_type_from_name("WplTimeline")), "timeline.make-run",
                             NULL);
  wpl_gui_wait_until(wpl_model_has_custom_runs(model));
  g_assert_cmpuint(wpl_runs_count(wpl_model_get_runs(model)), ==, 2);
  g_assert_cmpint(wpl_range_duration(wpl_model_get_run_range(model)), ==, 2400 * US);
  wpl_gui_finish(window);
}

static void test_critical_path(void) {
  GtkWindow *window = wpl_gui_open(story);
  WplModel *model = wpl_gui_model(window);
  GtkWidget *summary = wpl_gui_find(window, g_type_from_name("WplSummaryPane"));
  wpl_gui_wait_until(wpl_model_get_path(model, NULL) != NULL);
  g_autofree char *sentence = wpl_path_describe(wpl_model_get_path(model, NULL));
  wpl_assert_contains(sentence, "count_loop_0");
  wpl_gui_expect(summary, sentence);
  wpl_gui_expect(summary, "this run:");
  WplRange half = wpl_model_get_run_range(model);
  half.end -= wpl_range_duration(half) / 2;
  wpl_model_set_selected_range(model, &half);
  wpl_gui_expect(summary, "this range:");

  wpl_gui_click_label(summary, "Show the critical path");
  g_assert_true(wpl_model_get_path_lit(model));
  wpl_gui_key("c");
  g_assert_false(gtk_check_button_get_active(wpl_gui_find_named(summary, "path_lit")));
  wpl_gui_finish(window);
}

/* The loop takes 2.4 ms of the run's 4, and no kernel holds anything up. */
static void test_what_if(void) {
  GtkWindow *window = wpl_gui_open(story);
  WplModel *model = wpl_gui_model(window);
  select_longest(model, WPL_KIND_KERNEL);
  wpl_gui_key("i");
  GtkWidget *pane = wpl_gui_find(window, g_type_from_name("WplWhatIfPane"));
  wpl_gui_expect(pane, "as before. This gains nothing.");

  select_longest(model, WPL_KIND_LOOP);
  wpl_gui_click(wpl_gui_find_named(window, "what_if"));
  wpl_gui_expect(pane, "which saves 1.20 ms");
  wpl_assumptions_set_factor(wpl_model_get_assumptions(model), 1, 0.25);
  wpl_gui_expect(pane, "which saves 1.80 ms");

  /* The predicted timeline has the shorter loop, and moves with the recorded one. */
  WplModel *predicted = wpl_timeline_get_model(wpl_gui_find(pane, WPL_TYPE_TIMELINE));
  WplEvent loop = wpl_longest_event(predicted, WPL_KIND_LOOP, "count_loop_0");
  g_assert_cmpfloat_with_epsilon(wpl_event_duration(&loop), 600 * US, 10 * US);
  wpl_model_set_visible_range(model, (WplRange){RUN_PERIOD + 1000 * US, RUN_PERIOD + 2000 * US});
  g_assert_cmpint(wpl_model_run_time(predicted, wpl_model_get_visible_range(predicted).start), ==, 1000 * US);

  wpl_gui_click_label(pane, "Remove All");
  wpl_gui_expect(pane, "What Would a Change Gain?");
  wpl_gui_key("alt+1");
  wpl_gui_click_label(window, "What if fixed");
  wpl_gui_click_label(window, "Predict With 1 Change");
  g_autofree char *saving = g_strdup_printf(
      "which saves %s", wpl_format_time(wpl_findings_get(wpl_model_get_findings(model), 0)->saving).text);
  wpl_gui_expect(pane, saving);
  wpl_gui_finish(window);
}

static int width_of(GtkWindow *window, const char *name) {
  return gtk_widget_get_width(wpl_gui_find_named(window, name));
}

static void test_layout(void) {
  GtkWindow *window = wpl_gui_open(story);
  int width = width_of(window, "sidebar");
  wpl_gui_drag(wpl_gui_find_named(window, "sidebar"), -1, 700, -101, 700, NULL);
  g_assert_cmpint(width_of(window, "sidebar"), >, width + 90);
  width = width_of(window, "sidebar");
  wpl_gui_key("shift+F9");
  g_assert_cmpint(width_of(window, "tabs_box"), ==, width_of(window, "rows"));
  wpl_gui_resize(window, 1280, 720);
  g_assert_cmpfloat_with_epsilon(width_of(window, "sidebar"), width, 1.5);
  gtk_window_close(window);

  window = wpl_gui_open(story);
  g_assert_cmpint(gdk_surface_get_width(gtk_native_get_surface(GTK_NATIVE(window))), ==, 1280);
  g_assert_cmpfloat_with_epsilon(width_of(window, "sidebar"), width, 1.5);
  g_assert_cmpint(width_of(window, "tabs_box"), ==, width_of(window, "rows"));
  wpl_gui_key("ctrl+F9");
  g_assert_null(wpl_gui_find_named(window, "lower"));
  wpl_gui_click(wpl_gui_find_named(window, "sidebar_toggle"));
  g_assert_null(wpl_gui_find_named(window, "sidebar"));
  wpl_gui_key("alt+2");
  g_assert_nonnull(wpl_gui_find(window, g_type_from_name("WplKernelsPane")));
  wpl_gui_finish(window);
}

static void test_no_code(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_call(&sketch, "cudaLaunchKernel", 0, 10 * US);
  wpl_session_unref(wpl_sketch_finish(&sketch));
  GtkWindow *window = wpl_gui_open(sketch.path);
  g_assert_cmpint(width_of(window, "tabs_box"), ==, width_of(window, "rows"));
  wpl_gui_finish(window);
}

static void test_maximized(void) {
  GtkWindow *window = wpl_gui_open(NULL);
  wpl_gui_resize(window, 1280, 720);
  gtk_window_maximize(window);
  wpl_gui_wait_until(gtk_widget_get_width(GTK_WIDGET(window)) > 1900);
  gtk_window_close(window);

  window = wpl_gui_open(story);
  wpl_gui_wait_until(gtk_window_is_maximized(window) && gtk_widget_get_width(GTK_WIDGET(window)) > 1900);
  gtk_window_unmaximize(window);
  wpl_gui_wait_until(gdk_surface_get_width(gtk_native_get_surface(GTK_NATIVE(window))) == 1280);
  wpl_gui_finish(window);
}

static void list_groups(GtkWidget *widget, GString *titles) {
  if (GTK_IS_SHORTCUTS_GROUP(widget)) {
    g_autofree char *title = NULL;
    g_object_get(widget, "title", &title, NULL);
    g_string_append_printf(titles, "%s, ", title);
  }
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    list_groups(child, titles);
}

static void test_menu(void) {
  GtkWindow *window = wpl_gui_open(story);
  wpl_gui_key("ctrl+question");
  GtkWindow *shortcuts = wpl_gui_dialog(GTK_TYPE_SHORTCUTS_WINDOW);
  wpl_gui_expect(shortcuts, "Previous view");
  g_autoptr(GString) groups = g_string_new(NULL);
  list_groups(GTK_WIDGET(shortcuts), groups);
  g_assert_cmpstr(groups->str, ==, "General, Panes, Moving in Time, Events, Rows, Pointer, ");
  wpl_gui_key("Escape");

  wpl_gui_click(wpl_gui_find_named(wpl_gui_dialog(ADW_TYPE_APPLICATION_WINDOW), "main_menu"));
  wpl_gui_click_label(window, "About Warpline");
  wpl_gui_expect(wpl_gui_dialog(ADW_TYPE_ABOUT_WINDOW), "Warpline");
  wpl_gui_key("Escape");

  wpl_gui_click(wpl_gui_find_named(wpl_gui_dialog(ADW_TYPE_APPLICATION_WINDOW), "main_menu"));
  wpl_gui_click_label(window, "Style");
  wpl_gui_click_label(window, "Dark");
  g_assert_true(adw_style_manager_get_dark(adw_style_manager_get_default()));
  wpl_gui_finish(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  story = wpl_story_write((WplStory){"work.warpline", 2});
  g_test_add_func("/panes/summary", test_summary);
  g_test_add_func("/panes/statistics", test_statistics);
  g_test_add_func("/panes/diagnostics", test_diagnostics);
  g_test_add_func("/panes/cancel-diagnostics", test_cancel_diagnostics);
  g_test_add_func("/panes/stop-statistics", test_stop_statistics);
  g_test_add_func("/panes/waiting-for-gpu", test_waiting_for_gpu);
  g_test_add_func("/panes/arguments-stack-and-devices", test_arguments_stack_and_devices);
  g_test_add_func("/panes/run-arrows", test_run_arrows);
  g_test_add_func("/panes/custom-runs", test_custom_runs);
  g_test_add_func("/panes/critical-path", test_critical_path);
  g_test_add_func("/panes/what-if", test_what_if);
  g_test_add_func("/panes/many-runs", test_many_runs);
  g_test_add_func("/panes/layout", test_layout);
  g_test_add_func("/panes/no-code", test_no_code);
  g_test_add_func("/panes/maximized", test_maximized);
  g_test_add_func("/panes/menu", test_menu);
  g_test_add_func("/panes/metrics-of-another-launch", test_metrics_of_another_launch);
  return g_test_run();
}
