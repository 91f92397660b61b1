#include "analysis/diagnostics/findings.h"

#include "analysis/diagnostics/merge.h"
#include "analysis/diagnostics/rules.h"
#include "analysis/graph/sites.h"

#include <string.h>

#define MOST_MINOR_FINDINGS_OF_RULE 20
#define TELLING_STARTUP_SHARE 0.05
/* The part of the work that is done when the evidence is there. */
#define EVIDENCE_SHARE 0.5

struct WplFindings {
  GPtrArray *ranked; /* WplFindingDraft */
  guint n_major;
  int64_t basis;
  WplPath *path;
  GHashTable *flags; /* label → GArray of WplFlag, best finding first */
};

static int compare_drafts(gconstpointer left, gconstpointer right) {
  const WplFindingDraft *one = *(WplFindingDraft *const *)left, *other = *(WplFindingDraft *const *)right;
  const WplFinding *a = &one->finding, *b = &other->finding;
  if (a->minor != b->minor)
    return a->minor ? 1 : -1;
  if (!a->minor && a->is_set_up != b->is_set_up)
    return a->is_set_up ? 1 : -1;
  return one->rank != other->rank ? WPL_COMPARE(other->rank, one->rank) : strcmp(a->id, b->id);
}

static void index_flags(GHashTable *by_label, const WplFindingDraft *draft) {
  for (guint i = 0; i < draft->flags->len; i++) {
    const WplFlag *flag = &g_array_index(draft->flags, WplFlag, i);
    GArray *of_label = g_hash_table_lookup(by_label, GUINT_TO_POINTER(flag->label));
    if (of_label == NULL) {
      of_label = g_array_new(FALSE, FALSE, sizeof(WplFlag));
      g_hash_table_insert(by_label, GUINT_TO_POINTER(flag->label), of_label);
    }
    g_array_append_vals(of_label, flag, 1);
  }
}

static void drop_repeated_labels(GArray *labels) {
  g_array_sort(labels, wpl_compare_ids);
  guint kept = 0;
  for (guint i = 0; i < labels->len; i++) {
    if (kept == 0 || g_array_index(labels, WplId, i) != g_array_index(labels, WplId, kept - 1))
      g_array_index(labels, WplId, kept++) = g_array_index(labels, WplId, i);
  }
  g_array_set_size(labels, kept);
}

/* Warm-up steps count as set-up. */
static gboolean is_set_up(const WplEvidence *evidence, const WplFindingDraft *draft) {
  WplRange span = wpl_runs_steps(evidence->runs)->span;
  if (evidence->focus->run != 0 || wpl_runs_origin(evidence->runs) == WPL_RUNS_WHOLE_SESSION ||
      wpl_range_overlap(evidence->focus->range, span) == 0 || draft->about->len == 0)
    return FALSE;
  double in_steps = 0, all = 0;
  for (guint i = 0; i < draft->about->len; i++) {
    const WplTask *task = &evidence->tasks[g_array_index(draft->about, WplTaskId, i)];
    guint run = task->start < span.end ? wpl_runs_at(evidence->runs, task->start) : 0;
    double time = (double)wpl_task_duration(task) + 1;
    in_steps += run != 0 && wpl_run_is_steady(wpl_runs_get(evidence->runs, run)) ? time : 0;
    all += time;
  }
  return 2 * in_steps < all;
}

static void settle(const WplEvidence *evidence, WplFindingDraft *draft) {
  WplFinding *finding = &draft->finding;
  int64_t whole = draft->includes_startup || draft->worth > evidence->basis
                      ? wpl_graph_duration(evidence->graph)
                      : evidence->basis;
  finding->share = wpl_share(MAX(finding->saving, 0), whole);
  finding->minor = wpl_share(draft->worth, whole) < draft->major_share;
  if (!draft->includes_startup && !evidence->focus->typical &&
      wpl_share(evidence->startup, wpl_graph_duration(evidence->graph)) >= TELLING_STARTUP_SHARE)
    wpl_finding_explain(draft, _("Shares are of the run without its start-up."));
  finding->is_set_up = is_set_up(evidence, draft);
  if (finding->site == 0 && draft->task != 0)
    finding->site = wpl_graph_user_site(evidence->graph, draft->task);
  drop_repeated_labels(finding->labels);
  g_clear_pointer(&draft->about, g_array_unref);
}

/* Findings of one rule are told apart by their subject, then by their line, and at last by a number. */
static void give_own_titles(const WplEvidence *evidence, GPtrArray *drafts, guint first, guint end) {
  for (int attempt = 0; attempt < 3; attempt++) {
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < end; i++) {
      const WplFinding *finding = &((WplFindingDraft *)drafts->pdata[i])->finding;
      guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, finding->title));
      g_hash_table_insert(counts, g_strdup(finding->title), GUINT_TO_POINTER(count + 1));
    }
    for (guint i = first; i < end; i++) {
      WplFinding *finding = &((WplFindingDraft *)drafts->pdata[i])->finding;
      if (GPOINTER_TO_UINT(g_hash_table_lookup(counts, finding->title)) == 1)
        continue;
      g_autofree char *part = attempt == 0   ? g_strdup(finding->subject)
                              : attempt == 1 ? wpl_line_name(evidence, finding->site)
                                             : g_strdup_printf("%u", i + 1);
      if (part != NULL && (attempt != 1 || !g_str_equal(part, finding->subject))) {
        g_autofree char *before = (char *)finding->title;
        finding->title = g_strdup_printf(attempt == 0 ? "%s: %s" : "%s (%s)", before, part);
      }
    }
  }
}

static WplFindings *rank(const WplEvidence *evidence, GPtrArray *drafts) {
  WplFindings *findings = g_atomic_rc_box_new0(WplFindings);
  findings->ranked = g_ptr_array_ref(drafts);
  findings->basis = evidence->basis;
  findings->path = wpl_path_ref(evidence->path);
  findings->flags = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  for (guint i = 0; i < drafts->len; i++)
    settle(evidence, drafts->pdata[i]);
  g_ptr_array_sort(drafts, compare_drafts);

  g_autoptr(GHashTable) n_minor = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < drafts->len;) {
    const WplFindingDraft *draft = drafts->pdata[i];
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(n_minor, draft->finding.id)) + draft->finding.minor;
    g_hash_table_insert(n_minor, (gpointer)draft->finding.id, GUINT_TO_POINTER(count));
    if (draft->finding.minor && (draft->worth == 0 || count > MOST_MINOR_FINDINGS_OF_RULE)) {
      g_ptr_array_remove_index(drafts, i);
      continue;
    }
    if (!draft->finding.minor)
      index_flags(findings->flags, draft);
    findings->n_major += !draft->finding.minor;
    i++;
  }
  /* A hidden finding does not lengthen the title of one that is shown. */
  give_own_titles(evidence, drafts, 0, findings->n_major);
  give_own_titles(evidence, drafts, findings->n_major, drafts->len);
  return findings;
}

static void check(const WplRule *rule, const WplEvidence *evidence, GPtrArray *drafts) {
  if (rule->needs_all_work && wpl_graph_misses_work(evidence->graph))
    return;
  guint first = drafts->len;
  rule->check(evidence, drafts);
  for (guint i = first; i < drafts->len; i++) {
    WplFindingDraft *draft = drafts->pdata[i];
    draft->finding.id = rule->id;
    if (draft->finding.title == NULL)
      draft->finding.title = g_strdup(_(rule->title));
    draft->specificity += rule->specificity;
  }
}

static void report_reading(const char *stage, double fraction, gpointer progress) {
  wpl_progress_step(progress, stage, fraction * EVIDENCE_SHARE, NULL);
}

WplFindings *wpl_diagnose(const WplRuns *runs, const WplFocus *focus, const WplProgress *progress) {
#define ADDRESS_OF_RULE(name) &wpl_rule_##name,
  static const WplRule *const rules[] = {WPL_RULES(ADDRESS_OF_RULE)};

  GCancellable *cancellable = wpl_progress_cancellable(progress);
  g_autoptr(WplEvidence) evidence =
      wpl_evidence_new(runs, focus, &(WplProgress){cancellable, report_reading, (gpointer)progress});
  if (evidence == NULL)
    return NULL;
  g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func((GDestroyNotify)wpl_finding_draft_free);
  size_t n_rules = G_N_ELEMENTS(rules);
  for (size_t i = 0; i < n_rules; i++) {
    double fraction = EVIDENCE_SHARE + (1 - EVIDENCE_SHARE) * (double)i / (double)n_rules;
    if (!wpl_progress_step(progress, _("Analyzing"), fraction, NULL))
      return NULL;
    check(rules[i], evidence, drafts);
  }
  wpl_merge_drafts(evidence, drafts);
  return g_cancellable_is_cancelled(cancellable) ? NULL : rank(evidence, drafts);
}

WplFindings *wpl_findings_ref(WplFindings *findings) {
  return g_atomic_rc_box_acquire(findings);
}

static void findings_clear(gpointer data) {
  WplFindings *findings = data;
  g_hash_table_unref(findings->flags);
  g_ptr_array_unref(findings->ranked);
  wpl_path_unref(findings->path);
}

void wpl_findings_unref(WplFindings *findings) {
  g_atomic_rc_box_release_full(findings, findings_clear);
}

guint wpl_findings_count(const WplFindings *findings) {
  return findings->ranked->len;
}

guint wpl_findings_count_major(const WplFindings *findings) {
  return findings->n_major;
}

const WplFinding *wpl_findings_get(const WplFindings *findings, guint index) {
  g_return_val_if_fail(index < findings->ranked->len, NULL);
  return &((const WplFindingDraft *)findings->ranked->pdata[index])->finding;
}

WplGraph *wpl_findings_graph(const WplFindings *findings) {
  return wpl_path_graph(findings->path);
}

WplPath *wpl_findings_path(const WplFindings *findings) {
  return findings->path;
}

int64_t wpl_findings_basis(const WplFindings *findings) {
  return findings->basis;
}

gboolean wpl_findings_flag_label(const WplFindings *findings, WplId label) {
  return findings != NULL && g_hash_table_contains(findings->flags, GUINT_TO_POINTER(label));
}

const WplFinding *wpl_findings_flagging(const WplFindings *findings, WplId label, int64_t start) {
  const GArray *flags =
      findings != NULL ? g_hash_table_lookup(findings->flags, GUINT_TO_POINTER(label)) : NULL;
  for (guint i = 0; flags != NULL && i < flags->len; i++) {
    const WplFlag *flag = &g_array_index(flags, WplFlag, i);
    if (start >= flag->starts.start && start < flag->starts.end)
      return flag->finding;
  }
  return NULL;
}
