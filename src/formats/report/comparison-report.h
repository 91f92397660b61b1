/* A comparison together with what became of the findings, and its text and JSON. */
#pragma once

#include "analysis/comparison.h"
#include "formats/report/report.h"

typedef enum {
  WPL_FINDING_FIXED, /* gone, or now minor and worth under half as much */
  WPL_FINDING_NEW,   /* the reverse */
  WPL_FINDING_REMAINS,
} WplFindingFate;

typedef struct {
  WplFindingFate fate;
  const WplFinding *before, *after; /* one may be NULL */
} WplFindingChange;

/* The finding to show for a change. */
static inline const WplFinding *wpl_finding_change_shown(const WplFindingChange *change) {
  return change->fate == WPL_FINDING_FIXED ? change->before : change->after;
}

typedef struct {
  WplComparison *comparison;
  WplFindings *before, *after; /* of each side's shown run */
  GArray *findings; /* WplFindingChange for each that is major on either side, by fate, then rank */
} WplComparisonReport;

/* As wpl_comparison_new, and diagnoses both sides. Also fails if either session turns out to be damaged. */
WplComparisonReport *wpl_comparison_report_new(WplSide before, WplSide after, const WplPair *pairs,
                                               guint n_pairs, const WplProgress *progress, GError **error);
void wpl_comparison_report_free(WplComparisonReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplComparisonReport, wpl_comparison_report_free)

/* `names` are what to call the two sides, such as their files. */
void wpl_comparison_report_write_text(const WplComparisonReport *report, const char *const names[2],
                                      const WplReportStyle *style, FILE *stream);
void wpl_comparison_report_write_json(const WplComparisonReport *report, const char *const names[2],
                                      FILE *stream);
