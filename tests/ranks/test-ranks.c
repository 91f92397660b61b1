#include "analysis/commands.h"
#include "ranks/job.h"
#include "support/scratch.h"

#define US 1000

static int64_t number_at(WplJsonValue *json, const char *path) {
  const char *text = wpl_json_at(json, path);
  g_assert_nonnull(text);
  return g_ascii_strtoll(text, NULL, 10);
}

/* The member of the one finding with this id; NULL if there is none. */
static const char *of_finding(WplJsonValue *json, const char *id, const char *key) {
  const char *found = NULL;
  for (int i = 0;; i++) {
    g_autofree char *id_path = g_strdup_printf("diagnostics.%d.id", i);
    g_autofree char *path = g_strdup_printf("diagnostics.%d.%s", i, key);
    if (wpl_json_at(json, id_path) == NULL)
      return found;
    if (g_str_equal(wpl_json_at(json, id_path), id)) {
      g_assert_null(found);
      found = wpl_json_at(json, path);
    }
  }
}

static void assert_saves(WplJsonValue *json, const char *id, int64_t expected) {
  g_assert_nonnull(of_finding(json, id, "saving_ns"));
  g_assert_cmpfloat_with_epsilon(g_ascii_strtod(of_finding(json, id, "saving_ns"), NULL), expected,
                                 0.01 * expected);
}

static void test_transfer_and_waiting(void) {
  const char *folder = job_write((Job){4, 4, 2, 2000, .odd_rank = 2, .more_compute = 1500});
  g_autoptr(WplJsonValue) json = wpl_json_of("report", folder);
  wpl_assert_json(json, "devices", "[4]");
  wpl_assert_json(json, "ranks.0.compute_ns", "4000000");
  wpl_assert_json(json, "ranks.0.waiting_ns", "3000000");
  wpl_assert_json(json, "ranks.0.exposed_transfer_ns", "1000000");
  wpl_assert_json(json, "ranks.2.compute_ns", "7000000");
  wpl_assert_json(json, "ranks.2.waiting_ns", "0");
  wpl_assert_json(json, "collectives", "[1]");
  wpl_assert_json(json, "collectives.0.operation", "allreduce");
  wpl_assert_json(json, "collectives.0.matched", "2");
  wpl_assert_json(json, "collectives.0.transfer_ns", "1000000");
  wpl_assert_json(json, "collectives.0.waiting_ns", "2250000");
  /* 2 · 3/4 of 50 MB in 500 µs */
  g_assert_cmpfloat(g_ascii_strtod(wpl_json_at(json, "collectives.0.bus_bytes_per_s"), NULL), ==, 150e9);

  wpl_assert_json(json, "diagnostics.0.id", "straggler");
  wpl_assert_json(json, "diagnostics.0.subject", "rank 2");
  wpl_assert_contains(of_finding(json, "straggler", "details"),
                      "7.00 ms in layer, where the other ranks spend 4.00 ms");
  assert_saves(json, "straggler", 3000 * US);
}

static void test_late_on_the_cpu(void) {
  g_autoptr(WplJsonValue) json = wpl_json_of("report", job_write((Job){4, 4, 2, 2000, 1, .decoding = 6000}));
  wpl_assert_json(json, "diagnostics.0.id", "straggler");
  wpl_assert_json(json, "diagnostics.0.subject", "rank 1");
  wpl_assert_json(json, "diagnostics.0.file", "load.py");
  wpl_assert_json(json, "diagnostics.0.line", "12");
  assert_saves(json, "straggler", 6000 * US);
  g_assert_null(of_finding(json, "idle-device", "id"));
}

/* The capture begins while three all-reduces of 1 ms are still queued. Each step adds one. */
static void test_transfers_left_from_before_the_capture(void) {
  g_autoptr(GString) text = g_string_new("[");
  for (int i = 0; i < 6; i++) {
    g_string_append_printf(text,
                           "{'ph':'X','cat':'kernel','name':'ncclKernel_AllReduce','ts':%d,'dur':1000,'args':"
                           "{'correlation':%d}},",
                           1000 * i + 50, i + 1);
    if (i >= 3)
      g_string_append_printf(text,
                             "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#%d','ts':%d,'dur':9},"
                             "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','ts':%d,'dur':2,'args'"
                             ":{'correlation':%d}},",
                             i, 10 * i, 10 * i + 1, i + 1);
  }
  const char *trace = wpl_scratch_file("queued.json", g_strdelimit(text->str, "'", '"'), -1);
  g_autoptr(WplJsonValue) json = wpl_json_of("report", trace, "--run", "1");
  wpl_assert_contains(of_finding(json, "exposed-communication", "message"), "spends 1.00 ms");
}

static void test_none_to_blame(void) {
  g_autoptr(WplJsonValue) even = wpl_json_of("report", job_write((Job){4, 4, 2, 2000}));
  g_assert_null(of_finding(even, "straggler", "id"));
  g_autoptr(WplJsonValue) in_turn =
      wpl_json_of("report", job_write((Job){4, 4, 4, 2000, .more_compute = 1500, .takes_turns = TRUE}));
  wpl_assert_json(in_turn, "ranks.0.waiting_ns", "4500000");
  g_assert_null(of_finding(in_turn, "straggler", "id"));
}

static void test_same_saving_at_any_size(void) {
  for (int n_ranks = 1; n_ranks <= 64; n_ranks *= 8) {
    g_autoptr(WplJsonValue) json = wpl_json_of("report", job_write((Job){n_ranks, 3, 2, 2000}));
    assert_saves(json, "exposed-communication", 1000 * US);
  }
}

static void test_groups_stay_apart(void) {
  const char *folder = job_write((Job){4, 4, 2, 2000, .odd_rank = 3, .more_compute = 300, .group_size = 2});
  g_autoptr(WplJsonValue) json = wpl_json_of("report", folder, "--minor-findings");
  wpl_assert_json(json, "collectives", "[2]");
  wpl_assert_json(json, "ranks.0.waiting_ns", "0");
  wpl_assert_json(json, "ranks.2.waiting_ns", "600000");
  g_assert_cmpstr(of_finding(json, "straggler", "subject"), ==, "rank 3");
}

static void test_clocks(void) {
  static const int64_t offsets[] = {1700, -900000};
  static const char *const notes[] = {"the clock of node1 is 1.70 ms ahead",
                                      "the clock of node1 is 900 ms behind"};
  for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
    g_autoptr(WplJsonValue) json =
        wpl_json_of("report", job_write((Job){3, 4, 2, 2000, 1, .clock_ahead = offsets[i]}));
    wpl_assert_json(json, "warnings", "[1]");
    wpl_assert_contains(wpl_json_at(json, "warnings.0"), notes[i]);
    wpl_assert_json(json, "collectives.0.matched", "2");
    wpl_assert_json(json, "collectives.0.waiting_ns", "0");
    g_assert_null(of_finding(json, "straggler", "id"));
  }
}

/* Running the changed job is the right answer. */
static void test_what_if_crosses_ranks(void) {
  Job job = {3, 4, 2, 2000, 1, .decoding = 6000};
  g_autoptr(WplJsonValue) predicted = wpl_json_of("what-if", job_write(job), "--scale", "layer=0.5");
  g_autoptr(WplJsonValue) fixed = wpl_json_of("what-if", job_write(job), "--fix", "straggler");
  job.compute /= 2;
  g_autoptr(WplJsonValue) halved = wpl_json_of("report", job_write(job));
  g_assert_cmpfloat_with_epsilon(number_at(predicted, "after_ns"), number_at(halved, "steps.median_ns"),
                                 30 * US);
  g_autoptr(WplJsonValue) even = wpl_json_of("report", job_write((Job){3, 4, 2, 2000}));
  g_assert_cmpfloat_with_epsilon(number_at(fixed, "after_ns"), number_at(even, "steps.median_ns"), 30 * US);
}

static void test_alike_ranks_share_a_row(void) {
  g_autofree char *text = wpl_text_of(
      "report", job_write((Job){12, 3, 2, 2000, .odd_rank = 5, .more_compute = 1500}), "--top", "4");
  wpl_assert_contains(text, "rank 0 and 10 like it");
  wpl_assert_contains(text, "\n  rank 5 ");
}

static void test_idle_device(void) {
  for (int busy = 50; busy <= 900; busy += 850) {
    g_autoptr(GString) trace = g_string_new("[");
    for (int i = 0; i < 20; i++)
      g_string_append_printf(
          trace, "%s{'ph':'X','cat':'kernel','name':'k','ts':%d,'dur':%d,'args':{'device':%d,'stream':7}}",
          i > 0 ? "," : "", 1 + i / 2 * 1000, i % 2 == 0 ? 1000 : busy, i % 2);
    const char *path =
        wpl_scratch_file("two.json", g_strdelimit(g_string_append(trace, "]")->str, "'", '"'), -1);
    g_autoptr(WplJsonValue) json = wpl_json_of("report", path, "--run", "all");
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(wpl_json_at(json, "summary.gpu_utilization"), NULL),
                                   (1000.0 + busy) / 2000, 0.001);
    g_assert_cmpstr(of_finding(json, "idle-device", "subject"), ==, busy == 50 ? "GPU 1" : NULL);
  }
}

/* late-rank.py under mpirun, with NCCL 2.28 and both ranks on one H200. */
static void test_recorded_job(void) {
  const char *path = g_test_get_filename(G_TEST_DIST, "ranks", "late-rank.warpline", NULL);
  g_autoptr(WplJsonValue) json = wpl_json_of("report", path);
  wpl_assert_json(json, "warnings", "[0]");
  wpl_assert_json(json, "ranks", "[2]");
  wpl_assert_json(json, "diagnostics.0.id", "straggler");
  wpl_assert_json(json, "diagnostics.0.subject", "rank 1");
  wpl_assert_contains(wpl_json_at(json, "diagnostics.0.details"), "check_batch");
  g_assert_true(g_str_has_suffix(wpl_json_at(json, "diagnostics.0.file"), "late-rank.py"));
  wpl_assert_json(json, "memory.pooled_by", "PyTorch");
  wpl_assert_json(json, "memory.unexplained_bytes", "0");

  g_autoptr(WplJsonValue) all = wpl_json_of("report", path, "--run", "all");
  g_autoptr(GString) found = g_string_new(NULL);
  static const char *const keys[] = {"operation", "bytes", "group_size", "matched"};
  for (guint i = 0; i < 12 * G_N_ELEMENTS(keys); i++) {
    g_autofree char *key =
        g_strdup_printf("collectives.%zu.%s", i / G_N_ELEMENTS(keys), keys[i % G_N_ELEMENTS(keys)]);
    g_string_append_printf(found, " %s", wpl_json_at(all, key));
  }
  static const char *const expected[] = {" allreduce 1083456 2 16 ", " allreduce 400000 2 1 ",
                                         " allgather 480000 2 1 ",   " reducescatter 560000 2 1 ",
                                         " broadcast 640000 2 ",     " alltoall 720000 2 1 ",
                                         " reduce 800000 2 0 "};
  for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
    wpl_assert_contains(found->str, expected[i]);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/ranks/transfer-and-waiting", test_transfer_and_waiting);
  g_test_add_func("/ranks/late-on-the-cpu", test_late_on_the_cpu);
  g_test_add_func("/ranks/none-to-blame", test_none_to_blame);
  g_test_add_func("/ranks/same-saving-at-any-size", test_same_saving_at_any_size);
  g_test_add_func("/ranks/groups-stay-apart", test_groups_stay_apart);
  g_test_add_func("/ranks/clocks", test_clocks);
  g_test_add_func("/ranks/what-if-crosses-ranks", test_what_if_crosses_ranks);
  g_test_add_func("/ranks/alike-ranks-share-a-row", test_alike_ranks_share_a_row);
  g_test_add_func("/ranks/idle-device", test_idle_device);
  g_test_add_func("/ranks/recorded-job", test_recorded_job);
  g_test_add_func("/ranks/transfers-left-from-before-the-capture",
                  test_transfers_left_from_before_the_capture);
  return g_test_run();
}
