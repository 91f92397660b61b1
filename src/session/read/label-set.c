#include "session/cursor.h"

struct WplLabelSet {
  WplId n_labels;
  uint64_t words[];
};

WplLabelSet *wpl_label_set_new(WplSession *session) {
  WplId n_labels = wpl_session_count(session, WPL_TABLE_LABELS);
  WplLabelSet *set = g_atomic_rc_box_alloc0(sizeof *set + (n_labels / 64 + 1) * sizeof(uint64_t));
  set->n_labels = n_labels;
  return set;
}

WplLabelSet *wpl_label_set_ref(WplLabelSet *set) {
  return g_atomic_rc_box_acquire(set);
}

void wpl_label_set_unref(WplLabelSet *set) {
  g_atomic_rc_box_release(set);
}

void wpl_label_set_add(WplLabelSet *set, WplId label) {
  g_return_if_fail(label <= set->n_labels);
  set->words[label / 64] |= UINT64_C(1) << label % 64;
}

gboolean wpl_label_set_has(const WplLabelSet *set, WplId label) {
  return label <= set->n_labels && (set->words[label / 64] >> label % 64 & 1) != 0;
}
