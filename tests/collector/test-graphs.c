/* Records graph-subject with each value of --graphs. */
#include "analysis/graph/replay.h"
#include "analysis/groups.h"
#include "analysis/runs.h"
#include "analysis/totals.h"
#include "collector/gpu-checks.h"
#include "support/open.h"

#define SUBJECT wpl_beside_test("graph-subject")
#define US 1000

static WplTotal total_named(WplSession *session, const WplFocus *focus, const char *name) {
  g_autoptr(GArray) totals = wpl_totals_of(session, focus, WPL_KINDS_GPU, NULL);
  for (guint i = 0; i < totals->len; i++)
    if (g_str_equal(g_array_index(totals, WplTotal, i).name, name))
      return g_array_index(totals, WplTotal, i);
  return (WplTotal){0};
}

static WplTotal total_in_session(WplSession *session, const char *name) {
  WplFocus all = wpl_focus_of_session(session);
  return total_named(session, &all, name);
}

static void assert_launches(WplSession *session, guint by_node, guint whole) {
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_KERNEL, "*"), ==, 3 * by_node);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_GRAPH, "*"), ==, whole);
}

static void test_few_launches_stay_exact(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "10");
  assert_launches(run.session, 20, 0);
  g_assert_false(total_in_session(run.session, "attend").sampled);
  g_assert_cmpuint(wpl_session_count(run.session, WPL_TABLE_GRAPH_NODES), ==, 0);
}

static void test_other_modes(void) {
  g_auto(WplRecorded) nodes = RECORD("--graphs", "nodes", SUBJECT, "30");
  assert_launches(nodes.session, 60, 0);
  g_auto(WplRecorded) whole = RECORD("--graphs", "whole", SUBJECT, "30");
  assert_launches(whole.session, 0, 60);
  g_assert_cmpint(total_in_session(whole.session, "Graph 2").total, ==, 30 * 100 * US);
}

static void test_tables(void) {
  g_auto(WplRecorded) run = RECORD("--graphs", "auto", SUBJECT, "400");
  assert_launches(run.session, 2 * 10, 2 * 390);
  g_assert_cmpuint(wpl_count_flagged(run.session, WPL_KINDS_GPU, WPL_LABEL_INFERRED), ==, 2 * 4);
  g_autoptr(GArray) work = wpl_events_named(run.session, WPL_KINDS_GPU, "*");
  for (guint i = 1; i < work->len; i++) {
    const WplEvent *event = &g_array_index(work, WplEvent, i);
    g_assert_cmpint(event->start, >=, event[-1].end);
    g_assert_cmpint(event->correlation, >=, event[-1].correlation);
    g_assert_cmpint(wpl_event_duration(event), >, 0);
  }
  WplTotal attend = total_in_session(run.session, "attend");
  g_assert_true(attend.sampled);
  g_assert_cmpint(attend.calls, ==, 800);
  g_assert_cmpfloat_with_epsilon(attend.total, 800 * 30 * US, 8 * 30 * US);
  g_assert_null(total_in_session(run.session, "Graph 1").name);

  WplFocus all = wpl_focus_of_session(run.session);
  g_autoptr(GArray) groups =
      wpl_groups_of(run.session, &all, WPL_KINDS(WPL_KIND_KERNEL), WPL_GROUP_BY_RANGE, NULL, NULL, NULL);
  g_assert_cmpuint(groups->len, ==, 1);
  g_assert_true(g_array_index(groups, WplGroup, 0).total.sampled);
  g_assert_cmpint(g_array_index(groups, WplGroup, 0).total.calls, ==, 3 * 800);

  const char *path = wpl_session_path(run.session);
  g_auto(WplOutcome) text = wpl_run("warpline", "report", path);
  wpl_assert_contains(text.out, "≈ 60.0 µs");
  wpl_assert_contains(text.out, "--graphs nodes");
}

/* Other work parts the first launch, which gives the shape, and those whose times are overwritten. */
static void test_launch_in_parts(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "120", "interleaved");
  g_assert_cmpuint(wpl_count_named(run.session, WPL_KIND_KERNEL, "other"), >, 0);
  g_assert_cmpint(total_in_session(run.session, "embed").calls, ==, 120);
  g_assert_cmpint(total_in_session(run.session, "project").calls, ==, 120);
}

static void test_update_to_fewer_nodes(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "400", "shrink");
  g_assert_cmpint(total_in_session(run.session, "embed").calls, ==, 400);
  g_assert_cmpint(total_in_session(run.session, "project").calls, <, 110);
}

static void test_steps_and_replay(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "400");
  g_autoptr(WplRuns) runs = wpl_runs_new(run.session, NULL, NULL, NULL);
  g_assert_cmpuint(wpl_runs_steps(runs)->count, ==, 400);
  g_assert_cmpint(wpl_runs_get(runs, 12)->role, !=, WPL_RUN_TRACED_BY_NODE);
  WplFocus typical = wpl_runs_typical(runs);
  g_assert_cmpint(wpl_session_times(run.session, typical.range).ns[WPL_TIME_GPU_BUSY], ==, 200 * US);
  guint n_by_node = 0;
  for (guint number = 1; number <= 400; number++)
    n_by_node += wpl_runs_get(runs, number)->role == WPL_RUN_TRACED_BY_NODE;
  /* The first is warm-up, and one that a busy machine holds up is too long for the tracing to matter. */
  g_assert_cmpuint(n_by_node, >=, 6);
  g_assert_cmpuint(n_by_node, <=, 13);

  WplFocus one = wpl_runs_focus(runs, typical.run);
  g_autoptr(WplGraph) graph = wpl_graph_new(runs, &one, NULL);
  g_autoptr(WplEdit) edit = wpl_edit_new();
  g_assert_true(wpl_edit_scale_named(edit, graph, "attend", 0.5, NULL));
  g_autoptr(WplReplay) before = wpl_replay_new(graph, NULL, WPL_REPLAY_TRACED);
  g_autoptr(WplReplay) after = wpl_replay_new(graph, edit, WPL_REPLAY_TRACED);
  g_assert_cmpfloat_with_epsilon(wpl_replay_duration(before) - wpl_replay_duration(after), 30 * US, US);

  g_autoptr(WplEdit) whole = wpl_edit_new();
  g_assert_true(wpl_edit_scale_named(whole, graph, "Graph 1", 0.5, NULL));
  g_autoptr(WplReplay) halved = wpl_replay_new(graph, whole, WPL_REPLAY_TRACED);
  g_assert_cmpfloat_with_epsilon(wpl_replay_duration(before) - wpl_replay_duration(halved), 50 * US, 5 * US);
}

/* The change shows at the next launch that is traced by node, which is the 101st. */
static void test_updated_graph(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "400", "update");
  g_assert_cmpint(total_in_session(run.session, "project").calls, ==, 100);
  g_assert_cmpint(total_in_session(run.session, "sample").calls, ==, 300);
}

static void test_conditional_graph(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "30", "conditional");
  assert_launches(run.session, 30 + 9, 21);
  g_assert_false(total_in_session(run.session, "embed").sampled);
}

/* The program rests for longer than the stretch, and no launch after that is traced by node. */
static void test_keep_last(void) {
  g_auto(WplRecorded) run = RECORD("--keep-last", "1s", SUBJECT, "400", "rest");
  guint n_launches = wpl_count_named(run.session, WPL_KIND_GRAPH, "*");
  g_assert_cmpuint(n_launches, <=, 2 * 250);
  assert_launches(run.session, 0, n_launches);
  WplTotal attend = total_in_session(run.session, "attend");
  g_assert_cmpint(attend.calls, ==, n_launches);
  if (n_launches < 2 * 250) {
    g_test_skip("The machine stood still for a second, which left too little in the stretch.");
    return;
  }
  g_assert_true(attend.sampled);
  g_assert_cmpfloat_with_epsilon(attend.total, 500 * 30 * US, US);
  g_assert_cmpfloat_with_epsilon(total_in_session(run.session, "update").total, 250 * 40 * US, US);
  g_autoptr(WplRuns) runs = wpl_runs_new(run.session, NULL, NULL, NULL);
  g_assert_cmpuint(wpl_runs_steps(runs)->count, ==, 250);
}

static void test_excerpt(void) {
  g_auto(WplRecorded) run = RECORD(SUBJECT, "100");
  const char *path = wpl_scratch_path("excerpt.warpline");
  g_auto(WplOutcome) outcome =
      wpl_run("warpline", "export", "--run", "50", "-o", path, wpl_session_path(run.session));
  g_autoptr(WplSession) excerpt = wpl_must_open(path);
  assert_launches(excerpt, 0, 2);
  g_assert_cmpfloat_with_epsilon(total_in_session(excerpt, "attend").total, 60 * US, 2);
}

static void test_merge(void) {
  g_auto(WplRecorded) one = RECORD(SUBJECT, "30");
  g_auto(WplRecorded) other = RECORD(SUBJECT, "110", "update");
  const char *path = wpl_scratch_path("merged.warpline");
  g_auto(WplOutcome) outcome = wpl_run("warpline", "import", "-o", path, wpl_session_path(one.session),
                                       wpl_session_path(other.session));
  g_autoptr(WplSession) merged = wpl_must_open(path);
  g_assert_cmpint(total_in_session(merged, "attend").calls, ==, 2 * 140);
  g_assert_cmpint(total_in_session(merged, "sample").calls, ==, 10);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autofree char *capture = g_test_build_filename(G_TEST_DIST, "collector/mixed.cupti", NULL);
  g_setenv("CAPTURE", capture, TRUE);
  const WplTest tests[] = {
      {"/graphs/few-launches-stay-exact", test_few_launches_stay_exact},
      {"/graphs/other-modes", test_other_modes},
      {"/graphs/tables", test_tables},
      {"/graphs/launch-in-parts", test_launch_in_parts},
      {"/graphs/update-to-fewer-nodes", test_update_to_fewer_nodes},
      {"/graphs/steps-and-replay", test_steps_and_replay},
      {"/graphs/updated-graph", test_updated_graph},
      {"/graphs/conditional-graph", test_conditional_graph},
      {"/graphs/keep-last", test_keep_last},
      {"/graphs/excerpt", test_excerpt},
      {"/graphs/merge", test_merge},
      {NULL},
  };
  wpl_add_tests(tests, WPL_WITHOUT_TOOLKIT);
  return g_test_run();
}
