/* What holds of findings whatever the rule. */
#include "program.h"
#include "support/open.h"
#include "support/scratch.h"

static int64_t middle_of(const WplFinding *finding) {
  return finding->saving - (finding->saving - finding->least_saving) / 2;
}

static void check_findings(const WplRuns *runs, WplFocus focus) {
  g_autoptr(WplFindings) findings = wpl_diagnose(runs, &focus, NULL);
  int64_t whole = wpl_graph_is_of_mean_run(wpl_findings_graph(findings)) ? wpl_runs_steps(runs)->mean
                                                                         : wpl_range_duration(focus.range);
  for (guint i = 0; i < wpl_findings_count(findings); i++) {
    const WplFinding *finding = wpl_findings_get(findings, i);
    g_assert_nonnull(finding->subject);
    g_assert_true(g_str_has_suffix(finding->message, "."));
    g_assert_true(g_str_has_suffix(finding->details, "."));
    g_assert_true(g_str_has_suffix(finding->suggestion, "."));
    g_assert_cmpint(finding->saving, >=, WPL_NO_ESTIMATE);
    g_assert_cmpint(finding->saving, <=, whole);
    g_assert_cmpint(finding->minor, ==, i >= wpl_findings_count_major(findings));
    g_assert_cmpint(finding->least_saving, <=, finding->saving);
    for (guint other = 0; other < i; other++)
      g_assert_cmpstr(finding->title, !=, wpl_findings_get(findings, other)->title);
    gboolean may_be_last = g_str_equal(finding->id, "cold-run") ||
                           (g_str_equal(finding->id, "slow-step") && finding->event.lane == 0);
    const WplFinding *before = i > 0 ? wpl_findings_get(findings, i - 1) : NULL;
    if (before != NULL && !finding->needs_earlier_fix && !may_be_last &&
        i != wpl_findings_count_major(findings) &&
        (finding->minor || finding->is_set_up == before->is_set_up))
      g_assert_cmpint(middle_of(finding), <=, middle_of(before));
    if (!finding->minor && finding->event.lane != 0)
      g_assert_nonnull(wpl_findings_flagging(findings, finding->event.label, finding->event.start));
  }
}

static void check_session(WplSession *session, GRand *random) {
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  check_findings(runs, wpl_focus_of_session(session));
  check_findings(runs, wpl_runs_focus(runs, wpl_runs_count(runs)));
  check_findings(runs, wpl_runs_typical(runs));
  int64_t duration = wpl_session_info(session)->duration;
  for (int i = 0; i < 10; i++) {
    int64_t start = (int64_t)(g_rand_double(random) * duration),
            length = (int64_t)(g_rand_double(random) * duration);
    check_findings(runs, wpl_focus_of_range((WplRange){start, start + (length >> 2 * i)}));
  }
}

static void test_lifelike(void) {
  const char *path = wpl_scratch_path("lifelike.warpline");
  wpl_write_lifelike_session(path, 100000, 1);
  g_autoptr(WplSession) session = wpl_must_open(path);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  check_session(session, random);
}

static void do_anything(Program *program, GRand *random) {
  int64_t time = g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 1, 26));
  int64_t earlier = MAX(0, program->now - time);
  static const char *const names[] = {"cudaMalloc", "cudaFree", "cudaMemset", "cuModuleLoad",
                                      "cudaEventRecord"};
  const char *name = names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))];
  switch (g_rand_int_range(random, 0, 12)) {
  case 0:
    configure(program, (WplLaunch){.grid_x = time % 300, .block_x = time % 1100, .local_bytes = time % 500});
    break;
  case 1: use_stream(program, time % 3); break;
  case 2: call(program, name, time); break;
  case 3: synchronize(program); break;
  case 4:
  case 5: copy(program, 1 + time % 3, time / 3 % 3, time, g_rand_boolean(random)); break;
  case 6:
    program->now += time;
    add_scope(program, g_rand_boolean(random) ? WPL_KIND_LOOP : WPL_KIND_RANGE, name, earlier, (WplSite){0});
    break;
  case 7: add_run(program, earlier); break;
  case 8: program->now = MAX(0, program->now - time % (20 * US)); break;
  default: launch(program, name, time);
  }
}

/* Scopes that overlap without nesting, work before its call, empty grids: all that a file may hold. */
static void test_disorderly(void) {
  for (guint32 seed = 0; seed < 60; seed += 2) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Program program = program_new();
    for (guint32 step = 0; step < seed * seed / 4; step++)
      do_anything(&program, random);
    g_autoptr(WplSession) session = wpl_sketch_finish(&program.sketch);
    check_session(session, random);
  }
}

static void test_floor_and_flags(void) {
  Program program = program_new();
  copy(&program, WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PAGEABLE, 10000000, FALSE);
  int64_t after_large_copy = program.now;
  copy(&program, WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PAGEABLE, 100, FALSE);
  launch(&program, "step", 10 * MS);
  configure(&program, (WplLaunch){.grid_x = 1, .block_x = 32});
  launch(&program, "finish", 100 * US);
  add_run(&program, 0);
  g_auto(Diagnosed) result = diagnose(&program);

  assert_major(result.findings, "pageable-copy");
  const WplFinding *major = wpl_findings_get(result.findings, 0),
                   *minor = find(result.findings, "small-grid");
  g_assert_true(minor->minor);
  g_assert_true(wpl_findings_flagging(result.findings, major->event.label, major->event.start) == major);
  g_assert_null(
      wpl_findings_flagging(result.findings, major->event.label, after_large_copy + CALL_TIME + LATENCY));
  g_assert_null(wpl_findings_flagging(result.findings, minor->event.label, minor->event.start));
}

static void test_cancelled(void) {
  Program program = program_new();
  launch(&program, "step", MS);
  g_auto(Diagnosed) result = diagnose(&program);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_cancellable_cancel(cancellable);
  WplFocus focus = wpl_focus_of_session(wpl_runs_session(result.runs));
  g_assert_null(wpl_diagnose(result.runs, &focus, &(WplProgress){cancellable}));
}

static void note_fraction(const char *stage, double fraction, gpointer user_data) {
  double *latest = user_data;
  g_assert_cmpfloat(fraction, >=, *latest);
  *latest = fraction;
}

static void test_progress(void) {
  Program program = program_new();
  for (int i = 0; i < 100000; i++)
    launch(&program, "step", US);
  g_auto(Diagnosed) result = diagnose(&program);
  WplFocus focus = wpl_focus_of_session(wpl_runs_session(result.runs));
  double latest = 0;
  wpl_findings_unref(wpl_diagnose(result.runs, &focus, &(WplProgress){NULL, note_fraction, &latest}));
  g_assert_cmpfloat(latest, >, 0.9);
  g_assert_cmpfloat(latest, <, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/findings/lifelike", test_lifelike);
  g_test_add_func("/findings/disorderly", test_disorderly);
  g_test_add_func("/findings/floor-and-flags", test_floor_and_flags);
  g_test_add_func("/findings/cancelled", test_cancelled);
  g_test_add_func("/findings/progress", test_progress);
  return g_test_run();
}
