#include "base/paths.h"
#include "collector/recorded.h"

#define RECORD_RANK "\"$0\" record --no-stacks -o run-%r.warpline -- "

static void assert_ranks_merge(const char *launch) {
  const char *folder = wpl_scratch_folder();
  g_autofree char *warpline = wpl_path_of_program("warpline");
  g_autofree char *script = g_strconcat(
      launch, "\n\"$0\" import run-2.warpline run-0.warpline run-1.warpline -o all.warpline", NULL);
  g_auto(WplOutcome) outcome = wpl_run_in(
      folder, (const char *[]){"sh", "-ec", script, warpline, wpl_beside_test("rank-subject"), NULL});
  wpl_assert_contains(outcome.err, "Wrote all.warpline: 6 events");
  g_autofree char *path = g_build_filename(folder, "all.warpline", NULL);
  g_autoptr(WplSession) session = wpl_must_open(path);
  wpl_assert_whole(session);
  g_autoptr(GArray) turns = wpl_events_named(session, WPL_KINDS(WPL_KIND_FUNCTION), "take_turn");
  g_assert_cmpuint(turns->len, ==, 6);
  for (guint i = 0; i < turns->len; i++) {
    const WplEvent *turn = &g_array_index(turns, WplEvent, i);
    const WplProcess *process = wpl_session_process(session, wpl_session_lane_process(session, turn->lane));
    g_assert_cmpstr(process->rank, ==, ((const char *[]){"0", "1", "2"})[i % 3]);
    g_assert_cmpstr(process->host, ==, g_get_host_name());
  }
}

static void test_mpirun(void) {
  if (!wpl_test_needs("mpirun.openmpi"))
    return;
  assert_ranks_merge(
      "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -np 3 --mca btl self,vader "
      "--mca plm isolated --mca oob_tcp_if_include lo " RECORD_RANK
      "sh -c 'exec \"$0\" $OMPI_COMM_WORLD_RANK' \"$1\"");
}

static void test_srun(void) {
  assert_ranks_merge("for rank in 2 1 0; do SLURM_PROCID=$rank " RECORD_RANK "\"$1\" $rank & done; wait");
}

/* Inside a Slurm job, all of torchrun's workers on a node have the same SLURM_PROCID. */
static void test_torchrun(void) {
  assert_ranks_merge("for rank in 2 1 0; do SLURM_PROCID=7 RANK=$rank " RECORD_RANK
                     "\"$1\" $rank & done; wait");
}

static void test_folder_of_a_job(void) {
  static const char script[] =
      "for rank in 2 1 0; do WORLD_SIZE=3 RANK=$rank \"$0\" record --no-stacks -- \"$1\" $rank & done; wait\n"
      "\"$0\" sql --format csv rank-subject-*/ 'SELECT rank FROM processes'";
  g_autofree char *warpline = wpl_path_of_program("warpline");
  g_auto(WplOutcome) outcome =
      wpl_run_in(wpl_scratch_folder(),
                 (const char *[]){"sh", "-ec", script, warpline, wpl_beside_test("rank-subject"), NULL});
  g_assert_cmpstr(outcome.out, ==, "rank\n0\n1\n2\n");
  wpl_assert_contains(outcome.err, "When all ranks have ended");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/clusters/mpirun", test_mpirun);
  g_test_add_func("/clusters/srun", test_srun);
  g_test_add_func("/clusters/torchrun", test_torchrun);
  g_test_add_func("/clusters/folder-of-a-job", test_folder_of_a_job);
  return g_test_run();
}
