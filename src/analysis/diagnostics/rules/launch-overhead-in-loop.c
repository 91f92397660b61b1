#include "analysis/diagnostics/rule.h"

/* A launch call that takes longer is waiting for room in the queue, or loading code. */
#define MOST_LAUNCH_NS 25000

static gboolean belongs(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  const WplLabel *label = wpl_label(diagnosis, activity->key.work);
  return label->kind == WPL_KIND_KERNEL && (label->flags & WPL_LABEL_GRAPH_NODE) == 0 &&
         activity->quickest_call != INT64_MAX &&
         g_strrstr(wpl_label(diagnosis, activity->key.call)->name, "Graph") == NULL;
}

static int64_t launch_time(const WplActivity *activity) {
  return MIN(MIN(activity->all.call_time / activity->all.count, MOST_LAUNCH_NS), 2 * activity->quickest_call);
}

static void judge(WplDiagnosis *diagnosis, const WplCause *cause) {
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  WplCause brief = {.members = members};
  int64_t launching = 0;
  gboolean repeated = FALSE;
  for (guint i = 0; i < cause->members->len; i++) {
    WplActivity *member = cause->members->pdata[i];
    if (member->all.duration / member->all.count >= launch_time(member))
      continue;
    wpl_cause_add(&brief, member);
    launching += launch_time(member) * member->all.count;
    repeated |= wpl_is_repeated(member, member->all.count);
  }
  if (!repeated)
    return;

  /* A graph ends the pauses before all the loop's kernels. Fusing also saves the brief ones' own time. */
  WplFinding *finding = wpl_cause_report(diagnosis, &brief, cause->cost.idle + brief.cost.exposed, TRUE);
  wpl_cause_claim(&brief);
  for (guint i = 0; i < cause->members->len; i++)
    ((WplActivity *)cause->members->pdata[i])->reported = TRUE;

  int64_t count = brief.cost.count;
  finding->message = g_strdup_printf(
      _("%s kernels run for %s on average, but take %s each to launch."), wpl_format_count(count).text,
      wpl_format_time(brief.cost.duration / count).text, wpl_format_time(launching / count).text);
  g_autofree char *kernel = wpl_label_short_name(diagnosis, brief.lead->key.work);
  wpl_finding_explain(
      finding,
      _("The GPU waits for launches for %s, %s of the run. The costliest of the short kernels is %s."),
      wpl_format_time(cause->cost.idle).text, wpl_format_share(diagnosis, cause->cost.idle).text, kernel);
  wpl_finding_suggest(finding, _("Move the loop into the kernel, or fuse the kernels. If they must stay "
                                 "apart, capture them in a CUDA graph and launch that."));
}

static void check(WplDiagnosis *diagnosis) {
  wpl_judge_causes(diagnosis, WPL_MERGE_BY_LOOP, belongs, judge);
}

const WplRule wpl_rule_launch_overhead_in_loop = {"launch-overhead-in-loop",
                                                  N_("Kernels take longer to launch than to run"), check};
