#include "record/decode/conversion.h"

#include "base/shortage.h"
#include "record/decode/ending.h"
#include "record/decode/image.h"
#include "record/spool/residue.h"
#include "record/spool/stretch.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define N_FAMILIES 16
#define FAMILY_INDEX(type) ((type) >> 4)

typedef struct {
  WplConversion base;
  const WplJob *job;
  WplEnding ending;
  WplDefinitions *definitions;
  const WplDecoder *decoders[N_FAMILIES];
  gpointer states[N_FAMILIES];
  WplImage *image;
  GArray *launch_extents; /* of WplRange, one a launch */
  int64_t bytes_read, bytes_in_all;
  GError **error;
} Conversion;

static void visit_record(const WplSpoolRecord *record, gpointer data) {
  Conversion *conversion = data;
  const WplDecoder *decoder = conversion->decoders[FAMILY_INDEX(record->type)];
  if (decoder != NULL)
    decoder->record(conversion->states[FAMILY_INDEX(record->type)], conversion->image, record);
}

static gboolean visit_chunk(int64_t size, gpointer data) {
  Conversion *conversion = data;
  conversion->bytes_read += size;
  return wpl_writer_check(conversion->base.writer, conversion->error) &&
         wpl_progress_step(conversion->base.progress, _("Reading the spool"),
                           MIN(1, (double)conversion->bytes_read / conversion->bytes_in_all),
                           conversion->error);
}

/* The latest that had begun when the image did, or -1. */
static int launch_of(const WplJob *job, const WplSpoolProcess *process) {
  guint count;
  const WplProgramLaunch *launches = wpl_job_launches(job, &count);
  int low = 0;
  for (int high = (int)count; low < high;) {
    int middle = (low + high) / 2;
    if (launches[middle].start <= process->started_at)
      low = middle + 1;
    else
      high = middle;
  }
  return low - 1;
}

static int64_t closing_time(const WplConversion *conversion) {
  return conversion->is_interim ? conversion->kept.end : conversion->spool->control->closed_at;
}

static int64_t end_of(const Conversion *conversion, const WplSpoolFile *file, int launch_index) {
  if (file->is_alive)
    return closing_time(&conversion->base);
  guint count;
  const WplProgramLaunch *launch =
      launch_index >= 0 ? &wpl_job_launches(conversion->job, &count)[launch_index] : NULL;
  gboolean was_killed = launch != NULL && launch->pid == file->process.pid && WIFSIGNALED(launch->status);
  return MAX(file->process.alive_at, was_killed ? launch->end : 0);
}

static gboolean read_records(Conversion *conversion, WplSpoolFile *file, const char *path, int64_t ended_at) {
  const WplConversion *base = &conversion->base;
  WplSpoolVisitor visitor = {visit_record, visit_chunk};
  if (base->kept.start == 0 && !base->is_interim)
    return wpl_spool_file_read_records(file, &visitor, conversion);
  WplSpoolStretch stretch = {base->kept.start, base->is_interim ? base->kept.end : INT64_MAX,
                             ended_at >= base->kept.start};
  return wpl_spool_file_read_stretch(file, path, &stretch, &visitor, conversion);
}

/* A date in the future comes from a file server whose clock is ahead. */
static gboolean is_rebuilt(const Conversion *conversion, const WplSpoolProcess *process) {
  int64_t started_at = CLAMP(process->started_at, 0, WPL_LATEST_TIME);
  struct stat file;
  return stat(process->executable, &file) == 0 && file.st_mtime <= g_get_real_time() / G_USEC_PER_SEC &&
         file.st_mtime > (wpl_writer_info(conversion->base.writer)->epoch_ns + started_at) / 1000000000;
}

static gboolean read_image(Conversion *conversion, WplSpoolFile *file, const char *path) {
  const WplSpoolProcess *process = &file->process;
  int launch = launch_of(conversion->job, process);
  /* A spool that is recovered after a reboot, or elsewhere, is closed by another clock. */
  int64_t closed_at = file->is_alive || !conversion->base.is_recovered ? closing_time(&conversion->base) : 0;
  WplImageOrigin origin = {
      .header = process,
      .host = process->rank[0] != '\0' ? wpl_job_host(conversion->job) : NULL,
      .definitions = conversion->definitions,
      .closed_at = closed_at > 0 ? MIN(closed_at, WPL_LATEST_TIME) : WPL_LATEST_TIME,
      .ended_at = end_of(conversion, file, launch),
  };
  GPtrArray *executables = conversion->base.executables;
  if (!g_ptr_array_find_with_equal_func(executables, process->executable, g_str_equal, NULL) &&
      !is_rebuilt(conversion, process))
    g_ptr_array_add(executables, g_strdup(process->executable));

  conversion->image = wpl_image_new(&conversion->base, &origin);
  gboolean was_read = read_records(conversion, file, path, origin.ended_at);
  for (int i = 0; i < N_FAMILIES; i++)
    if (conversion->decoders[i] != NULL && conversion->decoders[i]->end_image != NULL)
      conversion->decoders[i]->end_image(conversion->states[i], conversion->image);
  WplImageTotals totals = wpl_image_finish(g_steal_pointer(&conversion->image));

  if (MAX(origin.ended_at, totals.extent.end) >= conversion->base.kept.start)
    wpl_ending_add_image(&conversion->ending, file, totals.n_unfinished);
  if (launch >= 0) {
    WplRange *extent = &g_array_index(conversion->launch_extents, WplRange, launch);
    extent->start = extent->end != 0 ? MIN(extent->start, totals.extent.start) : totals.extent.start;
    extent->end = MAX(extent->end, totals.extent.end);
  }
  return was_read;
}

/* A file that is no image's is left out, but not one that a later try could open. */
static gboolean open_file(const Conversion *conversion, const char *path, WplSpoolFile **file) {
  errno = 0;
  *file = wpl_spool_file_open(path);
  return *file != NULL || !wpl_set_shortage_error(errno, conversion->error);
}

static gboolean read_images(Conversion *conversion) {
  errno = 0;
  g_autoptr(GPtrArray) paths = wpl_spool_list(conversion->base.spool, WPL_SPOOL_EVENTS_SUFFIX);
  if (paths->len == 0 && wpl_set_shortage_error(errno, conversion->error))
    return FALSE;
  conversion->ending.is_gone =
      paths->len == 0 && conversion->base.kept.start == 0 && conversion->base.spool->control->bytes > 0;
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(WplSpoolFile) file = NULL;
    if (!open_file(conversion, paths->pdata[i], &file))
      return FALSE;
    if (file != NULL) {
      wpl_spool_file_read_definitions(file, conversion->definitions);
      wpl_residue_read_definitions(paths->pdata[i], conversion->definitions);
      conversion->bytes_in_all += file->size;
    }
    conversion->ending.is_damaged |= file == NULL || file->is_damaged;
  }
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(WplSpoolFile) file = NULL;
    if (!open_file(conversion, paths->pdata[i], &file) ||
        (file != NULL && !read_image(conversion, file, paths->pdata[i])))
      return FALSE;
  }
  for (const WplDecoder *const *decoder = wpl_decoders; *decoder != NULL; decoder++)
    if ((*decoder)->finish != NULL)
      (*decoder)->finish(conversion->states[FAMILY_INDEX((*decoder)->family)], &conversion->base);
  return TRUE;
}

/* A program that marks its own runs keeps those. */
static void mark_launches(Conversion *conversion) {
  WplWriter *writer = conversion->base.writer;
  if (conversion->base.options->repeat < 2 || wpl_writer_count(writer, WPL_TABLE_RUNS) > 0)
    return;
  for (guint i = 0; i < conversion->launch_extents->len; i++) {
    WplRange extent = g_array_index(conversion->launch_extents, WplRange, i);
    if (extent.end != 0)
      wpl_writer_add(writer, WPL_TABLE_RUNS,
                     &(WplRunMark){wpl_writer_info(writer)->title, extent.start, extent.end});
  }
}

WplConversion *wpl_conversion_new(const WplSpool *spool, const WplJob *job, WplWriter *writer,
                                  const WplProgress *progress) {
  guint n_launches;
  wpl_job_launches(job, &n_launches);
  gboolean is_recovered = wpl_job_state(job) == WPL_JOB_UNFINISHED;
  int64_t closed_at = is_recovered ? 0 : spool->control->closed_at;
  Conversion *conversion = g_new0(Conversion, 1);
  conversion->base = (WplConversion){
      .writer = writer,
      .options = wpl_job_options(job),
      .cubins = wpl_spool_list(spool, WPL_SPOOL_CUBIN_SUFFIX),
      .executables = g_ptr_array_new_with_free_func(g_free),
      .devices = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
      .spool = spool,
      .progress = progress,
      .kept = {CLAMP(spool->control->kept_since, 0, WPL_LATEST_TIME),
               closed_at > 0 ? MIN(closed_at, WPL_LATEST_TIME) : WPL_LATEST_TIME},
      .is_recovered = is_recovered,
  };
  conversion->job = job;
  conversion->definitions = wpl_definitions_new();
  conversion->launch_extents = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(WplRange)), n_launches);
  return &conversion->base;
}

void wpl_conversion_make_interim(WplConversion *conversion, int64_t time) {
  conversion->is_interim = TRUE;
  conversion->is_recovered = FALSE;
  conversion->kept.end = time;
}

/* Lets a merge join the sessions that one job has saved. */
static void note_stretch_of_job(const Conversion *conversion) {
  guint n_launches;
  const WplProgramLaunch *first = wpl_job_launches(conversion->job, &n_launches);
  WplRange kept = conversion->base.kept;
  if ((conversion->base.options->keep_last == 0 && kept.start == 0) || n_launches == 0)
    return;
  uint64_t launched_at = (uint64_t)wpl_job_epoch(conversion->job) + (uint64_t)first->start;
  int64_t job = (int64_t)((launched_at * 31 + (uint64_t)first->pid) % (UINT64_C(1) << WPL_DIGEST_BITS)) + 1;
  wpl_writer_add(conversion->base.writer, WPL_TABLE_MADE_FROM,
                 &(WplMadeFrom){job, job, kept.start, kept.end, kept.end});
}

gboolean wpl_conversion_decode(WplConversion *conversion, GError **error) {
  Conversion *self = (Conversion *)conversion;
  self->error = error;
  self->ending.is_interim = conversion->is_interim;
  for (const WplDecoder *const *decoder = wpl_decoders; *decoder != NULL; decoder++) {
    int i = FAMILY_INDEX((*decoder)->family);
    self->decoders[i] = *decoder;
    self->states[i] = (*decoder)->new_state != NULL ? (*decoder)->new_state(conversion) : NULL;
  }
  if (!read_images(self))
    return FALSE;
  mark_launches(self);
  note_stretch_of_job(self);
  wpl_ending_explain(&self->ending, conversion, self->job, conversion->spool->control);
  return TRUE;
}

void wpl_conversion_free(WplConversion *conversion) {
  Conversion *self = (Conversion *)conversion;
  for (int i = 0; i < N_FAMILIES; i++)
    if (self->decoders[i] != NULL && self->decoders[i]->free_state != NULL)
      self->decoders[i]->free_state(self->states[i]);
  g_ptr_array_unref(conversion->cubins);
  g_ptr_array_unref(conversion->executables);
  g_hash_table_unref(conversion->devices);
  wpl_definitions_free(self->definitions);
  g_array_unref(self->launch_extents);
  g_free(self);
}
