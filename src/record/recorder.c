#include "record/recorder.h"

#include "base/shortage.h"
#include "base/text.h"
#include "record/decode/conversion.h"
#include "record/passes/kernel-plan.h"
#include "record/passes/passes.h"
#include "record/run/runner.h"
#include "record/sampler/lookahead.h"
#include "record/sampler/sampler.h"
#include "record/write.h"

#include <glib/gi18n.h>

#define SESSION_SUFFIX ".warpline"

typedef struct {
  WplJob *job;
  WplSpool *spool;
  const WplProgress *progress; /* the caller's */
  /* These four are NULL unless this process started the program. */
  WplRunner *runner;
  WplSignalWatch *watch;
  WplLoopParses *parses;
  WplLookahead *lookahead;
  gboolean was_interrupted; /* while it was timed */
  int64_t interim_until;    /* 0 unless the recording goes on */
} Recording;

static void report(const Recording *recording, WplRecordStage stage, const char *text, double fraction) {
  if (recording->runner != NULL)
    wpl_runner_report(recording->runner, stage, text, fraction);
  /* The program has the terminal while it runs. */
  if (recording->interim_until == 0 && recording->progress != NULL && recording->progress->report != NULL)
    recording->progress->report(text, fraction, recording->progress->user_data);
}

static void report_writing(const char *text, double fraction, gpointer data) {
  const Recording *recording = data;
  report(recording, WPL_STAGE_WRITING, text, fraction);
  if (recording->runner != NULL)
    wpl_runner_poll(recording->runner);
}

static void report_measuring(const char *text, double fraction, gpointer recording) {
  report(recording, WPL_STAGE_MEASURING, text, fraction);
}

static void end_parses(Recording *recording) {
  g_clear_pointer(&recording->lookahead, wpl_lookahead_free);
  g_clear_pointer(&recording->parses, wpl_loop_parses_free);
}

static void run_passes(Recording *recording, WplConversion *conversion) {
  if (conversion->plan == NULL && !conversion->options->line_profile)
    return;
  end_parses(recording);
  if (recording->was_interrupted)
    wpl_writer_warn(conversion->writer,
                    _("The program was interrupted, so it was not run again for its profile."));
  else
    wpl_run_passes(conversion, recording->watch, &(WplProgress){NULL, report_measuring, recording});
}

static gboolean convert(Recording *recording, const char *output, GError **error) {
  g_autoptr(WplWriter) writer = wpl_writer_new(output, WPL_WRITER_LENIENT, error);
  if (writer == NULL)
    return FALSE;
  wpl_store_job(writer, recording->job);
  const char *filter = wpl_job_options(recording->job)->kernel_profile;
  g_autoptr(WplKernelPlan) plan = filter != NULL ? wpl_kernel_plan_new(writer, filter) : NULL;
  WplProgress progress = {recording->progress != NULL ? recording->progress->cancellable : NULL,
                          report_writing, recording};
  g_autoptr(WplConversion) conversion =
      wpl_conversion_new(recording->spool, recording->job, writer, &progress);
  if (recording->interim_until > 0)
    wpl_conversion_make_interim(conversion, recording->interim_until);
  conversion->plan = plan;
  conversion->parses = recording->parses;
  conversion->is_own = recording->runner != NULL;
  if (!wpl_conversion_decode(conversion, error))
    return FALSE;
  if (recording->parses != NULL && recording->interim_until == 0)
    wpl_loop_parses_cancel(recording->parses);
  if (recording->runner != NULL)
    run_passes(recording, conversion);
  return wpl_write_session(conversion, error);
}

/* The spool is removed only once the session is safe. */
static gboolean save(Recording *recording, GError **error) {
  g_autofree char *command =
      wpl_shell_join((const char *const[]){"warpline", "recover", recording->spool->path, NULL});
  g_autofree char *advice =
      g_strdup_printf(_("The recording is not lost. To write its session, run: %s"), command);
  g_autoptr(GError) fault = NULL;
  wpl_set_out_of_memory_advice(advice);
  if (convert(recording, wpl_job_options(recording->job)->output, &fault))
    wpl_spool_remove(recording->spool);
  else
    g_set_error(error, fault->domain, fault->code, "%s\n%s", fault->message, advice);
  wpl_set_out_of_memory_advice(NULL);
  return fault == NULL;
}

/* train.warpline gives train.1.warpline, or the first later number that is free. */
static char *name_interim(const char *output) {
  size_t stem = strlen(output) - (g_str_has_suffix(output, SESSION_SUFFIX) ? strlen(SESSION_SUFFIX) : 0);
  for (int number = 1;; number++) {
    g_autofree char *path = g_strdup_printf("%.*s.%d" SESSION_SUFFIX, (int)stem, output, number);
    if (!g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
      return g_steal_pointer(&path);
  }
}

static void save_interim(int64_t time, gpointer data) {
  Recording recording = *(const Recording *)data;
  recording.interim_until = time;
  const WplRecordOptions *options = wpl_job_options(recording.job);
  g_autofree char *path = name_interim(options->output);
  g_autoptr(GError) error = NULL;
  convert(&recording, path, &error);
  if (options->on_interim != NULL)
    options->on_interim(path, error, options->user_data);
}

gboolean wpl_record(const WplRecordOptions *options, int *exit_status, const WplProgress *progress,
                    GError **error) {
  *exit_status = 0;
  g_autoptr(WplSignalWatch) watch = wpl_signal_watch_new();
  g_autoptr(WplJob) job = wpl_job_new(options);
  g_autoptr(WplSpool) spool = wpl_job_create_spool(job, error);
  if (spool == NULL)
    return FALSE;
  g_autoptr(WplRunner) runner = wpl_runner_new(job, spool, watch);
  Recording recording = {job, spool, progress, runner, watch, wpl_loop_parses_new()};
  recording.lookahead = wpl_lookahead_new(spool, wpl_job_options(job), recording.parses);
  wpl_runner_set_interim_func(runner, save_interim, &recording);
  gboolean is_saved = FALSE;
  if (wpl_runner_record(runner, error)) {
    wpl_lookahead_hurry(recording.lookahead);
    recording.was_interrupted = wpl_signal_watch_was_asked_to_end(watch);
    is_saved = save(&recording, error);
    wpl_runner_wait(runner);
  } else {
    wpl_spool_remove(spool);
  }
  end_parses(&recording);
  *exit_status = wpl_runner_exit_status(runner);
  return is_saved;
}

gboolean wpl_record_attached(const WplRecordOptions *options, pid_t program, WplAttachedWait wait,
                             GError **error) {
  g_autoptr(WplJob) job = wpl_job_new(options);
  g_autoptr(WplSpool) spool = wpl_job_create_spool(job, error);
  if (spool == NULL)
    return FALSE;
  WplSampler *sampler = wpl_sampler_new(spool, 0);
  wpl_sampler_follow(sampler, program);
  gboolean was_asked = wait(spool->path, options->user_data);
  wpl_sampler_free(sampler);
  wpl_job_finish(job, spool, was_asked ? WPL_JOB_ENDED_AS_PLANNED : WPL_JOB_STOPPED);
  return save(&(Recording){job, spool}, error);
}

gboolean wpl_recover(const char *path, const char *output, const WplProgress *progress, GError **error) {
  g_autoptr(WplSpool) spool = wpl_spool_open(path, error);
  if (spool == NULL)
    return FALSE;
  g_autoptr(WplJob) job = wpl_job_load(spool);
  wpl_spool_close(spool);
  if (!convert(&(Recording){job, spool, progress}, output, error))
    return FALSE;
  wpl_spool_remove(spool);
  return TRUE;
}
