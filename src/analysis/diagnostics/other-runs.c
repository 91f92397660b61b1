#include "analysis/diagnostics/rule.h"

#define MOST_RUNS_AWAY 64

GArray *wpl_like_runs(const WplDiagnosis *diagnosis, guint most) {
  GArray *like = g_array_new(FALSE, FALSE, sizeof(guint));
  guint own = diagnosis->focus->run, count = wpl_runs_count(diagnosis->runs);
  for (guint step = 0; own >= 1 && own <= count && step < 2 * MOST_RUNS_AWAY && like->len < most; step++) {
    guint distance = step / 2 + 1;
    guint other = step % 2 == 0 ? own - distance : own + distance;
    if (other >= 1 && other <= count && wpl_runs_are_alike(diagnosis->runs, own, other))
      g_array_append_val(like, other);
  }
  return like;
}

const WplActivity *wpl_in_neighbour_run(WplDiagnosis *diagnosis, const WplActivity *activity) {
  g_autoptr(GArray) like = wpl_like_runs(diagnosis, 1);
  if (like->len == 0)
    return NULL;
  WplFocus focus = wpl_runs_focus(diagnosis->runs, g_array_index(like, guint, 0));
  /* Nothing can be kept from one launch of a program to the next. */
  const WplLane *lane = wpl_session_lane(diagnosis->session, activity->longest.lane);
  if (lane->start >= focus.range.end || lane->end <= focus.range.start)
    return NULL;
  if (diagnosis->neighbour == NULL)
    diagnosis->neighbour = wpl_evidence_gather(diagnosis->session, &focus, diagnosis->basis,
                                               &(WplProgress){diagnosis->cancellable});
  return g_hash_table_lookup(diagnosis->neighbour->by_key, activity);
}
