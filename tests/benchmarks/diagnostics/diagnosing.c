/* What diagnosing a whole session costs as it grows. Usage: benchmark-diagnosing [EVENTS] */
#include "analysis/diagnostics/findings.h"
#include "support/scratch.h"
#include "support/sketch.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGE_EVENTS 10000000

static void write_session(const char *path, int64_t n_events) {
  wpl_write_lifelike_session(path, n_events, 1);
}

static void diagnose(const char *path, int64_t n_events) {
  g_autoptr(WplSession) session = wpl_session_open(path, NULL);
  g_autoptr(WplRuns) runs = wpl_runs_new(session, NULL, NULL, NULL);
  WplFocus focus = wpl_focus_of_session(session);
  wpl_findings_unref(wpl_diagnose(runs, &focus, NULL));
}

/* Each step has a process of its own, so that its peak memory is its own. */
static struct rusage cost_of(void (*step)(const char *, int64_t), const char *path, int64_t n_events) {
  pid_t child = fork();
  if (child == 0) {
    step(path, n_events);
    _exit(0);
  }
  int status;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) < 0 || status != 0)
    g_error("A step failed.");
  return usage;
}

int main(int argc, char **argv) {
  int64_t most = argc > 1 ? g_ascii_strtoll(argv[1], NULL, 10) : LARGE_EVENTS;
  const char *path = wpl_scratch_path("session.warpline");
  double first_ns = 0;
  printf("%12s %14s %6s %12s\n", "events", "CPU ns/event", "ratio", "resident MB");
  for (int64_t n_events = MAX(most / 100, 1); n_events <= most; n_events *= 10) {
    cost_of(write_session, path, n_events);
    struct rusage usage = cost_of(diagnose, path, n_events);
    double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    double ns = seconds * 1e9 / (double)n_events;
    first_ns = first_ns > 0 ? first_ns : ns;
    printf("%12" G_GINT64_FORMAT " %14.0f %6.2f %12ld\n", n_events, ns, ns / first_ns,
           usage.ru_maxrss / 1024);
  }
  return 0;
}
