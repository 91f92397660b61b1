#include "formats/report/comparison-report.h"

#include "analysis/tally.h"

#include <glib/gi18n.h>

static const char *event_name(const WplSide *side, const WplFinding *finding) {
  return wpl_session_label(wpl_runs_session(side->runs), finding->event.label)->name;
}

/* Old name → new name. */
static GHashTable *find_renamed(const WplComparison *comparison) {
  GHashTable *renamed = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < comparison->items->len; i++) {
    const WplItemChange *item = &g_array_index(comparison->items, WplItemChange, i);
    if (wpl_item_was_renamed(item))
      g_hash_table_insert(renamed, (gpointer)item->before.name, (gpointer)item->after.name);
  }
  return renamed;
}

typedef struct {
  const WplSide *side;
  const WplFindings *findings;
  GHashTable *renamed;
  GHashTable *partners; /* finding → the same one on the other side, or itself if it only repeats one */
} Matching;

/* What tells a rule's finding from its others, or NULL if this way does not apply. */
typedef char *(*Identity)(const Matching *matching, const WplFinding *finding);

static char *by_subject(const Matching *matching, const WplFinding *finding) {
  return g_strdup(finding->subject);
}

static char *by_event(const Matching *matching, const WplFinding *finding) {
  const char *name = event_name(matching->side, finding);
  if (matching->renamed != NULL)
    return g_strdup(g_hash_table_lookup(matching->renamed, name));
  return g_strdup(name);
}

static char *by_place(const Matching *matching, const WplFinding *finding) {
  g_autofree char *place =
      wpl_place_text(wpl_runs_session(matching->side->runs), finding->site, WPL_PLACE_BRIEF);
  return place[0] != '\0' ? g_steal_pointer(&place) : NULL;
}

/* A finding about no line and no kernel takes its subject from whatever was near, such as a numbered range.
 * One about copies gathers several, and takes its subject and line from the largest. */
static char *by_rule_alone(const Matching *matching, const WplFinding *finding) {
  WplKind kind = wpl_session_label(wpl_runs_session(matching->side->runs), finding->event.label)->kind;
  gboolean is_vague = finding->site == 0 && kind != WPL_KIND_KERNEL && kind != WPL_KIND_LOOP;
  return is_vague || kind == WPL_KIND_COPY || kind == WPL_KIND_CALL_COPY ? g_strdup("") : NULL;
}

/* Rule and identity → the best finding that has them and no partner yet. */
static GHashTable *index_findings(const Matching *matching, Identity identity) {
  GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < wpl_findings_count(matching->findings); i++) {
    const WplFinding *finding = wpl_findings_get(matching->findings, i);
    g_autofree char *text =
        g_hash_table_contains(matching->partners, finding) ? NULL : identity(matching, finding);
    g_autofree char *key = text != NULL ? g_strconcat(finding->id, " ", text, NULL) : NULL;
    if (key != NULL && !g_hash_table_contains(index, key))
      g_hash_table_insert(index, g_steal_pointer(&key), (gpointer)finding);
    else if (key != NULL && identity == by_subject)
      g_hash_table_add(matching->partners, (gpointer)finding);
  }
  return index;
}

static void match_by(const Matching *before, const Matching *after, Identity identity) {
  g_autoptr(GHashTable) old = index_findings(before, identity);
  g_autoptr(GHashTable) new = index_findings(after, identity);
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, old);
  for (gpointer key, finding; g_hash_table_iter_next(&iterator, &key, &finding);) {
    gpointer partner = g_hash_table_lookup(new, key);
    if (partner != NULL) {
      g_hash_table_insert(before->partners, finding, partner);
      g_hash_table_insert(after->partners, partner, finding);
    }
  }
}

static gboolean has_faded(const WplFinding *from, const WplFinding *to) {
  return to == NULL || (to->minor && !from->minor && to->saving <= from->saving / 2);
}

static void add_change(GArray *changes, const WplFinding *before, const WplFinding *after) {
  if ((before == NULL || before->minor) && (after == NULL || after->minor))
    return;
  WplFindingChange change = {WPL_FINDING_REMAINS, before, after};
  if (before != NULL && has_faded(before, after))
    change.fate = WPL_FINDING_FIXED;
  else if (after != NULL && has_faded(after, before))
    change.fate = WPL_FINDING_NEW;
  g_array_append_val(changes, change);
}

static int by_fate_and_saving(gconstpointer left, gconstpointer right) {
  const WplFindingChange *a = left, *b = right;
  if (a->fate != b->fate)
    return (int)a->fate - (int)b->fate;
  return WPL_COMPARE(wpl_finding_change_shown(b)->saving, wpl_finding_change_shown(a)->saving);
}

static void match_findings(WplComparisonReport *report) {
  g_autoptr(GHashTable) renamed = find_renamed(report->comparison);
  g_autoptr(GHashTable) old_partners = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) new_partners = g_hash_table_new(NULL, NULL);
  Matching before = {&report->comparison->before, report->before, renamed, old_partners};
  Matching after = {&report->comparison->after, report->after, NULL, new_partners};
  const Identity identities[] = {by_subject, by_event, by_place, by_rule_alone};
  for (size_t i = 0; i < G_N_ELEMENTS(identities); i++)
    match_by(&before, &after, identities[i]);

  for (guint i = 0; i < wpl_findings_count(report->before); i++) {
    const WplFinding *finding = wpl_findings_get(report->before, i);
    const WplFinding *partner = g_hash_table_lookup(old_partners, finding);
    if (partner != finding)
      add_change(report->findings, finding, partner);
  }
  for (guint i = 0; i < wpl_findings_count(report->after); i++)
    if (!g_hash_table_contains(new_partners, wpl_findings_get(report->after, i)))
      add_change(report->findings, NULL, wpl_findings_get(report->after, i));
  g_array_sort(report->findings, by_fate_and_saving);
}

static WplFindings *diagnose(const WplSide *side, GCancellable *cancellable, GError **error) {
  WplSession *session = wpl_runs_session(side->runs);
  g_autoptr(WplFindings) findings = wpl_diagnose(side->runs, &side->shown, &(WplProgress){cancellable});
  if (g_cancellable_set_error_if_cancelled(cancellable, error) || !wpl_session_check(session, error))
    return NULL;
  return g_steal_pointer(&findings);
}

WplComparisonReport *wpl_comparison_report_new(WplSide before, WplSide after, const WplPair *pairs,
                                               guint n_pairs, const WplProgress *progress, GError **error) {
  GCancellable *cancellable = wpl_progress_cancellable(progress);
  if (!wpl_progress_step(progress, _("Comparing"), -1, error))
    return NULL;
  g_autoptr(WplComparisonReport) report = g_new0(WplComparisonReport, 1);
  report->findings = g_array_new(FALSE, FALSE, sizeof(WplFindingChange));
  report->comparison = wpl_comparison_new(before, after, pairs, n_pairs, cancellable, error);
  if (report->comparison != NULL)
    report->before = diagnose(&report->comparison->before, cancellable, error);
  if (report->before != NULL)
    report->after = diagnose(&report->comparison->after, cancellable, error);
  if (report->after == NULL)
    return NULL;
  match_findings(report);
  return g_steal_pointer(&report);
}

void wpl_comparison_report_free(WplComparisonReport *report) {
  g_array_unref(report->findings);
  g_clear_pointer(&report->before, wpl_findings_unref);
  g_clear_pointer(&report->after, wpl_findings_unref);
  g_clear_pointer(&report->comparison, wpl_comparison_free);
  g_free(report);
}
