/* A finding as a rule writes it, before it is merged with the others. */
#pragma once

#include "analysis/diagnostics/evidence.h"
#include "analysis/diagnostics/findings.h"
#include "base/units.h"

/* Every step needs some CPU work, copies and waits, so it takes more for a finding about those to be major.
 */
#define WPL_MINOR_SHARE_OF_STEP 0.05

/* Events with this label that start in this range get a warning icon. */
typedef struct {
  WplId label;
  WplRange starts;
  const WplFinding *finding;
} WplFlag;

typedef struct {
  WplFinding finding;
  GArray *flags;      /* WplFlag */
  GArray *about;      /* WplTaskId: the tasks in which it finds the fault */
  WplTaskId task;     /* the one whose line it names, unless the rule sets the site */
  int64_t worth;      /* the saving; for a finding with no estimate, the most that it could be */
  double major_share; /* of the run, from which it is major */
  int specificity;    /* added to the rule's */
  gboolean includes_startup;
  WplId loop; /* that it lies in, or 0 */
  /* Waits expose the time of launching, and keep the launches from being put into a graph. See merge.h. */
  gboolean removes_waits, is_about_launching;
  gboolean removes_last_wait, removes_cpu_work;
  gboolean ranks_last;                     /* it names no cause, or nothing to fix */
  gboolean is_cpu_loop, is_whole_function; /* the second is about all of a function's computing, loops too */
  int64_t rank;                            /* set by merging: what it is ordered by */
} WplFindingDraft;

/* Adds a draft that shows and flags `task`, which may be 0. The rule then gives it a fix and a message,
 * explains it and makes a suggestion. */
WplFindingDraft *wpl_finding_add(GPtrArray *drafts, const WplEvidence *evidence, const char *subject,
                                 WplTaskId task);
void wpl_finding_draft_free(WplFindingDraft *draft);

/* Takes over `edit`, and replays it for the saving. */
void wpl_finding_set_fix(WplFindingDraft *draft, const WplEvidence *evidence, WplEdit *edit);
/* Makes the saving a range, whose bottom is that of this lesser fix. */
void wpl_finding_set_least_fix(WplFindingDraft *draft, const WplEvidence *evidence, const WplEdit *edit);
void wpl_finding_set_least_saving(WplFindingDraft *draft, int64_t least);
/* For a saving that lies outside the graph. */
void wpl_finding_set_saving(WplFindingDraft *draft, int64_t saving);

void wpl_finding_show(WplFindingDraft *draft, const WplEvent *event);
void wpl_finding_flag(WplFindingDraft *draft, WplId label, WplRange starts);
/* These flag the events, and note that the finding is about them. */
void wpl_finding_cover_activity(WplFindingDraft *draft, const WplEvidence *evidence,
                                const WplActivity *activity);
void wpl_finding_cover_cpu_work(WplFindingDraft *draft, const WplEvidence *evidence, const WplCpuWork *work);

/* These add a sentence to the additional info, and to the suggestion. */
void wpl_finding_explain(WplFindingDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
void wpl_finding_suggest(WplFindingDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
void wpl_finding_advise(WplFindingDraft *draft, const WplEvidence *evidence, const WplAdvice *advice);

char *wpl_label_short_name(const WplEvidence *evidence, WplId label);
/* "train.py:12", for the site `id`, or NULL if it has no line. */
char *wpl_line_name(const WplEvidence *evidence, WplId id);
/* The scope or function that the work is in, or else its line; NULL if nothing is known. */
char *wpl_cpu_work_name(const WplEvidence *evidence, const WplCpuWork *work);
WplQuantity wpl_format_share(const WplEvidence *evidence, double time);

static inline WplQuantity wpl_format_mean_time(double time) {
  return wpl_format_time(wpl_round(time));
}

/* Something that happens in only some of the pooled steps still happens. */
static inline int64_t wpl_round_count(double count) {
  return MAX(1, wpl_round(count));
}
