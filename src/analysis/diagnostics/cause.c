#include "analysis/diagnostics/rule.h"

#define LEAST_REPEATS_IN_LOOP 3
#define LEAST_REPEATS_WITHOUT_LOOP 10

gboolean wpl_is_repeated(const WplActivity *activity, int64_t count) {
  return count >= (activity->key.loop != 0 ? LEAST_REPEATS_IN_LOOP : LEAST_REPEATS_WITHOUT_LOOP);
}

static void cause_free(gpointer data) {
  WplCause *cause = data;
  g_ptr_array_unref(cause->members);
  g_free(cause);
}

void wpl_cause_add(WplCause *cause, WplActivity *activity) {
  int64_t removing = wpl_cost_of_removing(&activity->all);
  if (cause->lead == NULL || removing > wpl_cost_of_removing(&cause->lead->all))
    cause->lead = activity;
  g_ptr_array_add(cause->members, activity);
  wpl_cost_add(&cause->cost, &activity->all);
  cause->removing += removing;
}

void wpl_judge_causes(WplDiagnosis *diagnosis, WplMerge merge, WplBelongs belongs, WplJudge judge) {
  g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(cause_free);
  g_autoptr(GHashTable) by_loop = g_hash_table_new(NULL, NULL);
  const GPtrArray *activities = diagnosis->evidence->activities;
  for (guint i = 0; i < activities->len; i++) {
    WplActivity *activity = activities->pdata[i];
    if (!belongs(diagnosis, activity))
      continue;
    gpointer key = GUINT_TO_POINTER(merge == WPL_MERGE_BY_LOOP ? activity->key.loop : 0);
    WplCause *cause = g_hash_table_lookup(by_loop, key);
    if (cause == NULL) {
      cause = g_new0(WplCause, 1);
      cause->members = g_ptr_array_new();
      g_hash_table_insert(by_loop, key, cause);
      g_ptr_array_add(causes, cause);
    }
    wpl_cause_add(cause, activity);
  }
  for (guint i = 0; i < causes->len; i++)
    judge(diagnosis, causes->pdata[i]);
}

WplFinding *wpl_cause_report(WplDiagnosis *diagnosis, const WplCause *cause, int64_t saving,
                             gboolean about_loop) {
  const WplActivity *lead = cause->lead;
  WplId loop = about_loop ? lead->key.loop : 0;
  g_autofree char *subject = wpl_label_short_name(diagnosis, loop != 0 ? loop : lead->longest.label);
  WplFinding *finding = wpl_finding_add(diagnosis, subject, saving, &lead->longest);
  for (guint i = 0; i < cause->members->len; i++) {
    WplActivity *member = cause->members->pdata[i];
    member->reported = TRUE;
    wpl_finding_flag(diagnosis, finding, member->longest.label, member->starts);
  }
  wpl_finding_flag(diagnosis, finding, loop, diagnosis->focus->counted);
  return finding;
}

void wpl_cause_claim(const WplCause *cause) {
  for (guint i = 0; i < cause->members->len; i++)
    ((WplActivity *)cause->members->pdata[i])->claimed = TRUE;
}
