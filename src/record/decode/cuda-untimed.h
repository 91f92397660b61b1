/* The GPU work of one image whose times are not known. Each piece is kept at its launch, and its stream is
 * covered with WPL_KIND_UNTIMED for as long as it may have run. */
#pragma once

#include "code/untimed.h"
#include "record/decode/cuda-calls.h"
#include "record/decode/cuda-streams.h"

typedef struct WplCudaUntimed WplCudaUntimed;

/* What the image's header says bounds what is remembered: after a clean end, nothing. */
WplCudaUntimed *wpl_cuda_untimed_new(WplImage *image, WplCudaLabels *labels, WplCudaStreams *streams);
/* Every call and all work, in any order. Work without times has both at 0, and is added to the session here.
 */
void wpl_cuda_untimed_add_call(WplCudaUntimed *untimed, const WplCudaCall *call);
void wpl_cuda_untimed_add_work(WplCudaUntimed *untimed, const WplRecord *work);
/* Nothing is known of any device from `time` on. */
void wpl_cuda_untimed_add_loss(WplCudaUntimed *untimed, int64_t time);
/* From `time` on, the device may run graphs that its kernels launch, of which nothing is known. */
void wpl_cuda_untimed_add_device_graphs(WplCudaUntimed *untimed, uint32_t device, int64_t time);
/* Covers `range` of a stream, unless it is empty. */
void wpl_cuda_untimed_cover(WplImage *image, WplId stream, const char *name, WplRange range);

/* What has been found in all images so far. Starts out zeroed. */
typedef struct {
  WplUntimed work;
  gboolean is_cupti_fault; /* later work on the same stream has times */
} WplCudaUntimedSummary;

/* Frees the object. */
void wpl_cuda_untimed_end(WplCudaUntimed *untimed, WplCudaUntimedSummary *summary);
void wpl_cuda_untimed_warn(WplWriter *writer, const WplCudaUntimedSummary *summary, uint32_t cupti_version);
