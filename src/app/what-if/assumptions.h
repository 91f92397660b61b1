/* The changes that the user asks about. They go by name, so they hold for whichever run is shown.
 *
 * Signals:
 *   list-changed   one was added or removed
 *   changed        that, or a factor changed */
#pragma once

#include "analysis/diagnostics/findings.h"

/* Either events that take another time, or a finding that is fixed. */
typedef struct {
  char *title;
  WplKind kind;
  const char *name; /* the session's own text; NULL for a finding */
  double factor;    /* of their time */
  char *finding, *subject;
  WplId site, label; /* the finding's line and the label of its event */
  gboolean has_twin; /* another finding had the same rule and subject */
} WplAssumption;

#define WPL_TYPE_ASSUMPTIONS (wpl_assumptions_get_type())
G_DECLARE_FINAL_TYPE(WplAssumptions, wpl_assumptions, WPL, ASSUMPTIONS, GObject)

WplAssumptions *wpl_assumptions_new(void);

guint wpl_assumptions_count(WplAssumptions *self);
const WplAssumption *wpl_assumptions_get(WplAssumptions *self, guint index);

gboolean wpl_can_assume_faster(const WplLabel *label);
/* Halves the time of the events of its kind and name, unless they are listed already. */
void wpl_assumptions_add_faster(WplAssumptions *self, const WplLabel *label);
void wpl_assumptions_set_factor(WplAssumptions *self, guint index, double factor);

/* The one of `findings` that it fixes, or NULL. */
const WplFinding *wpl_assumption_finding(const WplAssumption *assumption, const WplFindings *findings);
/* `finding` is one of `findings`. */
gboolean wpl_assumptions_get_fixed(WplAssumptions *self, const WplFindings *findings,
                                   const WplFinding *finding);
void wpl_assumptions_set_fixed(WplAssumptions *self, const WplFindings *findings, const WplFinding *finding,
                               gboolean fixed);

void wpl_assumptions_remove(WplAssumptions *self, guint index);
void wpl_assumptions_clear(WplAssumptions *self);

/* An array of WplAssumption for a worker. */
GArray *wpl_assumptions_copy(WplAssumptions *self);
