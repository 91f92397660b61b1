/* Hands the records of calls, GPU work, memory and start-up to the parts that read them. */
#include "record/decode/cuda-false-ends.h"
#include "record/decode/cuda-graphs.h"
#include "record/decode/cuda-memory.h"
#include "record/decode/cuda-untimed.h"
#include "record/decode/cuda-waits.h"
#include "record/passes/kernel-plan.h"
#include "record/spool/graph-samples.h"
#include "record/stacks/decode.h"

#define MAX_SKEW_NS INT64_C(10000000000)
#define MAX_BYTES (INT64_C(1) << 44)

typedef struct {
  /* For the whole conversion. */
  WplCudaLabels *labels;
  WplCudaUntimedSummary untimed_summary;
  int64_t n_false_ends;
  guint n_graphs;
  GHashTable *most_kernels; /* that one image has run, by the id of the device */
  /* For one image, from its first record on. */
  WplCudaStreams *streams;
  WplCudaCalls *calls;
  WplCudaWaits *waits;
  WplCudaUntimed *untimed;
  WplCudaFalseEnds *false_ends;
  WplCudaGraphs *graphs;
  GArray *memory; /* of WplSpoolMemory */
  gsize n_kernels[WPL_SPOOL_MAX_DEVICES];
} Cuda;

static gpointer new_state(WplConversion *conversion) {
  Cuda *cuda = g_new0(Cuda, 1);
  cuda->labels = wpl_cuda_labels_new();
  cuda->most_kernels = g_hash_table_new(NULL, NULL);
  return cuda;
}

static void free_state(gpointer data) {
  Cuda *cuda = data;
  wpl_cuda_labels_free(cuda->labels);
  g_hash_table_unref(cuda->most_kernels);
  g_free(cuda);
}

static void add_effect(gpointer data, const WplCudaCall *call) {
  Cuda *cuda = data;
  wpl_cuda_waits_add(cuda->waits, call);
  wpl_cuda_untimed_add_call(cuda->untimed, call);
}

static void write_work(gpointer data, const WplRecord *work, uint32_t flags) {
  Cuda *cuda = data;
  if (work->end != 0)
    wpl_cuda_false_ends_add(cuda->false_ends, work, flags);
  wpl_cuda_untimed_add_work(cuda->untimed, work);
}

static void begin_image(Cuda *cuda, WplImage *image) {
  cuda->streams = wpl_cuda_streams_new(image);
  cuda->calls = wpl_cuda_calls_new(image, cuda->labels, add_effect, cuda);
  cuda->waits = wpl_cuda_waits_new(image, cuda->streams);
  cuda->untimed = wpl_cuda_untimed_new(image, cuda->labels, cuda->streams);
  cuda->false_ends = wpl_cuda_false_ends_new(image);
  cuda->graphs = wpl_cuda_graphs_new(image, &cuda->n_graphs, write_work, cuda);
  cuda->memory = g_array_new(FALSE, FALSE, sizeof(WplSpoolMemory));
}

/* A process often touches its neighbours' devices too, so each takes the rank that ran most kernels on it. */
static void give_ranks(Cuda *cuda, WplImage *image) {
  for (uint32_t number = 0; number < WPL_SPOOL_MAX_DEVICES; number++) {
    gsize count = cuda->n_kernels[number];
    cuda->n_kernels[number] = 0;
    WplId id = count > 0 ? wpl_image_device(image, number) : 0;
    if (count <= GPOINTER_TO_SIZE(g_hash_table_lookup(cuda->most_kernels, GUINT_TO_POINTER(id))))
      continue;
    g_hash_table_insert(cuda->most_kernels, GUINT_TO_POINTER(id), GSIZE_TO_POINTER(count));
    WplDevice row = *(const WplDevice *)wpl_writer_get(image->writer, WPL_TABLE_DEVICES, id);
    row.rank = wpl_image_header(image)->rank;
    row.host = wpl_image_host(image) ?: row.host;
    wpl_writer_set(image->writer, WPL_TABLE_DEVICES, id, &row);
  }
}

static void end_image(gpointer data, WplImage *image) {
  Cuda *cuda = data;
  if (cuda->streams == NULL)
    return;
  wpl_cuda_graphs_end(cuda->graphs);
  cuda->n_false_ends += wpl_cuda_false_ends_end(cuda->false_ends);
  wpl_cuda_calls_end(cuda->calls);
  wpl_cuda_untimed_end(cuda->untimed, &cuda->untimed_summary);
  wpl_cuda_waits_end(cuda->waits);
  wpl_cuda_memory_add(image, cuda->memory);
  g_array_unref(cuda->memory);
  give_ranks(cuda, image);
  g_clear_pointer(&cuda->streams, wpl_cuda_streams_end);
}

static void finish(gpointer data, WplConversion *conversion) {
  Cuda *cuda = data;
  wpl_cuda_false_ends_warn(conversion->writer, cuda->n_false_ends);
  wpl_cuda_untimed_warn(conversion->writer, &cuda->untimed_summary, conversion->cupti_version);
}

/* One time from a GPU clock gone wrong would stretch the whole session. */
static gboolean is_timed(WplImage *image, const WplSpoolWork *work) {
  return work->start > 0 && work->start <= work->end && work->end < WPL_LATEST_TIME &&
         work->start + MAX_SKEW_NS > wpl_image_header(image)->started_at &&
         work->end - MAX_SKEW_NS < wpl_image_closed_at(image);
}

static void add_work(Cuda *cuda, WplImage *image, const WplSpoolRecord *head, const WplSpoolWork *work,
                     WplId label, int64_t bytes) {
  WplSpoolStream stream = {work->stream, work->device};
  gboolean is_event = !(work->flags & WPL_WORK_BEFORE_STRETCH);
  WplRecord event = {.value = CLAMP(bytes, 0, MAX_BYTES),
                     .correlation = work->correlation,
                     .label = label,
                     .owner = is_event ? wpl_cuda_streams_get(cuda->streams, stream) : 0,
                     .stack = wpl_image_stack(image, work->stack)};
  if (is_timed(image, work)) {
    event.start = work->start;
    event.end = work->end;
  }
  wpl_cuda_graphs_add(cuda->graphs, head, work, &event);
}

static void add_kernel(Cuda *cuda, WplImage *image, const WplSpoolKernel *kernel) {
  WplId label = wpl_cuda_label_of_kernel(cuda->labels, image, kernel->head.id);
  add_work(cuda, image, &kernel->head, &kernel->work, label, 0);
  if (kernel->work.flags & WPL_WORK_BEFORE_STRETCH)
    return;
  cuda->n_kernels[kernel->work.device % WPL_SPOOL_MAX_DEVICES]++;
  if (is_timed(image, &kernel->work) && !(kernel->work.flags & WPL_WORK_OVERWRITTEN))
    image->conversion->kernel_ns += (double)(kernel->work.end - kernel->work.start);
  if (image->conversion->plan != NULL)
    wpl_kernel_plan_count(image->conversion->plan, image, kernel, label);
}

static void add_overhead(WplImage *image, const WplSpoolOverhead *overhead) {
  static const WplLabel labels[WPL_N_OVERHEADS] = {
      [WPL_OVERHEAD_PROFILER] = {"CUPTI resources", .kind = WPL_KIND_PROFILER},
      [WPL_OVERHEAD_FLUSH] = {"CUPTI buffer flush", .kind = WPL_KIND_PROFILER},
      [WPL_OVERHEAD_INSTRUMENTATION] = {"CUPTI instrumentation", .kind = WPL_KIND_PROFILER},
      [WPL_OVERHEAD_BUFFER] = {"CUPTI buffer request", .kind = WPL_KIND_PROFILER},
      [WPL_OVERHEAD_ENDING] = {"Stopping the profiler", .kind = WPL_KIND_PROFILER},
      [WPL_OVERHEAD_JIT] = {"JIT compilation", .kind = WPL_KIND_STARTUP},
      [WPL_OVERHEAD_MODULE_LOADING] = {"Module loading", .kind = WPL_KIND_STARTUP},
      [WPL_OVERHEAD_FUNCTION_LOADING] = {"Kernel loading", .kind = WPL_KIND_STARTUP},
      [WPL_OVERHEAD_INITIALIZATION] = {"Driver initialization", .kind = WPL_KIND_STARTUP},
      [WPL_OVERHEAD_CONTEXT] = {"Context creation", .kind = WPL_KIND_STARTUP},
  };
  WplSpoolOverheadKind kind = overhead->head.small % WPL_N_OVERHEADS;
  uint32_t tid = overhead->head.id;
  if (overhead->start <= 0 || overhead->end <= overhead->start || overhead->end >= WPL_LATEST_TIME)
    return;
  if (kind == WPL_OVERHEAD_COMMAND_BUFFER_FULL) {
    wpl_writer_add_call_wait(image->writer, wpl_image_thread(image, tid),
                             (WplRange){overhead->start, overhead->end});
    return;
  }
  WplId label = wpl_writer_add(image->writer, WPL_TABLE_LABELS, &labels[kind]);
  if (labels[kind].kind == WPL_KIND_PROFILER)
    wpl_image_add_own_work(image, tid, label, overhead->start, overhead->end);
  else
    wpl_image_add(image, &(WplRecord){overhead->start, overhead->end, .label = label,
                                      .owner = wpl_image_thread(image, tid)});
}

static void read_record(gpointer data, WplImage *image, const WplSpoolRecord *head) {
  Cuda *cuda = data;
  const void *record = head;
  const WplSpoolCopy *copy = record;
  if (cuda->streams == NULL)
    begin_image(cuda, image);
  switch (head->type) {
  case WPL_RECORD_CALL: wpl_cuda_calls_enter(cuda->calls, record); break;
  case WPL_RECORD_RETURN: wpl_cuda_calls_return(cuda->calls, record); break;
  case WPL_RECORD_POLLING: wpl_cuda_calls_poll(cuda->calls, record); break;
  case WPL_RECORD_KERNEL: add_kernel(cuda, image, record); break;
  case WPL_RECORD_COPY:
  case WPL_RECORD_MEMSET:
    add_work(cuda, image, head, &copy->work, wpl_cuda_label_of_copy(image, copy), copy->bytes);
    break;
  case WPL_RECORD_GRAPH: add_work(cuda, image, head, &((const WplSpoolKernel *)record)->work, 0, 0); break;
  case WPL_RECORD_OVERHEAD: add_overhead(image, record); break;
  case WPL_RECORD_MEMORY: g_array_append_vals(cuda->memory, record, 1); break;
  case WPL_RECORD_STREAM_NAME:
    wpl_cuda_streams_set_name(cuda->streams, ((const WplSpoolName *)record)->subject,
                              wpl_image_text(image, head->id));
    break;
  case WPL_RECORD_STREAM_KIND: wpl_cuda_streams_set_kind(cuda->streams, head->id, head->small); break;
  case WPL_RECORD_CUPTI_VERSION: image->conversion->cupti_version = head->id; break;
  case WPL_RECORD_DEVICE_GRAPHS_UNSEEN:
    wpl_cuda_untimed_add_device_graphs(cuda->untimed, head->id, ((const WplSpoolMoment *)record)->time);
    break;
  case WPL_RECORD_CUPTI_LOST:
    wpl_cuda_untimed_add_loss(cuda->untimed, ((const WplSpoolMoment *)record)->time);
    break;
  default: break;
  }
}

const WplDecoder wpl_cuda_decoder = {
    .family = WPL_FAMILY_CUDA,
    .new_state = new_state,
    .record = read_record,
    .end_image = end_image,
    .finish = finish,
    .free_state = free_state,
};
