#include "analysis/walk.h"

/* Calls are forgotten after this many later ones, to twice as many. The driver queues far fewer launches. */
#define CALLS_REMEMBERED (1 << 17)

typedef struct {
  int64_t end;
  int64_t covered_until; /* by the events directly inside */
  gboolean is_call;
  gpointer visited;
} Frame;

typedef struct {
  uint64_t correlation;
  WplId process;
  gpointer visited;
} Call;

typedef struct {
  Call *calls;
  guint count;
  GHashTable *index;
} Generation;

typedef struct {
  WplSession *session;
  const WplVisitor *visitor;
  GHashTable *stacks; /* thread → GArray of Frame, whose first stands for the thread */
  Generation recent, older;
  WplCursor *cursor;
  const WplEvent *next;
} Walk;

static guint hash_call(gconstpointer data) {
  const Call *call = data;
  return g_int64_hash(&call->correlation) + call->process * 0x9e3779b9U;
}

static gboolean calls_are_equal(gconstpointer left, gconstpointer right) {
  const Call *a = left, *b = right;
  return a->correlation == b->correlation && a->process == b->process;
}

static Generation generation_new(void) {
  return (Generation){g_new(Call, CALLS_REMEMBERED), 0, g_hash_table_new(hash_call, calls_are_equal)};
}

static void generation_clear(Generation *generation) {
  g_hash_table_unref(generation->index);
  g_free(generation->calls);
}

static void remember_call(Walk *walk, const WplEvent *event, gpointer visited, gboolean nested) {
  if (walk->recent.count == CALLS_REMEMBERED) {
    generation_clear(&walk->older);
    walk->older = walk->recent;
    walk->recent = generation_new();
  }
  Call *call = &walk->recent.calls[walk->recent.count++];
  *call = (Call){event->correlation, wpl_session_lane_process(walk->session, event->lane), visited};
  /* A driver call shares the id of the runtime call around it, which is the one that the program made. */
  if (!nested || !g_hash_table_contains(walk->recent.index, call))
    g_hash_table_add(walk->recent.index, call);
}

static gpointer recall_call(const Walk *walk, const WplEvent *work) {
  if (work->launched == WPL_NO_TIME)
    return NULL;
  Call key = {work->correlation, wpl_session_lane_process(walk->session, work->lane)};
  const Call *call = g_hash_table_lookup(walk->recent.index, &key);
  if (call == NULL)
    call = g_hash_table_lookup(walk->older.index, &key);
  return call != NULL ? call->visited : NULL;
}

static GArray *stack_of(Walk *walk, WplId thread) {
  GArray *stack = g_hash_table_lookup(walk->stacks, GUINT_TO_POINTER(thread));
  if (stack == NULL) {
    stack = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_array_append_vals(stack, &(Frame){.end = INT64_MAX, .covered_until = INT64_MIN}, 1);
    g_hash_table_insert(walk->stacks, GUINT_TO_POINTER(thread), stack);
  }
  return stack;
}

static void visit_cpu(Walk *walk, const WplEvent *event) {
  GArray *stack = stack_of(walk, wpl_session_lane(walk->session, event->lane)->owner);
  Frame *outer = &g_array_index(stack, Frame, stack->len - 1);
  while (stack->len > 1 && (outer->end < event->end || outer->end <= event->start)) {
    g_array_set_size(stack, stack->len - 1);
    outer--;
  }
  int64_t fresh = MAX(0, event->end - MAX(event->start, outer->covered_until));
  outer->covered_until = MAX(outer->covered_until, event->end);

  Frame frame = {
      .end = event->end,
      .covered_until = event->start,
      .is_call = wpl_kind_is(wpl_session_label(walk->session, event->label)->kind, WPL_KINDS_CALLS),
      .visited = walk->visitor->visit_cpu(event, outer->visited, fresh, walk->visitor->user_data),
  };
  if (frame.is_call && event->correlation != 0)
    remember_call(walk, event, frame.visited, outer->is_call);
  g_array_append_val(stack, frame);
}

/* Visits the CPU events that start at or before `time`. */
static void visit_cpu_until(Walk *walk, int64_t time) {
  for (; walk->next != NULL && walk->next->start <= time; walk->next = wpl_cursor_next(walk->cursor))
    visit_cpu(walk, walk->next);
}

void wpl_walk(WplSession *session, WplQuery query, const WplVisitor *visitor, GCancellable *cancellable) {
  query.kinds = WPL_KINDS_SCOPES | WPL_KINDS_CALLS;
  g_autoptr(WplCursor) cpu = wpl_cursor_new(session, &query, cancellable);
  query.kinds = WPL_KINDS_GPU;
  query.process = wpl_session_thread(session, query.thread)->process;
  query.thread = 0;
  g_autoptr(WplCursor) gpu = wpl_cursor_new(session, &query, cancellable);
  g_autoptr(GHashTable) stacks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

  Walk walk = {session, visitor, stacks, generation_new(), generation_new(), cpu, wpl_cursor_next(cpu)};
  for (const WplEvent *work; (work = wpl_cursor_next(gpu)) != NULL;) {
    visit_cpu_until(&walk, work->launched);
    visitor->visit_gpu(work, recall_call(&walk, work), visitor->user_data);
  }
  visit_cpu_until(&walk, INT64_MAX);
  generation_clear(&walk.recent);
  generation_clear(&walk.older);
}
