#include "record/sampler/sampler.h"

#include "code/quiet-thread.h"
#include "record/sampler/cpu-timer.h"
#include "record/sampler/process.h"
#include "record/sampler/task.h"
#include "record/sampler/truncation.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>

#define MS INT64_C(1000000)
#define SHORTEST_PERIOD_NS MS
/* The period grows with the samples that are kept, so their number grows only as the root of the time. */
#define PERIOD_NS_PER_SAMPLE 4
#define LONGEST_PERIOD_NS (100 * MS)
/* Of each processor, and of one in all. */
#define SHARE_OF_EACH_CPU 0.025
#define LARGEST_SHARE 0.5
#define COST_MEMORY_NS (30 * MS)
#define SCAN_PERIOD_NS (10 * MS)
#define LONGEST_UNSCANNED_NS (200 * MS)
#define SCAN_COST_FACTOR 4
#define FLUSH_PERIOD_NS (200 * MS)

struct WplSampler {
  const WplSpool *spool;
  GThread *thread;
  GMutex mutex; /* guards the next three */
  GCond changed;
  GArray *launched; /* of pid_t, not followed yet */
  gboolean wants_flush, is_ending;
  /* The rest is the thread's own, once it runs. */
  WplSampleLog *log;
  WplModuleCache *modules;
  WplPerfAccess perf_access;
  WplCpuTimer *timer;                /* may be NULL */
  GHashTable *processes;             /* by pid */
  GHashTable *strangers;             /* the other pids of the last scan */
  double share;                      /* of one processor, that the thread may use */
  double look_cost_ns, scan_cost_ns; /* running means */
  int64_t cpu_time, looked_at, scan_at, update_at, flush_at;
  gboolean is_paused;
  int loadavg_fd;
  pid_t newest_pid;
  gboolean has_new_pid;
};

static void for_each_process(WplSampler *sampler, void (*visit)(WplWatchedProcess *process)) {
  GHashTableIter processes;
  g_hash_table_iter_init(&processes, sampler->processes);
  for (gpointer process; g_hash_table_iter_next(&processes, NULL, &process);)
    visit(process);
}

static void add_process(WplSampler *sampler, pid_t pid) {
  if (g_hash_table_contains(sampler->processes, GINT_TO_POINTER(pid)))
    return;
  WplWatchedProcess *process =
      wpl_watched_process_new(pid, sampler->log, sampler->modules, sampler->perf_access);
  g_hash_table_insert(sampler->processes, GINT_TO_POINTER(pid), process);
}

typedef enum {
  STRANGER,
  RECORDED,
  UNSURE
} Kinship;

/* The recorder's children are the program, its orphans, and helpers that write a session. Only their
 * environment tells them apart, and only after their exec. */
static Kinship kinship_of(const WplSampler *sampler, pid_t pid) {
  for (int depth = 0; pid > 1 && depth < 64; depth++) {
    pid_t parent = wpl_parent_of(pid);
    if (g_hash_table_contains(sampler->processes, GINT_TO_POINTER(parent)))
      return RECORDED;
    if (parent == getpid()) {
      g_autofree char *setting = g_strconcat(WPL_SPOOL_VARIABLE "=", sampler->spool->path, NULL);
      return wpl_process_has_setting(pid, setting) ? RECORDED : UNSURE;
    }
    pid = g_hash_table_contains(sampler->strangers, GINT_TO_POINTER(parent)) ? 0 : parent;
  }
  return STRANGER;
}

static GHashTable *list_pids(void) {
  GHashTable *pids = g_hash_table_new(NULL, NULL);
  g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;)
    if (g_ascii_isdigit(*name))
      g_hash_table_add(pids, GINT_TO_POINTER(g_ascii_strtoll(name, NULL, 10)));
  return pids;
}

static gboolean is_missing(gpointer pid, gpointer process, gpointer present) {
  return !g_hash_table_remove(present, pid);
}

static gboolean is_no_stranger(gpointer pid, gpointer unused, gpointer sampler) {
  if (g_hash_table_contains(((WplSampler *)sampler)->strangers, pid))
    return FALSE;
  Kinship kinship = kinship_of(sampler, GPOINTER_TO_INT(pid));
  if (kinship == RECORDED)
    add_process(sampler, GPOINTER_TO_INT(pid));
  return kinship != STRANGER;
}

static void scan(WplSampler *sampler) {
  GHashTable *present = list_pids();
  g_hash_table_foreach_remove(sampler->processes, is_missing, present);
  g_hash_table_foreach_remove(present, is_no_stranger, sampler);
  g_hash_table_unref(sampler->strangers);
  sampler->strangers = present;
}

static void add_snapshot(gpointer data, pid_t pid, pid_t tid, const WplThreadSnapshot *snapshot) {
  const WplSampler *sampler = data;
  WplWatchedProcess *process = g_hash_table_lookup(sampler->processes, GINT_TO_POINTER(pid));
  if (process != NULL)
    wpl_watched_process_add_snapshot(process, tid, snapshot);
}

static int64_t period_of(const WplSampler *sampler) {
  int64_t for_size = wpl_sample_log_count(sampler->log) * PERIOD_NS_PER_SAMPLE;
  int64_t for_cost = sampler->look_cost_ns / sampler->share;
  int64_t period = MAX(for_size, for_cost);
  return CLAMP(period, SHORTEST_PERIOD_NS, LONGEST_PERIOD_NS);
}

static void look(WplSampler *sampler) {
  int64_t period = period_of(sampler);
  if (sampler->timer != NULL) {
    wpl_cpu_timer_set_period(sampler->timer, period);
    wpl_cpu_timer_drain(sampler->timer, add_snapshot, sampler);
  }
  GHashTableIter processes;
  g_hash_table_iter_init(&processes, sampler->processes);
  for (gpointer process; g_hash_table_iter_next(&processes, NULL, &process);)
    wpl_watched_process_observe(process, period);

  /* All that the thread has done since the last look counts, waking too. But one dear look, such as that
   * which opens a library, must not slow the following ones down. */
  int64_t cpu_time = wpl_own_cpu_time();
  int64_t cost = MIN(cpu_time - sampler->cpu_time, 8 * period * sampler->share);
  sampler->cpu_time = cpu_time;
  sampler->look_cost_ns += (cost - sampler->look_cost_ns) * period / (period + COST_MEMORY_NS);
}

/* /proc/loadavg ends with the newest pid. Some containers make it up, so a scan is due now and then anyway.
 */
static gboolean is_scan_due(WplSampler *sampler, int64_t now) {
  if (now < sampler->scan_at)
    return FALSE;
  char text[128] = "";
  const char *last = pread(sampler->loadavg_fd, text, sizeof text - 1, 0) > 0 ? strrchr(text, ' ') : NULL;
  pid_t former = sampler->newest_pid;
  sampler->newest_pid = last != NULL ? g_ascii_strtoll(last, NULL, 10) : 0;
  /* A pid is given out a moment before its process is listed, so each change takes two scans. */
  gboolean had_changed = sampler->has_new_pid;
  sampler->has_new_pid = sampler->newest_pid == 0 || sampler->newest_pid != former;
  return had_changed || sampler->has_new_pid || now > sampler->scan_at + LONGEST_UNSCANNED_NS;
}

static void update(WplSampler *sampler, int64_t now) {
  if (now < sampler->update_at)
    return;
  sampler->update_at = now + 4 * period_of(sampler);
  if (is_scan_due(sampler, now)) {
    int64_t cpu_time = wpl_own_cpu_time();
    scan(sampler);
    sampler->scan_cost_ns += (wpl_own_cpu_time() - cpu_time - sampler->scan_cost_ns) / 8;
    int64_t pause = SCAN_COST_FACTOR * sampler->scan_cost_ns / sampler->share;
    sampler->scan_at = now + CLAMP(pause, SCAN_PERIOD_NS, 1000 * MS);
  }
  for_each_process(sampler, wpl_watched_process_update);
}

static void follow_state(WplSampler *sampler, int64_t now) {
  gboolean is_paused = sampler->spool->control->state != WPL_SPOOL_RECORDING;
  if (is_paused && !sampler->is_paused) {
    for_each_process(sampler, wpl_watched_process_pause);
    if (sampler->timer != NULL)
      wpl_cpu_timer_set_period(sampler->timer, 0);
  } else if (!is_paused && sampler->is_paused) {
    wpl_sample_log_add(sampler->log, &(WplObservation){sampler->looked_at, now, .type = WPL_OBSERVED_PAUSE});
  }
  sampler->is_paused = is_paused;
  if (!is_paused)
    sampler->looked_at = now;
}

/* Otherwise it would be woken late on a busy machine, and mostly when the program blocks. A kernel that has
 * no such short time slices ignores the wish. */
static void ask_for_prompt_waking(void) {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns, deadline_ns, period_ns;
  } attributes = {sizeof attributes, SCHED_OTHER, .nice = nice(0), .runtime_ns = 100000};
  if (sched_getscheduler(0) == SCHED_OTHER)
    syscall(SYS_sched_setattr, 0, &attributes, 0);
  prctl(PR_SET_TIMERSLACK, 1000);
}

/* Returns with the mutex held. The random pause keeps the samples from following the program's own rhythm. */
static void wait_for_next_look(WplSampler *sampler) {
  int64_t pause_ns = period_of(sampler) * g_random_double_range(0.1, 1.9);
  int64_t deadline = g_get_monotonic_time() + pause_ns / 1000;
  g_mutex_lock(&sampler->mutex);
  if (!sampler->is_ending && !sampler->wants_flush && sampler->launched->len == 0)
    g_cond_wait_until(&sampler->changed, &sampler->mutex, deadline);
}

static gpointer run(gpointer data) {
  WplSampler *sampler = data;
  ask_for_prompt_waking();
  for (gboolean is_ending = FALSE; !is_ending;) {
    wait_for_next_look(sampler);
    for (guint i = 0; i < sampler->launched->len; i++)
      add_process(sampler, g_array_index(sampler->launched, pid_t, i));
    if (sampler->launched->len > 0)
      sampler->update_at = 0;
    g_array_set_size(sampler->launched, 0);
    if (sampler->wants_flush) {
      for_each_process(sampler, wpl_watched_process_flush);
      wpl_sample_log_flush(sampler->log);
      wpl_module_cache_save_replaced(sampler->modules, sampler->spool->path);
      sampler->wants_flush = FALSE;
      g_cond_broadcast(&sampler->changed);
    }
    is_ending = sampler->is_ending;
    g_mutex_unlock(&sampler->mutex);

    int64_t now = wpl_spool_now();
    follow_state(sampler, now);
    if (!sampler->is_paused) {
      look(sampler);
      update(sampler, now);
    }
    if (now >= sampler->flush_at) {
      wpl_sample_log_flush(sampler->log);
      sampler->flush_at = now + FLUSH_PERIOD_NS;
    }
  }
  g_hash_table_remove_all(sampler->processes);
  wpl_sample_log_flush(sampler->log);
  wpl_module_cache_save_replaced(sampler->modules, sampler->spool->path);
  return NULL;
}

WplSampler *wpl_sampler_new(const WplSpool *spool, int64_t keep_ns) {
  cpu_set_t cpus;
  int n_cpus = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : CPU_SETSIZE;
  WplSampler *sampler = g_new(WplSampler, 1);
  *sampler = (WplSampler){
      .spool = spool,
      .launched = g_array_new(FALSE, FALSE, sizeof(pid_t)),
      .log = wpl_sample_log_new(spool, keep_ns),
      .modules = wpl_module_cache_new(),
      .processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)wpl_watched_process_free),
      .strangers = list_pids(),
      .share = MIN(n_cpus * SHARE_OF_EACH_CPU, LARGEST_SHARE),
      .looked_at = wpl_spool_now(),
      .loadavg_fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC),
      .is_paused = spool->control->state != WPL_SPOOL_RECORDING,
  };
#ifdef __x86_64__
  sampler->perf_access = wpl_perf_access();
  sampler->timer = sampler->perf_access == WPL_PERF_DENIED ? wpl_cpu_timer_new() : NULL;
#endif
  g_mutex_init(&sampler->mutex);
  g_cond_init(&sampler->changed);
  g_autoptr(GError) error = NULL;
  wpl_survive_truncated_files();
  sampler->thread = wpl_quiet_thread_new("sampler", run, sampler, &error);
  if (sampler->thread == NULL)
    g_error("%s", error->message);
  return sampler;
}

void wpl_sampler_free(WplSampler *sampler) {
  g_mutex_lock(&sampler->mutex);
  sampler->is_ending = TRUE;
  g_cond_broadcast(&sampler->changed);
  g_mutex_unlock(&sampler->mutex);
  g_thread_join(sampler->thread);
  g_clear_pointer(&sampler->timer, wpl_cpu_timer_free);
  g_hash_table_unref(sampler->processes);
  g_hash_table_unref(sampler->strangers);
  wpl_module_cache_free(sampler->modules);
  wpl_sample_log_free(sampler->log);
  g_array_unref(sampler->launched);
  close(sampler->loadavg_fd);
  g_cond_clear(&sampler->changed);
  g_mutex_clear(&sampler->mutex);
  g_free(sampler);
}

char **wpl_sampler_prepare(WplSampler *sampler, char **environment) {
  return sampler->timer != NULL ? wpl_cpu_timer_prepare(sampler->timer, environment) : environment;
}

void wpl_sampler_follow(WplSampler *sampler, pid_t pid) {
  g_mutex_lock(&sampler->mutex);
  g_array_append_val(sampler->launched, pid);
  g_cond_broadcast(&sampler->changed);
  g_mutex_unlock(&sampler->mutex);
}

void wpl_sampler_flush(WplSampler *sampler) {
  g_mutex_lock(&sampler->mutex);
  sampler->wants_flush = TRUE;
  g_cond_broadcast(&sampler->changed);
  while (sampler->wants_flush)
    g_cond_wait(&sampler->changed, &sampler->mutex);
  g_mutex_unlock(&sampler->mutex);
}
