#include "analysis/diagnostics/rule.h"
#include "code/names.h"

#define MOST_WARM_RUNS_READ 16

/* The shortest like run that has no start-up, or 0. */
static int64_t shortest_warm_run(const WplEvidence *evidence) {
  g_autoptr(GArray) like = wpl_like_runs(evidence, MOST_WARM_RUNS_READ);
  int64_t shortest = 0;
  for (guint i = 0; i < like->len; i++) {
    WplFocus focus = wpl_runs_focus(evidence->runs, g_array_index(like, guint, i));
    WplSummary run = wpl_summary_of(evidence->session, focus.range);
    if (run.startup == 0 && (shortest == 0 || run.duration < shortest))
      shortest = run.duration;
  }
  return shortest;
}

/* The longest start-up in a task: its own event, unless the trace has one for it. */
static WplEvent longest_step(const WplEvidence *evidence, WplTaskId id) {
  const WplTask *task = &evidence->tasks[id];
  WplQuery query = {.range = {task->start, task->end},
                    .match = WPL_MATCH_OVERLAPS,
                    .kinds = WPL_KINDS(WPL_KIND_STARTUP) | WPL_KINDS(WPL_KIND_CALL_OTHER)};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(evidence->session, &query, evidence->cancellable);
  WplEvent longest = {0};
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;) {
    const WplLabel *label = wpl_label(evidence, event->label);
    if ((label->kind == WPL_KIND_STARTUP || (label->flags & WPL_LABEL_STARTUP) != 0) &&
        wpl_event_duration(event) > wpl_event_duration(&longest))
      longest = *event;
  }
  return longest.lane != 0 ? longest : wpl_graph_event(evidence->graph, id);
}

static void describe(const WplEvidence *evidence, WplFindingDraft *draft) {
  const WplEvent *longest = &draft->finding.event;
  int64_t duration = wpl_range_duration(evidence->focus->range), warm = shortest_warm_run(evidence);
  draft->finding.message = g_strdup_printf(_("Starting CUDA and loading code takes %s, %s of the run."),
                                           wpl_format_time(evidence->startup).text,
                                           wpl_format_percent(wpl_share(evidence->startup, duration)).text);
  wpl_finding_explain(
      draft,
      _("The longest step is %s, at %s. A process pays for this once, so the other findings leave it out."),
      draft->finding.subject, wpl_format_time(wpl_event_duration(longest)).text);
  if (wpl_label(evidence, longest->label)->kind == WPL_KIND_CALL_LAUNCH)
    wpl_finding_explain(draft,
                        _("That is the first launch of a kernel, and so slow that it must have loaded it."));
  if (warm != 0)
    wpl_finding_explain(draft, _("A run without start-up takes %s."), wpl_format_time(warm).text);
  if (warm != 0 || wpl_runs_count(evidence->runs) > 1)
    wpl_finding_suggest(
        draft, _("Look at a later run. If the first must be quick too, call the code once beforehand."));
  else
    wpl_finding_suggest(draft,
                        _("Call the entry point twice, name it with --entry, and look at the second run."));
}

static void check(const WplEvidence *evidence, GPtrArray *drafts) {
  /* Code that is loaded in the steady steps is not paid for once: that is recompilation's. */
  if (evidence->startup == 0 || evidence->focus->typical)
    return;
  g_autoptr(WplEdit) edit = wpl_edit_new();
  g_autoptr(GArray) about = g_array_new(FALSE, FALSE, sizeof(WplTaskId));
  WplTaskId most = 0;
  for (WplTaskId id = 1; id < wpl_graph_tasks(evidence->graph)->n_tasks; id++) {
    if (evidence->tasks[id].startup == 0)
      continue;
    wpl_edit_change(edit, id, 1, WPL_EDIT_NO_STARTUP);
    g_array_append_val(about, id);
    most = evidence->tasks[id].startup > evidence->tasks[most].startup ? id : most;
  }
  WplEvent longest = most != 0 ? longest_step(evidence, most) : (WplEvent){0};
  if (longest.lane == 0)
    return;

  WplFindingDraft *draft =
      wpl_finding_add(drafts, evidence, wpl_name_translate(wpl_label(evidence, longest.label)->name), 0);
  draft->task = most;
  draft->includes_startup = TRUE;
  draft->ranks_last = evidence->startup < evidence->basis;
  wpl_finding_show(draft, &longest);
  wpl_finding_flag(draft, longest.label, evidence->focus->range);
  g_array_append_vals(draft->about, about->data, about->len);
  wpl_finding_set_fix(draft, evidence, g_steal_pointer(&edit));
  wpl_finding_set_saving(draft, MIN(draft->finding.saving, evidence->startup));
  describe(evidence, draft);
}

const WplRule wpl_rule_cold_run = {"cold-run", N_("Run includes start-up"), check};
