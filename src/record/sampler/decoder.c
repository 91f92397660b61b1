/* Writes the samples, and the functions and loops that follow from them, once all images have been read. */
#include "record/sampler/inference.h"
#include "record/sampler/reader.h"
#include "record/sampler/source-loops.h"
#include "record/stacks/decode.h"

#include <glib/gi18n.h>

#define NOT_LINKED G_MAXUINT32
#define MAX_SHARED_DEPTH 4096

/* A thread of the session. After exec, several of the sampler's threads may be one of these. */
typedef struct {
  int64_t key; /* pid and tid */
  const WplSampledThread *sampled;
  WplId id; /* 0 while the session has no such row */
  gboolean runs_users_code;
  GArray *looks, *snapshots, *stretches;
} Thread;

typedef struct {
  WplConversion *conversion;
  WplWriter *writer;
  WplMeasured *measured;
  WplSampleFiles files;
  WplId *sites;            /* by frame */
  GHashTable *processes;   /* the session's last process for each pid */
  GHashTable *by_key;      /* of Thread */
  GPtrArray *threads;      /* the same, in the order in which they came */
  GArray *pauses;          /* WplStretch */
  GArray *times;           /* as for wpl_count_time_outside_calls */
  GHashTable *labels;      /* of samples, by site and state */
  const char *interpreter; /* the first that ran code of the user's */
} Decoding;

static const char *text_of(const Decoding *decoding, uint32_t id) {
  return decoding->files.texts->pdata[id];
}

static const WplSite *site_of(const Decoding *decoding, WplId id) {
  return wpl_writer_get(decoding->writer, WPL_TABLE_SITES, id);
}

static GArray *stretches_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(WplStretch));
}

static void free_thread(gpointer data) {
  Thread *thread = data;
  g_array_unref(thread->looks);
  g_array_unref(thread->snapshots);
  g_clear_pointer(&thread->stretches, g_array_unref);
  g_free(thread);
}

static Thread *thread_of(Decoding *decoding, uint32_t pid, uint32_t tid) {
  int64_t key = (int64_t)((uint64_t)pid << 32 | tid);
  Thread *thread = g_hash_table_lookup(decoding->by_key, &key);
  if (thread == NULL) {
    thread = g_memdup2(&(Thread){key, .looks = stretches_new(), stretches_new()}, sizeof *thread);
    g_hash_table_add(decoding->by_key, thread);
    g_ptr_array_add(decoding->threads, thread);
  }
  return thread;
}

/* Where a pid had several images, the last has the samples of all. The earlier keep what their calls tell. */
static void list_known_threads(Decoding *decoding) {
  for (WplId id = 1; id <= wpl_writer_count(decoding->writer, WPL_TABLE_THREADS); id++) {
    const WplThread *row = wpl_writer_get(decoding->writer, WPL_TABLE_THREADS, id);
    const WplProcess *process = wpl_writer_get(decoding->writer, WPL_TABLE_PROCESSES, row->process);
    g_hash_table_insert(decoding->processes, GINT_TO_POINTER(process->pid), GUINT_TO_POINTER(row->process));
    Thread *thread = thread_of(decoding, process->pid, row->tid);
    if (thread->id != 0) {
      g_hash_table_remove(decoding->by_key, thread);
      thread = thread_of(decoding, process->pid, row->tid);
    }
    thread->id = id;
  }
}

static WplId link_stack(Decoding *decoding, uint32_t stack) {
  if (decoding->sites[stack] != NOT_LINKED)
    return decoding->sites[stack];
  WplStackFrame frames[WPL_SAMPLER_MAX_FRAMES];
  guint count = 0;
  for (uint32_t id = stack; id != 0 && count < G_N_ELEMENTS(frames);) {
    const WplSampledFrame *frame = &g_array_index(decoding->files.frames, WplSampledFrame, id);
    const char *file = text_of(decoding, frame->file);
    frames[count++] = frame->function == 0 ? (WplStackFrame){file, frame->place, .build = frame->build}
                                           : (WplStackFrame){.function = text_of(decoding, frame->function),
                                                             .path = file,
                                                             .line = frame->place,
                                                             .first_line = frame->first_line};
    id = frame->caller;
  }
  WplStackLinker *linker = wpl_conversion_stack_linker(decoding->conversion);
  return decoding->sites[stack] = wpl_stack_linker_link(linker, frames, count);
}

/* An embedding program would do anything but parse files if it were run. */
static void note_users_code(Decoding *decoding, Thread *thread, WplId stack) {
  while (stack != 0 && !wpl_site_is_users(site_of(decoding, stack)))
    stack = site_of(decoding, stack)->caller;
  thread->runs_users_code |= stack != 0;
  const char *executable = text_of(decoding, thread->sampled->executable);
  const char *name = strrchr(executable, '/');
  if (decoding->interpreter == NULL && (site_of(decoding, stack)->flags & WPL_SITE_PYTHON) != 0 &&
      name != NULL && g_regex_match_simple("^/python[0-9.]*$", name, G_REGEX_RAW, 0))
    decoding->interpreter = executable;
}

static void sort_observation(Decoding *decoding, const WplObservation *observation) {
  WplStretch stretch = {observation->time, observation->until, 0, observation->state};
  if (observation->type == WPL_OBSERVED_PAUSE)
    g_array_append_val(decoding->pauses, stretch);
  if (observation->thread == 0)
    return;
  const WplSampledThread *sampled =
      &g_array_index(decoding->files.threads, WplSampledThread, observation->thread);
  Thread *thread = thread_of(decoding, sampled->pid, sampled->tid);
  gboolean is_news = !thread->runs_users_code || decoding->sites[observation->stack] == NOT_LINKED;
  thread->sampled = sampled;
  stretch.site = link_stack(decoding, observation->stack);
  if (is_news)
    note_users_code(decoding, thread, stretch.site);
  gboolean is_look = observation->type == WPL_OBSERVED_BY_CLOCK;
  if (is_look && observation->stack == 0 && observation->state == 0)
    stretch.state = WPL_THREAD_RUNS_NATIVE_CODE;
  GArray *list = is_look ? thread->looks : thread->snapshots;
  if (list->len == 0 || g_array_index(list, WplStretch, list->len - 1).end <= stretch.start)
    g_array_append_val(list, stretch);
}

/* A thread that has no other events and never runs the user's code would only be clutter. */
static gboolean is_shown(Decoding *decoding, Thread *thread) {
  const WplSampledThread *sampled = thread->sampled;
  if (thread->id != 0 || sampled == NULL)
    return thread->id != 0;
  WplId process = GPOINTER_TO_UINT(g_hash_table_lookup(decoding->processes, GINT_TO_POINTER(sampled->pid)));
  if (!thread->runs_users_code && (process == 0 || sampled->tid != sampled->pid))
    return FALSE;
  if (process == 0)
    process = wpl_writer_add(decoding->writer, WPL_TABLE_PROCESSES,
                             &(WplProcess){text_of(decoding, sampled->process_name), .pid = sampled->pid});
  thread->id = wpl_writer_add(decoding->writer, WPL_TABLE_THREADS,
                              &(WplThread){text_of(decoding, sampled->name), sampled->tid, process});
  return TRUE;
}

/* A caller has the lower id. */
static WplId shared_stack(gpointer decoding, WplId a, WplId b) {
  for (int left = MAX_SHARED_DEPTH; a != b && left > 0; left--) {
    WplId *inner = a > b ? &a : &b;
    *inner = site_of(decoding, *inner)->caller;
  }
  return a == b ? a : 0;
}

static WplId label_of_sample(Decoding *decoding, const WplStretch *stretch) {
  static const uint32_t flags[][2] = {
      {WPL_THREAD_BLOCKED, WPL_LABEL_OFF_CPU},   {WPL_THREAD_SLEEPS, WPL_LABEL_SLEEP},
      {WPL_THREAD_WAITS_FOR_IO, WPL_LABEL_IO},   {WPL_THREAD_WAITS_FOR_LOCK, WPL_LABEL_LOCK},
      {WPL_THREAD_WAITS_FOR_GIL, WPL_LABEL_GIL}, {WPL_THREAD_COLLECTS_GARBAGE, WPL_LABEL_GARBAGE_COLLECTION},
  };
  gpointer key = GSIZE_TO_POINTER((gsize)stretch->site * 131 + stretch->state);
  WplId id = GPOINTER_TO_UINT(g_hash_table_lookup(decoding->labels, key));
  if (id != 0)
    return id;
  const WplSite *site = site_of(decoding, stretch->site);
  WplLabel label = {.name = site->function != NULL && *site->function != '\0' ? site->function : site->module,
                    .kind = WPL_KIND_SAMPLE,
                    .site = stretch->site};
  for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
    label.flags |= (stretch->state & flags[i][0]) != 0 ? flags[i][1] : 0;
  id = wpl_writer_add(decoding->writer, WPL_TABLE_LABELS, &label);
  g_hash_table_insert(decoding->labels, key, GUINT_TO_POINTER(id));
  return id;
}

static void add_samples(Decoding *decoding, Thread *thread) {
  g_autoptr(GArray) calls =
      wpl_measured_take_calls(decoding->measured, thread->id, decoding->conversion->kept);
  thread->stretches = wpl_estimate_stacks(&(WplThreadEvidence){thread->looks, thread->snapshots, calls,
                                                               decoding->pauses, shared_stack, decoding});
  wpl_count_time_outside_calls(decoding->times, thread->stretches, calls);
  for (guint i = 0; i < thread->stretches->len; i++) {
    const WplStretch *stretch = &g_array_index(thread->stretches, WplStretch, i);
    wpl_writer_add_event(decoding->writer,
                         &(WplRecord){stretch->start, stretch->end,
                                      .label = label_of_sample(decoding, stretch), .owner = thread->id});
  }
}

static void add_scopes(Decoding *decoding) {
  const WplConversion *conversion = decoding->conversion;
  const WplRecordOptions *options = conversion->options;
  gboolean is_foreign = conversion->spool->is_foreign;
  g_autoptr(WplCodeFiles) files =
      wpl_code_files_new(options->directory, is_foreign ? NULL : options->source_dirs, is_foreign);
  /* A spool from elsewhere may name any program. */
  WplLoopSearch search = {decoding->writer,       files,
                          conversion->parses,     conversion->is_own ? decoding->interpreter : NULL,
                          options->no_loop_notes, wpl_progress_cancellable(conversion->progress)};
  g_autoptr(GHashTable) loops = wpl_find_source_loops(&search, decoding->times);
  g_autoptr(WplScopeTree) tree = wpl_scope_tree_new(decoding->writer, loops);
  g_autoptr(WplInference) inference = wpl_inference_new(decoding->writer, tree);
  for (guint i = 0; i < decoding->threads->len; i++) {
    const Thread *thread = decoding->threads->pdata[i];
    g_autoptr(GArray) scopes =
        thread->stretches != NULL ? wpl_measured_take_scopes(decoding->measured, thread->id) : NULL;
    if (scopes != NULL)
      wpl_inference_add_thread(inference, thread->id, thread->stretches, scopes);
  }
}

static void tell_problem(Decoding *decoding, const WplSamplerEntry *entry) {
  const char *name = text_of(decoding, entry->problem.process_name);
  if (entry->problem.kind == WPL_SAMPLER_NO_ACCESS)
    wpl_writer_note(
        decoding->writer,
        _("“%s” was not sampled, since Warpline may not read its memory. This happens to a program "
          "that changes its user, and where kernel.yama.ptrace_scope is 2 or more."),
        name);
  else if (entry->problem.kind == WPL_SAMPLER_UNKNOWN_PYTHON)
    wpl_writer_note(
        decoding->writer,
        _("The Python code of “%s” was not sampled. Warpline knows the standard builds of CPython "
          "3.9 to 3.14, and this is another interpreter."),
        name);
  else if (entry->problem.kind == WPL_SAMPLER_NO_NATIVE_SAMPLES)
    wpl_writer_note(
        decoding->writer,
        _("Native code of “%s” was not sampled while it ran. On x86-64 that needs permission for "
          "perf events, or else Linux 5.9 and a dynamically linked program that Warpline starts."),
        name);
}

static void decode(Decoding *decoding) {
  const WplSampleFiles *files = &decoding->files;
  for (guint i = 0; i < files->problems->len; i++)
    tell_problem(decoding, &g_array_index(files->problems, WplSamplerEntry, i));
  if (wpl_measured_is_full(decoding->measured))
    wpl_writer_note(decoding->writer, "%s",
                    _("After two million calls or scopes, the functions and loops that are inferred from "
                      "samples are coarser or left out. Record a shorter stretch for more detail."));
  list_known_threads(decoding);
  memset(decoding->sites, 0xff, files->frames->len * sizeof *decoding->sites);
  decoding->sites[0] = 0;
  for (guint i = 0; i < files->observations->len; i++)
    sort_observation(decoding, &g_array_index(files->observations, WplObservation, i));
  g_array_set_size(decoding->times, wpl_writer_count(decoding->writer, WPL_TABLE_SITES) + 1);
  for (guint i = 0; i < decoding->threads->len; i++)
    if (is_shown(decoding, decoding->threads->pdata[i]))
      add_samples(decoding, decoding->threads->pdata[i]);
  add_scopes(decoding);
}

static gpointer new_state(WplConversion *conversion) {
  gboolean has_stacks = (conversion->spool->control->options & WPL_SPOOL_STACKS) != 0;
  return has_stacks ? wpl_measured_new(conversion->writer) : NULL;
}

static void free_state(gpointer measured) {
  if (measured != NULL)
    wpl_measured_free(measured);
}

/* The sampler has files of its own, so the probes write no records of this family. */
static void skip_record(gpointer measured, WplImage *image, const WplSpoolRecord *record) {}

static void finish(gpointer measured, WplConversion *conversion) {
  if (measured == NULL)
    return;
  wpl_measured_stop(measured);
  g_auto(WplSampleFiles) files = wpl_sample_files_read(conversion->spool, conversion->kept);
  g_autofree WplId *sites = g_new(WplId, files.frames->len);
  g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
  g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(free_thread);
  g_autoptr(GArray) pauses = stretches_new();
  g_autoptr(GArray) times = g_array_new(FALSE, TRUE, sizeof(int64_t));
  g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
  decode(&(Decoding){conversion, conversion->writer, measured, files, sites, processes, by_key, threads,
                     pauses, times, labels});
}

const WplDecoder wpl_samples_decoder = {
    .family = WPL_FAMILY_SAMPLES,
    .new_state = new_state,
    .record = skip_record,
    .finish = finish,
    .free_state = free_state,
};
