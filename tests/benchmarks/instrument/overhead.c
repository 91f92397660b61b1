/* What instrumentation adds to hot code: the least processor time of interleaved runs, against a plain build.
 */
#include "support/process.h"
#include "support/scratch.h"

#include <stdio.h>

#define ROUNDS 11
/* Where a hot loop happens to lie changes its speed by more than the marks do. */
#define OPTIONS "-O2", "-falign-functions=64", "-falign-loops=64"

static double seconds_of(WplOutcome outcome) {
  if (outcome.status != 0)
    g_error("A step failed: %s", outcome.err);
  double seconds = g_ascii_strtod(outcome.out, NULL);
  wpl_outcome_clear(&outcome);
  return seconds;
}

int main(void) {
  setlinebuf(stdout);
  const char *plain = wpl_scratch_path("plain"), *marked = wpl_scratch_path("marked");
  const char *workloads = WPL_FOLDER "/workloads.c", *elsewhere = WPL_FOLDER "/elsewhere.c";
  const char *session = wpl_scratch_path("recorded.warpline");
  seconds_of(wpl_run("gcc", OPTIONS, workloads, elsewhere, "-o", plain));
  seconds_of(wpl_run("warpline", "cc", "gcc", OPTIONS, workloads, elsewhere, "-o", marked));

  printf("%-14s %10s %14s %10s\n", "workload", "plain", "not recorded", "recorded");
  static const char *const names[] = {"nested-loops", "tiny-calls", "short-loops", "recursion",
                                      "hidden-loops"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    double least[3] = {G_MAXDOUBLE, G_MAXDOUBLE, G_MAXDOUBLE};
    for (int round = 0; round < ROUNDS; round++) {
      double seconds[3];
      seconds[0] = seconds_of(wpl_run(plain, names[i]));
      seconds[1] = seconds_of(wpl_run(marked, names[i]));
      seconds[2] =
          seconds_of(wpl_run("warpline", "record", "--force", "-o", session, "--", marked, names[i]));
      for (size_t way = 0; way < G_N_ELEMENTS(least); way++)
        least[way] = MIN(least[way], seconds[way]);
    }
    printf("%-14s %7.1f ms %13.3f× %9.3f×\n", names[i], least[0] * 1e3, least[1] / least[0],
           least[2] / least[0]);
  }
  puts("The targets for nested loops and tiny calls are 1.02× and 1.10×.");
  return 0;
}
