#include "analysis/diagnostics/copies.h"

static gboolean was_meant_to_be_async(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  return ((wpl_label(diagnosis, activity->key.work)->flags |
           wpl_label(diagnosis, activity->key.call)->flags) &
          WPL_LABEL_ASYNC) != 0;
}

/* A small upload travels with its command and does not block, but a download of any size does. */
static gboolean belongs(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  const WplLabel *copy = wpl_label(diagnosis, activity->key.work);
  if (!wpl_is_host_copy(diagnosis, activity) || !wpl_is_pageable(copy))
    return FALSE;
  return wpl_is_large_copy(activity) || (!activity->claimed && copy->direction == WPL_COPY_DEVICE_TO_HOST &&
                                         was_meant_to_be_async(diagnosis, activity));
}

static void judge(WplDiagnosis *diagnosis, const WplCause *cause) {
  int64_t time = 0, at_full_speed = 0, blocking = 0;
  gboolean any_async = FALSE;
  for (guint i = 0; i < cause->members->len; i++) {
    const WplActivity *member = cause->members->pdata[i];
    int64_t copying = member->all.idle + member->all.exposed;
    time += MAX(copying, member->all.duration);
    at_full_speed += wpl_least_transfer_time(diagnosis, member);
    if (was_meant_to_be_async(diagnosis, member)) {
      any_async = TRUE;
      blocking += wpl_cost_of_removing(&member->all) - copying;
    }
  }
  const WplCost *cost = &cause->cost;
  int64_t saving = MIN(MAX(0, time - at_full_speed), cost->idle + cost->exposed) + blocking;
  WplFinding *finding = wpl_cause_report(diagnosis, cause, saving, FALSE);
  finding->message =
      g_strdup_printf(ngettext("%s copy of %s uses pageable memory, and reaches only %s.",
                               "%s copies of %s in all use pageable memory, and reach only %s.", cost->count),
                      wpl_format_count(cost->count).text, wpl_format_bytes(cost->bytes).text,
                      wpl_format_throughput(cost->bytes, time).text);
  wpl_finding_explain(
      finding, _("The driver must move pageable memory through a pinned buffer of its own, piece by piece."));
  if (at_full_speed > 0 && at_full_speed < cost->duration)
    wpl_finding_explain(finding, _("Pinned memory could reach at most %s."),
                        wpl_format_throughput(cost->bytes, at_full_speed).text);
  if (any_async)
    wpl_finding_explain(finding, _("A copy that was asked to be asynchronous blocks the CPU all the same."));
  wpl_finding_suggest(finding, _("Allocate the host buffer once with cudaMallocHost, or pin it with "
                                 "cudaHostRegister (in PyTorch, pin_memory=True)."));
}

static void check(WplDiagnosis *diagnosis) {
  wpl_judge_causes(diagnosis, WPL_MERGE_ALL, belongs, judge);
}

const WplRule wpl_rule_pageable_copy = {"pageable-copy", N_("Copy uses pageable memory"), check};
