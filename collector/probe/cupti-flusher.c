#include "probe/cupti-flusher.h"

#include "probe/cupti-activities.h"
#include "probe/cupti-buffers.h"
#include "probe/cupti-graph-switch.h"
#include "probe/cupti-records.h"
#include "probe/spool-file.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>

#define MS INT64_C(1000000)
#define FLUSH_PERIOD_NS (100 * MS)
#define STUCK_PERIOD_NS (1000 * MS)
#define LONGEST_STUCK_NS (10000 * MS)
#define MOST_STUCK_BUFFERS 256
#define WAIT_FOR_FLUSH_NS (5000 * MS)

typedef enum {
  IDLE,
  RUNNING,
  STOPPING,
  SWITCHING_OFF,
  ENDED,
} Phase;

static _Atomic Phase phase;
static pid_t owner; /* CUDA does not survive a fork, and a child of vfork shares these variables */
static const WplCuptiClient *const *clients;
/* Calls of wpl_flusher_take_all. */
static _Atomic uint32_t n_asked, n_answered;
static _Atomic int64_t asked_gpu_wait;

bool wpl_flusher_is_running(void) {
  return atomic_load_explicit(&phase, memory_order_relaxed) == RUNNING;
}

bool wpl_flusher_is_running_here(void) {
  return wpl_flusher_is_running() && owner == getpid();
}

static bool flush(uint32_t flags) {
  int64_t start = wpl_probe_now();
  if (!WPL_CUPTI_CALL(cuptiActivityFlushAll, flags))
    return false;
  wpl_buffers_read_held(start);
  size_t dropped = 0;
  if (WPL_CUPTI_CALL(cuptiActivityGetNumDroppedRecords, NULL, 0, &dropped) && dropped > 0) {
    wpl_probe_count_dropped((int64_t)dropped);
    wpl_probe_report(WPL_PROBLEM_CUPTI_DROPPED, NULL, NULL, 0);
  }
  return true;
}

static void nap(int64_t ns) {
  nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
}

/* A plain flush stops at the first unfinished work, whatever its stream. A forced one gives the times of all
 * that has finished, but then those of the rest never come. */
static bool flush_all(int64_t gpu_wait_ns) {
  int64_t deadline = wpl_probe_now() + gpu_wait_ns;
  while (flush(0) && wpl_buffers_outstanding() > 0 && wpl_probe_now() < deadline)
    nap(MS);
  return flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

/* A client that we did not see coming has replaced our buffer callbacks if records that we ask for now do not
 * come back. */
static void finish(void) {
  for (const WplCuptiClient *const *client = clients; *client != NULL; client++)
    if ((*client)->finish != NULL)
      (*client)->finish();
  int n_devices = wpl_device_records_seen();
  bool asked =
      n_devices > 0 && wpl_cupti.cuptiActivityEnableAndDump(CUPTI_ACTIVITY_KIND_DEVICE) == CUPTI_SUCCESS;
  if (flush_all(WPL_GPU_WAIT_NS) && (wpl_buffers_outstanding() > 0 || asked) &&
      wpl_device_records_seen() == n_devices)
    wpl_activities_report_loss();
  wpl_spool_process()->gpu = WPL_SPOOL_GPU_FLUSHED;
}

/* Each flush makes CUPTI begin new buffers, which it holds too while a long kernel runs. So flushes then come
 * less often, and in the end by force. */
static void flush_when_due(void) {
  static int64_t flushed_at;
  int64_t stuck_for = wpl_buffers_stuck_for();
  if (stuck_for > STUCK_PERIOD_NS && wpl_probe_now() - flushed_at < STUCK_PERIOD_NS)
    return;
  bool must_force = stuck_for > LONGEST_STUCK_NS && wpl_buffers_outstanding() >= MOST_STUCK_BUFFERS;
  flushed_at = wpl_probe_now();
  flush(must_force ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

static void tick(void) {
  for (const WplCuptiClient *const *client = clients; *client != NULL; client++)
    if ((*client)->tick != NULL)
      (*client)->tick();
  uint32_t asked = n_asked;
  bool takes_all = asked != n_answered;
  if (takes_all)
    flush_all(asked_gpu_wait);
  else
    flush_when_due();
  wpl_spool_process()->gpu = takes_all ? WPL_SPOOL_GPU_FLUSHED : WPL_SPOOL_GPU_TRACING;
  wpl_spool_process()->alive_at = wpl_probe_now();
  n_answered = asked;
}

static void *run(void *unused) {
  prctl(PR_SET_NAME, "warpline");
  WplSpoolControl *finished = NULL;
  while (phase == RUNNING) {
    WplSpoolControl *control = wpl_probe_control;
    uint32_t pulse = control->pulse;
    bool is_closed = control->state == WPL_SPOOL_CLOSED;
    wpl_activities_follow_state();
    if (!is_closed) {
      tick();
      wpl_spool_process()->flushed_pulse = pulse;
    } else if (finished != control) {
      finish();
      finished = control;
    }
    struct timespec period = {.tv_nsec = FLUSH_PERIOD_NS};
    if (phase == RUNNING && control == wpl_probe_control)
      syscall(SYS_futex, &control->pulse, FUTEX_WAIT, pulse, is_closed ? NULL : &period, NULL, 0);
  }
  if (phase == SWITCHING_OFF) {
    wpl_graph_switch_end();
    wpl_activities_end();
  }
  if (finished != wpl_probe_control)
    finish();
  phase = ENDED;
  return NULL;
}

/* With all signals blocked: the program's handlers must run on its own threads. */
bool wpl_flusher_start(const WplCuptiClient *const *taking_part) {
  sigset_t all;
  sigset_t former;
  pthread_t thread;
  clients = taking_part;
  owner = getpid();
  phase = RUNNING;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  int error = pthread_create(&thread, NULL, run, NULL);
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  if (error == 0) {
    pthread_detach(thread);
  } else {
    phase = ENDED;
    wpl_probe_report(WPL_PROBLEM_CUPTI_CALL, "pthread_create", strerror(error), error);
  }
  return error == 0;
}

/* Or it would pass for a sleep of the program's. */
static void note_wait(int64_t start) {
  if (wpl_probe_is_recording())
    wpl_write_overhead(WPL_OVERHEAD_ENDING, gettid(), start, wpl_probe_now());
}

/* After one wait in vain it does not wait again: a search of the PATH calls exec once for each folder. */
void wpl_flusher_take_all(int64_t gpu_wait_ns) {
  static _Atomic uint32_t given_up_on;
  if (!wpl_flusher_is_running_here() || (int32_t)(given_up_on - n_answered) > 0)
    return;
  asked_gpu_wait = gpu_wait_ns;
  uint32_t ticket = ++n_asked;
  wpl_spool_pulse(wpl_probe_control);
  int64_t start = wpl_probe_now();
  while ((int32_t)(ticket - n_answered) > 0 && phase != ENDED && wpl_probe_state() != WPL_SPOOL_CLOSED) {
    if (wpl_probe_now() - start > WAIT_FOR_FLUSH_NS) {
      given_up_on = ticket;
      break;
    }
    nap(MS / 5);
  }
  note_wait(start);
}

bool wpl_flusher_stop(bool switch_activities_off) {
  if (owner != getpid())
    return false;
  bool is_first = atomic_compare_exchange_strong(&phase, &(Phase){RUNNING},
                                                 switch_activities_off ? SWITCHING_OFF : STOPPING);
  wpl_spool_pulse(wpl_probe_control);
  int64_t start = wpl_probe_now();
  while (phase != ENDED && wpl_probe_now() - start < WAIT_FOR_FLUSH_NS)
    nap(MS / 5);
  if (is_first)
    note_wait(start);
  if (atomic_exchange(&phase, ENDED) != ENDED)
    wpl_probe_report(WPL_PROBLEM_FLUSH_STUCK, NULL, NULL, 0);
  return is_first;
}
