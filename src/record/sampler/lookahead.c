#include "record/sampler/lookahead.h"

#include "code/quiet-thread.h"
#include "code/symbols.h"
#include "record/sampler/headroom.h"
#include "record/sampler/reader.h"
#include "record/sampler/task.h"

#define SHORTEST_PAUSE_US 120000
#define LOOK_COST_FACTOR 25
#define SAMPLE_NS 1000000

struct WplLookahead {
  const WplSpool *spool;
  const WplRecordOptions *options;
  WplLoopParses *parses;
  GThread *thread;     /* NULL if there are no samples */
  GAsyncQueue *orders; /* of Order */
};

typedef enum {
  NO_ORDER,
  HURRY,
  END
} Order;

typedef struct {
  const WplCodeFile *code;
  int64_t time;
} BusyFile;

static int by_time(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const BusyFile *)right)->time, ((const BusyFile *)left)->time);
}

/* path → the time of the samples that lie in it or in what it calls */
static GHashTable *time_by_path(const WplSampleFiles *samples) {
  g_autofree int64_t *times = g_new0(int64_t, samples->frames->len);
  for (guint i = 0; i < samples->observations->len; i++) {
    const WplObservation *seen = &g_array_index(samples->observations, WplObservation, i);
    times[seen->stack] += MAX(seen->until - seen->time, SAMPLE_NS);
  }
  GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) modules = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)wpl_symbols_free);
  for (guint id = samples->frames->len - 1; id > 0; id--) {
    const WplSampledFrame *frame = &g_array_index(samples->frames, WplSampledFrame, id);
    times[frame->caller] += times[id];
    if (frame->function != 0 || times[id] == 0)
      continue;
    WplSymbols *module = g_hash_table_lookup(modules, GUINT_TO_POINTER(frame->file));
    if (module == NULL)
      g_hash_table_insert(modules, GUINT_TO_POINTER(frame->file),
                          module = wpl_symbols_new(samples->texts->pdata[frame->file], NULL));
    const GArray *found = wpl_symbols_are_users(module) ? wpl_symbols_frames(module, frame->place) : NULL;
    for (guint i = 0; found != NULL && i < found->len; i++) {
      const char *path = g_array_index(found, WplFrame, i).path;
      if (path != NULL)
        g_hash_table_insert(paths, g_strdup(path),
                            GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(paths, path)) + times[id]));
    }
  }
  return paths;
}

/* Those that are worth parsing, with the most time first. */
static GArray *find_busy_files(const WplSpool *spool, WplCodeFiles *code_files) {
  g_auto(WplSampleFiles) samples =
      wpl_sample_files_read(spool, (WplRange){spool->control->kept_since, INT64_MAX});
  g_autoptr(GHashTable) paths = time_by_path(&samples);
  GArray *files = g_array_new(FALSE, FALSE, sizeof(BusyFile));
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, paths);
  for (gpointer path, time; g_hash_table_iter_next(&iterator, &path, &time);) {
    BusyFile file = {.time = (int64_t)GPOINTER_TO_SIZE(time)};
    if (wpl_is_worth_parsing(file.time, 0) && !wpl_path_is_library(path) &&
        (file.code = wpl_code_files_find(code_files, path))->text != NULL)
      g_array_append_val(files, file);
  }
  g_array_sort(files, by_time);
  const BusyFile *all = (const BusyFile *)files->data;
  guint count = 0;
  while (count < MIN(files->len, WPL_MAX_PARSED_FILES) && wpl_is_worth_parsing(all[count].time, all[0].time))
    count++;
  return g_array_set_size(files, count);
}

static Order wait_for_order(WplLookahead *lookahead, int64_t microseconds) {
  return GPOINTER_TO_INT(g_async_queue_timeout_pop(lookahead->orders, microseconds));
}

static Order parse_busy_files(WplLookahead *lookahead, WplParserPriority priority) {
  const WplRecordOptions *options = lookahead->options;
  g_autoptr(WplCodeFiles) code_files = wpl_code_files_new(options->directory, options->source_dirs, FALSE);
  g_autoptr(GArray) files = find_busy_files(lookahead->spool, code_files);
  Order order = NO_ORDER;
  for (guint i = 0; i < files->len && order == NO_ORDER; i++) {
    wpl_loop_parses_start(lookahead->parses, g_array_index(files, BusyFile, i).code, priority);
    while (priority == WPL_PARSER_IDLE && order == NO_ORDER && wpl_loop_parses_are_running(lookahead->parses))
      order = wait_for_order(lookahead, SHORTEST_PAUSE_US);
  }
  return order;
}

/* The pauses grow, since each look reads all the samples. It also reads debugging information, which for a
 * large program would otherwise take a processor from it. */
static gpointer run(gpointer data) {
  WplLookahead *lookahead = data;
  Order order = NO_ORDER;
  for (int64_t pause = SHORTEST_PAUSE_US, cost_ns = 0; order == NO_ORDER; pause += pause / 4) {
    order = wait_for_order(lookahead, MAX(pause, LOOK_COST_FACTOR * cost_ns / 1000));
    int64_t cpu_time = wpl_own_cpu_time();
    if (order == NO_ORDER && wpl_has_headroom("/"))
      order = parse_busy_files(lookahead, WPL_PARSER_IDLE);
    cost_ns = wpl_own_cpu_time() - cpu_time;
  }
  if (order == HURRY)
    parse_busy_files(lookahead, WPL_PARSER_NORMAL);
  return NULL;
}

WplLookahead *wpl_lookahead_new(const WplSpool *spool, const WplRecordOptions *options,
                                WplLoopParses *parses) {
  WplLookahead *lookahead = g_new(WplLookahead, 1);
  *lookahead = (WplLookahead){spool, options, parses, .orders = g_async_queue_new()};
  if ((spool->control->options & WPL_SPOOL_STACKS) != 0)
    lookahead->thread = wpl_quiet_thread_new("lookahead", run, lookahead, NULL);
  return lookahead;
}

void wpl_lookahead_hurry(WplLookahead *lookahead) {
  g_async_queue_push(lookahead->orders, GINT_TO_POINTER(HURRY));
}

void wpl_lookahead_free(WplLookahead *lookahead) {
  g_async_queue_push(lookahead->orders, GINT_TO_POINTER(END));
  g_clear_pointer(&lookahead->thread, g_thread_join);
  g_async_queue_unref(lookahead->orders);
  g_free(lookahead);
}
