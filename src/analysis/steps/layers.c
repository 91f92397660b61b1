/* Each sign has a weight: above 0 for layers, below 0 for a loop. docs/steps.md lists them. */
#include "analysis/steps/layers.h"

#include "session/event-names.h"

#define FEWEST_LAYERS 4
#define MOST_LAYERS 128
#define MOST_KERNELS_IN_A_LAYER 200
#define MOST_SCOPES_READ 4096

/* The work just before or after the rounds, as far as the nearest wait. */
typedef struct {
  guint from, to;
  guint n_others; /* kernels that the rounds lack */
  guint n_products;
} Margin;

static const WplSymbol *symbol_at(const WplSequencePart *stretch, guint symbol) {
  return &g_array_index(stretch->symbols, WplSymbol, symbol);
}

static gboolean follows_wait(const WplSequencePart *stretch, guint index) {
  return stretch->submissions[index].wait_end != WPL_NO_TIME ||
         (index > 0 && symbol_at(stretch, stretch->submissions[index - 1].symbol)->reads_back);
}

static Margin margin_of(const WplSequencePart *stretch, const WplRounds *rounds, guint from, guint to) {
  Margin margin = {from, to};
  for (guint i = from; i < to; i++) {
    guint symbol = stretch->submissions[i].symbol;
    margin.n_others += rounds->usual[symbol] == 0 ? symbol_at(stretch, symbol)->n_kernels : 0;
    margin.n_products += symbol_at(stretch, symbol)->is_product;
  }
  return margin;
}

static Margin find_lead(const WplSequencePart *stretch, const WplRounds *rounds) {
  const guint *places = rounds->anchor->places;
  guint to = places[0];
  for (guint same = places[1]; to > 0 && same > places[0] + 1 && !follows_wait(stretch, to) &&
                               stretch->submissions[to - 1].symbol == stretch->submissions[same - 1].symbol;
       same--)
    to--;
  guint from = to;
  while (from > 0 && !follows_wait(stretch, from))
    from--;
  return margin_of(stretch, rounds, from, to);
}

static guint end_of_round(const WplSequencePart *stretch, const WplRounds *rounds, guint place, guint rest) {
  guint end = place;
  while (end < MIN(stretch->count, place + rest) && rounds->usual[stretch->submissions[end].symbol] > 0)
    end++;
  return end;
}

/* It begins after the last whole round. The anchor may come once more, as a product does in a head. */
static Margin find_tail(const WplSequencePart *stretch, const WplRounds *rounds, const Margin *lead) {
  const WplAnchor *anchor = rounds->anchor;
  const guint *last = &anchor->places[anchor->count - 1];
  guint rest = anchor->length - MIN(anchor->length - 1, anchor->places[0] - lead->to);
  guint from = end_of_round(stretch, rounds, last[0], rest);
  gboolean is_cut_off = from == stretch->count && !follows_wait(stretch, from);
  if (2 * (from - last[0]) <= rest && !is_cut_off)
    from = end_of_round(stretch, rounds, last[-1], rest);
  guint to = from;
  while (to < stretch->count && !follows_wait(stretch, to))
    to++;
  return margin_of(stretch, rounds, from, to);
}

/* Layers lie between an embedding and a head, or follow their forward pass. A loop lies between waits. */
static int weigh_margins(const WplSequencePart *stretch, const WplRounds *rounds, const Margin *lead,
                         const Margin *tail) {
  int weight = tail->n_others >= 2 || !follows_wait(stretch, tail->to) ? 1 : 0;
  weight += tail->n_products > 0 ? 2 : 0;
  weight += lead->n_products >= rounds->anchor->count ? 2 : 0;
  return weight;
}

/* How often a round launches its commonest kernel of attention. */
static guint count_attentions(const WplSequencePart *stretch, const WplRounds *rounds) {
  guint count = 0;
  for (guint symbol = 0; symbol < stretch->symbols->len; symbol++)
    count = MAX(count, symbol_at(stretch, symbol)->is_attention ? rounds->usual[symbol] : 0);
  return count;
}

gboolean wpl_is_transformer_layer(const WplSequencePart *stretch, const WplRounds *rounds) {
  guint n_attentions = count_attentions(stretch, rounds), n_products = 0;
  for (guint symbol = 0; symbol < stretch->symbols->len; symbol++)
    n_products += symbol_at(stretch, symbol)->is_product ? rounds->usual[symbol] : 0;
  return n_attentions > 0 && n_attentions <= 2 && n_products >= 4;
}

/* A whole model attends more often than a layer. Layers get no new input and seldom wait. */
static int weigh_work(const WplSequencePart *stretch, const WplRounds *rounds, const Margin *lead) {
  const WplAnchor *anchor = rounds->anchor;
  gboolean uploads = FALSE, waits_at_times = FALSE;
  for (guint symbol = 0; symbol < stretch->symbols->len; symbol++)
    uploads |= symbol_at(stretch, symbol)->is_upload && rounds->usual[symbol] > 0;
  for (guint i = anchor->places[1] + 1; i <= anchor->places[anchor->count - 1]; i++)
    waits_at_times |= follows_wait(stretch, i);
  int weight = count_attentions(stretch, rounds) >= FEWEST_LAYERS ? -5 : 0;
  weight += wpl_is_transformer_layer(stretch, rounds) && lead->n_others > 0 ? 2 : 0;
  weight += rounds->waits ? -5 : uploads || waits_at_times ? -2 : 0;
  return weight + (anchor->count % 50 == 0 ? -3 : anchor->count % 5 == 0 ? -1 : 0);
}

/* Stacks */

static gboolean names_a_pass(const char *name) {
  g_autofree char *lower = g_ascii_strdown(name, -1);
  return strstr(lower, "forward") != NULL || g_str_equal(name, "_call_impl") ||
         g_str_has_prefix(name, "nn.Module: ");
}

/* The outermost frame that runs a model, or 0. */
static WplId pass_frame_of(WplSession *session, WplId stack) {
  WplId outermost = 0;
  for (; stack != 0; stack = wpl_session_site(session, stack)->caller)
    if (names_a_pass(wpl_session_site(session, stack)->function))
      outermost = stack;
  return outermost;
}

static gboolean is_in_pass(WplSession *session, WplId stack, const WplSite *pass) {
  const WplSite *frame = wpl_session_site(session, pass_frame_of(session, stack));
  return frame->caller == pass->caller && frame->function == pass->function && frame->source == pass->source;
}

/* Whether the pass does something there that it does in no round. */
static gboolean pass_reaches(const WplSequencePart *stretch, const Margin *margin, guint most,
                             const WplSite *pass, GHashTable *stacks_of_rounds) {
  for (guint i = margin->from; i < MIN(margin->to, margin->from + most); i++) {
    WplId stack = stretch->submissions[i].stack;
    if (!g_hash_table_contains(stacks_of_rounds, GUINT_TO_POINTER(stack)) &&
        is_in_pass(wpl_sequence_session(stretch->sequence), stack, pass))
      return TRUE;
  }
  return FALSE;
}

/* Stacks do not tell one call of a model from the next. But a call that goes on after the rounds holds them
 * all. */
static int weigh_stacks(const WplSequencePart *stretch, const WplRounds *rounds, const Margin *lead,
                        const Margin *tail) {
  WplSession *session = wpl_sequence_session(stretch->sequence);
  const WplAnchor *anchor = rounds->anchor;
  WplId pass = pass_frame_of(session, stretch->submissions[anchor->places[anchor->count / 2]].stack);
  if (pass == 0)
    return 0;
  g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
  for (guint i = anchor->places[0]; i < anchor->places[anchor->count - 2]; i++)
    g_hash_table_add(stacks, GUINT_TO_POINTER(stretch->submissions[i].stack));
  const WplSite *frame = wpl_session_site(session, pass);
  if (pass_reaches(stretch, tail, MOST_KERNELS_IN_A_LAYER, frame, stacks))
    return 7;
  Margin near = {MAX(lead->from, lead->to - MIN(lead->to, MOST_KERNELS_IN_A_LAYER)), lead->to};
  return pass_reaches(stretch, &near, MOST_KERNELS_IN_A_LAYER, frame, stacks) ? 2 : -3;
}

/* Ranges */

static gboolean names_a_layer(const char *name) {
  g_autofree char *lower = g_ascii_strdown(name, -1);
  return strstr(lower, "layer") != NULL || strstr(lower, "block") != NULL;
}

static GHashTable *layer_names_in(const WplSequencePart *stretch, const guint *places) {
  WplSession *session = wpl_sequence_session(stretch->sequence);
  WplQuery query = {{stretch->submissions[places[0]].time, stretch->submissions[places[1]].time},
                    .kinds = WPL_KINDS(WPL_KIND_RANGE),
                    .process = wpl_sequence_process(stretch->sequence)};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, NULL);
  GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const WplEvent *range;
  for (guint i = 0; i < MOST_SCOPES_READ && (range = wpl_cursor_next(cursor)) != NULL; i++)
    if (names_a_layer(wpl_session_label(session, range->label)->name))
      g_hash_table_add(names, wpl_event_name(session, range));
  return names;
}

static gboolean is_missing_from(gpointer name, gpointer value, gpointer names) {
  return !g_hash_table_contains(names, name);
}

/* Whether each round has ranges such as "block.18" that the next has not. A step has the same ones each time.
 */
static gboolean counts_layers(const WplSequencePart *stretch, const guint *places) {
  g_autoptr(GHashTable) earlier = layer_names_in(stretch, places),
                        later = layer_names_in(stretch, places + 1);
  guint count = g_hash_table_size(earlier);
  return g_hash_table_size(later) > 0 &&
         2 * g_hash_table_foreach_remove(earlier, is_missing_from, later) > count;
}

static int weigh_name_of_round(const char *name) {
  g_autofree char *lower = g_ascii_strdown(name, -1);
  if (names_a_layer(name))
    return 4;
  return strstr(lower, "step") != NULL || strstr(lower, "iter") != NULL || strstr(lower, "batch") != NULL ? -7
                                                                                                          : 0;
}

/* By the ranges and measured functions around a round in the middle: a pass that holds all the rounds, or
 * else the name of the outermost range that holds only this one, or else the names of those inside it. */
static int weigh_scopes(const WplSequencePart *stretch, const WplAnchor *anchor) {
  WplSession *session = wpl_sequence_session(stretch->sequence);
  const WplSubmission *all = stretch->submissions;
  const guint *middle = &anchor->places[anchor->count / 2];
  int64_t time = all[middle[0]].time, before = all[middle[-1]].time, after = all[middle[1]].time;
  WplQuery query = {{time, time + 1},
                    WPL_MATCH_OVERLAPS,
                    WPL_KINDS_SCOPES,
                    .process = wpl_sequence_process(stretch->sequence)};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, NULL);
  const WplEvent *scope;
  int weight = 0;
  for (guint i = 0; i < MOST_SCOPES_READ && (scope = wpl_cursor_next(cursor)) != NULL; i++) {
    const WplLabel *label = wpl_session_label(session, scope->label);
    if (label->flags & WPL_LABEL_INFERRED)
      continue;
    if (scope->start <= all[anchor->places[0]].time &&
        scope->end >= all[anchor->places[anchor->count - 1]].time && names_a_pass(label->name))
      return 7;
    if (weight == 0 && label->kind == WPL_KIND_RANGE && scope->start > before && scope->end < after &&
        2 * wpl_event_duration(scope) >= MIN(time - before, after - time))
      weight = weigh_name_of_round(label->name);
  }
  return weight == 0 && counts_layers(stretch, middle - 1) ? 7 : weight;
}

gboolean wpl_is_layer_of_a_pass(const WplSequencePart *stretch, const WplRounds *rounds) {
  const WplAnchor *anchor = rounds->anchor;
  if (stretch->share < 1 || rounds->n_kernels > MOST_KERNELS_IN_A_LAYER || anchor->count > MOST_LAYERS ||
      anchor->count < FEWEST_LAYERS)
    return FALSE;
  Margin lead = find_lead(stretch, rounds), tail = find_tail(stretch, rounds, &lead);
  int weight = weigh_scopes(stretch, anchor) ?: weigh_stacks(stretch, rounds, &lead, &tail);
  return weight + weigh_margins(stretch, rounds, &lead, &tail) + weigh_work(stretch, rounds, &lead) > 0;
}
