#include "formats/repeats.h"

#include "base/compare.h"
#include "formats/made-from.h"

/* Bounds the work that a file with made-up rows can cause. */
#define MOST_PARTS_OF_A_RECORDING 1024

static void note_family(WplHolding *holding) {
  g_autoptr(GHashTable) recordings = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint i = 0; i < holding->made_from->len; i++) {
    WplMadeFrom *row = &g_array_index(holding->made_from, WplMadeFrom, i);
    if (g_hash_table_add(recordings, &row->recording))
      holding->family += (uint64_t)row->recording;
  }
  holding->has_gaps = wpl_made_from_has_gaps(holding->made_from);
}

WplHolding *wpl_holding_new(WplSession *session, const char *path, gboolean is_session) {
  WplFocus whole = wpl_focus_of_session(session);
  int64_t digest = wpl_session_digest(session);
  WplHolding holding = {path,
                        wpl_made_from(session, digest, &whole),
                        digest,
                        wpl_session_info(session)->n_events,
                        .is_session = is_session,
                        .is_original = wpl_session_count(session, WPL_TABLE_MADE_FROM) == 0};
  for (guint i = 0; i < holding.made_from->len; i++)
    holding.n_whole += g_array_index(holding.made_from, WplMadeFrom, i).cut_from == 0;
  if (holding.n_whole == 0 && wpl_session_info(session)->epoch_ns > 0) {
    holding.piece = wpl_piece_of(session);
    note_family(&holding);
  }
  return g_memdup2(&holding, sizeof holding);
}

void wpl_holding_free(WplHolding *holding) {
  g_array_unref(holding->made_from);
  g_free(holding);
}

int wpl_holding_compare(const WplHolding *one, const WplHolding *other) {
  return WPL_COMPARE(other->n_whole, one->n_whole)
             ?: (one->n_whole == 0 ? WPL_COMPARE(other->n_events, one->n_events) : 0)
             ?: WPL_COMPARE(other->is_session, one->is_session)
             ?: WPL_COMPARE(other->is_original, one->is_original);
}

gboolean wpl_holding_is_equal(const WplHolding *one, const WplHolding *other) {
  return one->n_whole > 0 && one->digest == other->digest && wpl_holding_compare(one, other) == 0;
}

typedef struct {
  const WplMadeFrom *row;
  const WplHolding *holding;
} Part;

struct WplRepeats {
  GHashTable *parts; /* a recording → its Part in each file */
};

WplRepeats *wpl_repeats_new(void) {
  WplRepeats repeats = {
      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_array_unref)};
  return g_memdup2(&repeats, sizeof repeats);
}

void wpl_repeats_free(WplRepeats *repeats) {
  g_hash_table_unref(repeats->parts);
  g_free(repeats);
}

void wpl_repeats_add(WplRepeats *repeats, const WplHolding *holding) {
  for (guint i = 0; i < holding->made_from->len; i++) {
    WplMadeFrom *row = &g_array_index(holding->made_from, WplMadeFrom, i);
    GArray *parts = g_hash_table_lookup(repeats->parts, &row->recording);
    if (parts == NULL)
      g_hash_table_insert(repeats->parts, &row->recording, parts = g_array_new(FALSE, FALSE, sizeof(Part)));
    if (parts->len < MOST_PARTS_OF_A_RECORDING)
      g_array_append_vals(parts, &(Part){row, holding}, 1);
  }
}

/* After its code has ended, a run holds only its own GPU work, and none of the next run's. */
static gboolean covers(const WplMadeFrom *one, const WplMadeFrom *other) {
  gboolean is_same_run = one->start == other->start && one->end == other->end;
  return one->start <= other->start && other->work_end <= (is_same_run ? one->work_end : one->end);
}

static gboolean holds(const Part *part, const WplMadeFrom *row) {
  return part->row->cut_from == 0 || part->holding->digest == row->cut_from ||
         (part->row->cut_from == row->cut_from && covers(part->row, row));
}

static gboolean may_overlap(const Part *one, const Part *other) {
  if (one->row->cut_from == other->row->cut_from)
    return one->row->start < other->row->work_end && other->row->start < one->row->work_end;
  return one->holding->family == 0 || other->holding->family == 0 ||
         wpl_range_overlap(one->holding->piece.all, other->holding->piece.all) > 0;
}

/* The later piece is trusted for all the time that it spans. */
static gboolean can_be_joined(const WplHolding *one, const WplHolding *other) {
  const WplHolding *later = wpl_piece_compare(&one->piece, &other->piece) > 0 ? one : other;
  return !later->has_gaps || wpl_range_overlap(one->piece.all, other->piece.all) == 0;
}

static gboolean clash(const Part *one, const Part *other) {
  if (one->holding->family != 0 && one->holding->family == other->holding->family)
    return !can_be_joined(one->holding, other->holding);
  return may_overlap(one, other);
}

WplRepeat wpl_repeats_find(const WplRepeats *repeats, const WplHolding *holding) {
  WplRepeat repeat = {NULL, TRUE};
  for (guint i = 0; i < holding->made_from->len; i++) {
    const WplMadeFrom *row = &g_array_index(holding->made_from, WplMadeFrom, i);
    const GArray *parts = g_hash_table_lookup(repeats->parts, &row->recording);
    gboolean is_held = FALSE;
    for (guint j = 0; parts != NULL && j < parts->len && !is_held; j++) {
      const Part *part = &g_array_index(parts, Part, j);
      is_held = holds(part, row);
      if (is_held || clash(part, &(Part){row, holding}))
        repeat.holder = part->holding;
    }
    repeat.is_all &= is_held;
  }
  return repeat;
}
