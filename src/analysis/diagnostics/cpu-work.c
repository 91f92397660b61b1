#include "analysis/diagnostics/cpu-work.h"

#include "analysis/graph/sites.h"

#include <string.h>

/* A pause this long has enough samples of its own. */
#define SELF_SUFFICIENT_NS 50000000
#define MOST_SAMPLES 1000000
#define MOST_PAUSES_COMPARED 64
/* Work with less of a pause's samples than this is left out. */
#define LEAST_FRACTION 0.02

/* Libraries unpack their code between the loads that are recorded, and set themselves up before the first
 * kernel. That is taken to last no longer than a few times the start-up next to it. */
#define MOST_UNPACKING_FACTOR 3

typedef struct {
  WplPause pause;
  WplRange range;
  WplId thread;
  gboolean starts_up;
  GArray *seen; /* Seen, or NULL */

} Pause;

/* The time in the samples of one label. */
typedef struct {
  WplId label;
  double time;
} Seen;

/* Pauses between the same two calls. */
typedef struct {
  WplId before, after, scope;
  guint alone; /* 1 + the pause, if it has enough samples of its own */
} GroupKey;

typedef struct {
  GroupKey key;
  GArray *pauses; /* guint */
  GArray *seen;
} Group;

typedef struct {
  WplCpuUse use;
  gboolean starts_up;
  WplId scope, source, after;
  uint32_t line;
  gconstpointer function;
} WorkKey;

typedef struct {
  WplCpuWork work; /* first, so that either can be freed as the other */
  WorkKey key;
  GArray *lines;   /* Seen, by user's frame in place of the label */
  double fraction; /* of the group at hand */
  double longest_sample;
} Work;

typedef struct {
  const WplMeasures *measures;
  const WplGraph *graph;
  WplSession *session;
  const WplTasks *tasks;
  GPtrArray *all;
  GHashTable *by_key;
  GHashTable *uses; /* sample's label → WplSampleUse */
} Finder;

static guint hash_words(const void *key, size_t size) {
  guint hash = 0;
  for (size_t i = 0; i < size; i++)
    hash = hash * 31 + ((const guint8 *)key)[i];
  return hash;
}

static guint hash_group(gconstpointer key) {
  return hash_words(key, sizeof(GroupKey));
}

static gboolean groups_equal(gconstpointer left, gconstpointer right) {
  return memcmp(left, right, sizeof(GroupKey)) == 0;
}

static guint hash_work(gconstpointer key) {
  return hash_words(key, sizeof(WorkKey));
}

static gboolean work_equal(gconstpointer left, gconstpointer right) {
  return memcmp(left, right, sizeof(WorkKey)) == 0;
}

/* A range around the whole run, with no line of its own, tells nothing of what the CPU did. */
static gboolean is_just_the_run(const Finder *finder, const WplScope *scope) {
  const WplFocus *focus = wpl_graph_focus(finder->graph);
  return focus->run != 0 && wpl_session_label(finder->session, scope->label)->site == 0 &&
         scope->end - scope->start >= wpl_range_duration(focus->counted) * 9 / 10;
}

/* A scope that fills more than half of the pause is open at its middle. */
static uint32_t scope_of(const Finder *finder, const Pause *pause) {
  int64_t half = wpl_range_duration(pause->range) / 2;
  WplTaskId middle = pause->pause.first;
  while (finder->tasks->tasks[middle].end <= pause->range.start + half && middle < pause->pause.last)
    middle++;
  uint32_t id = finder->tasks->tasks[middle].scope;
  for (const WplScope *scope; id != 0; id = scope->outer) {
    scope = &finder->tasks->scopes[id];
    if (wpl_range_overlap((WplRange){scope->start, scope->end}, pause->range) >= half)
      return is_just_the_run(finder, scope) && 2 * half < (scope->end - scope->start) * 9 / 10 ? 0 : id;
  }
  return 0;
}

/* The scope in which another thread hands over at this point, or 0. */
static uint32_t scope_of_hand_over(const WplTasks *tasks, WplTaskId point) {
  if (tasks->tasks[point].first_link == wpl_tasks_links_end(tasks, point))
    return 0;
  const WplLink *link = &tasks->links[tasks->tasks[point].first_link];
  const WplTask *from = &tasks->tasks[link->from];
  return link->kind == WPL_LINK_THREAD && from->owner != tasks->tasks[point].owner ? from->scope : 0;
}

/* The scope `id`, or the first further out, that holds all of the pause. */
static uint32_t scope_around(const Finder *finder, uint32_t id, const Pause *pause) {
  while (id != 0 && finder->tasks->scopes[id].end < pause->range.end)
    id = finder->tasks->scopes[id].outer;
  return id != 0 && !is_just_the_run(finder, &finder->tasks->scopes[id]) ? id : 0;
}

static gboolean is_filled_by_own_scope(const Finder *finder, const Pause *pause) {
  const WplScope *scope = &finder->tasks->scopes[pause->pause.scope];
  return pause->pause.scope != 0 && scope->start >= pause->range.start && scope->end <= pause->range.end &&
         (wpl_session_label(finder->session, scope->label)->flags & WPL_LABEL_INFERRED) == 0;
}

/* The pauses between one piece of GPU work and the next are judged together. */
static void mark_startup(const Finder *finder, GArray *pauses) {
  const WplTask *tasks = finder->tasks->tasks;
  int64_t before_kernel = 0;
  gboolean seen_kernel = FALSE;
  guint next = 0;
  for (WplTaskId id = 1; id < finder->tasks->n_tasks; id++) {
    int64_t startup = 0, length = 0;
    for (; id < finder->tasks->n_tasks && tasks[id].type != WPL_TASK_WORK; id++)
      startup += tasks[id].startup;
    guint first = next;
    for (; next < pauses->len && g_array_index(pauses, Pause, next).pause.first < id; next++) {
      const Pause *pause = &g_array_index(pauses, Pause, next);
      length += is_filled_by_own_scope(finder, pause) ? 0 : wpl_range_duration(pause->range);
    }
    before_kernel += startup;
    gboolean starts_up =
        length / MOST_UNPACKING_FACTOR < startup || (!seen_kernel && length <= before_kernel);
    for (guint i = first; starts_up && i < next; i++)
      g_array_index(pauses, Pause, i).starts_up =
          !is_filled_by_own_scope(finder, &g_array_index(pauses, Pause, i));
    before_kernel -= starts_up ? MIN(length, before_kernel) : 0;
    seen_kernel |= id < finder->tasks->n_tasks &&
                   wpl_session_label(finder->session, tasks[id].label)->kind == WPL_KIND_KERNEL;
  }
}

static void pause_clear(gpointer data) {
  g_clear_pointer(&((Pause *)data)->seen, g_array_unref);
}

static GArray *list_pauses(const Finder *finder) {
  GArray *pauses = g_array_new(FALSE, FALSE, sizeof(Pause));
  g_array_set_clear_func(pauses, pause_clear);
  g_autofree WplTaskId *last_calls =
      g_new0(WplTaskId, wpl_session_count(finder->session, WPL_TABLE_THREADS) + 1);
  /* A helper such as autograd's thread works for the scope that waits for it. */
  g_autofree uint32_t *served = g_new0(uint32_t, wpl_session_count(finder->session, WPL_TABLE_THREADS) + 1);
  const WplTask *tasks = finder->tasks->tasks;
  for (WplTaskId id = 1; id < finder->tasks->n_tasks; id++) {
    uint32_t handing_over = tasks[id].type == WPL_TASK_POINT ? scope_of_hand_over(finder->tasks, id) : 0;
    if (handing_over != 0)
      served[tasks[id].owner] = handing_over;
    if (tasks[id].type == WPL_TASK_CALL)
      last_calls[tasks[id].owner] = id;
    if (tasks[id].type != WPL_TASK_CODE || (tasks[id].flags & WPL_TASK_DISPATCH) != 0)
      continue;
    Pause pause = {{id, id, last_calls[tasks[id].owner]}, .thread = tasks[id].owner};
    while (id + 1 < finder->tasks->n_tasks && tasks[id + 1].type == WPL_TASK_CODE &&
           tasks[id + 1].owner == pause.thread && tasks[id + 1].start == tasks[id].end)
      pause.pause.last = ++id;
    pause.range = (WplRange){tasks[pause.pause.first].start, tasks[id].end};
    pause.pause.scope = scope_of(finder, &pause);
    if (pause.pause.scope == 0)
      pause.pause.scope = scope_around(finder, served[pause.thread], &pause);
    g_array_append_val(pauses, pause);
  }
  /* What steady steps load, they load every time. */
  if (!wpl_graph_focus(finder->graph)->typical)
    mark_startup(finder, pauses);
  return pauses;
}

static int compare_pauses(gconstpointer left, gconstpointer right) {
  const Pause *a = left, *b = right;
  return a->thread != b->thread ? WPL_COMPARE(a->thread, b->thread)
                                : WPL_COMPARE(a->range.start, b->range.start);
}

/* The first of the thread's pauses that ends after `time`, if it has one. */
static guint first_pause_after(const GArray *pauses, WplId thread, int64_t time) {
  guint low = 0, high = pauses->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    const Pause *pause = &g_array_index(pauses, Pause, middle);
    if (pause->thread < thread || (pause->thread == thread && pause->range.end <= time))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void add_seen(GArray **seen, WplId label, double time) {
  if (*seen == NULL)
    *seen = g_array_new(FALSE, FALSE, sizeof(Seen));
  g_array_append_vals(*seen, &(Seen){label, time}, 1);
}

static void read_samples(const Finder *finder, GArray *pauses, GCancellable *cancellable) {
  g_array_sort(pauses, compare_pauses);
  guint n_stretches = wpl_graph_count_stretches(finder->graph);
  for (guint i = 0; i < n_stretches && pauses->len > 0; i++) {
    WplQuery query = {.range = wpl_graph_stretch(finder->graph, i)->focus.counted,
                      .match = WPL_MATCH_OVERLAPS,
                      .kinds = WPL_KINDS(WPL_KIND_SAMPLE)};
    g_autoptr(WplCursor) cursor = wpl_cursor_new(finder->session, &query, cancellable);
    const WplEvent *sample;
    for (guint n = 0; n < MOST_SAMPLES / n_stretches && (sample = wpl_cursor_next(cursor)) != NULL; n++) {
      WplId thread = wpl_session_lane(finder->session, sample->lane)->owner;
      for (guint at = first_pause_after(pauses, thread, sample->start); at < pauses->len; at++) {
        Pause *pause = &g_array_index(pauses, Pause, at);
        int64_t overlap = wpl_range_overlap(pause->range, wpl_event_range(sample));
        if (pause->thread != thread || overlap == 0)
          break;
        /* The more of a sample's time lies outside the pause, the likelier that it was taken there. */
        add_seen(&pause->seen, sample->label,
                 (double)overlap * (double)overlap / (double)wpl_event_duration(sample));
      }
    }
  }
}

static void group_free(gpointer data) {
  Group *group = data;
  g_array_unref(group->pauses);
  g_array_unref(group->seen);
  g_free(group);
}

/* Pauses with no sample, as at the edge of a stretch, go with those that lead up to the same call, or else
 * follow the same one. */
static void share_samples(GPtrArray *groups) {
  g_autoptr(GHashTable) by_after = g_hash_table_new(NULL, NULL), by_before = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < groups->len; i++) {
    Group *group = groups->pdata[i];
    if (group->seen->len > 0 && group->key.alone == 0) {
      g_hash_table_insert(by_after, GUINT_TO_POINTER(group->key.after), group);
      g_hash_table_insert(by_before, GUINT_TO_POINTER(group->key.before), group);
    }
  }
  for (guint i = groups->len; i > 0; i--) {
    Group *group = groups->pdata[i - 1];
    Group *like = group->key.after != 0 ? g_hash_table_lookup(by_after, GUINT_TO_POINTER(group->key.after))
                                        : g_hash_table_lookup(by_before, GUINT_TO_POINTER(group->key.before));
    if (group->seen->len == 0 && group->key.alone == 0 && like != NULL &&
        like->key.scope == group->key.scope) {
      g_array_append_vals(like->pauses, group->pauses->data, group->pauses->len);
      g_ptr_array_remove_index_fast(groups, i - 1);
    }
  }
}

static GPtrArray *group_pauses(const Finder *finder, const GArray *pauses) {
  GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
  g_autoptr(GHashTable) by_key = g_hash_table_new(hash_group, groups_equal);
  const WplTask *tasks = finder->tasks->tasks;
  gboolean has_samples = FALSE;
  for (guint i = 0; i < pauses->len; i++)
    has_samples |= g_array_index(pauses, Pause, i).seen != NULL;
  for (guint i = 0; i < pauses->len; i++) {
    const Pause *pause = &g_array_index(pauses, Pause, i);
    WplId scope = finder->tasks->scopes[pause->pause.scope].label;
    if (has_samples && (wpl_session_label(finder->session, scope)->flags & WPL_LABEL_INFERRED) != 0)
      scope = 0;
    GroupKey key = {tasks[pause->pause.call_before].label, tasks[tasks[pause->pause.last].call].label, scope,
                    (pause->seen != NULL && wpl_range_duration(pause->range) >= SELF_SUFFICIENT_NS) ||
                            pause->starts_up
                        ? i + 1
                        : 0};
    Group *group = g_hash_table_lookup(by_key, &key);
    if (group == NULL) {
      group = g_new(Group, 1);
      *group =
          (Group){key, g_array_new(FALSE, FALSE, sizeof(guint)), g_array_new(FALSE, FALSE, sizeof(Seen))};
      g_hash_table_add(by_key, group);
      g_ptr_array_add(groups, group);
    }
    g_array_append_val(group->pauses, i);
    if (pause->seen != NULL)
      g_array_append_vals(group->seen, pause->seen->data, pause->seen->len);
  }
  share_samples(groups);
  return groups;
}

static void work_free(gpointer data) {
  Work *work = data;
  g_array_unref(work->work.parts);
  g_clear_pointer(&work->lines, g_array_unref);
  g_free(work);
}

static Work *find_work(Finder *finder, const WorkKey *key, WplId entry) {
  Work *work = g_hash_table_lookup(finder->by_key, key);
  if (work == NULL) {
    work = g_new0(Work, 1);
    work->key = *key;
    work->work = (WplCpuWork){
        key->use, key->scope, 0, entry, 0, key->starts_up, g_array_new(FALSE, FALSE, sizeof(WplPausePart))};
    g_hash_table_insert(finder->by_key, &work->key, work);
    g_ptr_array_add(finder->all, work);
  }
  return work;
}

/* Returns the time that it adds. */
static double add_part(const Finder *finder, WplCpuWork *work, const Pause *pause, double fraction) {
  const WplMeasures *measures = finder->measures;
  double before = work->time;
  g_array_append_vals(work->parts, &(WplPausePart){pause->pause, fraction}, 1);
  work->count += wpl_measures_share(measures, pause->pause.first);
  int64_t length = wpl_range_duration(pause->range);
  for (WplTaskId id = pause->pause.first; id <= pause->pause.last; id++) {
    length -= finder->tasks->tasks[id].startup;
    work->time += fraction * wpl_measures_own_time(measures, id);
    work->idle += fraction * wpl_measures_idle_time(measures, id);
    work->on_path += fraction * wpl_measures_on_path(measures, id);
    if (wpl_measures_shows_better(measures, id, work->shown_task)) {
      work->shown_task = id;
      work->shown = pause->pause;
    }
  }
  work->longest = MAX(work->longest, wpl_round((double)length * fraction));
  return work->time - before;
}

static void add_unsampled(Finder *finder, const Group *group, const GArray *pauses) {
  const Pause *first = &g_array_index(pauses, Pause, g_array_index(group->pauses, guint, 0));
  WorkKey key;
  memset(&key, 0, sizeof key);
  key.scope = group->key.scope;
  key.starts_up = first->starts_up;
  for (uint32_t id = first->pause.scope; id != 0; id = finder->tasks->scopes[id].outer) {
    WplId label = finder->tasks->scopes[id].label;
    WplCpuUse use = wpl_use_of_scope(wpl_session_label(finder->session, label));
    key.use = use != WPL_USE_COMPUTING ? use : key.use;
    key.scope = use != WPL_USE_COMPUTING ? label : key.scope;
  }
  if (key.scope == 0 && wpl_session_label(finder->session, group->key.after)->site != 0)
    key.after = group->key.after;
  Work *work = find_work(finder, &key, 0);
  for (guint i = 0; i < group->pauses->len; i++)
    add_part(finder, &work->work, &g_array_index(pauses, Pause, g_array_index(group->pauses, guint, i)), 1);
}

static WplSampleUse use_of(Finder *finder, WplId label, gboolean before_upload) {
  WplSampleUse *known = g_hash_table_lookup(finder->uses, GUINT_TO_POINTER(label));
  if (known == NULL) {
    known = g_new(WplSampleUse, 1);
    *known = wpl_use_of_sample(finder->session, wpl_session_label(finder->session, label));
    g_hash_table_insert(finder->uses, GUINT_TO_POINTER(label), known);
  }
  WplSampleUse use = *known;
  /* A thread that uploads as soon as another lets it go on was waiting for that data. */
  if (before_upload && use.use == WPL_USE_LOCK)
    use.use = WPL_USE_INPUT;
  return use;
}

static gboolean ends_in_upload(const Finder *finder, const Pause *pause) {
  WplTaskId call = finder->tasks->tasks[pause->pause.last].call;
  return call != 0 && finder->tasks->tasks[call].n_work > 0 &&
         wpl_session_label(finder->session, finder->tasks->tasks[call + 1].label)->direction ==
             WPL_COPY_HOST_TO_DEVICE;
}

/* Input and compiling go by the line that asked for them, garbage collection is one thing wherever it
 * strikes, and the rest goes by function. */
static Work *work_of_use(Finder *finder, WplSampleUse use, const Pause *pause, WplId scope) {
  WorkKey key;
  memset(&key, 0, sizeof key);
  const WplSite *site = wpl_session_site(finder->session, use.entry);
  key.use = use.use;
  key.starts_up = pause->starts_up && use.in_library;
  if (use.use != WPL_USE_GARBAGE_COLLECTION && use.use != WPL_USE_GIL) {
    key.source = site->source;
    key.function = site->function;
    key.line = use.use == WPL_USE_INPUT || use.use == WPL_USE_COMPILING ? site->line : 0;
    key.scope = use.line == 0 ? scope : 0;
  }
  return find_work(finder, &key, use.entry);
}

static gboolean has_function(WplSession *session, WplId stack, const WplSite *frame) {
  for (const WplSite *site; stack != 0; stack = site->caller) {
    site = wpl_session_site(session, stack);
    if (site->source == frame->source && site->function == frame->function)
      return TRUE;
  }
  return FALSE;
}

/* The outermost function from `line` on that begins and ends between the two calls: its helpers are one piece
 * of work with it. */
static WplId outermost_own_frame(WplSession *session, WplId line, WplId after, WplId before) {
  WplId outermost = line;
  for (WplId frame = line; frame != 0 && (after != 0 || before != 0);) {
    const WplSite *site = wpl_session_site(session, frame);
    if (has_function(session, after, site) || has_function(session, before, site))
      return outermost;
    outermost = frame;
    frame = wpl_user_frame(session, site->caller);
  }
  return line;
}

/* FALSE if the group has no samples to go by. */
static gboolean add_sampled(Finder *finder, const Group *group, const GArray *pauses) {
  const Pause *first = &g_array_index(pauses, Pause, g_array_index(group->pauses, guint, 0));
  gboolean before_upload = ends_in_upload(finder, first);
  double total = 0, length = 0;
  for (guint i = 0; i < group->seen->len; i++)
    total += g_array_index(group->seen, Seen, i).time;
  for (guint i = 0; i < group->pauses->len; i++) {
    const Pause *pause = &g_array_index(pauses, Pause, g_array_index(group->pauses, guint, i));
    for (WplTaskId id = pause->pause.first; id <= pause->pause.last; id++)
      length +=
          wpl_measures_on_path(finder->measures, id) + wpl_measures_own_time(finder->measures, id) / 100;
  }
  g_autoptr(GPtrArray) met = g_ptr_array_new();
  for (guint i = 0; total > 0 && i < group->seen->len; i++) {
    const Seen *seen = &g_array_index(group->seen, Seen, i);
    WplSampleUse use = use_of(finder, seen->label, before_upload);
    if (use.use == WPL_USE_COMPUTING)
      use.entry = outermost_own_frame(finder->session, use.line,
                                      wpl_session_label(finder->session, group->key.after)->site,
                                      wpl_session_label(finder->session, group->key.before)->site);
    Work *work = work_of_use(finder, use, first, group->key.scope);
    if (work->fraction == 0)
      g_ptr_array_add(met, work);
    work->fraction += seen->time / total;
    if (seen->time > work->longest_sample) {
      work->longest_sample = seen->time;
      work->work.stack = wpl_session_label(finder->session, seen->label)->site;
    }
    add_seen(&work->lines, use.line, seen->time / total * length);
  }
  for (guint i = 0; i < met->len; i++) {
    Work *work = met->pdata[i];
    for (guint k = 0; work->fraction >= LEAST_FRACTION && k < group->pauses->len; k++)
      add_part(finder, &work->work, &g_array_index(pauses, Pause, g_array_index(group->pauses, guint, k)),
               MIN(work->fraction, 1));
    work->fraction = 0;
  }
  return total > 0;
}

/* `seen` holds frames in place of labels. Frames of one line count together, whoever called them. */
static WplId busiest_line(WplSession *session, const GArray *seen) {
  g_autoptr(GHashTable) times = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
  WplId busiest = 0;
  double most = 0;
  for (guint i = 0; seen != NULL && i < seen->len; i++) {
    const Seen *one = &g_array_index(seen, Seen, i);
    const WplSite *site = wpl_session_site(session, one->label);
    uint64_t place = (uint64_t)site->source << 32 | site->line;
    double *time = g_hash_table_lookup(times, &place);
    if (time == NULL)
      g_hash_table_insert(times, g_memdup2(&place, sizeof place), time = g_new0(double, 1));
    *time += one->time;
    if (one->label != 0 && *time > most) {
      most = *time;
      busiest = one->label;
    }
  }
  return busiest;
}

static int compare_work(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE((*(WplCpuWork *const *)right)->on_path, (*(WplCpuWork *const *)left)->on_path);
}

GPtrArray *wpl_cpu_work_new(const WplMeasures *measures, GCancellable *cancellable) {
  const WplGraph *graph = wpl_measures_graph(measures);
  g_autoptr(GHashTable) by_key = g_hash_table_new(hash_work, work_equal);
  g_autoptr(GHashTable) uses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  GPtrArray *all = g_ptr_array_new_with_free_func(work_free);
  Finder finder = {measures, graph, wpl_graph_session(graph), wpl_graph_tasks(graph), all, by_key, uses};
  g_autoptr(GArray) pauses = list_pauses(&finder);
  read_samples(&finder, pauses, cancellable);
  g_autoptr(GPtrArray) groups = group_pauses(&finder, pauses);
  for (guint i = 0; i < groups->len; i++) {
    if (!add_sampled(&finder, groups->pdata[i], pauses))
      add_unsampled(&finder, groups->pdata[i], pauses);
  }
  for (guint i = all->len; i > 0; i--) {
    Work *work = all->pdata[i - 1];
    work->work.line = busiest_line(finder.session, work->lines);
    if (work->work.parts->len == 0)
      g_ptr_array_remove_index_fast(all, i - 1);
  }
  g_ptr_array_sort(all, compare_work);
  return all;
}

void wpl_edit_remove_cpu_work(WplEdit *edit, const WplCpuWork *work, WplEditFlags flags) {
  for (guint i = 0; i < work->parts->len; i++) {
    const WplPausePart *part = &g_array_index(work->parts, WplPausePart, i);
    for (WplTaskId id = part->pause.first; id <= part->pause.last; id++)
      wpl_edit_change(edit, id, 1 - part->fraction, flags);
  }
}

void wpl_edit_remove_all_cpu_work(WplEdit *edit, const WplGraph *graph, const GPtrArray *all) {
  WplTaskId n_tasks = wpl_graph_tasks(graph)->n_tasks;
  g_autofree double *fractions = g_new0(double, n_tasks);
  for (guint i = 0; i < all->len; i++) {
    const WplCpuWork *work = all->pdata[i];
    for (guint k = 0; k < work->parts->len; k++) {
      const WplPausePart *part = &g_array_index(work->parts, WplPausePart, k);
      for (WplTaskId id = part->pause.first; id <= part->pause.last; id++)
        fractions[id] += part->fraction;
    }
  }
  for (WplTaskId id = 1; id < n_tasks; id++) {
    if (fractions[id] > 0)
      wpl_edit_change(edit, id, MAX(0, 1 - fractions[id]), 0);
  }
}

WplId wpl_cpu_work_line_elsewhere(const WplGraph *graph, const WplCpuWork *work, GCancellable *cancellable) {
  WplSession *session = wpl_graph_session(graph);
  const WplTask *tasks = wpl_graph_tasks(graph)->tasks;
  g_autoptr(GArray) seen = NULL;
  guint stride = work->parts->len / MOST_PAUSES_COMPARED + 1;
  for (guint i = 0; i < work->parts->len; i += stride) {
    WplPause pause = g_array_index(work->parts, WplPausePart, i).pause;
    WplQuery query = {.range = {tasks[pause.first].start, tasks[pause.last].end},
                      .match = WPL_MATCH_OVERLAPS,
                      .kinds = WPL_KINDS(WPL_KIND_SAMPLE)};
    g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, cancellable);
    const WplEvent *sample;
    for (guint n = 0; n < MOST_SAMPLES / 1000 && (sample = wpl_cursor_next(cursor)) != NULL; n++) {
      const WplLabel *label = wpl_session_label(session, sample->label);
      if (wpl_session_lane(session, sample->lane)->owner != tasks[pause.first].owner &&
          (label->flags & (WPL_LABEL_LOCK | WPL_LABEL_GIL)) == 0)
        add_seen(&seen, wpl_user_frame(session, label->site),
                 (double)wpl_range_overlap(query.range, wpl_event_range(sample)));
    }
  }
  return busiest_line(session, seen);
}
