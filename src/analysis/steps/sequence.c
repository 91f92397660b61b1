#include "analysis/steps/sequence.h"

#include "analysis/sampled-graphs.h"
#include "analysis/tally.h"
#include "base/heap.h"
#include "session/codec/block.h"
#include "session/lookup.h"

/* What a graph whose nodes were not traced is taken to hold. */
#define KERNELS_IN_A_GRAPH 16

typedef struct {
  int64_t launched;
  const WplEvent *work;
  WplCursor *cursor;
  const WplLane *row;
} Lane;

static gboolean comes_before(const Lane *a, const Lane *b) {
  return a->launched != b->launched ? a->launched < b->launched : a < b;
}
WPL_DEFINE_HEAP(lane_heap, Lane *, comes_before)

struct WplSequence {
  WplSession *session;
  GCancellable *cancellable;
  WplId process, device, busiest_lane;
  int64_t n_work;

  GArray *symbols;
  GHashTable *by_key; /* uint64_t → symbol */
  guint *by_label;    /* 0 until needed */
  uint64_t *lines;    /* by site; 0 until needed */
  gboolean lines_count, has_launches;
  gboolean graphs_are_one; /* some graph launches were traced by node and others whole, with no link between
                              them */

  Lane *lanes, **heap;
  size_t n_lanes, heap_size;
  WplId thread;
  WplCursor *calls;
  const WplEvent *call;
  WplSubmission latest;
  gboolean has_ended;
};

#define LEFT_OUT G_MAXUINT

static const WplStream *stream_of(WplSession *session, WplId lane) {
  const WplLane *row = wpl_session_lane(session, lane);
  return row->track == WPL_TRACK_STREAM ? wpl_session_stream(session, row->owner) : NULL;
}

static gboolean has_lane(const WplSequence *sequence, WplId lane) {
  const WplStream *stream = stream_of(sequence->session, lane);
  return stream != NULL && stream->process == sequence->process && stream->device == sequence->device;
}

static gboolean mixes_graph_tracing(WplSession *session) {
  gboolean whole = FALSE, nodes = FALSE;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LABELS); id++) {
    const WplLabel *label = wpl_session_label(session, id);
    whole |= label->kind == WPL_KIND_GRAPH;
    nodes |= (label->flags & WPL_LABEL_GRAPH_NODE) != 0;
  }
  return whole && nodes && wpl_session_count(session, WPL_TABLE_GRAPH_NODES) == 0;
}

/* The lane with the most events, of those with kernels if any has them. */
static WplId find_busiest_lane(WplSession *session) {
  WplId busiest = 0;
  double most = 0;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LANES); id++) {
    const WplLane *lane = wpl_session_lane(session, id);
    gboolean computes = (lane->kinds & (WPL_KINDS(WPL_KIND_KERNEL) | WPL_KINDS(WPL_KIND_GRAPH))) != 0;
    double weight = (double)lane->n_events * (computes ? 1 : 1e-9);
    if (lane->track == WPL_TRACK_STREAM && (lane->kinds & WPL_KINDS_GPU) != 0 && weight > most) {
      most = weight;
      busiest = id;
    }
  }
  return busiest;
}

WplSequence *wpl_sequence_new(WplSession *session, GCancellable *cancellable) {
  WplId busiest = find_busiest_lane(session);
  if (busiest == 0)
    return NULL;
  const WplStream *stream = stream_of(session, busiest);
  WplSequence *sequence = g_new(WplSequence, 1);
  *sequence = (WplSequence){session,
                            cancellable,
                            stream->process,
                            stream->device,
                            busiest,
                            .symbols = g_array_new(FALSE, TRUE, sizeof(WplSymbol)),
                            .by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                            .by_label = g_new0(guint, wpl_session_count(session, WPL_TABLE_LABELS) + 1),
                            .graphs_are_one = mixes_graph_tracing(session)};
  g_array_set_size(sequence->symbols, 1);
  sequence->has_launches = wpl_sequence_count_threads(sequence) > 0;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LANES); id++) {
    if (has_lane(sequence, id)) {
      sequence->n_lanes++;
      wpl_add_to(&sequence->n_work, wpl_session_lane(session, id)->n_events);
    }
  }
  sequence->lanes = g_new0(Lane, sequence->n_lanes);
  sequence->heap = g_new(Lane *, sequence->n_lanes + 1);
  return sequence;
}

static void close_cursors(WplSequence *sequence) {
  for (size_t i = 0; i < sequence->n_lanes; i++)
    g_clear_pointer(&sequence->lanes[i].cursor, wpl_cursor_free);
  g_clear_pointer(&sequence->calls, wpl_cursor_free);
}

void wpl_sequence_free(WplSequence *sequence) {
  close_cursors(sequence);
  g_free(sequence->heap);
  g_free(sequence->lanes);
  g_free(sequence->by_label);
  g_free(sequence->lines);
  g_hash_table_unref(sequence->by_key);
  g_array_unref(sequence->symbols);
  g_free(sequence);
}

WplSession *wpl_sequence_session(const WplSequence *sequence) {
  return sequence->session;
}

WplId wpl_sequence_process(const WplSequence *sequence) {
  return sequence->process;
}

int64_t wpl_sequence_count_work(const WplSequence *sequence) {
  return sequence->n_work;
}

gboolean wpl_sequence_has_all_work(const WplSequence *sequence) {
  for (WplId id = 1; id <= wpl_session_count(sequence->session, WPL_TABLE_LANES); id++)
    if (stream_of(sequence->session, id) != NULL && !has_lane(sequence, id))
      return FALSE;
  return TRUE;
}

int64_t wpl_sequence_time_at(const WplSequence *sequence, double share) {
  double n_events = (double)wpl_session_lane(sequence->session, sequence->busiest_lane)->n_events;
  WplEvent work;
  if (!wpl_session_event(sequence->session, sequence->busiest_lane, (uint64_t)(share * n_events), &work))
    return 0;
  return MAX(0, wpl_event_launch_time(&work, wpl_session_lane(sequence->session, work.lane)));
}

WplId wpl_sequence_thread_at(const WplSequence *sequence, int64_t time) {
  WplQuery query = {{time, time + 1}, .kinds = WPL_KINDS_CALLS, .process = sequence->process};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(sequence->session, &query, NULL);
  const WplEvent *call = wpl_cursor_next(cursor);
  return call != NULL ? wpl_session_lane(sequence->session, call->lane)->owner : 0;
}

guint wpl_sequence_count_threads(const WplSequence *sequence) {
  guint count = 0;
  for (WplId id = 1; id <= wpl_session_count(sequence->session, WPL_TABLE_LANES); id++) {
    const WplLane *lane = wpl_session_lane(sequence->session, id);
    count += lane->depth == 0 && (lane->kinds & WPL_KINDS(WPL_KIND_CALL_LAUNCH)) != 0 &&
             wpl_session_lane_process(sequence->session, id) == sequence->process;
  }
  return count;
}

const GArray *wpl_sequence_symbols(const WplSequence *sequence) {
  return sequence->symbols;
}

static gboolean advance(Lane *lane) {
  lane->work = wpl_cursor_next(lane->cursor);
  if (lane->work != NULL)
    lane->launched = wpl_event_launch_time(lane->work, lane->row);
  return lane->work != NULL;
}

void wpl_sequence_seek(WplSequence *sequence, int64_t time, WplId thread, gboolean with_waits) {
  WplSession *session = sequence->session;
  close_cursors(sequence);
  sequence->heap_size = 0;
  WplRange range = {time, WPL_ALL_TIME.end};
  Lane *lane = sequence->lanes;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LANES); id++) {
    if (!has_lane(sequence, id))
      continue;
    WplQuery query = {range, WPL_MATCH_LAUNCHED_IN, WPL_KINDS_GPU, .lane = id};
    lane->row = wpl_session_lane(session, id);
    lane->cursor = wpl_cursor_new(session, &query, sequence->cancellable);
    if (advance(lane))
      lane_heap_push(sequence->heap, sequence->heap_size++, lane);
    lane++;
  }
  WplQuery query = {range, .kinds = thread != 0 ? WPL_KINDS_CALLS : WPL_KINDS(WPL_KIND_CALL_WAIT),
                    .process = sequence->process, .thread = thread};
  if (thread == 0 && !with_waits)
    query.range.end = time;
  sequence->thread = thread;
  sequence->calls = wpl_cursor_new(session, &query, sequence->cancellable);
  sequence->call = wpl_cursor_next(sequence->calls);
  sequence->latest = (WplSubmission){time, time};
  sequence->has_ended = FALSE;
}

static gboolean holds_any(const char *name, const char *const *parts) {
  for (; *parts != NULL; parts++)
    if (strstr(name, *parts) != NULL)
      return TRUE;
  return FALSE;
}

static guint intern(WplSequence *sequence, uint64_t key, WplSymbol traits) {
  guint symbol = GPOINTER_TO_UINT(g_hash_table_lookup(sequence->by_key, &key));
  if (symbol == 0) {
    symbol = sequence->symbols->len;
    g_array_append_val(sequence->symbols, traits);
    g_hash_table_insert(sequence->by_key, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(symbol));
  }
  return symbol;
}

/* Libraries choose among many kernels by shape, so those count as one. Otherwise a symbol is a name. */
static guint symbol_of_label(WplSequence *sequence, const WplLabel *label) {
  static const char *const products[] = {
      "nvjet_",   "_xmma_",   "cutlass::Kernel", "cublasLt::", "gemv2",    "gemvx", "gemm_32", "gemm_64",
      "gemm_128", "gemm_256", "816gemm",         "884gemm",    "1688gemm", "igemm", "Cijk_",   NULL};
  static const char *const optimizers[] = {"multi_tensor_apply", "adam", "Adam", "sgd", "SGD", NULL};
  static const char *const attentions[] = {"fmha", "flash", "ttention", "attn", "softmax", "SoftMax", NULL};
  enum {
    ANY_GRAPH = 1,
    ANY_PRODUCT
  };
  if (label->flags & WPL_LABEL_MIGRATION)
    return LEFT_OUT;
  gboolean is_graph = label->kind == WPL_KIND_GRAPH, is_kernel = label->kind == WPL_KIND_KERNEL;
  if (sequence->graphs_are_one && (is_graph || label->flags & WPL_LABEL_GRAPH_NODE))
    return intern(sequence, ANY_GRAPH, (WplSymbol){KERNELS_IN_A_GRAPH});
  if (is_kernel && holds_any(label->name, products))
    return intern(sequence, ANY_PRODUCT, (WplSymbol){1, .is_product = TRUE});
  return intern(sequence, (uintptr_t)label->name,
                (WplSymbol){is_graph ? KERNELS_IN_A_GRAPH : is_kernel,
                            label->direction == WPL_COPY_DEVICE_TO_HOST && !(label->flags & WPL_LABEL_ASYNC),
                            is_kernel && holds_any(label->name, optimizers),
                            .is_tuning = strstr(label->name, "stream_executor::gpu::") != NULL,
                            .is_attention = is_kernel && holds_any(label->name, attentions),
                            .is_upload = label->direction == WPL_COPY_HOST_TO_DEVICE});
}

static uint64_t scramble(uint64_t number) {
  number *= UINT64_C(0x9e3779b97f4a7c15);
  return (number ^ number >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

/* The work of one call, whatever its order. */
typedef struct {
  uint64_t key;
  WplSymbol symbol;
} Mixture;

static void add_to_mixture(const WplSequence *sequence, Mixture *mixture, guint symbol) {
  const WplSymbol *part = &g_array_index(sequence->symbols, WplSymbol, symbol), *whole = &mixture->symbol;
  mixture->key += scramble(symbol);
  mixture->symbol = (WplSymbol){whole->n_kernels + part->n_kernels, whole->reads_back || part->reads_back,
                                whole->is_optimizer || part->is_optimizer,
                                .is_tuning = whole->is_tuning || part->is_tuning};
}

/* A graph that was timed as a whole gets the symbol of its launches that were traced by node. */
static guint symbol_of(WplSequence *sequence, WplId label) {
  WplSession *session = sequence->session;
  guint *symbol = &sequence->by_label[label];
  if (*symbol != 0)
    return *symbol;
  WplGraphNodes nodes = wpl_graph_nodes_of(session, label);
  Mixture mixture = {0};
  for (WplId id = nodes.first; id < nodes.first + nodes.count; id++) {
    guint part =
        symbol_of_label(sequence, wpl_session_label(session, wpl_session_graph_node(session, id)->label));
    if (part != LEFT_OUT)
      add_to_mixture(sequence, &mixture, part);
  }
  return *symbol = nodes.count > 0 ? intern(sequence, mixture.key, mixture.symbol)
                                   : symbol_of_label(sequence, wpl_session_label(session, label));
}

uint64_t wpl_sequence_lines_of(WplSequence *sequence, WplId stack) {
  if (sequence->lines == NULL)
    sequence->lines = g_new0(uint64_t, wpl_session_count(sequence->session, WPL_TABLE_SITES) + 1);
  uint64_t *lines = &sequence->lines[stack];
  if (*lines != 0)
    return *lines;
  *lines = 1;
  for (const WplSite *site; stack != 0; stack = site->caller) {
    site = wpl_session_site(sequence->session, stack);
    if (!(site->flags & WPL_SITE_LIBRARY))
      *lines = scramble(*lines + ((uint64_t)site->source << 32 | site->line));
  }
  return *lines;
}

void wpl_sequence_tell_lines_apart(WplSequence *sequence) {
  sequence->lines_count = TRUE;
}

/* A graph that a kernel launches has no call, and so no place in the order of the calls. */
static gboolean is_launched_by_gpu(const WplSequence *sequence, const WplEvent *work) {
  return work->launched == WPL_NO_TIME && sequence->has_launches &&
         wpl_session_label(sequence->session, work->label)->kind == WPL_KIND_GRAPH;
}

/* Takes the work of the next call from the lanes. Returns its symbol. A graph's nodes start in any order. */
static guint take_work(WplSequence *sequence, WplSubmission *taken) {
  int64_t launched = sequence->heap[0]->launched;
  guint first = LEFT_OUT;
  taken->stack = sequence->heap[0]->work->stack;
  gboolean is_mixed = FALSE, is_whole_graph = FALSE;
  Mixture mixture = {0};
  while (sequence->heap_size > 0 && sequence->heap[0]->launched == launched) {
    Lane *lane = sequence->heap[0];
    guint symbol =
        is_launched_by_gpu(sequence, lane->work) ? LEFT_OUT : symbol_of(sequence, lane->work->label);
    if (symbol != LEFT_OUT) {
      const WplSymbol *part = &g_array_index(sequence->symbols, WplSymbol, symbol);
      const WplLabel *label = wpl_session_label(sequence->session, lane->work->label);
      is_mixed |= first != LEFT_OUT && (symbol != first || !sequence->graphs_are_one);
      is_mixed |= !sequence->graphs_are_one && (label->flags & WPL_LABEL_GRAPH_NODE) != 0;
      is_whole_graph |= label->kind == WPL_KIND_GRAPH;
      first = MIN(first, symbol);
      add_to_mixture(sequence, &mixture, symbol);
      taken->end = MAX(taken->end, lane->work->end);
      if (part->n_kernels > 0)
        wpl_add_to(&taken->kernel_time, wpl_event_duration(lane->work));
    }
    if (!advance(lane))
      lane = sequence->heap[--sequence->heap_size];
    lane_heap_replace_first(sequence->heap, sequence->heap_size, lane);
  }
  if (is_mixed)
    return intern(sequence, mixture.key, mixture.symbol);
  if (!sequence->lines_count || is_whole_graph || first == LEFT_OUT)
    return first;
  return intern(sequence, mixture.key + wpl_sequence_lines_of(sequence, taken->stack),
                g_array_index(sequence->symbols, WplSymbol, first));
}

static gboolean is_wait(const WplSequence *sequence) {
  return sequence->thread == 0 ||
         wpl_session_label(sequence->session, sequence->call->label)->kind == WPL_KIND_CALL_WAIT;
}

static gboolean read_one(WplSequence *sequence) {
  int64_t wait_end = WPL_NO_TIME;
  while (sequence->heap_size > 0 && !(sequence->thread != 0 && sequence->call == NULL)) {
    int64_t launched = sequence->heap[0]->launched;
    WplSubmission next = sequence->latest;
    next.digest += (uint32_t)(scramble(next.symbol) >> 32);
    next.symbol = take_work(sequence, &next);
    for (; sequence->call != NULL && sequence->call->start < launched;
         sequence->call = wpl_cursor_next(sequence->calls))
      if (is_wait(sequence))
        wait_end = MAX(wait_end, sequence->call->end);
    if (next.symbol == LEFT_OUT ||
        (sequence->thread != 0 && (sequence->call == NULL || sequence->call->start != launched)))
      continue;
    next.time = MAX(next.time, launched);
    next.wait_end = MIN(wait_end, next.time);
    sequence->latest = next;
    return TRUE;
  }
  if (sequence->has_ended)
    return FALSE;
  while (sequence->call != NULL && !is_wait(sequence))
    sequence->call = wpl_cursor_next(sequence->calls);
  WplSubmission *last = &sequence->latest;
  last->wait_end = wait_end == WPL_NO_TIME && sequence->call != NULL ? sequence->call->end : wait_end;
  last->time = MAX(last->time + 1, MAX(last->end, last->wait_end));
  last->digest += (uint32_t)(scramble(last->symbol) >> 32);
  last->symbol = WPL_WAIT_SYMBOL;
  sequence->has_ended = TRUE;
  return TRUE;
}

guint wpl_sequence_read(WplSequence *sequence, WplSubmission *submissions, guint most) {
  guint count = 0;
  while (count < most && read_one(sequence))
    submissions[count++] = sequence->latest;
  return count;
}
