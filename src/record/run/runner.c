#include "record/run/runner.h"

#include "base/error.h"
#include "base/paths.h"
#include "record/preload.h"
#include "record/run/exit-watch.h"
#include "record/run/program.h"
#include "record/sampler/sampler.h"
#include "record/spool/trimmer.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define MS INT64_C(1000000)
#define STATUS_PERIOD_NS (200 * MS)
#define KILL_AFTER_NS (3000 * MS)
/* How long descendants may go on after the program itself has ended. */
#define GRACE_NS (2000 * MS)
#define TRIMS_IN_A_STRETCH 8
#define SHORTEST_TRIM_PERIOD_NS (10 * MS)
#define NEVER INT64_MAX

struct WplRunner {
  const WplRecordOptions *options;
  WplJob *job;
  WplSpool *spool;
  WplSignalWatch *watch;
  WplInterimFunc save_interim;
  gpointer user_data;
  char *preloaded; /* may be NULL */
  WplExitWatch exits;
  WplTrimmer *trimmer; /* NULL without --keep-last */
  WplSampler *sampler; /* while it records, unless no stacks are taken */
  WplWitness *witness; /* while the program runs */
  pid_t pid;           /* 0 once it has ended */
  int exit_status, was_reaper;
  gboolean has_descendants, is_stopped;
  gboolean has_suspended_program;
  int64_t interim_asked_at; /* 0 while no interim session is wanted */
  int64_t resume_at, close_at, kill_at, trim_at, status_at;
  WplRecordStatus status;
};

WplRunner *wpl_runner_new(WplJob *job, WplSpool *spool, WplSignalWatch *watch) {
  WplRunner *runner = g_new(WplRunner, 1);
  *runner = (WplRunner){wpl_job_options(job), job, spool, watch};
  runner->resume_at = runner->close_at = runner->kill_at = runner->trim_at = NEVER;
  prctl(PR_GET_CHILD_SUBREAPER, &runner->was_reaper);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  return runner;
}

void wpl_runner_free(WplRunner *runner) {
  prctl(PR_SET_CHILD_SUBREAPER, runner->was_reaper);
  g_clear_pointer(&runner->witness, wpl_witness_free);
  g_clear_pointer(&runner->trimmer, wpl_trimmer_free);
  g_free(runner->preloaded);
  g_free(runner);
}

void wpl_runner_set_interim_func(WplRunner *runner, WplInterimFunc save_interim, gpointer user_data) {
  runner->save_interim = save_interim;
  runner->user_data = user_data;
}

void wpl_runner_preload(WplRunner *runner, const char *library) {
  runner->preloaded = g_strdup(library);
}

static gboolean is_over(const WplRunner *runner) {
  return wpl_job_state(runner->job) != WPL_JOB_UNFINISHED;
}

void wpl_runner_report(WplRunner *runner, WplRecordStage stage, const char *text, double fraction) {
  const WplRecordOptions *options = runner->options;
  WplRecordStatus *status = &runner->status;
  const WplSpoolControl *control = runner->spool->control;
  int64_t now = wpl_spool_now();
  if (options->on_status == NULL || (stage == status->stage && now < runner->status_at))
    return;
  if (!is_over(runner) || (stage == WPL_STAGE_WRITING && stage != status->stage))
    wpl_spool_count(runner->spool, &status->events, &status->processes);
  /* Counting a huge spool should not take a core. */
  runner->status_at = now + MAX(STATUS_PERIOD_NS, 20 * (wpl_spool_now() - now));
  status->stage = stage;
  status->kernels = control->kernels;
  status->copies = control->copies;
  status->dropped = control->dropped;
  status->percent = fraction >= 0 ? fraction * 100 : -1;
  status->text = (char *)text;
  options->on_status(status, options->user_data);
}

static WplRecordStage stage_of(const WplRunner *runner) {
  if (runner->is_stopped)
    return WPL_STAGE_STOPPING;
  if (is_over(runner))
    return WPL_STAGE_WAITING;
  return runner->spool->control->state == WPL_SPOOL_PAUSED ? WPL_STAGE_PAUSED : WPL_STAGE_RECORDING;
}

/* Keeps the stretch before `time`, which is when something happened and not when the recorder came to it. */
static void trim(WplRunner *runner, int64_t time) {
  int64_t length = runner->options->keep_last;
  int64_t end = runner->spool->control->closed_at ?: time;
  runner->trim_at = NEVER;
  if (runner->trimmer == NULL || is_over(runner))
    return;
  wpl_trimmer_trim(runner->trimmer,
                   wpl_exit_watch_end(&runner->exits, runner->spool, runner->pid, end, length) - length);
  if (runner->pid != 0)
    runner->trim_at = wpl_spool_now() + MAX(length / TRIMS_IN_A_STRETCH, SHORTEST_TRIM_PERIOD_NS);
}

/* Children that help to write the session are not ours to reap: those of other threads, and once the
 * recording is over all but the program. Orphans come to the main thread. */
static void reap(WplRunner *runner) {
  int status;
  pid_t pid;
  while ((pid = waitpid(is_over(runner) ? runner->pid : -1, &status, WNOHANG | __WNOTHREAD)) > 0) {
    if (pid != runner->pid)
      continue;
    runner->pid = 0;
    runner->exit_status = wpl_exit_status_of(status);
    g_clear_pointer(&runner->witness, wpl_witness_free);
    if (is_over(runner))
      return;
    wpl_job_end_launch(runner->job, runner->spool, status);
    trim(runner, wpl_signal_watch_child_ended_at(runner->watch));
  }
  runner->has_descendants = pid == 0 || errno != ECHILD;
}

static void stop(WplRunner *runner, gboolean group_has_signal) {
  if (runner->is_stopped || (is_over(runner) && runner->pid == 0))
    return;
  runner->is_stopped = TRUE;
  runner->close_at = NEVER;
  wpl_runner_report(runner, WPL_STAGE_STOPPING, NULL, -1);
  wpl_spool_close(runner->spool);
  wpl_signal_descendants(SIGTERM, group_has_signal ? getpgrp() : 0);
  runner->kill_at = wpl_spool_now() + KILL_AFTER_NS;
}

/* A program that has made a group of its own, as `timeout` does, would have led ours had it been started
 * alone. */
static void pass_on(WplRunner *runner, int number, gboolean was_to_group) {
  pid_t group = getpgid(runner->pid);
  gboolean must_continue = number == SIGCONT && runner->has_suspended_program;
  if (was_to_group && group == getpgrp() && !must_continue)
    return;
  if (number == SIGTSTP || number == SIGCONT)
    runner->has_suspended_program = number == SIGTSTP;
  else if (!is_over(runner))
    wpl_spool_flush(runner->spool);
  kill(was_to_group && group == runner->pid ? -group : runner->pid, number);
}

static void handle_signal(WplRunner *runner, WplSignal signal) {
  if (signal.number == 0)
    return;
  gboolean was_to_group = runner->witness != NULL && wpl_witness_saw(runner->witness, signal);
  if (signal.number == runner->options->stop_signal)
    stop(runner, was_to_group);
  else if (signal.number == SIGUSR1 && runner->trimmer != NULL)
    runner->interim_asked_at = signal.time;
  else if (runner->pid != 0)
    pass_on(runner, signal.number, was_to_group);
}

static void finish(WplRunner *runner, WplJobState state) {
  wpl_job_finish(runner->job, runner->spool, state);
  g_clear_pointer(&runner->sampler, wpl_sampler_free);
}

static void answer_request_for_interim(WplRunner *runner) {
  int64_t end = runner->interim_asked_at;
  if (end == 0 || runner->pid == 0 || runner->is_stopped || is_over(runner))
    return;
  runner->interim_asked_at = 0;
  trim(runner, end);
  wpl_spool_flush(runner->spool);
  if (runner->sampler != NULL)
    wpl_sampler_flush(runner->sampler);
  runner->save_interim(end, runner->user_data);
}

static void keep_schedule(WplRunner *runner) {
  WplSpoolControl *control = runner->spool->control;
  int64_t now = wpl_spool_now();
  if (now >= runner->trim_at)
    trim(runner, now);
  if (now >= runner->resume_at) {
    runner->resume_at = NEVER;
    wpl_spool_switch(control, WPL_SPOOL_RECORDING);
  }
  /* With --start-paused, the duration counts from when the program resumes. */
  if (runner->options->duration > 0 && runner->close_at == NEVER && runner->pid != 0 && control->resumed &&
      control->state != WPL_SPOOL_CLOSED)
    runner->close_at = now + runner->options->duration;
  if (now >= runner->close_at && runner->pid != 0) {
    runner->close_at = NEVER;
    trim(runner, now);
    finish(runner, WPL_JOB_ENDED_AS_PLANNED);
  }
  if (now >= runner->kill_at) {
    runner->kill_at = now + STATUS_PERIOD_NS;
    wpl_signal_descendants(SIGKILL, 0);
  }
}

/* Waits for the next thing to happen, but not past `deadline`, and deals with it. The signal comes before the
 * reaping, which ends the witness. */
static void step(WplRunner *runner, int64_t deadline) {
  wpl_runner_report(runner, stage_of(runner), NULL, -1);
  int64_t next = MIN(MIN(deadline, runner->kill_at), MIN(runner->resume_at, runner->close_at));
  int64_t timeout = CLAMP(MIN(next, runner->trim_at) - wpl_spool_now(), 0, STATUS_PERIOD_NS);
  handle_signal(runner, wpl_signal_watch_wait(runner->watch, (int)((timeout + MS - 1) / MS)));
  answer_request_for_interim(runner);
  reap(runner);
  keep_schedule(runner);
}

static char **program_environment(const WplRunner *runner, const char *directory, const char *probe) {
  char **environment = g_get_environ();
  for (const char *const *setting = runner->options->environment; setting != NULL && *setting != NULL;
       setting++) {
    g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
    if (g_strv_length(parts) == 2)
      environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
  }
  if (directory != NULL)
    environment = g_environ_setenv(environment, "PWD", directory, TRUE);
  if (runner->preloaded != NULL)
    environment = wpl_preload(environment, runner->preloaded);
  environment = g_environ_setenv(environment, WPL_SPOOL_VARIABLE, runner->spool->path, TRUE);
  environment = g_environ_setenv(environment, WPL_PROBE_VARIABLE, probe, TRUE);
  environment = g_environ_setenv(environment, "CUDA_INJECTION64_PATH", probe, TRUE);
  return g_environ_setenv(environment, "NVTX_INJECTION64_PATH", probe, TRUE);
}

static gboolean launch_all(WplRunner *runner, const WplProgram *program, GError **error) {
  for (int i = 0; i < MAX(runner->options->repeat, 1) && !wpl_signal_watch_was_asked_to_end(runner->watch);
       i++) {
    int64_t start = wpl_spool_now();
    pid_t pid = wpl_program_start(program, runner->watch, &runner->witness, &runner->exit_status,
                                  i == 0 ? error : NULL);
    if (pid < 0)
      return i > 0;
    runner->pid = pid;
    if (runner->sampler != NULL)
      wpl_sampler_follow(runner->sampler, pid);
    wpl_job_add_launch(runner->job, runner->spool, pid, start);
    runner->trim_at = start;
    while (runner->pid != 0 && !is_over(runner))
      step(runner, NEVER);
    if (runner->exit_status != 0 || runner->is_stopped || is_over(runner))
      break;
  }
  return TRUE;
}

static void wait_for_descendants(WplRunner *runner) {
  int64_t deadline = wpl_spool_now() + (runner->is_stopped ? 2 * KILL_AFTER_NS : GRACE_NS);
  runner->close_at = NEVER;
  while (runner->has_descendants && wpl_spool_now() < deadline)
    step(runner, deadline);
  runner->kill_at = NEVER;
}

gboolean wpl_runner_record(WplRunner *runner, GError **error) {
  const WplRecordOptions *options = runner->options;
  g_autofree char *probe = wpl_path_of_private(WPL_PROBE_LIBRARY);
  if (!g_file_test(probe, G_FILE_TEST_IS_REGULAR)) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                _("Warpline's probe, “%s”, is missing. Build or install Warpline again."), probe);
    return FALSE;
  }
  if (options->keep_last > 0 && (runner->trimmer = wpl_trimmer_new(runner->spool, error)) == NULL)
    return FALSE;
  g_autofree char *here = wpl_path_absolute(".");
  const char *directory = g_str_equal(options->directory, here) ? NULL : options->directory;
  g_auto(GStrv) environment = program_environment(runner, directory, probe);
  if ((runner->spool->control->options & WPL_SPOOL_STACKS) != 0) {
    /* The sampler goes on deleting while an interim session is written. */
    runner->sampler = wpl_sampler_new(runner->spool, 2 * MIN(options->keep_last, INT64_MAX / 2));
    environment = wpl_sampler_prepare(runner->sampler, environment);
  }
  int64_t start = wpl_spool_now();
  runner->resume_at = options->delay > 0 ? start + options->delay : NEVER;
  runner->close_at =
      options->duration > 0 && runner->spool->control->resumed ? start + options->duration : NEVER;
  wpl_signal_watch_set_mode(runner->watch, WPL_CATCH_ALL);
  gboolean has_run =
      launch_all(runner, &(WplProgram){options->argv, environment, directory, options->quiet}, error);
  if (is_over(runner))
    return TRUE;
  wait_for_descendants(runner);
  finish(runner, runner->is_stopped ? WPL_JOB_STOPPED : WPL_JOB_PROGRAM_ENDED);
  wpl_signal_watch_set_mode(runner->watch, WPL_CATCH_NO_INTERRUPT);
  return has_run;
}

void wpl_runner_poll(WplRunner *runner) {
  for (WplSignal signal; (signal = wpl_signal_watch_wait(runner->watch, 0)).number != 0;)
    handle_signal(runner, signal);
}

void wpl_runner_wait(WplRunner *runner) {
  while (runner->pid != 0)
    step(runner, NEVER);
}

int wpl_runner_exit_status(const WplRunner *runner) {
  return runner->exit_status;
}
