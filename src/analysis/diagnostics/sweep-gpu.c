/* The gathering pass's handling of GPU work. */
#include "analysis/diagnostics/sweep.h"

/* A pause before a kernel is the price of launching it up to this many times its launch call, which leaves
 * room for an interpreter and a framework's dispatch. A longer one is other work. */
#define MOST_LAUNCH_CALLS_IN_PAUSE 20

#define COMPUTING (WPL_KINDS(WPL_KIND_KERNEL) | WPL_KINDS(WPL_KIND_GRAPH))

static gboolean is_counted(const WplSweep *sweep, const WplEvent *event) {
  gboolean by_launch = sweep->focus->match == WPL_MATCH_LAUNCHED_IN && event->launched != WPL_NO_TIME;
  return wpl_sweep_counts(sweep, by_launch ? event->launched : event->start);
}

static WplSweepCall *find_call(WplSweep *sweep, const WplEvent *event, WplId process) {
  WplSweepCall *call = wpl_sweep_call(sweep, process, event->correlation);
  return event->correlation != 0 && call->made.correlation == event->correlation &&
                 call->made.thread->process == process
             ? call
             : NULL;
}

static WplAccount note_work(WplSweep *sweep, const WplEvent *event, WplSweepCall *call, gboolean computes,
                            WplId stream) {
  WplActivityKey key = {.work = event->label, .size_class = g_bit_storage(MAX(event->value, 0))};
  WplAccount account = {.turn = sweep->turn};
  WplCost cost = {0};
  if (call != NULL) {
    key.loop = call->made.loop;
    key.call = call->made.label;
    account.turn = call->made.turn;
    cost = call->unbooked;
    call->unbooked = (WplCost){0};
  } else if (computes) {
    sweep->turn++;
  }
  WplActivity *activity = account.activity = wpl_sweep_note(sweep, &key, event, account.turn);
  if (call != NULL && call->activity == NULL) {
    call->activity = activity;
    activity->quickest_call = MIN(activity->quickest_call, wpl_range_duration(call->made.range));
    if (computes)
      cost.call_time = wpl_range_duration(call->made.range);
  }
  if (activity->stream == 0)
    activity->stream = stream;
  activity->several_streams |= stream != activity->stream;

  cost.count = 1;
  cost.bytes = event->value;
  cost.duration = wpl_event_duration(event);
  wpl_account_book(&account, &cost);
  sweep->evidence->n_work++;
  return account;
}

/* A kernel that nobody waited for, and that left the GPU idle for longer than it ran, sets no pace. */
static void note_if_unawaited(WplSweep *sweep, int64_t pause) {
  WplActivity *activity = sweep->last_account.activity;
  if (activity != NULL && activity->key.call != 0 && sweep->last_computes &&
      pause > wpl_event_duration(&sweep->last_work) && sweep->waited_until < sweep->last_work.start)
    activity->unawaited += sweep->last_exposed;
}

/* Charges the idle time before this work to what caused it. Returns the kernel that was charged all of it. */
static WplActivity *charge_pause(WplSweep *sweep, int64_t time, const WplAccount *account,
                                 const WplSweepCall *call, gboolean computes) {
  int64_t idle = wpl_clock_at(&sweep->idle, time), pause = idle - sweep->gap.idle;
  note_if_unawaited(sweep, pause);
  int64_t queued = call != NULL ? MIN(pause, time - call->made.range.end) : 0;
  if (queued >= WPL_LEAST_LONG_GAP_NS) {
    sweep->gap.queued = queued;
    idle -= queued;
    pause -= queued;
  }
  gboolean was_queued = call != NULL && call->made.range.end <= sweep->last_work.end;
  if (was_queued && (!computes || !sweep->last_computes)) {
    WplCost cost = {.idle = MIN(pause, wpl_clock_at(&sweep->unattended, time) - sweep->gap.unattended)};
    wpl_account_book(computes ? &sweep->last_account : account, &cost);
  } else if (computes && call != NULL) {
    gboolean paced =
        !sweep->gap.drained && pause / MOST_LAUNCH_CALLS_IN_PAUSE <= wpl_range_duration(call->made.range);
    wpl_account_book(account,
                     &(WplCost){.idle = paced ? pause : CLAMP(idle - call->made.idle_at_start, 0, pause)});
    return paced ? account->activity : NULL;
  }
  return NULL;
}

static int64_t start_kernel(WplSweep *sweep, WplRange range, WplClock *device) {
  sweep->idle_at_kernel = wpl_clock_at(&sweep->idle, range.start);
  sweep->seen_kernel = TRUE;
  wpl_sweep_stop_after(sweep, sweep->idle_at_kernel);
  wpl_sweep_stop_restart(sweep, sweep->idle_at_kernel);
  wpl_clock_cover(&sweep->without_kernel, range);

  int64_t exposed = MAX(0, range.end - MAX(range.start, device->until));
  wpl_clock_cover(device, range);
  return exposed;
}

void wpl_sweep_open_work(WplSweep *sweep, const WplEvent *event, const WplLabel *label, WplId stream_id) {
  const WplStream *stream = wpl_session_stream(sweep->session, stream_id);
  WplRange range = wpl_sweep_clip(sweep, event);
  gboolean computes = wpl_kind_is(label->kind, COMPUTING), counted = is_counted(sweep, event);
  WplSweepCall *call = counted ? find_call(sweep, event, stream->process) : NULL;
  WplAccount account = counted ? note_work(sweep, event, call, computes, stream_id) : (WplAccount){0};
  WplSweepThread *launcher = call != NULL ? call->made.thread : sweep->last_launcher;

  if (range.start > sweep->last_work.end) {
    WplActivity *paced = charge_pause(sweep, range.start, &account, call, computes);
    wpl_sweep_end_gap(sweep, range.start, event, launcher, paced);
  }

  int64_t exposed = 0;
  if (computes) {
    exposed = start_kernel(sweep, range, &sweep->devices[stream->device]);
    wpl_account_book(&account, &(WplCost){.exposed = exposed});
  } else if (counted) {
    wpl_sweep_open(sweep, event, label->kind, NULL)->account = account;
  }
  wpl_clock_cover(&sweep->idle, range);
  wpl_clock_cover(&sweep->unattended, range);
  sweep->work_since_drain = TRUE;
  sweep->gap = (WplSweepGap){.number = sweep->gap.number + 1,
                             .idle = sweep->idle.reading,
                             .startup = wpl_sweep_startup_until(sweep, range.start),
                             .unattended = sweep->unattended.reading};
  if (event->end >= sweep->last_work.end) {
    sweep->last_work = *event;
    sweep->last_computes = computes;
    sweep->last_account = account;
    sweep->last_launcher = launcher;
    sweep->last_exposed = exposed;
  }
}

void wpl_sweep_close_transfer(WplSweep *sweep, const WplOpen *open) {
  int64_t reading = wpl_clock_at(&sweep->without_kernel, open->end);
  WplCost cost = {.exposed = reading - MAX(open->without_kernel, sweep->transfers_until)};
  sweep->transfers_until = reading;
  wpl_account_book(&open->account, &cost);
}
