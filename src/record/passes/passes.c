#include "record/passes/passes.h"

#include "record/decode/image.h"
#include "record/passes/early-stop.h"
#include "record/passes/gpu-samples.h"
#include "record/passes/kernel-plan.h"
#include "record/passes/line-samples.h"
#include "record/run/runner.h"

#include <glib/gi18n.h>
#include <math.h>

#define MOST_COUNTED_KERNELS 5
#define COUNTING_SECONDS 5 /* after which no further kernel is begun */
/* An older CUPTI counts the instructions of only the first kernel that a process asks for. */
#define CUPTI_THAT_COUNTS_SEVERAL 130100

typedef struct {
  const char *option, *stage;
  WplSpoolOptions flag;
  WplConversion *conversion;
  WplSignalWatch *watch;
  const WplProgress *progress;
  WplSpool *spool;
  GMappedFile *plan; /* shows the probes' changes */
  WplLineSamples *lines;
  WplImage *image;
  gboolean has_failed, was_interrupted, was_stopped_early;
} Pass;

static void read_record(const WplSpoolRecord *record, gpointer data) {
  Pass *pass = data;
  WplImage *image = pass->image;
  const WplSpoolProblem *problem = (const WplSpoolProblem *)record;
  if (record->type == WPL_RECORD_KERNEL_METRICS && pass->plan != NULL) {
    wpl_kernel_plan_add_result(pass->conversion->plan, (const WplSpoolKernelMetrics *)record);
  } else if (record->type == WPL_RECORD_INSTRUCTION && pass->plan != NULL) {
    wpl_kernel_plan_add_instruction(pass->conversion->plan, image, (const WplSpoolInstruction *)record);
  } else if (record->type == WPL_RECORD_MODULE) {
    wpl_line_samples_add_module(pass->lines, (const WplSpoolModule *)record);
  } else if (record->type == WPL_RECORD_PC_SAMPLES) {
    wpl_line_samples_add(pass->lines, image, (const WplSpoolPcSamples *)record);
  } else if (record->type == WPL_RECORD_SAMPLES_LOST) {
    wpl_writer_warn(image->writer, _("The GPU dropped some of the samples of %s."), pass->option);
  } else if (record->type == WPL_RECORD_COUNTERS_REFUSED) {
    wpl_warn_of_refused_counters(image->writer);
    pass->has_failed = TRUE;
  } else if (record->type == WPL_RECORD_PROBLEM && record->small == WPL_PROBLEM_CUPTI_CALL) {
    wpl_writer_warn(
        image->writer,
        _("%s is incomplete: %s failed with %s. It needs the CUPTI of CUDA 12.6 or later, and a GPU "
          "whose counters no other program, such as DCGM, is using."),
        pass->option, wpl_image_text(image, record->id), wpl_image_text(image, problem->detail));
    pass->has_failed = TRUE;
  }
}

static gboolean read_any_chunk(int64_t size, gpointer data) {
  return TRUE;
}

static void read_spool(Pass *pass) {
  g_autoptr(GPtrArray) paths = wpl_spool_list(pass->spool, WPL_SPOOL_EVENTS_SUFFIX);
  g_autoptr(WplDefinitions) definitions = wpl_definitions_new();
  g_autoptr(WplLineSamples) lines = pass->lines = wpl_line_samples_new();
  const WplSpoolProcess no_process = {0};
  pass->image = wpl_image_new(pass->conversion, &(WplImageOrigin){&no_process, .definitions = definitions});
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(WplSpoolFile) file = wpl_spool_file_open(paths->pdata[i]);
    if (file != NULL)
      wpl_spool_file_read_definitions(file, definitions);
  }
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(WplSpoolFile) file = wpl_spool_file_open(paths->pdata[i]);
    if (file != NULL)
      wpl_spool_file_read_records(file, &(WplSpoolVisitor){read_record, read_any_chunk}, pass);
  }
  wpl_line_samples_write(lines, pass->spool->path, pass->conversion->writer);
  wpl_image_finish(g_steal_pointer(&pass->image));
}

static void follow_pass(const WplRecordStatus *status, gpointer data) {
  Pass *pass = data;
  double fraction = -1;
  if (pass->plan != NULL) {
    const WplPlanEntry *entries = (const WplPlanEntry *)g_mapped_file_get_contents(pass->plan);
    size_t count = g_mapped_file_get_length(pass->plan) / sizeof *entries;
    size_t n_done = 0;
    for (size_t i = 0; i < count; i++)
      n_done += entries[i].state == WPL_PLAN_DONE;
    fraction = (double)n_done / (double)count;
    if (n_done == count && status->stage != WPL_STAGE_STOPPING)
      pass->was_stopped_early |= wpl_stop_early(pass->spool);
  }
  wpl_progress_step(pass->progress, pass->stage, fraction, NULL);
}

/* Short programs need a fine period to get samples at all, and long ones would overflow the GPU's buffer with
 * it. */
static uint32_t choose_sampling_period(const WplConversion *conversion) {
  const double wanted_samples = 8e6;
  const double cycles_per_ns = 2;
  uint32_t multiprocessors = 1;
  for (WplId id = 1; id <= wpl_writer_count(conversion->writer, WPL_TABLE_DEVICES); id++) {
    const WplDevice *device = wpl_writer_get(conversion->writer, WPL_TABLE_DEVICES, id);
    multiprocessors = MAX(multiprocessors, device->multiprocessors);
  }
  double cycles = conversion->kernel_ns * cycles_per_ns * multiprocessors / wanted_samples;
  return (uint32_t)CLAMP(ceil(log2(cycles)), 8, 24);
}

static gboolean measure(Pass *pass, const GArray *plan, GError **error) {
  g_autofree char *plan_path = g_build_filename(pass->spool->path, WPL_PLAN_FILE, NULL);
  if (plan != NULL &&
      (!g_file_set_contents_full(plan_path, plan->data, (gssize)(plan->len * sizeof(WplPlanEntry)),
                                 G_FILE_SET_CONTENTS_NONE, 0600, error) ||
       (pass->plan = g_mapped_file_new(plan_path, FALSE, error)) == NULL))
    return FALSE;

  const WplRecordOptions *timed = pass->conversion->options;
  WplRecordOptions options = {.argv = timed->argv,
                              .directory = timed->directory,
                              .environment = timed->environment,
                              .quiet = TRUE,
                              .stop_signal = timed->stop_signal,
                              .on_status = follow_pass,
                              .user_data = pass};
  pass->spool->control->pc_sampling_period = choose_sampling_period(pass->conversion);
  g_autoptr(WplJob) job = wpl_job_new(&options);
  g_autoptr(WplRunner) runner = wpl_runner_new(job, pass->spool, pass->watch);
  if ((plan != NULL && !wpl_watch_outputs(runner, pass->spool, error)) || !wpl_runner_record(runner, error))
    return FALSE;
  int status = wpl_runner_exit_status(runner);
  pass->was_interrupted = wpl_signal_watch_was_asked_to_end(pass->watch);
  read_spool(pass);
  WplWriter *writer = pass->conversion->writer;
  if (pass->was_interrupted)
    wpl_writer_warn(writer, _("The pass for %s was stopped before its end."), pass->option);
  else if (!pass->was_stopped_early && status != wpl_writer_info(writer)->exit_status)
    wpl_writer_warn(writer,
                    _("When it ran again for %s, with no input, the program ended with status %d. The "
                      "measurements may be incomplete."),
                    pass->option, status);
  return TRUE;
}

/* `plan` may be NULL. */
static void run_pass(Pass *pass, const GArray *plan) {
  WplConversion *conversion = pass->conversion;
  g_autoptr(WplEnglish) english = wpl_english_begin(); /* an error becomes a warning */
  g_autoptr(GError) error = NULL;
  g_autofree char *path = g_strconcat(conversion->spool->path, "-pass", NULL);
  pass->was_stopped_early = FALSE;
  /* Paused, so that the probe writes measurements and no events. */
  g_autoptr(WplSpool) spool = pass->spool =
      wpl_spool_create(path, pass->flag | WPL_SPOOL_NO_TRACE, WPL_SPOOL_PAUSED, &error);
  if (spool == NULL || !measure(pass, plan, &error)) {
    wpl_writer_warn(conversion->writer, _("The pass for %s could not be made: %s"), pass->option,
                    error->message);
    pass->has_failed = TRUE;
  }
  g_clear_pointer(&pass->plan, g_mapped_file_unref);
  if (spool != NULL)
    wpl_spool_remove(spool);
}

static void count_instructions(Pass *pass) {
  g_autoptr(GArray) entries =
      wpl_kernel_plan_choose_for_lines(pass->conversion->plan, pass->conversion->spool);
  guint count = MIN(entries->len, MOST_COUNTED_KERNELS);
  guint in_run = pass->conversion->cupti_version >= CUPTI_THAT_COUNTS_SEVERAL ? count : 1;
  int64_t deadline = g_get_monotonic_time() + COUNTING_SECONDS * G_TIME_SPAN_SECOND;
  pass->stage = _("Running again to measure a kernel's lines");
  for (guint i = 0;
       i < count && !pass->has_failed && !pass->was_interrupted && g_get_monotonic_time() < deadline;
       i += in_run) {
    g_autoptr(GArray) some = g_array_new(FALSE, FALSE, sizeof(WplPlanEntry));
    run_pass(pass, g_array_append_vals(some, &g_array_index(entries, WplPlanEntry, i), in_run));
  }
}

void wpl_run_passes(WplConversion *conversion, WplSignalWatch *watch, const WplProgress *progress) {
  WplWriter *writer = conversion->writer;
  Pass kernels = {"--kernel-profile",
                  _("Running again for kernel metrics"),
                  WPL_SPOOL_KERNEL_PROFILE,
                  conversion,
                  watch,
                  progress};
  Pass lines = {
      "--line-profile", _("Running again for the line profile"), WPL_SPOOL_LINE_PROFILE, conversion, watch,
      progress};
  if (conversion->plan != NULL) {
    g_autoptr(GArray) entries = wpl_kernel_plan_choose(conversion->plan);
    if (entries->len > 0)
      run_pass(&kernels, entries);
    count_instructions(&kernels);
    wpl_kernel_plan_explain(conversion->plan, kernels.has_failed || kernels.was_interrupted);
  }
  if (conversion->options->line_profile && !kernels.was_interrupted && conversion->kernel_ns > 0) {
    run_pass(&lines, NULL);
    if (!lines.has_failed && !lines.was_interrupted && wpl_writer_count(writer, WPL_TABLE_LINE_SAMPLES) == 0)
      wpl_writer_warn(writer, _("The kernels were too short for --line-profile to take any sample."));
  }
}
