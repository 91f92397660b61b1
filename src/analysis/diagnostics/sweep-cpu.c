/* The gathering pass's handling of scopes and CUDA calls. */
#include "analysis/diagnostics/sweep.h"

#include <string.h>

void wpl_sweep_open_scope(WplSweep *sweep, const WplEvent *event, WplKind kind, WplSweepThread *thread) {
  gboolean counted = wpl_sweep_counts(sweep, event->start);
  /* The loop that makes the runs is no part of any of them. */
  if (kind == WPL_KIND_LOOP && !counted && sweep->focus->run != 0)
    return;
  if (counted)
    wpl_keep_longest(&sweep->evidence->longest_scope, event);

  WplOpen *open = wpl_sweep_open(sweep, event, kind, thread);
  open->idle_in_calls = thread->idle_in_calls;
  open->launches = thread->launches;
  open->outer_loop = thread->loop;
  open->next = thread->scopes;
  thread->scopes = open;
  if (kind == WPL_KIND_LOOP)
    thread->loop = event->label;
}

static void note_cpu_loop(WplSweep *sweep, const WplOpen *open) {
  gpointer key = GUINT_TO_POINTER(open->event.label);
  WplCpuLoop *loop = g_hash_table_lookup(sweep->evidence->cpu_loops, key);
  if (loop == NULL) {
    loop = g_new0(WplCpuLoop, 1);
    loop->label = open->event.label;
    g_hash_table_insert(sweep->evidence->cpu_loops, key, loop);
  }
  int64_t idle = wpl_clock_at(&sweep->idle, open->end);
  int64_t in_calls = open->thread->idle_in_calls - open->idle_in_calls;
  loop->idle += MAX(0, idle - MAX(open->idle, loop->idle_until) - in_calls);
  loop->idle_until = idle;
  loop->count += (wpl_session_label(sweep->session, loop->label)->flags & WPL_LABEL_FOLDED) == 0;
  loop->iterations += CLAMP(open->event.value, 0, INT64_MAX - loop->iterations);
  loop->duration += wpl_range_duration(wpl_sweep_clip(sweep, &open->event));
  wpl_range_include(&loop->starts, open->event.start);
  wpl_keep_longest(&loop->longest, &open->event);
  if (wpl_event_is_same(&loop->longest, &open->event))
    loop->outer = open->outer_loop;
}

void wpl_sweep_close_scope(WplSweep *sweep, const WplOpen *open) {
  WplSweepThread *thread = open->thread;
  /* It is the innermost, unless it is a range that was not nested. */
  WplOpen **link = &thread->scopes;
  while (*link != open)
    link = &(*link)->next;
  *link = open->next;
  wpl_sweep_suspect(sweep, open);
  if (open->kind != WPL_KIND_LOOP)
    return;
  thread->loop = open->outer_loop;
  if (thread->launches == open->launches)
    note_cpu_loop(sweep, open);
}

static WplAccount await_work(WplSweep *sweep, const WplEvent *event, const WplSweepThread *thread) {
  if (event->correlation == 0)
    return (WplAccount){0};
  WplSweepCall *call = wpl_sweep_call(sweep, thread->process, event->correlation);
  call->made = thread->call;
  call->made.correlation = event->correlation;
  call->activity = NULL;
  call->unbooked = (WplCost){0};
  return (WplAccount){.call = call, .correlation = event->correlation, .turn = thread->call.turn};
}

static gboolean releases_memory(const char *name) {
  return strstr(name, "Free") != NULL || strstr(name, "Release") != NULL || strstr(name, "Un") != NULL ||
         strstr(name, "Destroy") != NULL;
}

static WplAccount account_without_work(WplSweep *sweep, const WplEvent *event, const WplLabel *label,
                                       WplSweepThread *thread) {
  WplActivityKey key = {.loop = thread->loop, .call = event->label};
  WplAccount account = {.activity = wpl_sweep_note(sweep, &key, event, sweep->turn), .turn = sweep->turn};
  wpl_account_book(&account, &(WplCost){.count = 1, .bytes = event->value});
  if (label->kind == WPL_KIND_CALL_ALLOCATION) {
    gboolean releases = releases_memory(label->name);
    account.activity->reallocations += thread->released && !releases;
    thread->released = releases;
  }
  return account;
}

void wpl_sweep_open_call(WplSweep *sweep, const WplEvent *event, const WplLabel *label,
                         WplSweepThread *thread) {
  if (!wpl_sweep_counts(sweep, event->start))
    return;
  /* A driver call inside a runtime call adds no time, but the work may bear its id. */
  if (event->start < thread->call.range.end) {
    if (event->correlation != thread->call.correlation)
      await_work(sweep, event, thread);
    return;
  }

  WplOpen *open = wpl_sweep_open(sweep, event, label->kind, thread);
  open->account = (WplAccount){0};
  open->blocks = FALSE;
  thread->in_call = open;
  thread->call = (WplCallFacts){.correlation = event->correlation,
                                .label = event->label,
                                .loop = thread->loop,
                                .range = wpl_event_range(event),
                                .turn = sweep->turn,
                                .idle_at_start = open->idle,
                                .thread = thread};
  if (label->kind == WPL_KIND_CALL_LAUNCH) {
    await_work(sweep, event, thread);
    thread->copy = (WplAccount){0};
    thread->launches++;
    sweep->turn++;
  } else if (label->kind == WPL_KIND_CALL_OTHER) {
    await_work(sweep, event, thread);
  } else {
    /* An asynchronous copy and the wait for it are a synchronous copy written in two calls. */
    if (label->kind == WPL_KIND_CALL_COPY)
      open->account = await_work(sweep, event, thread);
    else if (label->kind == WPL_KIND_CALL_WAIT && thread->copy.call != NULL)
      open->account = thread->copy;
    else
      open->account = account_without_work(sweep, event, label, thread);
    gboolean copies_later = label->kind == WPL_KIND_CALL_COPY && (label->flags & WPL_LABEL_ASYNC) != 0 &&
                            strstr(label->name, "Memcpy") != NULL;
    thread->copy = copies_later ? open->account : (WplAccount){0};

    open->blocks = (label->flags & WPL_LABEL_BLOCKING) != 0;
    if (open->blocks || label->kind == WPL_KIND_CALL_COPY)
      sweep->waited_until = MAX(sweep->waited_until, event->end);
    if (label->kind == WPL_KIND_CALL_COPY)
      wpl_clock_cover(&sweep->unattended, wpl_sweep_clip(sweep, event));
  }
}

void wpl_sweep_close_call(WplSweep *sweep, const WplOpen *open) {
  int64_t idle = wpl_clock_at(&sweep->idle, open->end);
  open->thread->idle_in_calls += idle - open->idle;
  if (open->thread->in_call == open)
    open->thread->in_call = NULL;
  wpl_sweep_suspect(sweep, open);
  if (open->kind == WPL_KIND_CALL_LAUNCH || open->kind == WPL_KIND_CALL_OTHER)
    return;

  /* A wait with nothing left to wait for is part of the pause after the call that emptied the queue. */
  if (open->kind == WPL_KIND_CALL_WAIT && sweep->gap.drained) {
    wpl_account_book(&open->account, &(WplCost){.call_time = open->end - open->event.start});
    return;
  }

  /* The pauses among the work that it waited for are not its doing. */
  int64_t own_since = open->kind == WPL_KIND_CALL_WAIT ? sweep->gap.idle : sweep->idle_at_kernel;
  WplCost cost = {.call_time = open->end - open->event.start, .idle = idle - MAX(open->idle, own_since)};
  int64_t without_kernel = wpl_clock_at(&sweep->without_kernel, open->end) - open->without_kernel;
  cost.waited = sweep->seen_kernel ? cost.call_time - without_kernel : 0;
  /* Some copies and memsets block although their name does not say so. */
  gboolean blocked = open->blocks || (open->kind == WPL_KIND_CALL_COPY && cost.waited > 0 &&
                                      wpl_account_activity(&open->account) != NULL);
  if (blocked && sweep->last_work.end <= open->end) {
    cost.drains = sweep->work_since_drain;
    sweep->work_since_drain = FALSE;
    sweep->gap.drained = TRUE;
  }
  wpl_account_book(&open->account, &cost);

  wpl_sweep_stop_after(sweep, idle - cost.idle);
  sweep->after = (WplMeter){open->account, idle};
  if (blocked) {
    wpl_sweep_stop_restart(sweep, idle - cost.idle);
    sweep->restart = (WplMeter){open->account, idle};
  }

  wpl_sweep_blame(sweep, &open->account, cost.idle + cost.waited);
}
