#include "record/decode/cuda-untimed.h"

#include "base/compare.h"

#include <glib/gi18n.h>

#define LONGEST_RETURN_NS INT64_C(10000000000) /* from the end of work to the end of its call */
#define CUPTI_12_6 24
#define CUPTI_13_1 130100

struct WplCudaUntimed {
  WplImage *image;
  WplCudaLabels *labels;
  WplCudaStreams *streams;
  int64_t missing_since; /* the work of calls that ended later may have no record at all */
  int64_t since;         /* the same, or no times */
  int64_t lost_at;
  int64_t device_graphs_at;
  WplId device_graphs_stream;
  GArray *calls; /* of WplCudaCall */
  GArray *work;  /* of WplRecord */
};

WplCudaUntimed *wpl_cuda_untimed_new(WplImage *image, WplCudaLabels *labels, WplCudaStreams *streams) {
  const WplSpoolProcess *header = wpl_image_header(image);
  int64_t missing_since = header->gpu == WPL_SPOOL_GPU_TRACING ? header->gpu_read_until : INT64_MAX;
  WplCudaUntimed *untimed = g_new(WplCudaUntimed, 1);
  *untimed = (WplCudaUntimed){
      image,
      labels,
      streams,
      missing_since,
      header->gpu_untimed_since > 0 ? MIN(header->gpu_untimed_since, missing_since) : missing_since,
      .calls = g_array_new(FALSE, FALSE, sizeof(WplCudaCall)),
      .work = g_array_new(FALSE, FALSE, sizeof(WplRecord)),
  };
  return untimed;
}

void wpl_cuda_untimed_add_call(WplCudaUntimed *untimed, const WplCudaCall *call) {
  if (call->effect <= WPL_EFFECT_MEMSET && call->range.end >= untimed->since)
    g_array_append_vals(untimed->calls, call, 1);
}

/* Work can end before its call does. */
void wpl_cuda_untimed_add_work(WplCudaUntimed *untimed, const WplRecord *work) {
  if (work->end == 0 || work->end + LONGEST_RETURN_NS >= untimed->since)
    g_array_append_vals(untimed->work, work, 1);
}

void wpl_cuda_untimed_add_loss(WplCudaUntimed *untimed, int64_t time) {
  untimed->lost_at = CLAMP(time, 0, WPL_LATEST_TIME);
}

void wpl_cuda_untimed_add_device_graphs(WplCudaUntimed *untimed, uint32_t device, int64_t time) {
  untimed->device_graphs_at = CLAMP(time, 0, WPL_LATEST_TIME);
  untimed->device_graphs_stream =
      wpl_cuda_streams_get(untimed->streams, (WplSpoolStream){WPL_STREAM_OF_DEVICE_GRAPHS, device});
  wpl_writer_warn(
      untimed->image->writer,
      _("The program lets its kernels launch graphs. Those graphs were not traced, so the GPU does "
        "not count as idle once they may run. Record with %s to time them."),
      "warpline record --graphs auto");
}

void wpl_cuda_untimed_cover(WplImage *image, WplId stream, const char *name, WplRange range) {
  WplLabel label = {name, .kind = WPL_KIND_UNTIMED};
  if (range.start < range.end)
    wpl_image_add(image, &(WplRecord){range.start, range.end, .owner = stream,
                                      .label = wpl_writer_add(image->writer, WPL_TABLE_LABELS, &label)});
}

/* Records come in the order of their launches, so only the last graph that has any may lack some nodes. */
static void cover_last_graph(WplCudaUntimed *untimed, const WplRecord *last, const WplCudaCall *call) {
  const WplLabel *label = wpl_writer_get(untimed->image->writer, WPL_TABLE_LABELS, last->label);
  if (call != NULL && call->effect == WPL_EFFECT_GRAPH && call->range.end >= untimed->missing_since &&
      last->end != 0 && label->kind != WPL_KIND_GRAPH)
    wpl_cuda_untimed_cover(untimed->image, last->owner, "Graph",
                           (WplRange){last->end, wpl_image_end_time(untimed->image)});
}

/* Until it is added, untimed work has its launch as its start and 0 as its end. */
static void match_with_calls(WplCudaUntimed *untimed) {
  g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) answered = g_hash_table_new(NULL, NULL);
  WplRecord last = {0};
  for (guint i = 0; i < untimed->calls->len; i++) {
    WplCudaCall *call = &g_array_index(untimed->calls, WplCudaCall, i);
    g_hash_table_insert(calls, GUINT_TO_POINTER(call->correlation), call);
  }
  for (guint i = 0; i < untimed->work->len; i++) {
    WplRecord *work = &g_array_index(untimed->work, WplRecord, i);
    const WplCudaCall *call = g_hash_table_lookup(calls, GSIZE_TO_POINTER(work->correlation));
    g_hash_table_add(answered, GSIZE_TO_POINTER(work->correlation));
    if (work->end == 0)
      work->start = call != NULL ? call->range.start : 0;
    if (work->correlation > last.correlation ||
        (work->correlation == last.correlation && work->end > last.end))
      last = *work;
  }
  cover_last_graph(untimed, &last, g_hash_table_lookup(calls, GSIZE_TO_POINTER(last.correlation)));
  for (guint i = 0; i < untimed->calls->len; i++) {
    const WplCudaCall *call = &g_array_index(untimed->calls, WplCudaCall, i);
    if (call->range.end < untimed->missing_since ||
        g_hash_table_contains(answered, GUINT_TO_POINTER(call->correlation)))
      continue;
    WplRecord work = {
        call->range.start,
        .correlation = call->correlation,
        .label = wpl_cuda_label_of_effect(untimed->labels, untimed->image, call->effect, call->symbol),
        .owner =
            wpl_cuda_streams_get(untimed->streams, wpl_cuda_stream_defined(untimed->image, call->stream)),
    };
    g_array_append_val(untimed->work, work);
  }
}

/* In the order in which each stream ran them. */
static int compare_work(gconstpointer a, gconstpointer b) {
  const WplRecord *first = a;
  const WplRecord *second = b;
  return WPL_COMPARE(first->owner, second->owner)
             ?: WPL_COMPARE(first->correlation, second->correlation)
                    ?: WPL_COMPARE(first->end == 0, second->end == 0) ?: WPL_COMPARE(first->end, second->end);
}

static void add_at_launch(WplImage *image, WplRecord work, WplCudaUntimedSummary *summary) {
  work.end = work.start;
  work.label = wpl_label_with_flags(image->writer, work.label, WPL_LABEL_UNTIMED);
  wpl_image_add(image, &work);
  wpl_untimed_count(&summary->work, &work);
}

/* A stretch is named after its first work, which is the one that hangs if any does. */
static void add_stream(WplImage *image, const WplRecord *work, guint count, WplCudaUntimedSummary *summary) {
  int64_t free_since = 0;
  const WplRecord *first = NULL;
  for (guint i = 0; i <= count; i++) {
    if (i < count && work[i].end == 0 && work[i].start == 0) {
      wpl_image_add(image, &work[i]); /* not even its launch is known, so it is counted as dropped */
    } else if (i < count && work[i].end == 0) {
      add_at_launch(image, work[i], summary);
      first = first ?: &work[i];
    } else {
      if (first != NULL) {
        const WplLabel *label = wpl_writer_get(image->writer, WPL_TABLE_LABELS, first->label);
        wpl_cuda_untimed_cover(
            image, first->owner, label->name,
            (WplRange){MAX(first->start, free_since), i < count ? work[i].start : wpl_image_end_time(image)});
        summary->is_cupti_fault |= i < count;
      }
      first = NULL;
      free_since = i < count ? MAX(free_since, work[i].end) : 0;
    }
  }
}

void wpl_cuda_untimed_end(WplCudaUntimed *untimed, WplCudaUntimedSummary *summary) {
  match_with_calls(untimed);
  g_array_sort(untimed->work, compare_work);
  const WplRecord *work = (const WplRecord *)untimed->work->data;
  for (guint first = 0, end = 0; first < untimed->work->len; first = end) {
    while (end < untimed->work->len && work[end].owner == work[first].owner)
      end++;
    add_stream(untimed->image, work + first, end - first, summary);
  }
  const WplId *streams = wpl_cuda_streams_firsts(untimed->streams);
  for (int device = 0; untimed->lost_at > 0 && device < WPL_SPOOL_MAX_DEVICES; device++)
    if (streams[device] != 0)
      wpl_cuda_untimed_cover(untimed->image, streams[device], "Not traced",
                             (WplRange){untimed->lost_at, wpl_image_end_time(untimed->image)});
  if (untimed->device_graphs_at > 0)
    wpl_cuda_untimed_cover(untimed->image, untimed->device_graphs_stream, "Not traced",
                           (WplRange){untimed->device_graphs_at, wpl_image_end_time(untimed->image)});
  g_array_unref(untimed->calls);
  g_array_unref(untimed->work);
  g_free(untimed);
}

void wpl_cuda_untimed_warn(WplWriter *writer, const WplCudaUntimedSummary *summary, uint32_t cupti_version) {
  wpl_untimed_warn(&summary->work, writer);
  if (summary->is_cupti_fault && cupti_version >= CUPTI_12_6 && cupti_version < CUPTI_13_1)
    wpl_writer_warn(writer,
                    _("The CUPTI of CUDA 12.6 to 13.0 is known to lose the times of kernels. Install that of "
                      "CUDA 13.1 or later, and set %s to the path of its library."),
                    WPL_CUPTI_VARIABLE);
}
