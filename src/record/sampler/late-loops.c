#include "record/sampler/late-loops.h"

#include "record/sampler/inference.h"
#include "record/sampler/source-loops.h"

typedef struct {
  GArray *samples, *inferred; /* WplStretch */
} Thread;

struct WplLateLoops {
  WplWriter *writer;
  WplCodeFiles *files;
  WplMeasured *measured;
  GHashTable *threads; /* by id */
};

static void free_thread(Thread *thread) {
  g_array_unref(thread->samples);
  g_array_unref(thread->inferred);
  g_free(thread);
}

static gboolean has_new_source(WplSession *session, WplCodeFiles *files) {
  g_autofree gboolean *is_tried = g_new0(gboolean, wpl_session_count(session, WPL_TABLE_SOURCES) + 1);
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LABELS); id++) {
    const WplLabel *label = wpl_session_label(session, id);
    WplId source = wpl_session_site(session, label->site)->source;
    if ((label->flags & WPL_LABEL_INFERRED) == 0 || source == 0 || is_tried[source])
      continue;
    is_tried[source] = TRUE;
    const WplSource *row = wpl_session_source(session, source);
    if (wpl_source_is_unread(row) && wpl_code_files_find(files, row->path)->text != NULL)
      return TRUE;
  }
  return FALSE;
}

WplLateLoops *wpl_late_loops_new(WplSession *session, WplWriter *writer, const WplRecordOptions *options) {
  g_autoptr(WplCodeFiles) files = wpl_code_files_new(options->directory, options->source_dirs, FALSE);
  if (!has_new_source(session, files))
    return NULL;
  WplLateLoops *late = g_new(WplLateLoops, 1);
  *late = (WplLateLoops){writer, g_steal_pointer(&files), wpl_measured_new(writer),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)free_thread)};
  return late;
}

void wpl_late_loops_free(WplLateLoops *late) {
  wpl_code_files_free(late->files);
  wpl_measured_free(late->measured);
  g_hash_table_unref(late->threads);
  g_free(late);
}

gboolean wpl_late_loops_keeps(WplLateLoops *late, const WplRecord *record) {
  const WplLabel *label = wpl_writer_get(late->writer, WPL_TABLE_LABELS, record->label);
  gboolean is_sample = label->kind == WPL_KIND_SAMPLE;
  if (!is_sample && (!wpl_kind_is(label->kind, WPL_KINDS_SCOPES) || (label->flags & WPL_LABEL_INFERRED) == 0))
    return TRUE;
  Thread *thread = g_hash_table_lookup(late->threads, GUINT_TO_POINTER(record->owner));
  if (thread == NULL) {
    thread = g_new(Thread, 1);
    *thread = (Thread){g_array_new(FALSE, FALSE, sizeof(WplStretch)),
                       g_array_new(FALSE, FALSE, sizeof(WplStretch))};
    g_hash_table_insert(late->threads, GUINT_TO_POINTER(record->owner), thread);
  }
  WplStretch stretch = {record->start, record->end, label->site};
  g_array_append_val(is_sample ? thread->samples : thread->inferred, stretch);
  return is_sample;
}

static int by_start(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const WplStretch *)left)->start, ((const WplStretch *)right)->start);
}

/* A session does not tell which stacks were partial, but an inferred event went on through each of those. */
static void restore_stretches(Thread *thread) {
  g_array_sort(thread->samples, by_start);
  g_array_sort(thread->inferred, by_start);
  const WplStretch *inferred = (const WplStretch *)thread->inferred->data;
  int64_t covered_until = 0;
  for (guint i = 0, next = 0; i < thread->samples->len; i++) {
    WplStretch *sample = &g_array_index(thread->samples, WplStretch, i);
    for (; next < thread->inferred->len && inferred[next].start <= sample->start; next++)
      covered_until = MAX(covered_until, inferred[next].end);
    sample->state = covered_until > sample->start ? WPL_THREAD_STACK_IS_PARTIAL : 0;
  }
}

void wpl_late_loops_infer(WplLateLoops *late, GCancellable *cancellable) {
  WplWriter *writer = late->writer;
  wpl_measured_stop(late->measured);
  WplId n_threads = wpl_writer_count(writer, WPL_TABLE_THREADS);
  g_autoptr(GArray) times = g_array_new(FALSE, TRUE, sizeof(int64_t));
  g_array_set_size(times, wpl_writer_count(writer, WPL_TABLE_SITES) + 1);
  for (WplId id = 1; id <= n_threads; id++) {
    Thread *thread = g_hash_table_lookup(late->threads, GUINT_TO_POINTER(id));
    if (thread == NULL)
      continue;
    restore_stretches(thread);
    g_autoptr(GArray) calls = wpl_measured_take_calls(late->measured, id, (WplRange){0, INT64_MAX});
    wpl_count_time_outside_calls(times, thread->samples, calls);
  }
  g_autoptr(GHashTable) loops =
      wpl_find_source_loops(&(WplLoopSearch){writer, late->files, .cancellable = cancellable}, times);
  g_autoptr(WplScopeTree) tree = wpl_scope_tree_new(writer, loops);
  g_autoptr(WplInference) inference = wpl_inference_new(writer, tree);
  for (WplId id = 1; id <= n_threads; id++) {
    const Thread *thread = g_hash_table_lookup(late->threads, GUINT_TO_POINTER(id));
    g_autoptr(GArray) scopes = thread != NULL ? wpl_measured_take_scopes(late->measured, id) : NULL;
    if (scopes != NULL)
      wpl_inference_add_thread(inference, id, thread->samples, scopes);
  }
}
