/* The state of the gathering pass, shared by its parts. Events are opened in the order of their start and
 * closed in the order of their end, so at each step everything earlier is known and nothing later is needed.
 */
#pragma once

#include "analysis/diagnostics/evidence.h"

/* A clock that stands still while it is covered. Read it only at or after the start of the latest cover. */
typedef struct {
  int64_t until, reading;
} WplClock;

static inline int64_t wpl_clock_at(const WplClock *clock, int64_t time) {
  return clock->reading + MAX(0, time - clock->until);
}

static inline void wpl_clock_cover(WplClock *clock, WplRange range) {
  clock->reading = wpl_clock_at(clock, range.start);
  clock->until = MAX(clock->until, range.end);
}

typedef struct WplSweepThread WplSweepThread;

typedef struct {
  uint64_t correlation;
  WplId label, loop;
  WplRange range;
  int64_t turn, idle_at_start;
  WplSweepThread *thread;
} WplCallFacts;

/* A launch or copy call, kept until its GPU work shows up. */
typedef struct {
  WplCallFacts made;
  WplActivity *activity; /* NULL until then */
  WplCost unbooked;
} WplSweepCall;

/* Where to book a cost: an activity, or a call whose activity may not be known yet. Zero books nothing. */
typedef struct {
  WplActivity *activity;
  WplSweepCall *call;
  uint64_t correlation; /* tells whether `call` has since been reused */
  int64_t turn;
} WplAccount;

/* An event that has started and not ended, with the readings at its start. */
typedef struct WplOpen WplOpen;
struct WplOpen {
  WplEvent event;
  int64_t end; /* within the focus */
  uint64_t order;
  WplKind kind;
  WplSweepThread *thread; /* NULL for a transfer */
  int64_t idle, without_kernel;
  WplOpen *next; /* the scope opened before it on its thread; once closed, the next spare one */
  union {
    struct { /* scopes */
      int64_t idle_in_calls, launches;
      WplId outer_loop;
    };
    struct { /* calls and transfers */
      WplAccount account;
      gboolean blocks;
    };
  };
};

struct WplSweepThread {
  WplId process;
  WplOpen *scopes; /* innermost first */
  WplId loop;
  int64_t launches, idle_in_calls;
  WplCallFacts call;      /* the latest outermost one */
  const WplOpen *in_call; /* the same, until it is closed */
  WplAccount copy;        /* of that call if it copies later, or of one since which nothing was launched */
  gboolean released;      /* its latest allocation call gave memory back */
  /* What it has spent most of the present gap in */
  uint64_t culprit_gap;
  WplEvent culprit;
  int64_t culprit_idle;
};

/* Idle time being added to one member of an account's cost. */
typedef struct {
  WplAccount account;
  int64_t since;
} WplMeter;

/* A shorter pause is the usual latency of a launch. */
#define WPL_LEAST_LONG_GAP_NS 100000

/* The time since the latest GPU work. */
typedef struct {
  uint64_t number;
  int64_t idle, unattended; /* the clocks' readings at its start */
  gboolean drained;
  int64_t queued;   /* at its end: for how long its next work had been launched, if that is unusually long */
  int64_t startup;  /* so far, at its start */
  int64_t in_calls; /* the whole length of the copies, allocations and waits that ended in it */
  int64_t longest_call;
  WplAccount account; /* of the longest of those */
} WplSweepGap;

typedef struct {
  WplSession *session;
  const WplFocus *focus;
  int64_t basis;
  WplEvidence *evidence;
  gboolean records_startup;

  WplClock idle;           /* covered by GPU work */
  WplClock without_kernel; /* covered by kernels */
  WplClock unattended;     /* covered by GPU work and copy calls */
  WplClock warm;           /* covered by start-up */
  WplClock *devices;       /* by id, covered by that device's kernels */
  int64_t idle_at_kernel;  /* when the latest kernel started */
  int64_t transfers_until; /* the reading of `without_kernel` up to which copies have been charged */
  int64_t waited_until;    /* the latest end of a call that may wait for the GPU */
  int64_t turn;            /* launches so far */

  WplOpen **open; /* a heap by end */
  size_t n_open;
  WplOpen *spare;
  uint64_t n_opened;
  WplSweepThread *threads; /* by id */
  WplSweepCall *calls;     /* a ring by correlation id */
  WplMeter after, restart;
  WplSweepGap gap;

  /* The GPU work that ends last so far */
  WplEvent last_work;
  gboolean last_computes;
  WplAccount last_account;
  WplSweepThread *last_launcher;
  int64_t last_exposed;
  gboolean work_since_drain, seen_kernel;
} WplSweep;

static inline WplRange wpl_sweep_clip(const WplSweep *sweep, const WplEvent *event) {
  WplRange range = sweep->focus->range;
  return (WplRange){CLAMP(event->start, range.start, range.end), CLAMP(event->end, range.start, range.end)};
}

static inline gboolean wpl_sweep_counts(const WplSweep *sweep, int64_t time) {
  return time >= sweep->focus->counted.start && time < sweep->focus->counted.end;
}

static inline int64_t wpl_sweep_startup_until(const WplSweep *sweep, int64_t time) {
  return time - sweep->focus->range.start - wpl_clock_at(&sweep->warm, time);
}

/* The call that holds an account's costs until its work shows up, or NULL. */
static inline WplSweepCall *wpl_account_call(const WplAccount *account) {
  WplSweepCall *call = account->call;
  return call != NULL && call->made.correlation == account->correlation ? call : NULL;
}

static inline WplActivity *wpl_account_activity(const WplAccount *account) {
  const WplSweepCall *call = wpl_account_call(account);
  return call != NULL ? call->activity : account->activity;
}

/* Most costs have one member, and inlining leaves only the adding of that. */
G_ALWAYS_INLINE static inline void wpl_account_book(const WplAccount *account, const WplCost *cost) {
  WplActivity *activity = wpl_account_activity(account);
  if (activity == NULL) {
    WplSweepCall *call = wpl_account_call(account);
    if (call != NULL)
      wpl_cost_add(&call->unbooked, cost);
    return;
  }
  wpl_cost_add(&activity->all, cost);
  if (account->turn == 0)
    wpl_cost_add(&activity->opening, cost);
  if (account->turn == activity->last_turn)
    wpl_cost_add(&activity->closing, cost);
}

/* sweep.c */
/* Takes the readings now, for an event that is to be closed at its end. The caller fills in its kind's part.
 */
WplOpen *wpl_sweep_open(WplSweep *sweep, const WplEvent *event, WplKind kind, WplSweepThread *thread);

/* sweep-accounts.c */
GHashTable *wpl_activity_table_new(void);
/* Finds or makes the activity with this key, and notes this occurrence. */
WplActivity *wpl_sweep_note(WplSweep *sweep, const WplActivityKey *key, const WplEvent *event, int64_t turn);
WplSweepCall *wpl_sweep_calls_new(void);
/* The ring's place for a call. It holds that call only if correlation and process are the same. */
WplSweepCall *wpl_sweep_call(WplSweep *sweep, WplId process, uint64_t correlation);
void wpl_sweep_stop_after(WplSweep *sweep, int64_t idle);
void wpl_sweep_stop_restart(WplSweep *sweep, int64_t idle);

/* sweep-startup.c */
gboolean wpl_records_startup(WplSession *session);
gboolean wpl_sweep_loads_kernel(const WplSweep *sweep, const WplEvent *call, const WplLabel *label);

/* sweep-cpu.c */
void wpl_sweep_open_scope(WplSweep *sweep, const WplEvent *event, WplKind kind, WplSweepThread *thread);
void wpl_sweep_close_scope(WplSweep *sweep, const WplOpen *open);
void wpl_sweep_open_call(WplSweep *sweep, const WplEvent *event, const WplLabel *label,
                         WplSweepThread *thread);
void wpl_sweep_close_call(WplSweep *sweep, const WplOpen *open);

/* sweep-gpu.c */
void wpl_sweep_open_work(WplSweep *sweep, const WplEvent *event, const WplLabel *label, WplId stream_id);
void wpl_sweep_close_transfer(WplSweep *sweep, const WplOpen *open);

/* sweep-gaps.c */
GHashTable *wpl_gaps_table_new(void);
void wpl_sweep_suspect(WplSweep *sweep, const WplOpen *open);
/* The call of `account` accounts for so much of the present gap. */
void wpl_sweep_blame(WplSweep *sweep, const WplAccount *account, int64_t time);
/* `work` ends the gap, or is NULL at the end of the focus. `paced` has been charged with all of it, if any.
 */
void wpl_sweep_end_gap(WplSweep *sweep, int64_t time, const WplEvent *work, WplSweepThread *launcher,
                       WplActivity *paced);
