#include "analysis/steps/unit.h"

#include "analysis/steps/levels.h"

#define SEGMENTS_READ 7
#define EXAMPLES_GIVEN 24

/* Where some segments of exactly the median length begin. There is always one. */
static guint find_usual_segments(const WplAnchor *anchor, guint starts[SEGMENTS_READ]) {
  guint n_segments = anchor->count - 1, count = 0;
  for (guint i = 0; i < n_segments && count < SEGMENTS_READ; i++) {
    const guint *place = &anchor->places[(n_segments / 2 + i) % n_segments];
    if (place[1] - place[0] == anchor->length)
      starts[count++] = place[0];
  }
  return count;
}

static uint32_t digest_of(const WplSequencePart *stretch, guint from, guint to) {
  return stretch->submissions[to].digest - stretch->submissions[from].digest;
}

typedef struct {
  int n_exact; /* segments with the very work of a step */
  int merit; /* those and the longer ones between them, which are steps with something extra, less all others
              */
} Fit;

static Fit fit_of(const WplSequencePart *stretch, const WplAnchor *anchor, guint length, uint32_t digest) {
  Fit fit = {0};
  int n_steps = 0, n_longer = 0;
  /* Other work with a wait of its own, such as logging, is no step for being as long as one. */
  guint least = length + (anchor->symbol == WPL_WAIT_SYMBOL);
  for (const guint *place = anchor->places; place + 1 < anchor->places + anchor->count; place++) {
    if (digest_of(stretch, place[0], place[1]) == digest) {
      n_steps += 1 + n_longer;
      n_longer = 0;
      fit.n_exact++;
    } else {
      n_longer += fit.n_exact > 0 && place[1] - place[0] >= least;
    }
  }
  fit.merit = 2 * n_steps - (int)anchor->count;
  return fit;
}

/* The anchors of the same level that miss the fewest steps and occur the least elsewhere. Where most steps
 * hold the very same work, that tells them from the rest. Otherwise only their length does. */
static GPtrArray *find_best_of_level(const WplSequencePart *stretch, const WplAnchors *anchors,
                                     const WplAnchor *known) {
  guint starts[SEGMENTS_READ] = {0};
  find_usual_segments(known, starts);
  uint32_t digest = digest_of(stretch, starts[0], starts[0] + known->length);
  gboolean is_exact = fit_of(stretch, known, known->length, digest).n_exact >= 0.7 * known->n_usual;

  GPtrArray *best = g_ptr_array_new();
  int most = G_MININT;
  for (guint i = 0; i < anchors->all->len; i++) {
    WplAnchor *anchor = &g_array_index(anchors->all, WplAnchor, i);
    if (anchor != known && (anchor->count < known->count / 2 || !wpl_anchors_are_of_one_level(known, anchor)))
      continue;
    int merit = is_exact ? fit_of(stretch, anchor, known->length, digest).merit
                         : (int)anchor->n_usual - (int)anchor->n_short;
    /* A wait also ends the set-up, so it is the anchor only where no work will do. */
    merit -= anchor->symbol == WPL_WAIT_SYMBOL ? 2 : 0;
    if (merit > most)
      g_ptr_array_set_size(best, 0);
    if (merit >= most)
      g_ptr_array_add(best, anchor);
    most = MAX(most, merit);
  }
  return best;
}

/* How far into a segment the program goes after the anchor's last place in the loop. */
static guint match_end(const WplSequencePart *stretch, const WplAnchor *anchor, guint usual) {
  guint last = anchor->count - 1;
  while (last > 1 && anchor->places[last] - anchor->places[last - 1] > 2 * anchor->length)
    last--;
  const WplSubmission *tail = &stretch->submissions[anchor->places[last]];
  guint length = 0;
  while (length < anchor->length && tail[length].symbol == stretch->submissions[usual + length].symbol)
    length++;
  return length;
}

/* How far into a segment the program begins, before the anchor's first place in the loop. */
static guint match_start(const WplSequencePart *stretch, const WplAnchor *anchor, guint usual) {
  guint first = 0;
  while (first + 2 < anchor->count && anchor->places[first + 1] - anchor->places[first] > 2 * anchor->length)
    first++;
  guint head = anchor->places[first], offset = anchor->length;
  while (offset > 0 && head > 0 &&
         stretch->submissions[--head].symbol == stretch->submissions[usual + offset - 1].symbol)
    offset--;
  return offset;
}

/* A step tends to begin after a wait, and after the CPU has been at other things. */
static double pause_before(const WplSubmission *submission) {
  int64_t pause = submission->time - MAX(submission[-1].time, submission->wait_end);
  return ((double)pause + 1) * (submission->wait_end != WPL_NO_TIME ? 4 : 1);
}

/* The index of a step's first submission. The loop's own first and last submissions narrow it down. */
static guint find_step_start(const WplSequencePart *stretch, const WplAnchor *anchor) {
  guint starts[SEGMENTS_READ] = {0}, n_starts = find_usual_segments(anchor, starts);
  guint begins = 0, ends = anchor->length;
  if (stretch->share == 1) {
    begins = match_start(stretch, anchor, starts[0]);
    ends = match_end(stretch, anchor, starts[0]);
  }
  guint best = anchor->length;
  double longest = 0;
  for (guint offset = MIN(begins, ends); offset <= MAX(begins, ends); offset++) {
    double pause = G_MAXDOUBLE;
    for (guint i = 0; i < n_starts; i++)
      pause =
          MIN(pause, pause_before(&stretch->submissions[starts[i] + (offset > 0 ? offset : anchor->length)]));
    pause *= offset == ends && ends < anchor->length ? 4 : 1;
    if (pause > longest) {
      longest = pause;
      best = offset > 0 ? offset : anchor->length;
    }
  }
  return starts[0] + best;
}

gboolean wpl_unit_of(const WplSequencePart *stretch, WplUnit *unit, GArray *examples) {
  g_auto(WplAnchors) anchors = wpl_anchors_of(stretch);
  const WplAnchor *chosen = wpl_choose_step_anchor(stretch, &anchors);
  if (chosen == NULL)
    return FALSE;
  g_autoptr(GPtrArray) best = find_best_of_level(stretch, &anchors, chosen);
  chosen = best->pdata[0];
  guint start = find_step_start(stretch, chosen);

  /* The anchor nearest to the start is the least put off by steps that vary. */
  guint lead = G_MAXUINT, length = chosen->length;
  for (guint i = 0; i < best->len; i++) {
    const WplAnchor *anchor = best->pdata[i];
    guint next = wpl_anchor_count_before(anchor, start);
    guint distance = next < anchor->count ? anchor->places[next] - start : G_MAXUINT;
    if (distance < lead) {
      lead = distance;
      chosen = anchor;
    }
  }
  *unit = (WplUnit){chosen->symbol, chosen->least_distance, lead < length ? lead : 0, length,
                    stretch->submissions[start].wait_end != WPL_NO_TIME};
  g_array_set_size(examples, 0);
  guint n_examples = MIN(chosen->count, EXAMPLES_GIVEN);
  for (guint i = (chosen->count - n_examples) / 2; n_examples-- > 0; i++)
    g_array_append_val(examples, stretch->submissions[chosen->places[i]]);
  return TRUE;
}
