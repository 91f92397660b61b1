#include "analysis/diagnostics/merge.h"

#include "analysis/summary.h"

#include <glib/gi18n.h>

/* A finding names the cause of another only if it is worth this share of it. */
#define CAUSE_SHARE 0.4
/* A knock-on effect keeps less than this share of its saving once its cause is fixed. */
#define KNOCK_ON_SHARE 0.3
#define MOST_CAUSES_TRIED 4
/* Waits matter to a finding about launching if they are worth this share of it. */
#define WAITS_SHARE 0.2
/* Two fixes that save so nearly the same are after the same time. */
#define SAME_TIME_SHARE 0.8

static int compare_drafts(gconstpointer left, gconstpointer right) {
  const WplFindingDraft *a = *(WplFindingDraft *const *)left, *b = *(WplFindingDraft *const *)right;
  return a->specificity != b->specificity ? WPL_COMPARE(b->specificity, a->specificity)
                                          : WPL_COMPARE(b->worth, a->worth);
}

/* `claims` has, for each task, the most that a more specific finding about it is worth. Code is judged by its
 * time, since scopes cut it into pieces of any length. */
static gboolean is_symptom(const WplEvidence *evidence, const WplFindingDraft *draft, const int64_t *claims) {
  double all = 0, claimed = 0;
  for (guint i = 0; i < draft->about->len; i++) {
    WplTaskId id = g_array_index(draft->about, WplTaskId, i);
    double weight =
        evidence->tasks[id].type == WPL_TASK_CODE ? (double)wpl_task_duration(&evidence->tasks[id]) : 1;
    all += weight;
    claimed += claims[id] > 0 && (double)claims[id] >= CAUSE_SHARE * (double)draft->worth ? weight : 0;
  }
  return claimed > 0 && 2 * claimed >= all;
}

static gboolean is_knock_on(const WplEvidence *evidence, const WplFindingDraft *draft,
                            WplFindingDraft *const *causes, guint n_causes) {
  for (guint i = 0, n_tried = 0; draft->is_about_launching && i < n_causes && n_tried < MOST_CAUSES_TRIED;
       i++) {
    const WplFinding *cause = &causes[i]->finding;
    if (cause->edit == NULL || (double)cause->saving < (1 - KNOCK_ON_SHARE) * (double)draft->worth)
      continue;
    n_tried++;
    g_autoptr(WplEdit) both = wpl_edit_new();
    wpl_edit_add(both, cause->edit);
    wpl_edit_add(both, draft->finding.edit);
    if ((double)(wpl_saving_of(evidence, both) - cause->saving) < KNOCK_ON_SHARE * (double)draft->worth)
      return TRUE;
  }
  return FALSE;
}

static void take_flags(WplFindingDraft *draft, const WplFindingDraft *other) {
  for (guint i = 0; i < other->flags->len; i++) {
    const WplFlag *flag = &g_array_index(other->flags, WplFlag, i);
    wpl_finding_flag(draft, flag->label, flag->starts);
  }
}

static void take_over(WplFindingDraft *draft, const WplFindingDraft *other) {
  wpl_edit_add(draft->finding.edit, other->finding.edit);
  take_flags(draft, other);
}

static void absorb(const WplEvidence *evidence, WplFindingDraft *waits, const WplFindingDraft *launching) {
  int64_t alone = waits->finding.least_saving;
  take_over(waits, launching);
  wpl_finding_set_fix(waits, evidence, waits->finding.edit);
  wpl_finding_set_least_saving(waits, alone);
  wpl_finding_explain(waits, "%s", launching->finding.message);
  if (waits->finding.least_saving < waits->finding.saving)
    wpl_finding_explain(waits,
                        _("The upper end of the saving is for a fix that does without those launches too."));
}

static WplFindingDraft *waits_beside(const WplEvidence *evidence, const GPtrArray *drafts,
                                     const WplFindingDraft *launching) {
  for (guint i = 0; i < drafts->len; i++) {
    WplFindingDraft *waits = drafts->pdata[i];
    if (waits->removes_waits && (launching->loop == 0 || waits->loop == launching->loop) &&
        (double)waits->worth >= WAITS_SHARE * (double)launching->worth &&
        wpl_share(waits->worth, evidence->basis) >= WPL_MINOR_SHARE_OF_STEP)
      return waits;
  }
  return NULL;
}

/* The top of a range is the best that can happen, so a range goes by its middle. */
static int64_t own_rank(const WplFindingDraft *draft) {
  const WplFinding *finding = &draft->finding;
  return draft->ranks_last ? 0 : finding->saving - (finding->saving - finding->least_saving) / 2;
}

static void settle_launching(const WplEvidence *evidence, GPtrArray *drafts) {
  for (guint i = drafts->len; i > 0; i--) {
    const WplFindingDraft *draft = drafts->pdata[i - 1];
    WplFindingDraft *waits =
        draft->is_about_launching && draft->loop != 0 ? waits_beside(evidence, drafts, draft) : NULL;
    if (waits != NULL) {
      absorb(evidence, waits, draft);
      g_ptr_array_remove_index(drafts, i - 1);
    }
  }
  for (guint i = 0; i < drafts->len; i++) {
    WplFindingDraft *draft = drafts->pdata[i];
    const WplFindingDraft *waits = draft->is_about_launching ? waits_beside(evidence, drafts, draft) : NULL;
    draft->rank = own_rank(draft);
    if (waits != NULL && waits->worth <= draft->worth) {
      draft->rank = MIN(draft->rank, own_rank(waits) - 1);
      draft->finding.needs_earlier_fix = TRUE;
      wpl_finding_suggest(
          draft, _("Remove the waits for the GPU first: launches cannot be put together across them."));
    }
  }
}

static void settle_last_wait(GPtrArray *drafts) {
  for (guint i = 0; i < drafts->len; i++) {
    WplFindingDraft *wait = drafts->pdata[i];
    for (guint k = 0; wait->removes_last_wait && k < drafts->len; k++) {
      const WplFindingDraft *work = drafts->pdata[k];
      if (work->removes_cpu_work && work->worth <= wait->rank &&
          (double)work->worth >= SAME_TIME_SHARE * (double)wait->worth) {
        wait->rank = own_rank(work) - 1;
        wait->finding.needs_earlier_fix = TRUE;
      }
    }
  }
}

static gboolean have_same_fix(const WplEvidence *evidence, const WplFindingDraft *one,
                              const WplFindingDraft *other) {
  const WplSite *a = wpl_session_site(evidence->session, one->finding.site),
                *b = wpl_session_site(evidence->session, other->finding.site);
  return one->finding.id == other->finding.id && one->loop != other->loop && a->line != 0 &&
         a->line == b->line && a->source == b->source && one->finding.edit != NULL &&
         other->finding.edit != NULL;
}

/* A function that is called from several loops has its fault in each. */
static void join_loops(const WplEvidence *evidence, GPtrArray *drafts) {
  for (guint i = 0; i < drafts->len; i++) {
    WplFindingDraft *first = drafts->pdata[i];
    guint n_drafts = drafts->len;
    for (guint k = drafts->len - 1; k > i; k--) {
      if (have_same_fix(evidence, first, drafts->pdata[k])) {
        take_over(first, drafts->pdata[k]);
        g_ptr_array_remove_index(drafts, k);
      }
    }
    if (drafts->len < n_drafts) {
      wpl_finding_set_fix(first, evidence, first->finding.edit);
      wpl_finding_explain(first, _("Other loops reach the same line, and the saving is for all of them."));
    }
  }
}

static gboolean holds_loop(const WplEvidence *evidence, const WplFindingDraft *function,
                           const WplFindingDraft *loop) {
  const WplSite *a = wpl_session_site(evidence->session, function->finding.site),
                *b = wpl_session_site(evidence->session, loop->finding.site);
  return function->is_whole_function && function->worth > loop->worth && a->line != 0 &&
         a->source == b->source && a->function == b->function;
}

/* A loop that is only a part of its function's time is told of in the finding about that function. */
static void join_loops_to_functions(const WplEvidence *evidence, GPtrArray *drafts) {
  for (guint i = drafts->len; i > 0; i--) {
    const WplFindingDraft *loop = drafts->pdata[i - 1];
    for (guint k = 0; loop->is_cpu_loop && k < drafts->len; k++) {
      WplFindingDraft *function = drafts->pdata[k];
      if (holds_loop(evidence, function, loop)) {
        wpl_finding_explain(function, "%s", loop->finding.message);
        take_flags(function, loop);
        g_ptr_array_remove_index(drafts, i - 1);
        break;
      }
    }
  }
}

void wpl_merge_drafts(const WplEvidence *evidence, GPtrArray *drafts) {
  g_ptr_array_sort(drafts, compare_drafts);
  g_autofree int64_t *claims = g_new0(int64_t, wpl_graph_tasks(evidence->graph)->n_tasks);
  guint n_claiming = 0;
  for (guint i = 0; i < drafts->len;) {
    WplFindingDraft *const *all = (WplFindingDraft *const *)drafts->pdata;
    for (; all[n_claiming]->specificity > all[i]->specificity; n_claiming++) {
      const WplFindingDraft *cause = all[n_claiming];
      for (guint k = 0; k < cause->about->len; k++) {
        int64_t *claim = &claims[g_array_index(cause->about, WplTaskId, k)];
        *claim = MAX(*claim, cause->worth);
      }
    }
    if (is_symptom(evidence, all[i], claims) || is_knock_on(evidence, all[i], all, n_claiming))
      g_ptr_array_remove_index(drafts, i);
    else
      i++;
  }
  join_loops(evidence, drafts);
  join_loops_to_functions(evidence, drafts);
  settle_launching(evidence, drafts);
  settle_last_wait(drafts);
}
