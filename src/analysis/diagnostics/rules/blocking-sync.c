#include "analysis/diagnostics/rule.h"

static gboolean belongs(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  return !activity->claimed && activity->all.drains > 0 && activity->turns > 0 &&
         wpl_label(diagnosis, activity->key.call)->kind != WPL_KIND_CALL_ALLOCATION;
}

static void judge(WplDiagnosis *diagnosis, const WplCause *cause) {
  if (!wpl_is_repeated(cause->lead, cause->cost.drains))
    return;
  /* A copy or memset would still have to be made, and so keeps its own time. */
  WplCost stalls = cause->cost;
  stalls.exposed = 0;
  stalls.after = stalls.restart;
  int64_t saving = wpl_cost_of_removing(&stalls);
  WplFinding *finding = wpl_cause_report(diagnosis, cause, saving, TRUE);
  wpl_cause_claim(cause);

  const char *call = wpl_label(diagnosis, cause->lead->key.call)->name;
  finding->message =
      g_strdup_printf(_("Waiting in %s lets the GPU run out of work %s times, and leaves it idle for %s."),
                      call, wpl_format_count(stalls.drains).text, wpl_format_time(saving).text);
  wpl_finding_explain(finding,
                      _("While the CPU waits it cannot queue the next kernel, so each wait is followed by a "
                        "pause of about %s."),
                      wpl_format_time(saving / stalls.drains).text);
  if (cause->lead->key.work != 0)
    wpl_finding_suggest(
        finding,
        _("Use an asynchronous call with pinned memory, and wait only where the CPU needs the result."));
  else
    wpl_finding_suggest(finding, _("Wait only where the CPU needs a result: work on one stream runs in order "
                                   "by itself. To order two streams, use cudaStreamWaitEvent."));
}

static void check(WplDiagnosis *diagnosis) {
  wpl_judge_causes(diagnosis, WPL_MERGE_BY_LOOP, belongs, judge);
}

const WplRule wpl_rule_blocking_sync = {"blocking-sync", N_("Waiting drains the GPU's queue"), check};
