#include "analysis/walk.h"

/* The walk goes by slices of time that hold about this many calls. The session tells what each slice
 * launched. */
#define CALLS_IN_A_SLICE 4096

typedef struct {
  int64_t end;
  int64_t covered_until; /* by the events directly inside */
  gboolean is_call;
  gpointer visited;
} Frame;

typedef struct {
  int64_t start;
  uint64_t correlation;
  WplId process;
  gpointer visited;
} Call;

typedef struct {
  WplSession *session;
  const WplVisitor *visitor;
  GCancellable *cancellable;
  GArray **stacks; /* by thread, once it has an event: Frame, whose first stands for the thread */
  GArray *calls;   /* Call, of this slice */
} Walk;

static GArray *stack_of(Walk *walk, WplId thread) {
  GArray *stack = walk->stacks[thread];
  if (stack == NULL) {
    stack = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_array_append_vals(stack, &(Frame){.end = INT64_MAX, .covered_until = INT64_MIN}, 1);
    walk->stacks[thread] = stack;
  }
  return stack;
}

/* Leaves the frames that do not hold the event. Returns the one that does, and the event's fresh time in it.
 */
static const Frame *enter(GArray *stack, const WplEvent *event, int64_t *fresh) {
  Frame *outer = &g_array_index(stack, Frame, stack->len - 1);
  while (stack->len > 1 && (outer->end < event->end || outer->end <= event->start)) {
    g_array_set_size(stack, stack->len - 1);
    outer--;
  }
  *fresh = MAX(0, event->end - MAX(event->start, outer->covered_until));
  outer->covered_until = MAX(outer->covered_until, event->end);
  return outer;
}

static void visit_cpu(Walk *walk, const WplEvent *event) {
  GArray *stack = stack_of(walk, wpl_session_lane(walk->session, event->lane)->owner);
  int64_t fresh;
  const Frame *outer = enter(stack, event, &fresh);
  Frame frame = {
      .end = event->end,
      .covered_until = event->start,
      .is_call = wpl_kind_is(wpl_session_label(walk->session, event->label)->kind, WPL_KINDS_CALLS),
      .visited = walk->visitor->visit_cpu(event, outer->visited, fresh, walk->visitor->user_data),
  };
  if (frame.is_call && event->correlation != 0) {
    Call call = {event->start, event->correlation, wpl_session_lane_process(walk->session, event->lane),
                 frame.visited};
    g_array_append_val(walk->calls, call);
  }
  g_array_append_val(stack, frame);
}

static int compare_calls(gconstpointer left, gconstpointer right) {
  const Call *a = left, *b = right;
  if (a->start != b->start)
    return WPL_COMPARE(a->start, b->start);
  return a->process != b->process ? WPL_COMPARE(a->process, b->process)
                                  : WPL_COMPARE(a->correlation, b->correlation);
}

/* Of a runtime call and the driver call that begins with it, this finds the first, which is the outer. */
static gpointer find_call(const Walk *walk, const WplEvent *work) {
  Call key = {work->launched, work->correlation, wpl_session_lane_process(walk->session, work->lane)};
  const Call *calls = (const Call *)walk->calls->data;
  guint low = 0, high = walk->calls->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (compare_calls(&calls[middle], &key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low < walk->calls->len && compare_calls(&calls[low], &key) == 0 ? calls[low].visited : NULL;
}

static gboolean lies_in(int64_t time, WplRange range) {
  return time >= range.start && time < range.end;
}

static void visit_work_launched_in(Walk *walk, WplQuery query, WplRange slice) {
  WplRange starts = query.match == WPL_MATCH_LAUNCHED_IN ? WPL_ALL_TIME : query.range;
  query.range = slice;
  query.match = WPL_MATCH_LAUNCHED_IN;
  g_array_sort(walk->calls, compare_calls);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(walk->session, &query, walk->cancellable);
  for (const WplEvent *work; (work = wpl_cursor_next(cursor)) != NULL;)
    if (lies_in(work->start, starts))
      walk->visitor->visit_gpu(work, find_call(walk, work), walk->visitor->user_data);
  g_array_set_size(walk->calls, 0);
}

static void visit_work_launched_outside(Walk *walk, const WplQuery *query) {
  g_autoptr(WplCursor) cursor = wpl_cursor_new(walk->session, query, walk->cancellable);
  for (const WplEvent *work; (work = wpl_cursor_next(cursor)) != NULL;)
    if (!lies_in(wpl_event_launch_time(work, wpl_session_lane(walk->session, work->lane)), query->range))
      walk->visitor->visit_gpu(work, NULL, walk->visitor->user_data);
}

/* Goes on through the thread's visited events that outlast the range. */
static void pass_rest(Walk *walk, WplId thread, GArray *stack, int64_t time) {
  if (stack->len < 2)
    return;
  WplQuery query = {{time, g_array_index(stack, Frame, 1).end},
                    .kinds = WPL_KINDS_SCOPES | WPL_KINDS_CALLS,
                    .thread = thread};
  if (query.range.end <= time)
    return;
  g_autoptr(WplCursor) cursor = wpl_cursor_new(walk->session, &query, walk->cancellable);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;) {
    int64_t fresh;
    const Frame *outer = enter(stack, event, &fresh);
    Frame frame = {event->end, event->start};
    if (outer->visited != NULL)
      frame.visited = walk->visitor->pass_cpu(event, outer->visited, fresh, walk->visitor->user_data);
    g_array_append_val(stack, frame);
  }
}

void wpl_walk(WplSession *session, WplQuery query, const WplVisitor *visitor, GCancellable *cancellable) {
  WplId n_threads = wpl_session_count(session, WPL_TABLE_THREADS);
  g_autofree GArray **stacks = g_new0(GArray *, n_threads + 1);
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Call));
  Walk walk = {session, visitor, cancellable, stacks, calls};
  WplQuery gpu = {query.range, query.match, WPL_KINDS_GPU,
                  .process = wpl_session_thread(session, query.thread)->process};
  query.kinds = WPL_KINDS_SCOPES | WPL_KINDS_CALLS;
  g_autoptr(WplCursor) cpu = wpl_cursor_new(session, &query, cancellable);

  WplRange slice = {query.range.start, query.range.start};
  for (const WplEvent *event; (event = wpl_cursor_next(cpu)) != NULL;) {
    if (calls->len >= CALLS_IN_A_SLICE && event->start > slice.end) {
      visit_work_launched_in(&walk, gpu, (WplRange){slice.start, event->start});
      slice.start = event->start;
    }
    slice.end = event->start;
    visit_cpu(&walk, event);
  }
  visit_work_launched_in(&walk, gpu, (WplRange){slice.start, query.range.end});
  if (query.match != WPL_MATCH_LAUNCHED_IN)
    visit_work_launched_outside(&walk, &gpu);

  for (WplId thread = 0; thread <= n_threads; thread++) {
    if (stacks[thread] != NULL && visitor->pass_cpu != NULL)
      pass_rest(&walk, thread, stacks[thread], query.range.end);
    g_clear_pointer(&stacks[thread], g_array_unref);
  }
}
