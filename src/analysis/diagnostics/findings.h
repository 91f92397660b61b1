/* What to fix in a run, and what that is worth. */
#pragma once

#include "analysis/graph/path.h"
#include "analysis/runs.h"
#include "base/progress.h"

/* A finding that could save less than this share of the run is minor: hide it until asked for. In the typical
 * step, one about the CPU or copies needs more. */
#define WPL_MINOR_SHARE 0.02

#define WPL_NO_ESTIMATE INT64_C(-1)

/* Texts are translated plain text, never NULL, and may hold names from the session: escape them. */
typedef struct {
  const char *id;    /* stable, for machines: "long-cpu-loop" */
  const char *title; /* "Long CPU loop leaves the GPU idle"; no two findings of a focus have the same */
  char *subject;     /* the loop, kernel or call; with `id`, it tells the same finding in another session */
  char *message;     /* one sentence with the measured evidence */
  char *details;     /* "Additional info": one or more sentences */
  char *suggestion;
  int64_t saving; /* the time that the fix is predicted to save in the focus, or WPL_NO_ESTIMATE */
  gboolean minor;
  WplEvent event; /* the worst of its events, to select and reveal; lane 0 if it has none */
  WplId site;     /* the line to fix, 0 if unknown. Its WplSite.origin leads to the line it came from */
  GArray *labels; /* WplId: its events are those with these labels that start in `range` */
  WplRange range;
  WplRange gap; /* if it is about idle time, the stretch that `event` stands for; else empty */
  /* Where the size of the fix cannot be known, the saving is a range from this up to `saving`. Else they are
   * equal. */
  int64_t least_saving;
  double share;               /* `saving` as a share of the basis; for start-up, of the whole focus */
  WplEdit *edit;              /* the fix, as an edit of wpl_findings_graph; NULL if it cannot be replayed */
  gboolean is_set_up;         /* it lies before or after the steps, and the focus has those too */
  gboolean needs_earlier_fix; /* so it is ranked after that finding, although it saves more */
} WplFinding;

/* The findings of one focus. They never change, and may be used from any thread. */
typedef struct WplFindings WplFindings;

/* Builds the focus's graph and replays it for each fix, so use a worker. Time and memory are bounded as the
 * graph's are. For the typical run, the steady steps are pooled. NULL when cancelled. */
WplFindings *wpl_diagnose(const WplRuns *runs, const WplFocus *focus, const WplProgress *progress);
WplFindings *wpl_findings_ref(WplFindings *findings);
void wpl_findings_unref(WplFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplFindings, wpl_findings_unref)

/* Ranked: the major ones first, and in each group by saving, those with no estimate last. Major
 * ones about set-up come after the others. */
guint wpl_findings_count(const WplFindings *findings);
guint wpl_findings_count_major(const WplFindings *findings);
const WplFinding *wpl_findings_get(const WplFindings *findings, guint index);

/* Kept alive by `findings`. */
WplGraph *wpl_findings_graph(const WplFindings *findings);
WplPath *wpl_findings_path(const WplFindings *findings);

/* The time that shares are of: the focus less its start-up. */
int64_t wpl_findings_basis(const WplFindings *findings);

/* Whether any event with this label may be flagged. `findings` may be NULL. */
gboolean wpl_findings_flag_label(const WplFindings *findings, WplId label);
/* The best major finding about an event or drawn span with this label and start, or NULL.
 * `findings` may be NULL. */
const WplFinding *wpl_findings_flagging(const WplFindings *findings, WplId label, int64_t start);
