#include "analysis/diagnostics/copies.h"

/* Streamed copies that other streams or kernels run beside are a pipeline, which is meant to copy in a loop.
 */
static gboolean is_pipelined(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  const WplCost *cost = &activity->all;
  return wpl_is_streamed(diagnosis, activity) &&
         (activity->several_streams || cost->exposed < cost->duration - cost->duration / 20);
}

static gboolean belongs(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  return !activity->claimed && wpl_is_host_copy(diagnosis, activity) &&
         wpl_is_repeated(activity, activity->all.count) && !is_pipelined(diagnosis, activity);
}

static void judge(WplDiagnosis *diagnosis, const WplCause *cause) {
  WplCost up = {0}, down = {0};
  for (guint i = 0; i < cause->members->len; i++) {
    const WplActivity *member = cause->members->pdata[i];
    wpl_cost_add(wpl_label(diagnosis, member->key.work)->direction == WPL_COPY_HOST_TO_DEVICE ? &up : &down,
                 &member->all);
  }
  WplFinding *finding = wpl_cause_report(diagnosis, cause, cause->removing, TRUE);
  wpl_cause_claim(cause);

  WplQuantity count = wpl_format_count(cause->cost.count), time = wpl_format_time(cause->removing);
  finding->message =
      cause->lead->key.loop != 0
          ? g_strdup_printf(_("%s makes %s copies between host and GPU, which hold the run up for %s."),
                            finding->subject, count.text, time.text)
          : g_strdup_printf(_("%s repeated copies between host and GPU hold the run up for %s."), count.text,
                            time.text);
  if (up.count > 0) {
    wpl_finding_explain(finding, _("%s copies take %s to the GPU."), wpl_format_count(up.count).text,
                        wpl_format_bytes(up.bytes).text);
    wpl_finding_suggest(
        finding,
        _("Upload the data in one go before the loop, or keep it on the GPU if it does not change."));
  }
  if (down.count > 0) {
    wpl_finding_explain(finding, _("%s copies bring %s back."), wpl_format_count(down.count).text,
                        wpl_format_bytes(down.bytes).text);
    wpl_finding_suggest(finding,
                        _("Collect the results on the GPU, and download them once, after the loop."));
  }
  if (cause->cost.drains > cause->cost.count / 2 && cause->cost.waited > 0)
    wpl_finding_explain(finding, _("The CPU waits for them, so the GPU runs out of work each time."));
  if (up.count > 0 && down.count > 0)
    wpl_finding_suggest(finding, _("If the CPU changes the data in between, do that step in a kernel."));
  if (wpl_is_large_copy(cause->lead) && cause->lead->turns > 0)
    wpl_finding_suggest(finding, _("If each iteration has data of its own, overlap its copies with the "
                                   "kernels: use cudaMemcpyAsync, pinned memory and several streams."));
}

static void check(WplDiagnosis *diagnosis) {
  wpl_judge_causes(diagnosis, WPL_MERGE_BY_LOOP, belongs, judge);
}

const WplRule wpl_rule_copy_in_loop = {"copy-in-loop", N_("Repeated copies in a loop"), check};
