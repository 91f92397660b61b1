#include "analysis/diagnostics/findings.h"

#include "analysis/diagnostics/rules.h"
#include "analysis/summary.h"
#include "base/compare.h"
#include "session/lookup.h"

#define MOST_MINOR_FINDINGS_OF_RULE 20

struct WplFindings {
  GPtrArray *ranked;
  guint n_major;
  int64_t basis;
  GHashTable *flags; /* label → GArray of WplFlag, best finding first */
};

static void finding_free(gpointer data) {
  WplFinding *finding = data;
  g_free(finding->subject);
  g_free(finding->message);
  g_free(finding->details);
  g_free(finding->suggestion);
  g_array_unref(finding->labels);
  g_free(finding);
}

/* Sorting is stable, so equal findings stay in the order of their rules. */
static int compare_findings(gconstpointer left, gconstpointer right) {
  const WplFinding *a = *(WplFinding *const *)left, *b = *(WplFinding *const *)right;
  if (a->minor != b->minor)
    return a->minor ? 1 : -1;
  return WPL_COMPARE(b->saving, a->saving);
}

static int compare_flags(gconstpointer left, gconstpointer right) {
  return compare_findings(&((const WplFlag *)left)->finding, &((const WplFlag *)right)->finding);
}

static GHashTable *index_flags(GArray *flags) {
  GHashTable *by_label = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  g_array_sort(flags, compare_flags);
  for (guint i = 0; i < flags->len && !g_array_index(flags, WplFlag, i).finding->minor; i++) {
    const WplFlag *flag = &g_array_index(flags, WplFlag, i);
    GArray *of_label = g_hash_table_lookup(by_label, GUINT_TO_POINTER(flag->label));
    if (of_label == NULL) {
      of_label = g_array_new(FALSE, FALSE, sizeof(WplFlag));
      g_hash_table_insert(by_label, GUINT_TO_POINTER(flag->label), of_label);
    }
    g_array_append_vals(of_label, flag, 1);
  }
  return by_label;
}

static gboolean is_users_own(WplSession *session, const WplSite *site) {
  static const char *const libraries[] = {"*-packages/*", "*/lib/python3*", "torch/*", "<*",
                                          "/usr/*include/*"};
  const char *path = wpl_session_source(session, site->source)->path;
  for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
    if (g_pattern_match_simple(libraries[i], path))
      return FALSE;
  }
  return TRUE;
}

/* Looks outwards along the stack of the event's site. `fallback` keeps the first line seen. */
static WplId own_site(WplSession *session, const WplEvent *event, WplId *fallback) {
  for (WplId id = wpl_session_label(session, event->label)->site; id != 0;
       id = wpl_session_site(session, id)->caller) {
    const WplSite *site = wpl_session_site(session, id);
    if (site->line != 0 && is_users_own(session, site))
      return id;
    if (site->line != 0 && *fallback == 0)
      *fallback = id;
  }
  return 0;
}

/* The line of the event's call, or else of the nearest loop or function around it: outside libraries, if any
 * is. */
static WplId site_that_made(WplSession *session, const WplEvent *event) {
  WplEvent inner = *event, outer;
  if (wpl_kind_is(wpl_session_label(session, event->label)->kind, WPL_KINDS_GPU) &&
      !wpl_session_call_of(session, event, &inner))
    return wpl_session_label(session, event->label)->site;
  WplId site, fallback = 0;
  while ((site = own_site(session, &inner, &fallback)) == 0 &&
         wpl_session_enclosing(session, &inner, WPL_KINDS_SCOPES, &outer))
    inner = outer;
  return site != 0 ? site : fallback;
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

/* Takes over the diagnosis's findings. */
static WplFindings *rank(WplDiagnosis *diagnosis) {
  WplFindings *findings = g_atomic_rc_box_new0(WplFindings);
  findings->basis = diagnosis->basis;
  findings->flags = index_flags(diagnosis->flags);
  findings->ranked = g_ptr_array_new_with_free_func(finding_free);

  g_ptr_array_sort(diagnosis->findings, compare_findings);
  g_autoptr(GHashTable) n_minor = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    WplFinding *finding = diagnosis->findings->pdata[i];
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(n_minor, finding->id)) + finding->minor;
    g_hash_table_insert(n_minor, (gpointer)finding->id, GUINT_TO_POINTER(count));
    if (finding->minor && (finding->saving == 0 || count > MOST_MINOR_FINDINGS_OF_RULE)) {
      finding_free(finding);
      continue;
    }
    if (finding->site == 0 && finding->event.lane != 0)
      finding->site = site_that_made(diagnosis->session, &finding->event);
    drop_repeated_labels(finding->labels);
    findings->n_major += !finding->minor;
    g_ptr_array_add(findings->ranked, finding);
  }
  return findings;
}

WplFindings *wpl_diagnose(const WplRuns *runs, const WplFocus *focus, const WplProgress *progress) {
#define ADDRESS_OF_RULE(name) &wpl_rule_##name,
  static const WplRule *const rules[] = {WPL_RULES(ADDRESS_OF_RULE)};

  GCancellable *cancellable = wpl_progress_cancellable(progress);
  WplSession *session = wpl_runs_session(runs);
  WplSummary summary = wpl_summary_of(session, focus->range);

  g_autoptr(WplEvidence) evidence =
      wpl_evidence_gather(session, focus, summary.duration - summary.startup, progress);
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  g_autoptr(GArray) flags = g_array_new(FALSE, FALSE, sizeof(WplFlag));
  WplDiagnosis diagnosis = {.runs = runs,
                            .session = session,
                            .focus = focus,
                            .cancellable = cancellable,
                            .basis = summary.duration - evidence->startup,
                            .evidence = evidence,
                            .findings = found,
                            .flags = flags};
  for (size_t i = 0; i < G_N_ELEMENTS(rules) && !g_cancellable_is_cancelled(cancellable); i++) {
    diagnosis.rule = rules[i];
    rules[i]->check(&diagnosis);
  }
  g_clear_pointer(&diagnosis.neighbour, wpl_evidence_free);
  g_clear_pointer(&diagnosis.kernels, g_array_unref);

  g_autoptr(WplFindings) findings = rank(&diagnosis);
  return g_cancellable_is_cancelled(cancellable) ? NULL : g_steal_pointer(&findings);
}

WplFindings *wpl_findings_ref(WplFindings *findings) {
  return g_atomic_rc_box_acquire(findings);
}

static void findings_clear(gpointer data) {
  WplFindings *findings = data;
  g_hash_table_unref(findings->flags);
  g_ptr_array_unref(findings->ranked);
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
  return findings->ranked->pdata[index];
}

int64_t wpl_findings_basis(const WplFindings *findings) {
  return findings->basis;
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
