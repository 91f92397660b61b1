#include "analysis/steps/sequence.h"

#include "analysis/sampled-graphs.h"
#include "analysis/tally.h"
#include "base/heap.h"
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

typedef struct {
  const WplLabel *label;
  guint symbol;
} Known;

struct WplSequence {
  WplSession *session;
  GCancellable *cancellable;
  WplId process, device, busiest_lane;
  int64_t n_work;

  GArray *symbols;
  GHashTable *by_key; /* uint64_t → symbol */
  Known *by_label;    /* blank until needed */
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
  int64_t taken_end, taken_kernel_time; /* of the next submission */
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
                            .by_label = g_new0(Known, wpl_session_count(session, WPL_TABLE_LABELS) + 1),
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
  WplGraphNodes nodes = wpl_graph_nodes_of(session, label);
  Mixture mixture = {0};
  for (WplId id = nodes.first; id < nodes.first + nodes.count; id++) {
    guint part =
        symbol_of_label(sequence, wpl_session_label(session, wpl_session_graph_node(session, id)->label));
    if (part != LEFT_OUT)
      add_to_mixture(sequence, &mixture, part);
  }
  return nodes.count > 0 ? intern(sequence, mixture.key, mixture.symbol)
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

/* Takes the first work from the lanes, and counts its times. */
static guint take_one(WplSequence *sequence, const WplLabel **label) {
  Lane *lane = sequence->heap[0];
  const WplEvent *work = lane->work;
  Known *known = &sequence->by_label[work->label];
  if (known->symbol == 0)
    *known = (Known){wpl_session_label(sequence->session, work->label), symbol_of(sequence, work->label)};
  *label = known->label;
  /* A graph that a kernel launches has no call, and so no place in the order of the calls. */
  gboolean is_launched_by_gpu =
      work->launched == WPL_NO_TIME && sequence->has_launches && known->label->kind == WPL_KIND_GRAPH;
  guint symbol = is_launched_by_gpu ? LEFT_OUT : known->symbol;
  if (symbol != LEFT_OUT) {
    sequence->taken_end = MAX(sequence->taken_end, work->end);
    if (g_array_index(sequence->symbols, WplSymbol, symbol).n_kernels > 0)
      wpl_add_to(&sequence->taken_kernel_time, wpl_event_duration(work));
  }
  gboolean has_more = advance(lane);
  if (!has_more)
    lane = sequence->heap[--sequence->heap_size];
  if (!has_more || sequence->heap_size > 1)
    lane_heap_replace_first(sequence->heap, sequence->heap_size, lane);
  return symbol;
}

static gboolean has_work_of(const WplSequence *sequence, int64_t launched) {
  return sequence->heap_size > 0 && sequence->heap[0]->launched == launched;
}

/* Takes the work of the next call. Returns its symbol. A graph's nodes start in any order. */
static guint take_work(WplSequence *sequence, WplId stack) {
  int64_t launched = sequence->heap[0]->launched;
  const WplLabel *label;
  guint symbol = take_one(sequence, &label), first = LEFT_OUT;
  if (!has_work_of(sequence, launched) && !sequence->lines_count && !(label->flags & WPL_LABEL_GRAPH_NODE))
    return symbol;
  gboolean is_mixed = FALSE, is_whole_graph = FALSE;
  Mixture mixture = {0};
  for (;; symbol = take_one(sequence, &label)) {
    if (symbol != LEFT_OUT) {
      is_mixed |= first != LEFT_OUT && (symbol != first || !sequence->graphs_are_one);
      is_mixed |= !sequence->graphs_are_one && (label->flags & WPL_LABEL_GRAPH_NODE) != 0;
      is_whole_graph |= label->kind == WPL_KIND_GRAPH;
      first = MIN(first, symbol);
      add_to_mixture(sequence, &mixture, symbol);
    }
    if (!has_work_of(sequence, launched))
      break;
  }
  if (is_mixed)
    return intern(sequence, mixture.key, mixture.symbol);
  if (!sequence->lines_count || is_whole_graph || first == LEFT_OUT)
    return first;
  return intern(sequence, mixture.key + wpl_sequence_lines_of(sequence, stack),
                g_array_index(sequence->symbols, WplSymbol, first));
}

static gboolean is_wait(const WplSequence *sequence) {
  return sequence->thread == 0 ||
         wpl_session_label(sequence->session, sequence->call->label)->kind == WPL_KIND_CALL_WAIT;
}

static gboolean read_one(WplSequence *sequence, const WplSubmission *latest, WplSubmission *next) {
  int64_t wait_end = WPL_NO_TIME;
  while (sequence->heap_size > 0 && !(sequence->thread != 0 && sequence->call == NULL)) {
    int64_t launched = sequence->heap[0]->launched;
    WplId stack = sequence->heap[0]->work->stack;
    sequence->taken_end = latest->end;
    sequence->taken_kernel_time = latest->kernel_time;
    guint symbol = take_work(sequence, stack);
    for (; sequence->call != NULL && sequence->call->start < launched;
         sequence->call = wpl_cursor_next(sequence->calls))
      if (is_wait(sequence))
        wait_end = MAX(wait_end, sequence->call->end);
    if (symbol == LEFT_OUT ||
        (sequence->thread != 0 && (sequence->call == NULL || sequence->call->start != launched)))
      continue;
    int64_t time = MAX(latest->time, launched);
    *next = (WplSubmission){time,
                            sequence->taken_end,
                            sequence->taken_kernel_time,
                            MIN(wait_end, time),
                            symbol,
                            stack,
                            latest->digest + (uint32_t)(scramble(latest->symbol) >> 32)};
    return TRUE;
  }
  if (sequence->has_ended)
    return FALSE;
  while (sequence->call != NULL && !is_wait(sequence))
    sequence->call = wpl_cursor_next(sequence->calls);
  WplSubmission *last = memcpy(next, latest, sizeof *next);
  last->wait_end = wait_end == WPL_NO_TIME && sequence->call != NULL ? sequence->call->end : wait_end;
  last->time = MAX(last->time + 1, MAX(last->end, last->wait_end));
  last->digest += (uint32_t)(scramble(last->symbol) >> 32);
  last->symbol = WPL_WAIT_SYMBOL;
  sequence->has_ended = TRUE;
  return TRUE;
}

guint wpl_sequence_read(WplSequence *sequence, WplSubmission *submissions, guint most) {
  guint count = 0;
  while (count < most &&
         read_one(sequence, count > 0 ? &submissions[count - 1] : &sequence->latest, &submissions[count]))
    count++;
  if (count > 0)
    sequence->latest = submissions[count - 1];
  return count;
}
