#include "analysis/steps/roles.h"

#include "analysis/sampled-graphs.h"
#include "analysis/tally.h"

/* A run is slow if it is this many times as long as the median, and this many spreads above it. */
#define SLOW_FACTOR 1.5
#define SLOW_SPREADS 6
#define LEAST_RUNS_TO_TELL_SLOW 4
#define LEAST_RUNS_FOR_LONG_WARM_UP 10
/* Tracing a graph's node takes about 1 µs, so a run with one in each such time is 1 % slower for it. */
#define TIME_FOR_A_TRACED_NODE_NS 100000
#define LEAST_RUNS_WITH_WHOLE_GRAPHS 2
/* Steps are uneven if their mean is this far from the typical one, and the long ones are no rare event. */
#define UNEVEN_FACTOR 1.5
#define LEAST_LONG_RUNS 4
#define MOST_RUNS_FOR_A_LONG_ONE 20

#define FOR_RUNS(run, runs)                                                                                  \
  for (WplRun * (run) = (WplRun *)(runs)->data; (run) < (WplRun *)(runs)->data + (runs)->len; (run)++)

static size_t length_without_number(const char *name) {
  size_t length = strlen(name);
  while (length > 0 && g_ascii_isdigit(name[length - 1]))
    length--;
  return length;
}

gboolean wpl_run_names_are_alike(const char *one, const char *other) {
  if (one == other)
    return TRUE;
  size_t length = length_without_number(one);
  return length == length_without_number(other) && strncmp(one, other, length) == 0;
}

static guint hash_name(gconstpointer data) {
  const char *name = data;
  guint hash = 0;
  for (size_t i = length_without_number(name); i-- > 0;)
    hash = hash * 33 + (guchar)name[i];
  return hash;
}

static gboolean names_are_equal(gconstpointer one, gconstpointer other) {
  return wpl_run_names_are_alike(one, other);
}

/* The name whose runs take the most time. A first run may be set-up, so it counts only if it ends the
 * session. */
static const char *main_name(const GArray *runs) {
  g_autoptr(GHashTable) times = g_hash_table_new_full(hash_name, names_are_equal, NULL, g_free);
  const WplRun *last = &g_array_index(runs, WplRun, runs->len - 1);
  const char *best = NULL;
  double most = 0;
  FOR_RUNS(run, runs) {
    double *time = g_hash_table_lookup(times, run->mark.name);
    gboolean is_first = time == NULL;
    if (is_first) {
      time = g_new0(double, 1);
      g_hash_table_insert(times, (gpointer)run->mark.name, time);
    }
    if (is_first && (run != last || best != NULL))
      continue;
    *time += (double)wpl_run_duration(run);
    if (*time >= most) {
      most = *time;
      best = run->mark.name;
    }
  }
  return best;
}

/* Makes the steps steady. A profiler that is stopped leaves a last run in which nothing happens. */
static void choose_steps(GArray *runs, gboolean all_alike) {
  const char *name = all_alike ? NULL : main_name(runs);
  guint n_working = 0, n_empty = 0;
  FOR_RUNS(run, runs) {
    run->role = all_alike || wpl_run_names_are_alike(name, run->mark.name) ? WPL_RUN_STEADY : WPL_RUN_OTHER;
    if (run->role == WPL_RUN_STEADY)
      *(run->has_gpu_work ? &n_working : &n_empty) += 1;
  }
  if (n_empty == 0 || n_working < n_empty)
    return;
  FOR_RUNS(run, runs) {
    if (!run->has_gpu_work)
      run->role = WPL_RUN_OTHER;
  }
}

static gboolean has_untimed_work(WplSession *session, WplRange range) {
  return wpl_session_times(session, range).ns[WPL_TIME_GPU_UNKNOWN] > 0;
}

/* Nobody knows when a run completed whose work was not timed, as at the end of a program that was killed.
 * Where that is most runs, the work is something that goes on beside them. */
static void drop_untimed_steps(WplSession *session, GArray *runs) {
  if (!has_untimed_work(session, wpl_session_extent(session)))
    return;
  g_autoptr(GPtrArray) untimed = g_ptr_array_new();
  guint n_steps = 0;
  FOR_RUNS(run, runs) {
    n_steps += run->role == WPL_RUN_STEADY;
    WplRange with_end = {run->period.start, run->period.end + 1};
    if (run->role == WPL_RUN_STEADY && has_untimed_work(session, with_end))
      g_ptr_array_add(untimed, run);
  }
  for (guint i = 0; 2 * untimed->len < n_steps && i < untimed->len; i++)
    ((WplRun *)untimed->pdata[i])->role = WPL_RUN_OTHER;
}

static int rising(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* When each process that uses the GPU had its first event, rising. Helper processes, such as data loaders,
 * come and go without making a run cold. */
static GArray *process_starts(WplSession *session) {
  WplId n_processes = wpl_session_count(session, WPL_TABLE_PROCESSES);
  g_autofree int64_t *first = g_new(int64_t, n_processes + 1);
  g_autofree gboolean *uses_gpu = g_new0(gboolean, n_processes + 1);
  for (WplId process = 0; process <= n_processes; process++)
    first[process] = INT64_MAX;
  gboolean any_uses_gpu = FALSE;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LANES); id++) {
    const WplLane *lane = wpl_session_lane(session, id);
    WplId process = wpl_session_lane_process(session, id);
    first[process] = MIN(first[process], lane->start);
    if (lane->track == WPL_TRACK_STREAM)
      any_uses_gpu = uses_gpu[process] = TRUE;
  }
  GArray *starts = g_array_new(FALSE, FALSE, sizeof(int64_t));
  for (WplId process = 1; process <= n_processes; process++)
    if (first[process] != INT64_MAX && (uses_gpu[process] || !any_uses_gpu))
      g_array_append_val(starts, first[process]);
  g_array_sort(starts, rising);
  return starts;
}

/* The first step of each process is warm-up, or only the very first where that would leave none. */
static void mark_first_steps(WplSession *session, GArray *runs) {
  g_autoptr(GArray) starts = process_starts(session);
  guint n_started = 0, n_steps = 0, n_warm = 0;
  FOR_RUNS(run, runs) {
    if (run->role == WPL_RUN_OTHER)
      continue;
    if (n_steps++ == 0)
      run->role = WPL_RUN_WARM_UP;
    for (; n_started < starts->len && g_array_index(starts, int64_t, n_started) < run->mark.end; n_started++)
      run->role = WPL_RUN_WARM_UP;
    n_warm += run->role == WPL_RUN_STEADY;
  }
  if (n_warm > 0)
    return;
  guint n_seen = 0;
  FOR_RUNS(run, runs) {
    if (run->role != WPL_RUN_OTHER && (n_seen++ > 0 || n_steps == 1))
      run->role = WPL_RUN_STEADY;
  }
}

/* Where graphs are mostly timed as a whole, the times of steps come from those launches. */
static void mark_steps_traced_by_node(WplSession *session, GArray *runs) {
  g_autoptr(WplLabelSet) labels = wpl_graph_node_labels(session);
  if (labels == NULL)
    return;
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){WPL_ALL_TIME, .labels = labels}, NULL);
  const WplEvent *node = wpl_cursor_next(cursor);
  g_autoptr(GPtrArray) slowed = g_ptr_array_new();
  guint n_steady = 0;
  FOR_RUNS(run, runs) {
    int64_t n_nodes = 0;
    for (; node != NULL && node->start < run->period.end; node = wpl_cursor_next(cursor))
      if (node->start >= run->period.start)
        n_nodes += wpl_graph_nodes_of(session, node->label).count ?: 1;
    n_steady += run->role == WPL_RUN_STEADY;
    if (run->role == WPL_RUN_STEADY && n_nodes > wpl_run_duration(run) / TIME_FOR_A_TRACED_NODE_NS)
      g_ptr_array_add(slowed, run);
  }
  for (guint i = 0; n_steady - slowed->len >= LEAST_RUNS_WITH_WHOLE_GRAPHS && i < slowed->len; i++)
    ((WplRun *)slowed->pdata[i])->role = WPL_RUN_TRACED_BY_NODE;
}

static guint gather_steady(const GArray *runs, int64_t *durations) {
  guint count = 0;
  FOR_RUNS(run, runs) {
    if (wpl_run_is_steady(run))
      durations[count++] = wpl_run_duration(run);
  }
  return count;
}

/* Slow runs straight after the warm-up belong to it: caches fill and kernels are tuned. Returns whether there
 * were such. */
static gboolean mark_slow_steps(GArray *runs, guint count, WplSpread spread) {
  if (count < LEAST_RUNS_TO_TELL_SLOW)
    return FALSE;
  gboolean warm_up_grew = FALSE;
  double limit =
      MAX(SLOW_FACTOR * (double)spread.median, (double)spread.median + SLOW_SPREADS * (double)spread.spread);
  WplRunRole before = WPL_RUN_OTHER;
  FOR_RUNS(run, runs) {
    if (run->role == WPL_RUN_STEADY && (double)wpl_run_duration(run) > limit) {
      run->role =
          before == WPL_RUN_WARM_UP && count >= LEAST_RUNS_FOR_LONG_WARM_UP ? WPL_RUN_WARM_UP : WPL_RUN_SLOW;
      warm_up_grew |= run->role == WPL_RUN_WARM_UP;
    }
    if (run->role != WPL_RUN_OTHER && run->role != WPL_RUN_TRACED_BY_NODE)
      before = run->role;
  }
  return warm_up_grew;
}

static WplSteps measure_steady(const GArray *runs, int64_t *durations) {
  guint count = gather_steady(runs, durations);
  return (WplSteps){.n_steady = count, .duration = wpl_spread_of(durations, count)};
}

/* Of two in the middle, the shorter. */
static int64_t longest_up_to(const int64_t *durations, guint count, int64_t median) {
  int64_t longest = 0;
  for (guint i = 0; i < count; i++)
    longest = MAX(longest, durations[i] <= median ? durations[i] : 0);
  return longest;
}

static void set_means(WplSteps *steps, const int64_t *durations, int64_t typical) {
  int64_t sum = 0, long_sum = 0;
  for (guint i = 0; i < steps->n_steady; i++)
    wpl_add_to(&sum, durations[i]);
  steps->mean = sum / MAX(steps->n_steady, 1);
  for (guint i = 0; i < steps->n_steady; i++) {
    steps->n_long += durations[i] > steps->mean;
    wpl_add_to(&long_sum, durations[i] > steps->mean ? durations[i] : 0);
  }
  steps->long_mean = long_sum / MAX(steps->n_long, 1);
  steps->are_uneven = steps->n_long >= MAX(LEAST_LONG_RUNS, steps->n_steady / MOST_RUNS_FOR_A_LONG_ONE) &&
                      (double)MAX(steps->mean, typical) >= UNEVEN_FACTOR * (double)MIN(steps->mean, typical);
}

WplSteps wpl_set_roles(WplSession *session, GArray *runs, gboolean all_alike) {
  g_autofree int64_t *durations = g_new(int64_t, runs->len);
  choose_steps(runs, all_alike);
  drop_untimed_steps(session, runs);
  mark_first_steps(session, runs);
  mark_steps_traced_by_node(session, runs);
  WplSteps steps = measure_steady(runs, durations);
  if (mark_slow_steps(runs, steps.n_steady, steps.duration))
    steps = measure_steady(runs, durations);
  int64_t typical = longest_up_to(durations, steps.n_steady, steps.duration.median);
  set_means(&steps, durations, typical);
  guint number = 0;
  FOR_RUNS(run, runs) {
    number++;
    if (run->role == WPL_RUN_OTHER)
      continue;
    if (steps.count++ == 0)
      steps.span.start = run->mark.start;
    steps.span.end = MAX(steps.span.end, run->period.end);
    steps.n_warm_up += run->role == WPL_RUN_WARM_UP;
    steps.n_slow += run->role == WPL_RUN_SLOW;
    if (wpl_run_is_steady(run) && wpl_run_duration(run) == typical)
      steps.typical = number;
    if (wpl_run_is_steady(run) && wpl_run_duration(run) == steps.duration.longest)
      steps.slowest = number;
  }
  return steps;
}
