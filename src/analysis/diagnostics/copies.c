#include "analysis/diagnostics/copies.h"

#include <string.h>

gboolean wpl_is_host_copy(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  const WplLabel *label = wpl_label(diagnosis, activity->key.work);
  return label->kind == WPL_KIND_COPY &&
         (label->direction == WPL_COPY_HOST_TO_DEVICE || label->direction == WPL_COPY_DEVICE_TO_HOST);
}

gboolean wpl_is_large_copy(const WplActivity *activity) {
  return activity->longest.value >= WPL_LARGE_COPY_BYTES;
}

gboolean wpl_is_pageable(const WplLabel *copy) {
  return copy->from_memory == WPL_MEMORY_PAGEABLE || copy->to_memory == WPL_MEMORY_PAGEABLE;
}

gboolean wpl_is_streamed(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  const WplLabel *copy = wpl_label(diagnosis, activity->key.work);
  uint32_t flags = copy->flags | wpl_label(diagnosis, activity->key.call)->flags;
  return wpl_is_large_copy(activity) && !wpl_is_pageable(copy) &&
         (flags & (WPL_LABEL_ASYNC | WPL_LABEL_GRAPH_NODE)) != 0;
}

/* No trace says how its device is attached, so this is the fastest link that devices of its generation have.
 */
static double link_bytes_per_ns(const WplDevice *device) {
  if (strstr(device->name, "GH200") != NULL || strstr(device->name, "GB200") != NULL)
    return 450; /* NVLink-C2C */
  if (device->compute_major == 0 || device->compute_major >= 9)
    return 63; /* PCIe 5, 16 lanes */
  return device->compute_major == 8 ? 31.5 : 15.75;
}

int64_t wpl_least_transfer_time(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  WplId device = wpl_session_stream(diagnosis->session, activity->stream)->device;
  double time = activity->all.bytes / link_bytes_per_ns(wpl_session_device(diagnosis->session, device));
  return MIN((int64_t)time, activity->all.duration);
}

static const WplCost *at_edge(const WplActivity *activity, WplCopyDirection direction) {
  return direction == WPL_COPY_HOST_TO_DEVICE ? &activity->opening : &activity->closing;
}

static gboolean is_in_every_run(WplDiagnosis *diagnosis, const WplActivity *activity,
                                WplCopyDirection direction) {
  if (activity->claimed || wpl_label(diagnosis, activity->key.work)->direction != direction ||
      at_edge(activity, direction)->count == 0 || !wpl_is_large_copy(activity))
    return FALSE;
  const WplActivity *again = wpl_in_neighbour_run(diagnosis, activity);
  return again != NULL && 2 * at_edge(again, direction)->count >= at_edge(activity, direction)->count;
}

WplFinding *wpl_report_copies_of_every_run(WplDiagnosis *diagnosis, WplCopyDirection direction,
                                           WplCost *cost) {
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  const WplActivity *largest = NULL;
  *cost = (WplCost){0};
  for (guint i = 0; i < diagnosis->evidence->activities->len; i++) {
    WplActivity *activity = diagnosis->evidence->activities->pdata[i];
    if (!is_in_every_run(diagnosis, activity, direction))
      continue;
    g_ptr_array_add(members, activity);
    wpl_cost_add(cost, at_edge(activity, direction));
    if (largest == NULL || at_edge(activity, direction)->bytes > at_edge(largest, direction)->bytes)
      largest = activity;
  }
  if (largest == NULL)
    return NULL;

  gboolean opens = direction == WPL_COPY_HOST_TO_DEVICE;
  WplFinding *finding = wpl_finding_add(diagnosis, wpl_label(diagnosis, largest->key.work)->name,
                                        wpl_cost_of_removing(cost), opens ? &largest->first : &largest->last);
  for (guint i = 0; i < members->len; i++) {
    WplActivity *member = members->pdata[i];
    member->reported = TRUE;
    wpl_finding_flag(diagnosis, finding, member->key.work, opens ? member->opened_in : member->closed_in);
  }
  return finding;
}
