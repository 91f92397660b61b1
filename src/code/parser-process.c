#include "code/parser-process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_OF_MISSING_LIBRARY 127
#define CANCELLATION_PERIOD_MS 10
#define LONGEST_DEATH_MS 500

typedef struct {
  pid_t parent;
  WplParserPriority priority;
} Setup;

/* Ctrl+C and a scheduler's warnings reach every process of a job, but are meant for the recorded program.
 * What is ignored stays so after exec. */
static void prepare_child(gpointer data) {
  const Setup *setup = data;
  static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGPWR};
  for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
    signal(fatal[i], SIG_IGN);
  for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
    signal(number, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != setup->parent)
    _exit(1);
  int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  G_GNUC_UNUSED ssize_t written = score >= 0 ? write(score, "1000", 4) : 0;
  if (setup->priority == WPL_PARSER_IDLE) {
    setpriority(PRIO_PROCESS, 0, 19);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
  }
}

/* Signals are blocked from before the fork, so that none can slip in before it is ignored. GSubprocess would
 * take over SIGCHLD on older kernels. */
static gboolean spawn(const char *const *argv, WplParserPriority priority, GPid *pid, int *output) {
  sigset_t all, former;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  gboolean is_started = g_spawn_async_with_pipes(
      "/", (char **)argv, NULL,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
      prepare_child, &(Setup){getpid(), priority}, pid, NULL, output, NULL, NULL);
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  return is_started;
}

/* FALSE if it has not ended in time. Where SIGCHLD is ignored there is no status to be had. */
static gboolean communicate(GPid pid, int output, guint limit_s, GCancellable *cancellable, GString *text,
                            int *status) {
  int64_t deadline = g_get_monotonic_time() + limit_s * G_TIME_SPAN_SECOND;
  while (g_get_monotonic_time() < deadline && !g_cancellable_is_cancelled(cancellable)) {
    if (poll(&(struct pollfd){output, POLLIN}, 1, CANCELLATION_PERIOD_MS) <= 0)
      continue;
    char piece[4096];
    ssize_t size = read(output, piece, sizeof piece);
    if (size > 0)
      g_string_append_len(text, piece, size);
    else if (size == 0 && waitpid(pid, status, WNOHANG) != 0)
      return TRUE;
    else
      g_usleep(G_TIME_SPAN_MILLISECOND);
  }
  return FALSE;
}

/* Even dying takes a processor, which an idle process may not get for seconds. It is then left to die alone.
 */
static void end_parser(GPid pid) {
  kill(pid, SIGKILL);
  for (int ms = 0; ms < LONGEST_DEATH_MS && waitpid(pid, NULL, WNOHANG) == 0; ms++)
    g_usleep(G_TIME_SPAN_MILLISECOND);
}

WplParserOutcome wpl_run_parser(const char *const *argv, WplParserPriority priority, guint limit_s,
                                GCancellable *cancellable, char **output) {
  GPid pid;
  int pipe_end, status = 0;
  if (!spawn(argv, priority, &pid, &pipe_end))
    return WPL_PARSER_MISSING;
  g_autoptr(GString) text = g_string_new(NULL);
  gboolean has_ended = communicate(pid, pipe_end, limit_s, cancellable, text, &status);
  close(pipe_end);
  if (!has_ended) {
    end_parser(pid);
    return WPL_PARSER_CUT_SHORT;
  }
  if (WIFSIGNALED(status))
    return WTERMSIG(status) == SIGKILL ? WPL_PARSER_CUT_SHORT : WPL_PARSER_FAILED;
  if (WEXITSTATUS(status) != 0)
    return WEXITSTATUS(status) == STATUS_OF_MISSING_LIBRARY ? WPL_PARSER_MISSING : WPL_PARSER_FAILED;
  *output = g_utf8_make_valid(text->str, (gssize)text->len);
  return WPL_PARSER_SUCCEEDED;
}
