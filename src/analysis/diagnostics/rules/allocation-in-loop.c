#include "analysis/diagnostics/rule.h"

static gboolean belongs(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  return activity->key.work == 0 && !activity->claimed &&
         wpl_label(diagnosis, activity->key.call)->kind == WPL_KIND_CALL_ALLOCATION;
}

static WplFinding *report(WplDiagnosis *diagnosis, const WplCause *cause, gboolean about_loop) {
  WplFinding *finding = wpl_cause_report(diagnosis, cause, cause->removing, about_loop);
  wpl_cause_claim(cause);
  wpl_finding_explain(finding,
                      _("Getting memory from the driver is slow, and freeing it waits for all work on the "
                        "GPU. The costliest call here is %s."),
                      wpl_label(diagnosis, cause->lead->key.call)->name);
  wpl_finding_suggest(finding, _("Allocate once and use the buffers again."));
  if ((wpl_label(diagnosis, cause->lead->key.call)->flags & WPL_LABEL_ASYNC) != 0)
    wpl_finding_suggest(finding,
                        _("Or raise cudaMemPoolAttrReleaseThreshold, so that the pool keeps its memory."));
  else
    wpl_finding_suggest(finding, _("If their sizes vary, take them from a pool with cudaMallocAsync."));
  return finding;
}

/* Many allocations in a row only set a program up. In a loop, memory is given back and taken again. */
static void judge_loop(WplDiagnosis *diagnosis, const WplCause *cause) {
  int64_t rounds = 1;
  for (guint i = 0; i < cause->members->len; i++) {
    const WplActivity *member = cause->members->pdata[i];
    rounds += member->reallocations;
    if (member->key.loop != 0)
      rounds = MAX(rounds, member->turns + 1);
  }
  if (!wpl_is_repeated(cause->lead, rounds))
    return;
  WplFinding *finding = report(diagnosis, cause, TRUE);
  WplQuantity count = wpl_format_count(cause->cost.count), time = wpl_format_time(cause->removing);
  finding->message =
      cause->lead->key.loop != 0
          ? g_strdup_printf(_("%s makes %s calls to allocate and free memory, which hold the run up for %s."),
                            finding->subject, count.text, time.text)
          : g_strdup_printf(_("%s repeated calls to allocate and free memory hold the run up for %s."),
                            count.text, time.text);
}

static void judge_run(WplDiagnosis *diagnosis, const WplCause *all) {
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  WplCause cause = {.members = members};
  for (guint i = 0; i < all->members->len; i++) {
    WplActivity *member = all->members->pdata[i];
    const WplActivity *again = wpl_in_neighbour_run(diagnosis, member);
    if (again != NULL && 2 * again->all.count >= member->all.count)
      wpl_cause_add(&cause, member);
  }
  if (cause.lead == NULL)
    return;
  WplFinding *finding = report(diagnosis, &cause, FALSE);
  finding->message =
      g_strdup_printf(ngettext("Like the run next to it, this one makes %s call to allocate or free memory, "
                               "which holds it up for %s.",
                               "Like the run next to it, this one makes %s calls to allocate and free "
                               "memory, which hold it up for %s.",
                               cause.cost.count),
                      wpl_format_count(cause.cost.count).text, wpl_format_time(cause.removing).text);
}

static void check(WplDiagnosis *diagnosis) {
  wpl_judge_causes(diagnosis, WPL_MERGE_BY_LOOP, belongs, judge_loop);
  wpl_judge_causes(diagnosis, WPL_MERGE_ALL, belongs, judge_run);
}

const WplRule wpl_rule_allocation_in_loop = {"allocation-in-loop", N_("Memory is allocated again and again"),
                                             check};
