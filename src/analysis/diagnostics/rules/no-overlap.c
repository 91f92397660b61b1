#include "analysis/diagnostics/copies.h"

#define LEAST_TURNS 2
/* Copies that would also have to be rewritten are worth overlapping only with kernels of comparable length.
 */
#define MOST_IMBALANCE 5

static const WplAdvice advice = {
    .cpp = N_("If the pieces of work are independent, deal them out to three or more streams."),
    .pytorch = N_("If the pieces of work are independent, copy the next one on a second torch.cuda.Stream "
                  "while this one is computed."),
    .cupy = N_("If the pieces of work are independent, deal them out to three or more cp.cuda.Stream."),
};

static const WplAdvice for_blocking = {
    .cpp = N_("Copies overlap only when made with cudaMemcpyAsync, from or to pinned memory."),
    .python = N_("Copies overlap only when they are asynchronous, from or to pinned memory."),
    .pytorch = N_("Copies overlap only with non_blocking=True, from or to pinned memory."),
};

static gboolean is_kernel(const WplEvidence *evidence, const WplActivity *activity) {
  return wpl_label(evidence, activity->key.work)->kind == WPL_KIND_KERNEL;
}

/* A loop of copies that are not even streamed is copy-in-loop's. */
static gboolean belongs(const WplEvidence *evidence, const WplActivity *activity) {
  return is_kernel(evidence, activity) ||
         (wpl_is_host_copy(evidence, activity) && wpl_is_large_copy(evidence, activity) &&
          activity->turns >= LEAST_TURNS &&
          (wpl_is_streamed(evidence, activity) || !wpl_is_repeated(activity, activity->cost.count)));
}

/* FALSE if there are no copies, or they are spread over streams already. */
static gboolean add_copies(const WplEvidence *evidence, const WplCause *cause, WplCause *copies,
                           gboolean *streamed) {
  for (guint i = 0; i < cause->members->len; i++) {
    const WplActivity *member = wpl_cause_member(cause, i);
    if (is_kernel(evidence, member))
      continue;
    if (member->several_streams || wpl_feeds_cpu_work(evidence, member) ||
        (copies->members->len > 0 && member->stream != wpl_cause_member(copies, 0)->stream))
      return FALSE;
    wpl_cause_add(copies, member);
    *streamed &= wpl_is_streamed(evidence, member);
  }
  return copies->members->len > 0;
}

/* A wait after each piece goes, but not one after the last piece only. */
static gboolean waits_for_each(const WplActivity *copies) {
  guint n_waits = 0;
  for (guint i = 0; i < copies->occurrences->len; i++)
    n_waits += wpl_activity_occurrence(copies, i)->next_wait != 0;
  return 2 * n_waits > copies->occurrences->len;
}

/* Uploads no longer wait for the kernels before them, nor kernels for the downloads. The engines keep their
 * order. */
static WplEdit *pipeline_of(const WplEvidence *evidence, const WplCause *copies) {
  WplEdit *edit = wpl_edit_new();
  for (guint i = 0; i < copies->members->len; i++) {
    const WplActivity *member = wpl_cause_member(copies, i);
    const WplLabel *label = wpl_label(evidence, member->key.work);
    WplEditFlags flags =
        WPL_EDIT_NO_DELAY | (label->direction == WPL_COPY_HOST_TO_DEVICE ? WPL_EDIT_EARLY : WPL_EDIT_ASIDE);
    gboolean removes_next_wait = waits_for_each(member);
    for (guint k = 0; k < member->occurrences->len; k++) {
      const WplOccurrence *copy = wpl_activity_occurrence(member, k);
      if (wpl_is_pageable(label))
        wpl_edit_pin(edit, evidence, copy->work, flags);
      else
        wpl_edit_change(edit, copy->work, 1, flags);
      wpl_edit_change(edit, copy->wait, 0, WPL_EDIT_NO_WAIT);
      if (removes_next_wait)
        wpl_edit_change(edit, copy->next_wait, 0, WPL_EDIT_NO_WAIT);
    }
  }
  return edit;
}

static void judge(const WplEvidence *evidence, const WplCause *cause, GPtrArray *drafts) {
  g_auto(WplCause) copies = wpl_cause_new();
  gboolean streamed = TRUE;
  if (!add_copies(evidence, cause, &copies, &streamed))
    return;
  double kernels = 0;
  for (guint i = 0; i < cause->members->len; i++) {
    const WplActivity *member = wpl_cause_member(cause, i);
    if (is_kernel(evidence, member) && member->stream == wpl_cause_member(&copies, 0)->stream)
      kernels += member->cost.duration;
  }
  double shorter = MIN(kernels, copies.cost.duration), longer = MAX(kernels, copies.cost.duration);
  if (shorter == 0 || (!streamed && longer / MOST_IMBALANCE > shorter))
    return;

  WplFindingDraft *draft = wpl_finding_of_cause(evidence, &copies, TRUE, drafts);
  wpl_finding_set_fix(draft, evidence, pipeline_of(evidence, &copies));
  draft->specificity = streamed ? 20 : 0;
  draft->finding.message =
      g_strdup_printf(_("%s of copies and %s of kernels take turns on one stream."),
                      wpl_format_mean_time(copies.cost.duration).text, wpl_format_mean_time(kernels).text);
  wpl_finding_explain(draft,
                      _("A stream does one thing at a time, though the GPU could copy and compute at once. "
                        "The copies move %s."),
                      wpl_format_bytes(wpl_round(copies.cost.bytes)).text);
  wpl_cause_explain_lines(evidence, &copies, draft);
  wpl_finding_advise(draft, evidence, &advice);
  if (!streamed)
    wpl_finding_advise(draft, evidence, &for_blocking);
}

static void check(const WplEvidence *evidence, GPtrArray *drafts) {
  wpl_judge_causes(evidence, drafts, WPL_GROUP_BY_LOOP, belongs, judge);
}

const WplRule wpl_rule_no_overlap = {"no-overlap", N_("Copies and kernels do not overlap"), check,
                                     .specificity = 40, .needs_all_work = TRUE};
