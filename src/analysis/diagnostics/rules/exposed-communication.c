#include "analysis/diagnostics/rule.h"
#include "analysis/graph/cover.h"
#include "analysis/ranks/collective-totals.h"

/* With this share of the run it is worth knowing, even while something else bounds the run. */
#define LARGE_SHARE 0.15
/* What smaller messages can save where there is no compute to hide them behind. */
#define SMALLER_SHARE 0.5

typedef struct {
  GArray *computing; /* WplRange */
  WplCover *cover;
  double compute, exposed;
  gboolean communicates;
} Rank;

/* Of the mean rank that communicates. */
typedef struct {
  double compute, exposed, unmatched;
  double *shares; /* by task: the part of its transfer that is exposed */
  WplTaskId shown;
} Exposure;

static gboolean communicates(const WplEvidence *evidence, const WplTask *task) {
  return task->type == WPL_TASK_WORK &&
         (wpl_label(evidence, task->label)->flags & WPL_LABEL_COMMUNICATION) != 0;
}

static void find_computing(const WplEvidence *evidence, const WplRanks *ranks, Rank *all) {
  for (guint i = 0; i < ranks->count; i++)
    all[i].computing = g_array_new(FALSE, FALSE, sizeof(WplRange));
  for (WplTaskId id = 1; id < wpl_graph_tasks(evidence->graph)->n_tasks; id++) {
    const WplTask *task = &evidence->tasks[id];
    WplKind kind = wpl_label(evidence, task->label)->kind;
    if (task->type != WPL_TASK_WORK || (kind != WPL_KIND_KERNEL && kind != WPL_KIND_GRAPH) ||
        communicates(evidence, task))
      continue;
    Rank *rank = &all[ranks->by_stream[task->owner]];
    g_array_append_vals(rank->computing, &(WplRange){task->start, task->end}, 1);
    if ((task->flags & WPL_TASK_EARLIER) == 0)
      rank->compute += wpl_measures_own_time(evidence->measures, id);
  }
  for (guint i = 0; i < ranks->count; i++)
    all[i].cover = wpl_cover_new(all[i].computing);
}

static Exposure measure(const WplEvidence *evidence, double *shares) {
  g_autoptr(WplRanks) ranks = wpl_ranks_new(evidence->session);
  g_autofree Rank *all = g_new0(Rank, ranks->count + 1);
  find_computing(evidence, ranks, all);
  Exposure exposure = {.shares = shares};
  for (WplTaskId id = 1; id < wpl_graph_tasks(evidence->graph)->n_tasks; id++) {
    const WplTask *task = &evidence->tasks[id];
    if (!communicates(evidence, task) || (task->flags & WPL_TASK_EARLIER) != 0)
      continue;
    Rank *rank = &all[ranks->by_stream[task->owner]];
    const WplSharedWork *work = wpl_sharing_of(wpl_graph_sharing(evidence->graph), id);
    WplRange transfer = {work != NULL ? work->last_start : task->start, task->end};
    int64_t exposed = wpl_range_duration(transfer) - wpl_cover_overlap(rank->cover, transfer);
    double time = (double)exposed * wpl_measures_weight(evidence->measures, id);
    shares[id] = wpl_share(exposed, wpl_range_duration(transfer));
    rank->communicates = TRUE;
    rank->exposed += time;
    exposure.unmatched += work == NULL ? time : 0;
    gboolean is_mostly_exposed = 2 * shares[id] > 1 && (work == NULL || task->start == work->last_start);
    if ((exposure.shown == 0 && exposed > 0) ||
        (is_mostly_exposed && wpl_measures_shows_better(evidence->measures, id, exposure.shown)))
      exposure.shown = id;
  }
  guint count = 0;
  for (guint i = 0; i < ranks->count; i++) {
    count += all[i].communicates;
    exposure.compute += all[i].communicates ? all[i].compute : 0;
    exposure.exposed += all[i].exposed;
    wpl_cover_free(all[i].cover);
    g_array_unref(all[i].computing);
  }
  exposure.compute /= MAX(count, 1);
  exposure.exposed /= MAX(count, 1);
  exposure.unmatched /= MAX(count, 1);
  return exposure;
}

static WplEdit *removal(const WplEvidence *evidence, const Exposure *exposure, double removed) {
  WplEdit *edit = wpl_edit_new();
  for (WplTaskId id = 1; id < wpl_graph_tasks(evidence->graph)->n_tasks; id++)
    if (exposure->shares[id] > 0)
      wpl_edit_change(edit, id, 1 - removed * exposure->shares[id], 0);
  return edit;
}

/* Where the graph is a sample, only the stretch of the task that is shown is read. */
static void explain_largest(const WplEvidence *evidence, WplFindingDraft *draft) {
  guint index = 0;
  while (wpl_graph_stretch(evidence->graph, index)->last_task < draft->task)
    index++;
  WplRange range = wpl_graph_is_sampled(evidence->graph)
                       ? wpl_graph_stretch(evidence->graph, index)->focus.range
                       : evidence->focus->range;
  g_autoptr(WplCollectives) collectives =
      wpl_collectives_new(evidence->session, range, evidence->cancellable);
  g_autoptr(GArray) totals = wpl_collective_totals(collectives);
  const WplCollectiveTotal *largest = NULL;
  for (guint i = 0; i < totals->len; i++) {
    const WplCollectiveTotal *total = &g_array_index(totals, WplCollectiveTotal, i);
    largest = largest == NULL || total->transfer > largest->transfer ? total : largest;
  }
  if (largest != NULL && wpl_bus_bandwidth(largest) > 0)
    wpl_finding_explain(draft, _("The longest transfers are those of %s with %s, at a bus bandwidth of %s."),
                        largest->message.operation, wpl_format_bytes(largest->message.bytes).text,
                        wpl_format_bus_bandwidth(largest).text);
}

static void check(const WplEvidence *evidence, GPtrArray *drafts) {
  static const WplAdvice advice = {
      .cpp = N_("Start each collective on a stream of its own as soon as its data is ready, and compute "
                "meanwhile. Send fewer bytes, or send them less often."),
      .pytorch = N_("Compute while the ranks communicate: use async_op=True, smaller buckets in "
                    "DistributedDataParallel, or prefetching in FSDP. Send less with bf16 gradients, or less "
                    "often with no_sync() and gradient accumulation."),
  };
  g_autoptr(WplLabelSet) labels = wpl_communication_labels(evidence->session);
  if (labels == NULL)
    return;
  g_autofree double *shares = g_new0(double, wpl_graph_tasks(evidence->graph)->n_tasks);
  Exposure exposure = measure(evidence, shares);
  if (exposure.shown == 0 || exposure.exposed <= 0)
    return;
  g_autofree char *name = wpl_label_short_name(evidence, evidence->tasks[exposure.shown].label);
  WplFindingDraft *draft = wpl_finding_add(drafts, evidence, name, exposure.shown);
  double hidable = MIN(1, exposure.compute / exposure.exposed);
  wpl_finding_set_fix(draft, evidence, removal(evidence, &exposure, MAX(hidable, SMALLER_SHARE)));
  g_autoptr(WplEdit) least = removal(evidence, &exposure, MIN(hidable, SMALLER_SHARE));
  wpl_finding_set_least_fix(draft, evidence, least);
  draft->finding.message = g_strdup_printf(
      _("A GPU spends %s (%s of the run) in transfers between GPUs while it computes nothing."),
      wpl_format_mean_time(exposure.exposed).text, wpl_format_share(evidence, exposure.exposed).text);
  explain_largest(evidence, draft);
  if (2 * exposure.unmatched > exposure.exposed)
    wpl_finding_explain(draft,
                        _("The trace lacks the other ranks' parts of most of these collectives, so this "
                          "time includes waiting for those ranks."));
  if (exposure.compute > 0)
    wpl_finding_explain(draft,
                        _("The saving is for halving these transfers, or for hiding as much of them as "
                          "the GPU's %s of compute can."),
                        wpl_format_mean_time(exposure.compute).text);
  else
    wpl_finding_explain(draft, _("The saving is for halving these transfers."));
  if (exposure.exposed >= LARGE_SHARE * (double)evidence->basis &&
      wpl_share(draft->worth, evidence->basis) < draft->major_share) {
    draft->worth = wpl_round(exposure.exposed);
    if (wpl_path_bound(evidence->path) == WPL_BOUND_COMMUNICATION)
      wpl_finding_explain(draft,
                          _("It is small because another rank's waiting in a collective bounds this run."));
    else
      wpl_finding_explain(draft, _("It is small because something else bounds this run for now."));
  }
  wpl_finding_advise(draft, evidence, &advice);
}

const WplRule wpl_rule_exposed_communication = {
    "exposed-communication", N_("No compute hides the communication"), check, .needs_all_work = TRUE};
