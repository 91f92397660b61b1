/* What a rule is, and what it has to work with. To add one, write rules/ID.c and list it in rules.h. */
#pragma once

#include "analysis/diagnostics/evidence.h"
#include "analysis/diagnostics/findings.h"
#include "base/units.h"

#include <glib/gi18n.h>

typedef struct WplDiagnosis WplDiagnosis;

typedef struct {
  const char *id;
  const char *title; /* marked with N_() */
  void (*check)(WplDiagnosis *diagnosis);
} WplRule;

/* Events with this label that start in this range get a warning icon. */
typedef struct {
  WplId label;
  WplRange starts;
  const WplFinding *finding;
} WplFlag;

struct WplDiagnosis {
  const WplRuns *runs;
  WplSession *session;
  const WplFocus *focus;
  GCancellable *cancellable;
  int64_t basis; /* the focus less its start-up */
  WplEvidence *evidence;

  WplEvidence *neighbour; /* of the nearest like run; gathered when first asked for */
  GArray *kernels;        /* WplKernel; likewise */
  const WplRule *rule;    /* that is being checked */
  GPtrArray *findings;
  GArray *flags; /* WplFlag */
};

/* Findings (rule.c) */

/* Adds a finding of the rule at hand that flags `event`. The rule then sets its message, explains it and
 * suggests a fix. Unless the rule sets its site, that is the line that made `event`. */
WplFinding *wpl_finding_add(WplDiagnosis *diagnosis, const char *subject, int64_t saving,
                            const WplEvent *event);
void wpl_finding_flag(WplDiagnosis *diagnosis, WplFinding *finding, WplId label, WplRange starts);
/* These add a sentence to the additional info, and to the suggestion. */
void wpl_finding_explain(WplFinding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void wpl_finding_suggest(WplFinding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

const WplLabel *wpl_label(const WplDiagnosis *diagnosis, WplId label);
char *wpl_label_short_name(const WplDiagnosis *diagnosis, WplId label);
WplQuantity wpl_format_share(const WplDiagnosis *diagnosis, int64_t time);

/* Causes (cause.c) */

/* Activities that one change would fix. */
typedef struct {
  GPtrArray *members;
  WplActivity *lead; /* the costliest */
  WplCost cost;
  int64_t removing; /* the most time that doing without them all could save */
} WplCause;

void wpl_cause_add(WplCause *cause, WplActivity *activity);

typedef gboolean (*WplBelongs)(const WplDiagnosis *diagnosis, const WplActivity *activity);
typedef void (*WplJudge)(WplDiagnosis *diagnosis, const WplCause *cause);

typedef enum {
  WPL_MERGE_ALL,
  WPL_MERGE_BY_LOOP, /* those in no loop event make one cause */
} WplMerge;

/* Merges the activities that belong, and judges each cause. */
void wpl_judge_causes(WplDiagnosis *diagnosis, WplMerge merge, WplBelongs belongs, WplJudge judge);
/* A finding that flags the cause's events. Its subject is their loop if `about_loop` and there is one. */
WplFinding *wpl_cause_report(WplDiagnosis *diagnosis, const WplCause *cause, int64_t saving,
                             gboolean about_loop);
void wpl_cause_claim(const WplCause *cause);

/* Whether `count` occurrences make the activity one that is "in a loop". */
gboolean wpl_is_repeated(const WplActivity *activity, int64_t count);

/* Other runs (other-runs.c) */

/* The numbers (guint) of at most `most` runs named like the focus, nearest first. Empty for a range. */
GArray *wpl_like_runs(const WplDiagnosis *diagnosis, guint most);
/* The same activity in the nearest like run of the same process, or NULL. The first call reads that run. */
const WplActivity *wpl_in_neighbour_run(WplDiagnosis *diagnosis, const WplActivity *activity);
