#include "analysis/steps/levels.h"

#include "analysis/frames.h"
#include "analysis/spread.h"
#include "analysis/steps/layers.h"

#include <math.h>

#define SEGMENTS_READ 12
#define MOST_LEVELS 32
#define MOST_ANCHORS_READ 256
#define KERNELS_IN_A_SLIGHT_UNIT 8
#define SHORTEST_USUAL_STEP_NS 100000
#define LEAST_SHARE_OF_COPIES 0.05
#define FOLLOWERS_READ 1024
#define LEAST_SHARE_IN_ORDER 0.15
#define SAME_LENGTH 1.3
#define LEAST_LENGTH_TO_TRUST_TWO 8
#define MOST_LOOPS_READ 1024
#define LONGEST_USUAL_STEP_NS 1000000000
#define KERNELS_IN_A_SMALL_UNIT 40

/* An anchor, and how often each symbol is in most of its segments. */
typedef struct {
  const WplAnchor *anchor;
  guint *usual;
  guint length, n_kernels; /* of those */
  guint variety;           /* how many different things they are */
  gboolean waits, optimizes, multiplies, tunes;
} Level;

static void clear_level(gpointer data) {
  g_free(((Level *)data)->usual);
}

static WplRounds rounds_of(const Level *level) {
  return (WplRounds){level->anchor, level->usual, level->n_kernels, level->waits};
}

static const WplSymbol *symbol_at(const WplSequencePart *stretch, guint symbol) {
  return &g_array_index(stretch->symbols, WplSymbol, symbol);
}

static void count_symbols(const WplSequencePart *stretch, guint from, guint to, guint *counts,
                          size_t stride) {
  for (guint i = from; i < to; i++) {
    counts[stretch->submissions[i].symbol * stride]++;
    counts[WPL_WAIT_SYMBOL] += stretch->submissions[i + 1].wait_end != WPL_NO_TIME;
  }
}

/* What lies before an anchor's first place and after its last makes up one more segment. */
static void count_ends(const WplSequencePart *stretch, const WplAnchor *anchor, guint *counts,
                       size_t stride) {
  guint first = anchor->places[0], last = anchor->places[anchor->count - 1];
  count_symbols(stretch, first - MIN(first, anchor->length), first, counts, stride);
  count_symbols(stretch, last, MIN(stretch->count, last + anchor->length), counts, stride);
}

static Level read_level(const WplSequencePart *stretch, const WplAnchor *anchor) {
  guint n_symbols = stretch->symbols->len, n_read = MIN(anchor->count - 1, SEGMENTS_READ);
  g_autofree guint *counts = g_new0(guint, (size_t)n_symbols * SEGMENTS_READ);
  for (guint i = 0; i < n_read; i++) {
    const guint *place = &anchor->places[wpl_anchor_sample(anchor, i, SEGMENTS_READ)];
    count_symbols(stretch, place[0], MIN(place[1], place[0] + 4 * anchor->length), counts + i, SEGMENTS_READ);
  }
  if (n_read == 1)
    count_ends(stretch, anchor, counts + n_read++, SEGMENTS_READ);

  Level level = {anchor, g_new0(guint, n_symbols)};
  for (guint symbol = 0; symbol < n_symbols; symbol++) {
    int64_t values[SEGMENTS_READ], any = 0;
    for (guint i = 0; i < n_read; i++)
      any |= values[i] = counts[(size_t)symbol * SEGMENTS_READ + i];
    guint usual = level.usual[symbol] = any != 0 ? (guint)wpl_select(values, n_read, (n_read - 1) / 4) : 0;
    const WplSymbol *traits = symbol_at(stretch, symbol);
    level.length += symbol != WPL_WAIT_SYMBOL ? usual : 0;
    level.n_kernels += usual * traits->n_kernels;
    level.variety += usual > 0 ? MAX(1, traits->n_kernels) : 0;
    level.multiplies |= usual > 0 && traits->is_product;
    level.tunes |= usual > 0 && traits->is_tuning;
    level.waits |= usual > 0 && (symbol == WPL_WAIT_SYMBOL || traits->reads_back);
    level.optimizes |= usual > 0 && traits->is_optimizer;
  }
  return level;
}

/* A few long stretches of work in random order hold much the same by chance. But in a loop, what followed a
 * symbol last time often follows it again. */
static gboolean has_order(const WplSequencePart *stretch, const WplAnchor *anchor) {
  g_autofree guint *followers = g_new0(guint, stretch->symbols->len); /* 1 + the symbol */
  guint n_known = 0, n_same = 0;
  for (guint i = anchor->places[0]; i + 1 < stretch->count && n_known < FOLLOWERS_READ; i++) {
    guint *follower = &followers[stretch->submissions[i].symbol],
          next = stretch->submissions[i + 1].symbol + 1;
    n_known += *follower != 0;
    n_same += *follower == next;
    *follower = next;
  }
  return n_same >= LEAST_SHARE_IN_ORDER * n_known;
}

/* Whether its segments are alike. The fewer there are, the more alike they must be. */
static gboolean repeats(const WplSequencePart *stretch, const Level *level) {
  const WplAnchor *anchor = level->anchor;
  if (level->n_kernels == 0 && stretch->submissions[stretch->count].kernel_time > 0)
    return FALSE;
  if (level->tunes && (anchor->count < 10 || anchor->time_share < 0.5))
    return FALSE;
  if (anchor->count <= SEGMENTS_READ && !has_order(stretch, anchor))
    return FALSE;
  if (anchor->count == 2)
    return anchor->length >= LEAST_LENGTH_TO_TRUST_TWO && level->length >= 0.9 * anchor->length;
  if (anchor->count <= 4)
    return anchor->n_usual >= 2 && level->length >= 0.75 * anchor->length;
  return level->length >= 0.4 * anchor->length;
}

static guint count_between(const WplAnchor *anchor, guint from, guint to) {
  return wpl_anchor_count_before(anchor, to) - wpl_anchor_count_before(anchor, from);
}

/* How many of the inner anchor's places lie in a segment of the outer. */
static WplSpread spread_inside(const WplAnchor *outer, const WplAnchor *inner) {
  int64_t counts[SEGMENTS_READ];
  guint n_read = MIN(outer->count - 1, SEGMENTS_READ);
  for (guint i = 0; i < n_read; i++) {
    const guint *place = &outer->places[wpl_anchor_sample(outer, i, SEGMENTS_READ)];
    counts[i] = count_between(inner, place[0], place[1]);
  }
  WplSpread spread = wpl_spread_of(counts, n_read);
  spread.median = wpl_select(counts, n_read, n_read / 2);
  return spread;
}

static double count_inside(const WplAnchor *outer, const WplAnchor *inner) {
  return (double)spread_inside(outer, inner).median;
}

gboolean wpl_anchors_are_of_one_level(const WplAnchor *one, const WplAnchor *other) {
  return one->length <= SAME_LENGTH * other->length && other->length <= SAME_LENGTH * one->length &&
         count_inside(one, other) == 1;
}

/* What an outer level does beside repeating the inner one. */
typedef struct {
  guint length, n_kernels;
  gboolean comes_first; /* some of it is done before the first inner repeat, as an embedding is */
} Extra;

/* For each symbol, how many inner segments have it within one of the outer segments. */
static guint *count_holders(const WplSequencePart *stretch, const WplAnchor *outer, const WplAnchor *inner) {
  guint *counts = g_new0(guint, stretch->symbols->len);
  g_autofree guint *last_holder = g_new0(guint, stretch->symbols->len);
  const guint *place = &outer->places[(outer->count - 1) / 2];
  guint next = wpl_anchor_count_before(inner, place[0]);
  for (guint i = place[0]; i < place[1]; i++) {
    const WplSubmission *submission = &stretch->submissions[i];
    next += next < inner->count && inner->places[next] == i;
    const guint symbols[] = {submission->symbol, WPL_WAIT_SYMBOL};
    for (int j = 0; j < (submission->wait_end != WPL_NO_TIME ? 2 : 1); j++) {
      counts[symbols[j]] += last_holder[symbols[j]] != next + 1;
      last_holder[symbols[j]] = next + 1;
    }
  }
  return counts;
}

/* Work that comes and goes from one inner round to the next is no extra. It only makes those rounds vary. */
static Extra extra_of(const WplSequencePart *stretch, const Level *outer, const Level *inner,
                      double n_inside) {
  Extra extra = {0};
  g_autofree guint *n_holders = count_holders(stretch, outer->anchor, inner->anchor);
  for (guint symbol = 0; symbol < stretch->symbols->len; symbol++) {
    if (inner->usual[symbol] == 0 && n_holders[symbol] <= MAX(2, n_inside / 8)) {
      extra.length += outer->usual[symbol];
      extra.n_kernels += outer->usual[symbol] * symbol_at(stretch, symbol)->n_kernels;
    }
  }
  guint first = inner->anchor->places[0];
  for (guint i = first - MIN(first, inner->anchor->length + extra.length); i < first; i++) {
    guint symbol = stretch->submissions[i].symbol;
    extra.comes_first |= inner->usual[symbol] == 0 && outer->usual[symbol] > 0;
  }
  return extra;
}

typedef enum {
  NESTING_UNKNOWN,
  INNER_LOOP, /* the rounds have a loop to themselves */
  ONE_LOOP,   /* the extra is in their loop's body, as logging is */
} Nesting;

static gboolean is_in_loop(WplSession *session, WplId stack, const WplSite *loop) {
  for (const WplSite *site; stack != 0; stack = site->caller) {
    site = wpl_session_site(session, stack);
    if (site->source == loop->source && site->line >= loop->line && site->line <= loop->last_line)
      return TRUE;
  }
  return FALSE;
}

static guint count_in_loop(WplSession *session, const GArray *stacks, const WplSite *loop) {
  guint count = 0;
  for (guint i = 0; i < stacks->len; i++)
    count += is_in_loop(session, g_array_index(stacks, WplId, i), loop);
  return count;
}

/* The launches of one segment of the outer level, with the user's lines: those of an inner round, and the
 * extra. */
static void collect_stacks(const WplSequencePart *stretch, const Level *outer, const Level *inner,
                           GArray *round, GArray *extra) {
  const guint *place = &outer->anchor->places[(outer->anchor->count - 1) / 2];
  guint next = MIN(wpl_anchor_count_before(inner->anchor, place[0]) + 1, inner->anchor->count - 2);
  for (guint i = place[0]; i < place[1]; i++) {
    const WplSubmission *each = &stretch->submissions[i];
    if (wpl_user_frame(wpl_sequence_session(stretch->sequence), each->stack) == 0)
      continue;
    if (inner->usual[each->symbol] == 0 && outer->usual[each->symbol] > 0)
      g_array_append_vals(extra, &each->stack, extra->len < KERNELS_IN_A_SMALL_UNIT);
    else if (i >= inner->anchor->places[next] && i < inner->anchor->places[next + 1])
      g_array_append_vals(round, &each->stack, round->len < KERNELS_IN_A_SMALL_UNIT);
  }
}

/* By the loops that the session knows from the source. */
static Nesting nesting_of(const WplSequencePart *stretch, const Level *outer, const Level *inner) {
  g_autoptr(GArray) round = g_array_new(FALSE, FALSE, sizeof(WplId)),
                    extra = g_array_new(FALSE, FALSE, sizeof(WplId));
  collect_stacks(stretch, outer, inner, round, extra);
  WplSession *session = wpl_sequence_session(stretch->sequence);
  Nesting nesting = NESTING_UNKNOWN;
  guint n_loops = 0;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LABELS) && round->len > 0 && extra->len > 0;
       id++) {
    const WplLabel *label = wpl_session_label(session, id);
    const WplSite *loop = wpl_session_site(session, label->site);
    if (label->kind != WPL_KIND_LOOP || loop->source == 0 || n_loops++ >= MOST_LOOPS_READ ||
        count_in_loop(session, round, loop) < round->len)
      continue;
    if (count_in_loop(session, extra, loop) == 0)
      return INNER_LOOP;
    nesting = ONE_LOOP;
  }
  return nesting;
}

/* Epochs are few and long. What repeats often, quickly and always alike is the step, and a small loop in it
 * is a part. */
static double weigh_frequent_outer(const WplSequencePart *stretch, const Level *outer, const Level *inner,
                                   const Extra *extra) {
  if (inner->optimizes || inner->n_kernels > KERNELS_IN_A_SMALL_UNIT ||
      outer->anchor->time > LONGEST_USUAL_STEP_NS)
    return 0;
  double frequency = CLAMP(1.5 * log2(outer->anchor->count / stretch->share / 5), 0, 4.5);
  Nesting nesting = frequency > 0 ? nesting_of(stretch, outer, inner) : NESTING_UNKNOWN;
  if (nesting != NESTING_UNKNOWN)
    return nesting == INNER_LOOP ? -frequency : 0;
  /* With no source to tell, it may be logging. That does not lead in, nor follow a wait for each small
   * kernel. */
  gboolean leads_in = extra->comes_first && extra->n_kernels >= 3;
  gboolean waits_for_each =
      inner->waits && inner->n_kernels <= 2 && inner->anchor->time < SHORTEST_USUAL_STEP_NS;
  return leads_in || waits_for_each ? -frequency / 2 : 0;
}

/* Whole training steps are the steps, even if most of an epoch goes on evaluating. */
static gboolean trains(const Level *level) {
  return level->optimizes && level->variety >= KERNELS_IN_A_SLIGHT_UNIT &&
         (level->waits || level->multiplies);
}

static gboolean is_transformer_layer(const WplSequencePart *stretch, const Level *level) {
  WplRounds rounds = rounds_of(level);
  return !level->optimizes && wpl_is_transformer_layer(stretch, &rounds);
}

/* Layers in a step and steps in an epoch have the same form, so this weighs the signs that tell them apart.
 * Above 0, the inner level is the step. docs/steps.md gives the reasons. */
static double weigh_inner(const WplSequencePart *stretch, const Level *outer, const Level *inner) {
  const WplAnchor *big = outer->anchor, *small = inner->anchor;
  double n_inside = count_inside(big, small), n_outside = big->count / stretch->share;
  double cover = n_inside * small->length / big->length;
  if (big->kernel_time > 0)
    cover = MIN(cover, n_inside * (double)small->kernel_time / (double)big->kernel_time);
  if (n_inside < 2 || cover < 0.55)
    return n_inside > 4 && cover >= 0.1 && trains(inner) ? 1 : -1;
  Extra extra = extra_of(stretch, outer, inner, n_inside);
  if (extra.length == 0)
    return 1;
  /* Whole steps may take turns in some detail, such as the order of their sweeps. */
  if (inner->waits && inner->variety >= KERNELS_IN_A_SLIGHT_UNIT && inner->length >= 0.8 * small->length &&
      n_inside * small->length == big->length && inner->optimizes == outer->optimizes)
    return 1;
  /* The parts of a step differ, and there are always as many. */
  WplSpread inside = spread_inside(big, small);
  if (n_inside <= 4 && inner->length < 0.75 * small->length)
    return inside.spread == 0 && big->n_short <= big->count / 8 ? -1 : 1;

  double weight = CLAMP(log2(n_inside / n_outside) / 2, -2, 2);
  weight += CLAMP(log2(inner->n_kernels / MAX(0.5, extra.n_kernels)), -1, extra.n_kernels >= 3 ? 1.5 : 3);
  weight += inner->waits ? 2 : outer->waits ? -1 : 0;
  weight += inner->optimizes ? 4 : outer->optimizes ? -4 : 0;
  weight += n_inside <= 4 ? -2 : n_inside <= 8 ? -1 : 0;
  gboolean is_slight = inner->n_kernels < KERNELS_IN_A_SLIGHT_UNIT && !inner->waits;
  weight += fmod(n_inside, 50) == 0 ? 1.5 : fmod(n_inside, 5) == 0 ? 1 : is_slight ? -1.5 : -0.5;
  weight += CLAMP(log2(((double)small->time + 1) / SHORTEST_USUAL_STEP_NS), -4.5, 0.5);
  weight += is_slight && n_inside * (double)small->time < 0.5 * (double)big->time ? -2 : 0;
  /* A solver between other work takes as many rounds as it needs. Else it is the extra that comes at odd
   * times. */
  if (big->count > 4 && inside.spread > 0)
    weight += extra.comes_first || extra.n_kernels >= 3 ? -3 : 1;
  weight += inside.spread == 0 ? weigh_frequent_outer(stretch, outer, inner, &extra) : 0;
  weight += cover < 0.8 ? -2 : 0;
  if (extra.comes_first)
    weight -= !inner->multiplies || inner->waits ? 1.5 : is_transformer_layer(stretch, inner) ? 6 : 3;
  return weight;
}

static gboolean is_of_a_known_level(const GArray *levels, const WplAnchor *anchor) {
  for (guint i = 0; i < levels->len; i++)
    if (wpl_anchors_are_of_one_level(g_array_index(levels, Level, i).anchor, anchor))
      return TRUE;
  return FALSE;
}

static int longest_first(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const Level *)right)->anchor->length, ((const Level *)left)->anchor->length);
}

/* Those that explain at least a tenth as much as the best. */
static GArray *read_levels(const WplSequencePart *stretch, const WplAnchors *anchors) {
  GArray *levels = g_array_new(FALSE, FALSE, sizeof(Level));
  g_array_set_clear_func(levels, clear_level);
  int64_t effort_left = 8 * (int64_t)stretch->count + 100000;
  guint n_read = 0;
  for (guint i = 0;
       i < anchors->all->len && levels->len < MOST_LEVELS && n_read < MOST_ANCHORS_READ && effort_left > 0;
       i++) {
    const WplAnchor *anchor = &g_array_index(anchors->all, WplAnchor, i);
    if (levels->len > 0 &&
        wpl_anchor_rank(anchor) < wpl_anchor_rank(g_array_index(levels, Level, 0).anchor) / 10)
      break;
    if (symbol_at(stretch, anchor->symbol)->is_tuning || is_of_a_known_level(levels, anchor))
      continue;
    Level level = read_level(stretch, anchor);
    n_read++;
    effort_left -= (int64_t)MIN(anchor->count, SEGMENTS_READ) * anchor->length + stretch->symbols->len;
    if (repeats(stretch, &level))
      g_array_append_val(levels, level);
    else
      clear_level(&level);
  }
  g_array_sort(levels, longest_first);
  return levels;
}

/* Set-up and evaluation repeat too, and may take longer than the main loop. But they do fewer different
 * things. */
static const Level *find_main_phase(const GArray *levels) {
  const Level *best = NULL;
  double most = -1;
  for (guint i = 0; i < levels->len; i++) {
    const Level *level = &g_array_index(levels, Level, i);
    double weight = wpl_anchor_rank(level->anchor) * MIN(level->variety, 64) * (level->optimizes ? 2 : 1);
    if (weight > most) {
      most = weight;
      best = level;
    }
  }
  return best;
}

static gboolean is_of_phase(const Level *level, const WplAnchor *phase) {
  const WplAnchor *anchor = level->anchor;
  gboolean is_outer = anchor->length > phase->length;
  return wpl_anchor_score(anchor) >= wpl_anchor_score(phase) / (trains(level) ? 10 : 2) &&
         count_inside(is_outer ? anchor : phase, is_outer ? phase : anchor) > 0;
}

/* A solver that spends its time on copying the problem in and the answer out is judged as a whole. */
static gboolean is_dwarfed_by_copies(const WplSequencePart *stretch, const Level *level) {
  const WplAnchor *anchor = level->anchor;
  if (level->n_kernels >= KERNELS_IN_A_SLIGHT_UNIT || anchor->time >= SHORTEST_USUAL_STEP_NS)
    return FALSE;
  double copying = 0;
  for (guint i = 0; i < stretch->count; i++) {
    const WplSubmission *each = &stretch->submissions[i];
    if (symbol_at(stretch, each->symbol)->n_kernels == 0)
      copying += (double)(each->end - (i > 0 ? CLAMP(each[-1].end, each->time, each->end) : each->time));
  }
  return (double)anchor->count * (double)anchor->time < LEAST_SHARE_OF_COPIES * copying;
}

/* A few small launches in a program that does one big thing are no steps. Steps of some variety may follow
 * any amount of set-up, if they are most of what follows it. */
static gboolean has_weight(const WplSequencePart *stretch, const Level *level) {
  const WplAnchor *anchor = level->anchor;
  double all = (double)stretch->submissions[stretch->count].kernel_time;
  if (all == 0)
    return anchor->length_share >= 0.5;
  /* From the middle of the loop on, so half of the steps are in it. */
  guint middle = anchor->places[anchor->count / 2];
  double rest = all - (double)stretch->submissions[middle].kernel_time;
  return anchor->kernel_share >= 0.4 || (anchor->count >= 10 && anchor->time_share >= 0.3) ||
         (anchor->count >= 5 && level->variety >= 5 && anchor->kernel_share * all >= rest);
}

static gboolean is_layer(const WplSequencePart *stretch, const Level *level) {
  WplRounds rounds = rounds_of(level);
  return level->multiplies && !level->optimizes && wpl_is_layer_of_a_pass(stretch, &rounds);
}

const WplAnchor *wpl_choose_step_anchor(const WplSequencePart *stretch, const WplAnchors *anchors) {
  g_autoptr(GArray) levels = read_levels(stretch, anchors);
  const Level *phase = find_main_phase(levels), *step = NULL;
  for (guint i = 0; phase != NULL && i < levels->len; i++) {
    const Level *level = &g_array_index(levels, Level, i);
    if (!is_of_phase(level, phase->anchor))
      continue;
    /* What repeats inside a layer is no step either. */
    if (step != NULL && weigh_inner(stretch, step, level) <= 0) {
      if (is_transformer_layer(stretch, level))
        break;
      continue;
    }
    if (is_layer(stretch, level))
      break;
    step = level;
  }
  return step != NULL && has_weight(stretch, step) && !is_dwarfed_by_copies(stretch, step) ? step->anchor
                                                                                           : NULL;
}
