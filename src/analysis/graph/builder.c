#include "analysis/graph/builder.h"

#include "analysis/graph/queues.h"
#include "analysis/graph/set-aside.h"
#include "analysis/graph/threads.h"
#include "analysis/graph/walker.h"
#include "session/sums.h"

#include <string.h>

/* The longest pause between two calls that is only the way from one to the next. An interpreter and a
 * framework's dispatch take far longer over that than compiled code. */
#define MOST_NATIVE_DISPATCH_NS 50000
#define MOST_PYTHON_DISPATCH_NS 200000
/* A blocking copy has been issued by then, and the rest of its call is waiting. */
#define COPY_ISSUE_NS 5000
/* The driver sends an upload of up to this size along with its command. */
#define MOST_INLINE_BYTES 65536
/* A call this slow, with so much work queued, is waiting for room in the queue. */
#define LEAST_BLOCKED_NS 30000
#define LEAST_QUEUED_WORK 200
#define UNBLOCKED_CALL_NS 8000
/* Work with no call that starts after such a pause is taken to have been launched just then. */
#define LEAST_UNQUEUED_PAUSE_NS 10000

/* What is known of a thread's use of streams. */
typedef struct {
  WplId stream;       /* of its latest work */
  WplTaskId recorded; /* the work behind which it last recorded an event */
  WplTaskId awaited;  /* what its next work has to wait for, where the trace does not say */
} Caller;

typedef struct {
  WplSession *session;
  WplTasks *tasks;
  const WplFocus *focus;
  const WplWalker *walker;
  WplThreads *threads;
  WplQueues *queues;
  Caller *callers;
  uint32_t loose; /* the next work with no call, as in WplWalkedEvent.next */
  GArray *edges;
  guint next_edge;
  GHashTable *by_call; /* a set of the WplEdge that say what a call waits for */
  GArray *awaited, *nodes;
  gboolean inferred;
} Builder;

static guint hash_edge(gconstpointer key) {
  const WplEdge *edge = key;
  return (guint)edge->correlation + edge->process * 40503;
}

static gboolean edges_equal(gconstpointer left, gconstpointer right) {
  const WplEdge *a = left, *b = right;
  return a->correlation == b->correlation && a->process == b->process;
}

static int compare_edges(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const WplEdge *)left)->time, ((const WplEdge *)right)->time);
}

/* Some traces name the recording call and its stream only where the event is waited for. */
static void add_missing_records(Builder *builder) {
  g_autoptr(GHashTable) missing = g_hash_table_new_full(hash_edge, edges_equal, g_free, NULL);
  const WplEdge *edges = (const WplEdge *)builder->edges->data;
  for (guint i = 0; i < builder->edges->len; i++) {
    WplEdge record = {0, edges[i].from, 0, WPL_EDGE_EVENT_RECORD, edges[i].process, edges[i].from_stream};
    if (edges[i].from_stream != 0)
      g_hash_table_add(missing, g_memdup2(&record, sizeof record));
  }
  for (guint i = 0; g_hash_table_size(missing) > 0 && i < builder->walker->cpu->len; i++) {
    const WplWalkedEvent *call = &g_array_index(builder->walker->cpu, WplWalkedEvent, i);
    WplEdge key = {.correlation = call->event.correlation,
                   .process = wpl_session_thread(builder->session, call->owner)->process};
    WplEdge *record = key.correlation != 0 ? g_hash_table_lookup(missing, &key) : NULL;
    if (record != NULL) {
      record->time = call->event.start;
      g_array_append_vals(builder->edges, record, 1);
    }
  }
  if (g_hash_table_size(missing) > 0)
    g_array_sort(builder->edges, compare_edges);
}

static void index_edges(Builder *builder) {
  add_missing_records(builder);
  for (guint i = 0; i < builder->edges->len; i++) {
    WplEdge *edge = &g_array_index(builder->edges, WplEdge, i);
    if (edge->kind >= WPL_EDGE_STREAM_WAITS_FOR_EVENT && edge->kind <= WPL_EDGE_HOST_WAITS_FOR_DEVICE)
      g_hash_table_add(builder->by_call, edge);
  }
}

static const WplEdge *edge_of(const Builder *builder, const WplWalkedEvent *call) {
  WplEdge key = {.correlation = call->event.correlation,
                 .process = wpl_session_thread(builder->session, call->owner)->process};
  const WplEdge *edge = g_hash_table_lookup(builder->by_call, &key);
  key.correlation = call->inner_correlation;
  return edge != NULL || key.correlation == 0 ? edge : g_hash_table_lookup(builder->by_call, &key);
}

static WplTask task_of(const WplWalkedEvent *walked, WplTaskType type, WplRange within) {
  const WplEvent *event = &walked->event;
  return (WplTask){.start = CLAMP(event->start, within.start, within.end),
                   .end = CLAMP(event->end, within.start, within.end),
                   .value = event->value,
                   .index = event->index,
                   .lane = event->lane,
                   .label = event->label,
                   .stack = event->stack,
                   .owner = walked->owner,
                   .type = type};
}

static WplTask work_task(const Builder *builder, const WplWalkedEvent *work, WplTaskId call) {
  WplTask task = task_of(work, WPL_TASK_WORK, (WplRange){WPL_ALL_TIME.start, builder->focus->range.end});
  task.call = call;
  task.whole = work->whole;
  task.scope = builder->tasks->tasks[call].scope;
  return task;
}

/* Adds the work with no call that starts by `time`. The CPU has got as far as `now`. */
static void add_loose_work(Builder *builder, int64_t time, int64_t now) {
  const WplFocus *focus = builder->focus;
  for (const WplWalkedEvent *work;
       (work = wpl_walker_work(builder->walker, builder->loose)) != NULL && work->event.start <= time;
       builder->loose = work->next) {
    WplTask task = work_task(builder, work, 0);
    gboolean has_call = work->event.launched != WPL_NO_TIME;
    gboolean is_left_over =
        wpl_event_launch_time(&work->event, wpl_session_lane(builder->session, work->event.lane)) ==
        WPL_BEFORE_CAPTURE;
    if (((has_call || is_left_over) && focus->match == WPL_MATCH_LAUNCHED_IN) ||
        task.start < focus->counted.start)
      task.flags = WPL_TASK_EARLIER;
    WplTaskId before = wpl_queues_last(builder->queues, task.owner), launch = 0;
    if (!has_call && task.flags == 0 && task.start <= now &&
        (before == 0 || task.start - builder->tasks->tasks[before].end > LEAST_UNQUEUED_PAUSE_NS))
      launch = wpl_threads_reach(builder->threads, wpl_session_stream(builder->session, task.owner)->process,
                                 task.start);
    wpl_queues_add_work(builder->queues, &task, launch, 0);
  }
}

static void add_edges(Builder *builder, int64_t before) {
  for (; builder->next_edge < builder->edges->len; builder->next_edge++) {
    const WplEdge *edge = &g_array_index(builder->edges, WplEdge, builder->next_edge);
    if (edge->time >= before)
      break;
    wpl_queues_add_edge(builder->queues, edge);
  }
}

/* Returns the last of the work. */
static WplTaskId add_work_of(Builder *builder, const WplWalkedEvent *walked, WplTaskId call,
                             WplTaskId launch) {
  Caller *caller = &builder->callers[walked->owner];
  const WplWalkedEvent *work = wpl_walker_work(builder->walker, walked->first_work);
  if (work == NULL)
    return 0;
  caller->stream = work->owner;
  WplTaskId awaited = caller->awaited;
  caller->awaited = 0;
  if (walked->n_work == 1) {
    WplTask task = work_task(builder, work, call);
    return wpl_queues_add_work(builder->queues, &task, launch, awaited);
  }
  g_array_set_size(builder->nodes, 0);
  for (; work != NULL; work = wpl_walker_work(builder->walker, work->next)) {
    WplTask task = work_task(builder, work, call);
    g_array_append_val(builder->nodes, task);
  }
  wpl_queues_add_nodes(builder->queues, (const WplTask *)builder->nodes->data, builder->nodes->len, launch);
  return builder->tasks->n_tasks - 1;
}

/* Adds the rest of a call, which starts once the work in `builder->awaited` has ended. */
static WplTaskId add_wait(Builder *builder, WplTaskId call, int64_t end) {
  WplTasks *tasks = builder->tasks;
  WplTask wait = tasks->tasks[call];
  wait.start = wait.end;
  for (guint i = 0; i < builder->awaited->len; i++)
    wait.start = MAX(wait.start, tasks->tasks[g_array_index(builder->awaited, WplTaskId, i)].end);
  wait.start = MIN(wait.start, end);
  wait.end = end;
  wait.type = WPL_TASK_WAIT;

  WplTaskId id = wpl_tasks_add(tasks, &wait);
  wpl_tasks_link(tasks, call, WPL_LINK_THREAD);
  for (guint i = 0; i < builder->awaited->len; i++)
    wpl_tasks_link(tasks, g_array_index(builder->awaited, WplTaskId, i), WPL_LINK_GPU_WAIT);
  return id;
}

/* There was room again when the GPU had got as far as it had at `room_at`. */
static WplTaskId add_wait_for_room(Builder *builder, WplTaskId call, int64_t room_at, int64_t end) {
  WplTask wait = builder->tasks->tasks[call];
  WplTaskId work = wpl_queues_first_pending(builder->queues, builder->callers[wait.owner].stream, room_at);
  if (work == 0) {
    builder->tasks->tasks[call].end = end;
    return call;
  }
  wait.start = MAX(wait.end, room_at);
  wait.end = end;
  wait.type = WPL_TASK_WAIT;
  wait.flags |= WPL_TASK_FULL_QUEUE;
  WplTaskId id = wpl_tasks_add(builder->tasks, &wait);
  wpl_tasks_link(builder->tasks, call, WPL_LINK_THREAD);
  wpl_tasks_link(builder->tasks, work, WPL_LINK_GPU_WAIT);
  return id;
}

static void find_awaited(Builder *builder, const WplWalkedEvent *call, const WplLabel *label,
                         WplRange during) {
  const WplEdge *edge = edge_of(builder, call);
  if (edge != NULL && edge->kind != WPL_EDGE_STREAM_WAITS_FOR_EVENT &&
      wpl_queues_awaited_by_edge(builder->queues, edge, during, builder->awaited))
    return;
  WplId process = wpl_session_thread(builder->session, call->owner)->process;
  if (label->kind == WPL_KIND_CALL_WAIT &&
      (strstr(label->name, "Stream") != NULL || strstr(label->name, "Event") != NULL)) {
    wpl_queues_guess_awaited(builder->queues, process, builder->callers[call->owner].stream, during,
                             builder->awaited);
    builder->inferred |= edge == NULL;
  } else {
    wpl_queues_awaited_on_device(builder->queues, process, 0, during, builder->awaited);
  }
}

/* With no edge, an event is taken to be recorded behind the thread's latest work, and a stream's wait to be
 * for the latest event, by the thread's next work. */
static void guess_event(Builder *builder, const WplWalkedEvent *call, const WplLabel *label) {
  Caller *caller = &builder->callers[call->owner];
  if (strstr(label->name, "EventRecord") != NULL) {
    caller->recorded = wpl_queues_last(builder->queues, caller->stream);
  } else if (strstr(label->name, "StreamWaitEvent") != NULL && edge_of(builder, call) == NULL) {
    caller->awaited = caller->recorded;
    builder->inferred = TRUE;
  }
}

static gboolean waits_for_its_copy(const Builder *builder, const WplEvent *call, const WplLabel *label,
                                   const WplWalkedEvent *work) {
  if (label->kind != WPL_KIND_CALL_COPY || work == NULL || work->event.start >= call->end)
    return FALSE;
  const WplLabel *copy = wpl_session_label(builder->session, work->event.label);
  if (copy->kind != WPL_KIND_COPY || copy->direction == WPL_COPY_DEVICE_TO_DEVICE)
    return FALSE;
  if ((label->flags & WPL_LABEL_BLOCKING) != 0)
    return TRUE;
  gboolean is_slow = wpl_event_duration(call) >= LEAST_BLOCKED_NS;
  return copy->to_memory == WPL_MEMORY_PAGEABLE || (is_slow && copy->from_memory == WPL_MEMORY_PAGEABLE) ||
         (is_slow && work->event.end <= call->end);
}

/* A blocking upload from pageable memory waits for its stream, fills the driver's buffer, and returns. */
static gboolean waits_before_its_copy(const Builder *builder, const WplLabel *label,
                                      const WplWalkedEvent *work) {
  return label->kind == WPL_KIND_CALL_COPY && (label->flags & WPL_LABEL_BLOCKING) != 0 && work != NULL &&
         work->event.value > MOST_INLINE_BYTES &&
         wpl_session_label(builder->session, work->event.label)->from_memory == WPL_MEMORY_PAGEABLE;
}

/* When the queue had room for the call again, or WPL_NO_TIME if it did not wait for that. */
static int64_t room_in_queue_at(const Builder *builder, const WplWalkedEvent *call, const WplLabel *label) {
  const WplEvent *event = &call->event;
  if (event->waiting > 0)
    return event->start + MIN(event->waiting, wpl_event_duration(event));
  if (wpl_event_duration(event) < LEAST_BLOCKED_NS || call->n_work > 1 ||
      label->kind == WPL_KIND_CALL_ALLOCATION || (label->flags & WPL_LABEL_STARTUP) != 0 ||
      wpl_queues_count_pending(builder->queues, builder->callers[call->owner].stream, event->end) <
          LEAST_QUEUED_WORK)
    return WPL_NO_TIME;
  return event->end - UNBLOCKED_CALL_NS;
}

static WplTaskId last_finished(const Builder *builder, WplId thread, int64_t time) {
  return builder->walker->threads[thread].uses_host_functions
             ? wpl_queues_last_ended(builder->queues, wpl_session_thread(builder->session, thread)->process,
                                     time)
             : 0;
}

static void add_call(Builder *builder, const WplWalkedEvent *walked, const WplLabel *label,
                     int64_t dispatch) {
  const WplWalkedEvent *work = wpl_walker_work(builder->walker, walked->first_work);
  WplTask task = task_of(walked, WPL_TASK_CALL, builder->focus->counted);
  task.end = MIN(task.end, builder->focus->range.end);
  task.start = MIN(task.start, task.end);
  task.n_work = walked->n_work;
  WplRange during = {task.start, task.end};
  gboolean for_copy = waits_for_its_copy(builder, &walked->event, label, work);
  gboolean for_gpu = !for_copy && work == NULL &&
                     (label->kind == WPL_KIND_CALL_WAIT || (label->flags & WPL_LABEL_BLOCKING) != 0);
  gboolean for_stream = !for_copy && waits_before_its_copy(builder, label, work);
  int64_t room_at =
      for_copy || for_gpu || for_stream ? WPL_NO_TIME : room_in_queue_at(builder, walked, label);
  if (for_copy)
    task.end = CLAMP(work->event.start, task.start, MIN(task.end, task.start + COPY_ISSUE_NS));
  else if (for_gpu || for_stream || room_at != WPL_NO_TIME)
    task.end = task.start;

  add_loose_work(builder, MAX(work != NULL ? work->event.start : 0, during.end), during.start);
  add_edges(builder, walked->event.start);
  WplId stream = work != NULL ? work->owner : 0;
  WplTaskId finished = last_finished(builder, walked->owner, during.start);
  WplTaskId call = wpl_threads_begin_call(builder->threads, &task, stream, finished, dispatch), last = call;
  g_array_set_size(builder->awaited, 0);
  if (for_gpu) {
    find_awaited(builder, walked, label, during);
    last = add_wait(builder, call, during.end);
  } else if (for_stream) {
    WplTaskId before = wpl_queues_last(builder->queues, stream);
    if (before != 0 && builder->tasks->tasks[before].end <= during.end)
      g_array_append_val(builder->awaited, before);
    last = add_wait(builder, call, during.end);
  } else if (room_at != WPL_NO_TIME) {
    last = add_wait_for_room(builder, call, MIN(room_at, during.end), during.end);
  } else if (label->kind == WPL_KIND_CALL_OTHER) {
    guess_event(builder, walked, label);
  }
  WplTaskId last_work = add_work_of(builder, walked, call, last);
  if (for_copy) {
    g_array_append_val(builder->awaited, last_work);
    last = add_wait(builder, call, during.end);
  }
  wpl_threads_end_call(builder->threads, last, stream);
}

static void add_end(Builder *builder, WplId last_caller, int64_t cpu_end) {
  const WplFocus *focus = builder->focus;
  g_autoptr(GArray) on_cpu = g_array_new(FALSE, FALSE, sizeof(WplTaskId));
  g_autoptr(GArray) on_gpu = g_array_new(FALSE, FALSE, sizeof(WplTaskId));
  add_loose_work(builder, INT64_MAX, INT64_MAX);
  wpl_threads_finish(builder->threads, last_finished(builder, last_caller, cpu_end), on_cpu);
  wpl_queues_list_last(builder->queues, on_gpu);
  wpl_tasks_add(builder->tasks, &(WplTask){focus->range.end, focus->range.end, .type = WPL_TASK_POINT});
  for (guint i = 0; i < on_gpu->len; i++)
    wpl_tasks_link(builder->tasks, g_array_index(on_gpu, WplTaskId, i), WPL_LINK_JOIN);
  for (guint i = 0; i < on_cpu->len; i++)
    wpl_tasks_link(builder->tasks, g_array_index(on_cpu, WplTaskId, i), WPL_LINK_THREAD);
}

/* Where a session ends with GPU work, nothing shows that the CPU went on after its last event. */
static int64_t end_on_cpu(WplSession *session, const WplFocus *focus, const WplWalker *walker) {
  int64_t end = MIN(focus->counted.end, focus->range.end), last = focus->counted.start;
  if (end < wpl_session_info(session)->duration ||
      wpl_session_times(session, (WplRange){end - 1, end}).ns[WPL_TIME_GPU_BUSY] == 0)
    return end;
  for (guint i = 0; i < walker->cpu->len; i++)
    last = MAX(last, g_array_index(walker->cpu, WplWalkedEvent, i).event.end);
  return MIN(last, end);
}

gboolean wpl_build_stretch(WplSession *session, WplTasks *tasks, WplStretch *stretch, gboolean is_python,
                           GCancellable *cancellable) {
  const WplFocus *focus = &stretch->focus;
  g_auto(WplWalker) walker = wpl_walker_read(session, focus, cancellable);
  WplRange on_cpu = {focus->counted.start, end_on_cpu(session, focus, &walker)};
  g_autoptr(WplThreads) threads = wpl_threads_new(session, tasks, on_cpu, &walker);
  g_autoptr(WplQueues) queues = wpl_queues_new(session, tasks);
  g_autofree Caller *callers = g_new0(Caller, wpl_session_count(session, WPL_TABLE_THREADS) + 1);
  g_autoptr(GArray) edges = wpl_session_edges(session, focus->counted);
  g_autoptr(GHashTable) by_call = g_hash_table_new(hash_edge, edges_equal);
  g_autoptr(GArray) awaited = g_array_new(FALSE, FALSE, sizeof(WplTaskId));
  g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(WplTask));
  Builder builder = {session, tasks, focus,   &walker, threads, queues, callers, walker.first_loose,
                     edges,   0,     by_call, awaited, nodes};
  index_edges(&builder);

  stretch->first_task = tasks->n_tasks;
  WplId last_caller = 0;
  for (guint i = 0; i < walker.cpu->len; i++) {
    const WplWalkedEvent *walked = &g_array_index(walker.cpu, WplWalkedEvent, i);
    const WplLabel *label = wpl_session_label(session, walked->event.label);
    if (wpl_kind_is(label->kind, WPL_KINDS_CALLS)) {
      add_call(&builder, walked, label, is_python ? MOST_PYTHON_DISPATCH_NS : MOST_NATIVE_DISPATCH_NS);
      last_caller = walked->owner;
    } else {
      wpl_threads_open_scope(threads, walked->owner, &walked->event);
    }
  }
  add_end(&builder, last_caller, on_cpu.end);
  stretch->last_task = tasks->n_tasks - 1;
  wpl_set_aside(session, tasks, stretch, &walker);
  return builder.inferred;
}
