#include "analysis/diagnostics/slow-steps.h"

/* What has this share of the slowest step's excess is its cause. */
#define CAUSE_SHARE 0.2
/* Slow steps with no cause in the program are mostly a busy machine. */
#define UNEXPLAINED_MAJOR_SHARE 0.2

static WplPath *path_of_typical_step(const WplEvidence *evidence) {
  if (!wpl_graph_is_of_mean_run(evidence->graph))
    return wpl_path_ref(evidence->path);
  WplFocus alone = wpl_runs_focus(evidence->runs, evidence->focus->run);
  g_autoptr(WplGraph) graph = wpl_graph_new(evidence->runs, &alone, NULL);
  return wpl_path_new(graph);
}

/* The call or GPU work that is on the slow step's path for longest beyond its time in the typical one. */
static const WplPathItem *grown_item(const WplEvidence *evidence, const WplSlowSteps *slow, int64_t *growth) {
  g_autoptr(WplPath) usual = path_of_typical_step(evidence);
  guint count;
  const WplPathItem *items = wpl_path_items(slow->evidence->path, &count), *grown = NULL;
  *growth = (int64_t)(CAUSE_SHARE * (double)slow->excess);
  for (guint i = 0; i < count; i++) {
    const WplLabel *label = wpl_label(evidence, items[i].label);
    int64_t more = items[i].total - wpl_path_time_of(usual, label->kind, label->name);
    /* A wait that ends long after its work is the machine's doing. */
    if (items[i].label != 0 && label->kind != WPL_KIND_CALL_WAIT && more > *growth) {
      *growth = more;
      grown = &items[i];
    }
  }
  return grown;
}

static WplTaskId longest_task_of(const WplEvidence *evidence, WplId label) {
  WplTaskId longest = 0;
  for (WplTaskId id = 1; id < wpl_graph_tasks(evidence->graph)->n_tasks; id++) {
    if (evidence->tasks[id].label == label && wpl_measures_shows_better(evidence->measures, id, longest))
      longest = id;
  }
  return longest;
}

static void report_cpu_work(const WplEvidence *evidence, const WplSlowSteps *slow, GPtrArray *drafts) {
  const WplCpuWork *work = slow->cpu_work;
  g_autofree char *name = wpl_cpu_work_name(slow->evidence, work);
  WplFindingDraft *draft =
      wpl_finding_of_slow_steps(evidence, slow, name != NULL ? name : _("CPU code"), 0, drafts);
  wpl_finding_explain(draft, _("It spends %s in %s."), wpl_format_mean_time(work->on_path).text,
                      draft->finding.subject);
  if (wpl_use_explanation(work->use) != NULL)
    wpl_finding_explain(draft, "%s", wpl_use_explanation(work->use));
  if (work->use == WPL_USE_GARBAGE_COLLECTION)
    wpl_finding_suggest(draft, _("Call gc.freeze() after the set-up, or gc.disable() and then gc.collect() "
                                 "only every so many steps."));
  else
    wpl_finding_suggest(draft, _("Do this less often, or on another thread while the GPU works."));
}

static void check(const WplEvidence *evidence, GPtrArray *drafts) {
  g_auto(WplSlowSteps) slow = wpl_slow_steps_of(evidence);
  /* Compiling and input have rules of their own. */
  if (slow.count == 0 || (slow.cpu_work != NULL &&
                          (slow.cpu_work->use == WPL_USE_COMPILING || slow.cpu_work->use == WPL_USE_INPUT)))
    return;
  if (slow.cpu_work != NULL) {
    report_cpu_work(evidence, &slow, drafts);
    return;
  }
  int64_t growth;
  const WplPathItem *item = grown_item(evidence, &slow, &growth);
  g_autofree char *name = item != NULL ? wpl_path_item_name(item) : g_strdup(_("Slow steps"));
  WplFindingDraft *draft = wpl_finding_of_slow_steps(
      evidence, &slow, name, item != NULL ? longest_task_of(slow.evidence, item->label) : 0, drafts);
  if (item != NULL)
    wpl_finding_explain(draft, _("%s takes %s longer in it than in a typical step."), name,
                        wpl_format_time(growth).text);
  else
    wpl_finding_explain(draft, _("No single kernel, call or function accounts for the difference."));
  draft->ranks_last = item == NULL;
  if (item == NULL)
    draft->major_share = UNEXPLAINED_MAJOR_SHARE;
  if (item != NULL && wpl_label(evidence, item->label)->kind == WPL_KIND_CALL_ALLOCATION)
    wpl_finding_suggest(draft, _("Allocate once and use the buffers again."));
  else
    wpl_finding_suggest(draft, _("Look at that step with --run %u."), slow.slowest);
}

const WplRule wpl_rule_slow_step = {"slow-step", N_("Some steps are far slower than the rest"), check};
