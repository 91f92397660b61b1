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

static char *key_of(char sort, const WplFinding *finding, const char *text) {
  return g_strdup_printf("%c%s %s", sort, finding->id, text);
}

static void add_key(GHashTable *index, char *key, const WplFinding *finding) {
  if (g_hash_table_contains(index, key))
    g_free(key);
  else
    g_hash_table_insert(index, key, (gpointer)finding);
}

/* The findings after, by rule and subject, and by rule and the name of their event. */
static GHashTable *index_findings(const WplComparisonReport *report) {
  GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < wpl_findings_count(report->after); i++) {
    const WplFinding *finding = wpl_findings_get(report->after, i);
    add_key(index, key_of('s', finding, finding->subject), finding);
    add_key(index, key_of('e', finding, event_name(&report->comparison->after, finding)), finding);
  }
  return index;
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
  g_autoptr(GHashTable) index = index_findings(report);
  g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < wpl_findings_count(report->before); i++) {
    const WplFinding *before = wpl_findings_get(report->before, i);
    const char *new_name = g_hash_table_lookup(renamed, event_name(&report->comparison->before, before));
    g_autofree char *by_subject = key_of('s', before, before->subject);
    g_autofree char *by_event = new_name != NULL ? key_of('e', before, new_name) : NULL;
    const WplFinding *after = g_hash_table_lookup(index, by_subject);
    if (after == NULL && by_event != NULL)
      after = g_hash_table_lookup(index, by_event);
    g_hash_table_add(matched, (gpointer)after);
    add_change(report->findings, before, after);
  }
  for (guint i = 0; i < wpl_findings_count(report->after); i++) {
    const WplFinding *after = wpl_findings_get(report->after, i);
    g_autofree char *by_subject = key_of('s', after, after->subject);
    if (!g_hash_table_contains(matched, after) &&
        !g_hash_table_contains(matched, g_hash_table_lookup(index, by_subject)))
      add_change(report->findings, NULL, after);
  }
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
