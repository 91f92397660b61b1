/* Places in a stretch of submissions that may mark a repeating unit. An anchor is a symbol's occurrences, or
 * only those that come after a pause in them, which begin its bursts. A segment runs from one to the next. */
#pragma once

#include "analysis/steps/sequence.h"

typedef struct {
  const WplSubmission *submissions; /* `count`, and one more that only ends them */
  guint count;
  const GArray *symbols;
  double share; /* of the whole sequence; 1 if it is all there */
  const WplSequence *sequence;
} WplSequencePart;

typedef struct {
  guint symbol;
  guint least_distance; /* from the symbol's previous occurrence */
  const guint *places;
  guint count;

  /* Medians of its segments */
  guint length;
  int64_t kernel_time, time;

  guint n_usual, n_short; /* segments of about that length, and much shorter ones */
  /* What its usual segments hold of the stretch's submissions, kernel time and time, each from 0 to 1. */
  double length_share, kernel_share, time_share;
} WplAnchor;

static inline double wpl_anchor_score(const WplAnchor *anchor) {
  return anchor->length_share + anchor->kernel_share + anchor->time_share;
}

/* Its score, less what so few repeats leave in doubt. */
static inline double wpl_anchor_rank(const WplAnchor *anchor) {
  return wpl_anchor_score(anchor) * (1 - 1.0 / anchor->count);
}

typedef struct {
  GArray *all; /* WplAnchor, highest rank first; each occurs at least twice */
  guint *places;
} WplAnchors;

/* O(submissions + symbols · log symbols). */
WplAnchors wpl_anchors_of(const WplSequencePart *stretch);
void wpl_anchors_clear(WplAnchors *anchors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplAnchors, wpl_anchors_clear)

/* The number of the `index`th of up to `most` segments to look at, which is at least 4. They come in short
 * rows, to show segments that take turns, and the rows are spread unevenly, to follow no period of the
 * program's. */
guint wpl_anchor_sample(const WplAnchor *anchor, guint index, guint most);
/* How many of its places lie before `place`. O(log count). */
guint wpl_anchor_count_before(const WplAnchor *anchor, guint place);
