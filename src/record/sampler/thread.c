#include "record/sampler/thread.h"

#include "record/sampler/task.h"

#define MS INT64_C(1000000)
#define IDLE_AFTER_NS (2000 * MS)
#define UNUSED_AFTER_NS (50 * MS) /* the same for one that has never woken from that */
#define LONGEST_UNLOGGED_NS (5000 * MS)
#define RETRY_PERF_AFTER_NS (1000 * MS)
#define LONGEST_UNSAMPLED_NS (500 * MS)
#define SHORTEST_LAPSE_NS (8 * MS) /* the kernel counts CPU time in ticks of up to 4 ms */
#define LOOKS_PER_PERF_PERIOD 16

struct WplWatchedThread {
  const WplThreadContext *context;
  WplTask task;
  pid_t own_tid;
  uint32_t id; /* in the log */
  gboolean is_idle, has_ended, was_woken, is_in_python;
  int64_t ran_at;
  WplTaskProgress progress;
  WplObservation blocked; /* not logged yet; its time is 0 if the thread was running */
  WplObservation last;    /* the latest good look; its time is 0 if there was none since a pause */
  int64_t last_busy_ns;   /* how long it had run or been ready to by then */
  WplPerfEvent *perf_event;
  int64_t ran_native_code_at, retry_perf_at;
  int64_t unsampled_cpu_ns; /* in native code, since its last snapshot */
  guint n_native_looks;
  uint32_t python_stack;     /* at the last look */
  uint32_t joined_stack;     /* the same with the native frames of a snapshot since, or 0 */
  GHashTable *joined_stacks; /* by Python stack */
};

WplWatchedThread *wpl_watched_thread_new(const WplThreadContext *context, pid_t pid, pid_t tid) {
  WplWatchedThread *thread = g_new(WplWatchedThread, 1);
  *thread = (WplWatchedThread){context, wpl_task_new(pid, tid), .ran_at = wpl_spool_now(),
                               .joined_stacks = g_hash_table_new(NULL, NULL)};
  wpl_task_open(&thread->task);
  g_autofree char *name = NULL;
  WplSampledThread description = context->description;
  description.tid = thread->own_tid = wpl_task_identity(&thread->task, &name);
  description.name = wpl_sample_log_text(context->log, name);
  thread->id = wpl_sample_log_thread(context->log, &description);
  return thread;
}

static gboolean may_run_users_native_code(const WplWatchedThread *thread) {
  return !thread->is_in_python || wpl_mappings_have_users_library(thread->context->mappings);
}

static void unwind(const WplWatchedThread *thread, const WplThreadSnapshot *snapshot, WplNativeStack *stack) {
  const WplThreadContext *context = thread->context;
  uint64_t evaluator = thread->is_in_python ? wpl_interpreter_evaluator(context->interpreter) : 0;
  wpl_unwind(context->mappings, context->memory, snapshot, evaluator, context->log, stack);
}

/* Adds the native frames to the stack of `observation`, which is Python's or none. */
static void add_native_frames(const WplWatchedThread *thread, const WplThreadSnapshot *snapshot,
                              WplObservation *observation) {
  WplNativeStack stack;
  unwind(thread, snapshot, &stack);
  observation->stack =
      wpl_sample_log_stack(thread->context->log, observation->stack, stack.frames, stack.count);
  observation->state |= stack.is_partial && !thread->is_in_python ? WPL_THREAD_STACK_IS_PARTIAL : 0;
}

void wpl_watched_thread_add_snapshot(WplWatchedThread *thread, const WplThreadSnapshot *snapshot) {
  thread->unsampled_cpu_ns = 0;
  if (!may_run_users_native_code(thread) || (thread->is_in_python && snapshot->time < thread->ran_at))
    return;
  WplObservation observation = {snapshot->time, snapshot->time, thread->id, thread->python_stack,
                                WPL_OBSERVED_ON_CPU};
  add_native_frames(thread, snapshot, &observation);
  if (thread->is_in_python)
    thread->joined_stack = observation.stack;
  else
    wpl_sample_log_add(thread->context->log, &observation);
}

/* A snapshot tells nothing of Python's frames. If the looks before and after it agree on those, it shows what
 * that Python stack calls, and speaks for it until the next such snapshot. */
static void join_stacks(WplWatchedThread *thread, WplObservation *look) {
  gpointer python_stack = GUINT_TO_POINTER(look->stack);
  if (thread->joined_stack != 0 && look->stack == thread->python_stack) {
    if (thread->joined_stack != look->stack)
      g_hash_table_insert(thread->joined_stacks, python_stack, GUINT_TO_POINTER(thread->joined_stack));
    else
      g_hash_table_remove(thread->joined_stacks, python_stack);
  }
  thread->python_stack = look->stack;
  thread->joined_stack = 0;
  if ((look->state & WPL_THREAD_BLOCKED) == 0)
    look->stack = GPOINTER_TO_UINT(g_hash_table_lookup(thread->joined_stacks, python_stack)) ?: look->stack;
}

static void drain_perf_event(WplWatchedThread *thread) {
  if (thread->perf_event != NULL)
    wpl_perf_event_drain(thread->perf_event, (WplSnapshotSink)wpl_watched_thread_add_snapshot, thread);
}

/* The period changes at random, so that it cannot keep in step with a loop of the program. */
static void sample_native_code(WplWatchedThread *thread, int64_t now, int64_t period_ns) {
  WplPerfAccess access = thread->context->perf_access;
  thread->ran_native_code_at = now;
  if (thread->perf_event != NULL && ++thread->n_native_looks % LOOKS_PER_PERF_PERIOD == 0) {
    wpl_perf_event_set_period(thread->perf_event, period_ns * g_random_double_range(0.8, 1.2));
  } else if (thread->perf_event == NULL && access != WPL_PERF_DENIED && now >= thread->retry_perf_at) {
    thread->perf_event = wpl_perf_event_open(thread->task.tid, access, period_ns);
    thread->retry_perf_at = thread->perf_event == NULL ? now + RETRY_PERF_AFTER_NS : 0;
  }
}

void wpl_watched_thread_flush(WplWatchedThread *thread) {
  if (thread->blocked.time != 0)
    wpl_sample_log_add(thread->context->log, &thread->blocked);
  thread->blocked.time = thread->blocked.time != 0 ? thread->blocked.until : 0;
}

static void forget_blocking(WplWatchedThread *thread) {
  wpl_watched_thread_flush(thread);
  thread->blocked.time = 0;
}

void wpl_watched_thread_pause(WplWatchedThread *thread) {
  thread->last.time = 0;
  forget_blocking(thread);
  drain_perf_event(thread);
  g_clear_pointer(&thread->perf_event, wpl_perf_event_free);
}

void wpl_watched_thread_free(WplWatchedThread *thread) {
  wpl_watched_thread_pause(thread);
  wpl_task_close(&thread->task);
  g_hash_table_unref(thread->joined_stacks);
  g_free(thread);
}

static void stay_blocked(WplWatchedThread *thread, int64_t now) {
  thread->blocked.until = thread->last.until = now;
  if (now - thread->blocked.time > LONGEST_UNLOGGED_NS)
    wpl_watched_thread_flush(thread);
  gboolean is_main = thread->task.tid == thread->task.pid;
  if (!is_main && now - thread->ran_at > (thread->was_woken ? IDLE_AFTER_NS : UNUSED_AFTER_NS)) {
    thread->is_idle = TRUE;
    wpl_task_close(&thread->task);
    g_clear_pointer(&thread->perf_event, wpl_perf_event_free);
  }
}

/* FALSE if the stack changed while it was read. */
static gboolean read_stack(WplWatchedThread *thread, const WplTaskState *state, WplObservation *observation) {
  const WplThreadContext *context = thread->context;
  WplPythonReadResult python =
      context->interpreter != NULL
          ? wpl_interpreter_observe(context->interpreter, thread->own_tid, state->futex, observation)
          : WPL_READ_NO_PYTHON;
  thread->is_in_python = python != WPL_READ_NO_PYTHON;
  join_stacks(thread, observation);
  if (python != WPL_READ_TORN && state->sp != 0 && may_run_users_native_code(thread))
    add_native_frames(thread, &(WplThreadSnapshot){.pc = state->pc, .sp = state->sp}, observation);
  return python != WPL_READ_TORN;
}

static void add_span(const WplWatchedThread *thread, WplObservation like, int64_t start, int64_t end) {
  like.time = start;
  like.until = end;
  if (start < end)
    wpl_sample_log_add(thread->context->log, &like);
}

/* The sampler can be held up for long, as while the program unmaps a gigabyte. Where the thread was blocked
 * on either side of such a lapse, the kernel's account tells how much of it was spent running. */
static void fill_lapse(WplWatchedThread *thread, const WplObservation *look, int64_t period_ns) {
  const WplObservation last = thread->last;
  int64_t lapse = look->time - last.until, busy = thread->progress.cpu_ns + thread->progress.waiting_ns;
  int64_t running = CLAMP(busy - thread->last_busy_ns, 0, lapse);
  thread->last = *look;
  thread->last_busy_ns = busy;
  gboolean was_blocked = (last.state & WPL_THREAD_BLOCKED) != 0,
           is_blocked = (look->state & WPL_THREAD_BLOCKED) != 0;
  if (last.time == 0 || thread->progress.turns == 0 || lapse < MAX(SHORTEST_LAPSE_NS, 4 * period_ns) ||
      (!was_blocked && !is_blocked))
    return;
  /* Only snapshots of native code can tell where it ran between two waits. */
  if (was_blocked && is_blocked && (thread->is_in_python || running < SHORTEST_LAPSE_NS))
    return;
  int64_t start = last.until + (!was_blocked ? 0 : is_blocked ? (lapse - running) / 2 : lapse - running);
  WplObservation unseen = {.thread = thread->id, .type = WPL_OBSERVED_BY_CLOCK};
  add_span(thread, last, last.until, start);
  add_span(thread, !was_blocked ? last : is_blocked ? unseen : *look, start, start + running);
  add_span(thread, *look, start + running, look->time);
}

gboolean wpl_watched_thread_observe(WplWatchedThread *thread, int64_t period_ns) {
  WplTaskProgress former = thread->progress;
  int64_t now = wpl_spool_now();
  if (wpl_task_progress(&thread->task, &thread->progress) && thread->blocked.time != 0 &&
      memcmp(&former, &thread->progress, sizeof former) == 0) {
    stay_blocked(thread, now);
    return FALSE;
  }
  forget_blocking(thread);
  drain_perf_event(thread);
  if (wpl_spool_now() - now > MS)
    wpl_task_progress(&thread->task, &thread->progress);
  now = wpl_spool_now();
  WplTaskState state;
  thread->has_ended = !wpl_task_state(&thread->task, &state);
  WplObservation observation = {now, now, thread->id, .type = WPL_OBSERVED_BY_CLOCK, .state = state.state};
  gboolean was_native = !thread->is_in_python;
  if (!thread->has_ended && read_stack(thread, &state, &observation)) {
    fill_lapse(thread, &observation, period_ns);
    if ((state.state & WPL_THREAD_BLOCKED) != 0)
      thread->blocked = observation;
    else
      wpl_sample_log_add(thread->context->log, &observation);
  }
  if (was_native && !thread->is_in_python && !thread->has_ended && former.turns != 0 && state.state == 0)
    thread->unsampled_cpu_ns += thread->progress.cpu_ns - former.cpu_ns;
  if (state.state == 0 && !thread->has_ended && may_run_users_native_code(thread))
    sample_native_code(thread, now, period_ns);
  if (now - thread->ran_native_code_at > (thread->is_in_python ? UNUSED_AFTER_NS : IDLE_AFTER_NS))
    g_clear_pointer(&thread->perf_event, wpl_perf_event_free);
  if (thread->is_idle)
    wpl_task_open(&thread->task);
  thread->was_woken |= thread->is_idle;
  thread->is_idle = FALSE;
  thread->ran_at = now;
  return TRUE;
}

gboolean wpl_watched_thread_is_idle(const WplWatchedThread *thread) {
  return thread->is_idle;
}

int64_t wpl_watched_thread_cpu_time(const WplWatchedThread *thread) {
  return thread->progress.cpu_ns;
}

gboolean wpl_watched_thread_has_ended(const WplWatchedThread *thread) {
  return thread->has_ended;
}

gboolean wpl_watched_thread_lacks_snapshots(const WplWatchedThread *thread) {
  return thread->unsampled_cpu_ns > LONGEST_UNSAMPLED_NS;
}
