/* Finds the files whose work another file holds already, as after
 * `warpline import traces -o traces/all.warpline` or an export. Merging both would count that work twice. */
#pragma once

#include "formats/seams.h"

/* What one file holds. */
typedef struct {
  const char *path;
  GArray *made_from; /* WplMadeFrom */
  int64_t digest, n_events;
  guint n_whole; /* of those recordings */
  gboolean is_session, is_original;
  /* The same for files that are pieces of the same recordings, and have a wall clock; else 0. */
  uint64_t family;
  WplPiece piece; /* if it has a family */
  gboolean has_gaps;
} WplHolding;

/* `path` must outlive it. O(lanes). */
WplHolding *wpl_holding_new(WplSession *session, const char *path, gboolean is_session);
void wpl_holding_free(WplHolding *holding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplHolding, wpl_holding_free)
/* Puts a file before those that it may hold, and before equal ones that keep less. */
int wpl_holding_compare(const WplHolding *one, const WplHolding *other);

/* Whether they may be copies of one file that holds whole recordings. */
gboolean wpl_holding_is_equal(const WplHolding *one, const WplHolding *other);

/* The files that are merged. */
typedef struct WplRepeats WplRepeats;

WplRepeats *wpl_repeats_new(void);
void wpl_repeats_free(WplRepeats *repeats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplRepeats, wpl_repeats_free)

typedef struct {
  const WplHolding *holder; /* a file that was added and holds some of the same work, or NULL */
  gboolean is_all;          /* those that were added hold all of it */
} WplRepeat;

/* `holding` must outlive `repeats`. */
void wpl_repeats_add(WplRepeats *repeats, const WplHolding *holding);
/* Pieces that can be joined are no repeats of each other, unless one holds all of the other. */
WplRepeat wpl_repeats_find(const WplRepeats *repeats, const WplHolding *holding);
