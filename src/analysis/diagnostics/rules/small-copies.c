#include "analysis/diagnostics/copies.h"

#define LEAST_COPIES 10

/* Copies with a kernel between them cannot be joined: those are copy-in-loop's. */
static gboolean belongs(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  return wpl_label(diagnosis, activity->key.work)->kind == WPL_KIND_COPY && activity->all.bytes > 0 &&
         !wpl_is_large_copy(activity) && 2 * (activity->turns + 1) <= activity->all.count;
}

static void judge(WplDiagnosis *diagnosis, const WplCause *cause) {
  const WplCost *cost = &cause->cost;
  if (cost->count < LEAST_COPIES)
    return;
  int64_t joined = 0;
  for (guint i = 0; i < cause->members->len; i++) {
    const WplActivity *member = cause->members->pdata[i];
    joined += wpl_is_host_copy(diagnosis, member) ? wpl_least_transfer_time(diagnosis, member) : 0;
  }
  WplFinding *finding = wpl_cause_report(diagnosis, cause, MAX(0, cause->removing - joined), TRUE);
  wpl_cause_claim(cause);
  finding->message = g_strdup_printf(
      _("%s copies of %s on average hold the run up for %s."), wpl_format_count(cost->count).text,
      wpl_format_bytes(cost->bytes / cost->count).text, wpl_format_time(cause->removing).text);
  wpl_finding_explain(finding, _("Each copy has a fixed cost of microseconds, so these move %s at only %s."),
                      wpl_format_bytes(cost->bytes).text,
                      wpl_format_throughput(cost->bytes, MAX(cause->removing, cost->duration)).text);
  wpl_finding_suggest(
      finding, _("Pack the data into one buffer and copy that. For the rows of a matrix, use cudaMemcpy2D."));
}

static void check(WplDiagnosis *diagnosis) {
  wpl_judge_causes(diagnosis, WPL_MERGE_BY_LOOP, belongs, judge);
}

const WplRule wpl_rule_small_copies = {"small-copies", N_("Many small copies"), check};
