#include "instrument/subscript.h"

#include "instrument/effects.h"

#define MAX_STEPS 200 /* temporaries may stand for each other in a circle, or double at each level */
#define MAX_COEFFICIENT (G_GINT64_CONSTANT(1) << 31)

typedef struct {
  const WplLoop *loop;
  int steps;
} Expansion;

static guint hash_expression(const WplNode *node) {
  node = wpl_node_without_casts(node);
  gint64 value = 0;
  if (node->kind == CXCursor_IntegerLiteral)
    wpl_node_integer(node, &value);
  guint hash = (g_str_hash(node->op) * 31 + g_str_hash(wpl_node_name(node))) * 31 + node->kind + (guint)value;
  WPL_EACH_CHILD(child, node) {
    hash = (hash ^ (hash >> 15)) * 2654435761u + hash_expression(child);
  }
  return (hash ^ (hash >> 13)) * 2246822519u;
}

gboolean wpl_expressions_are_alike(const WplNode *a, const WplNode *b) {
  return hash_expression(a) == hash_expression(b);
}

static void add_term(WplSubscript *sum, WplTerm term) {
  if (ABS(term.coefficient) >= MAX_COEFFICIENT) {
    sum->is_unclear = TRUE;
    return;
  }
  for (unsigned i = 0; i < sum->n_terms; i++) {
    if (sum->terms[i].factors == term.factors) {
      term.coefficient += sum->terms[i].coefficient;
      sum->terms[i] = sum->terms[--sum->n_terms];
      add_term(sum, term);
      return;
    }
  }
  if (sum->n_terms == WPL_MAX_TERMS)
    sum->is_unclear = TRUE;
  else if (term.coefficient != 0)
    sum->terms[sum->n_terms++] = term;
}

static WplSubscript constant(gint64 value) {
  WplSubscript result = {0};
  add_term(&result, (WplTerm){.coefficient = CLAMP(value, -MAX_COEFFICIENT, MAX_COEFFICIENT)});
  return result;
}

static WplSubscript factor(const WplNode *node, WplRole varies) {
  guint hash = hash_expression(node);
  return (WplSubscript){.terms = {{1, hash, varies == WPL_ROLE_INVARIANT ? hash : 0, varies}}, .n_terms = 1};
}

static void add_product(WplSubscript *sum, WplSubscript a, WplSubscript b) {
  sum->is_irregular |= a.is_irregular || b.is_irregular;
  sum->is_unclear |= a.is_unclear || b.is_unclear;
  for (const WplTerm *x = a.terms; x < a.terms + a.n_terms; x++) {
    for (const WplTerm *y = b.terms; y < b.terms + b.n_terms; y++) {
      sum->is_unclear |= x->varies != WPL_ROLE_INVARIANT && y->varies != WPL_ROLE_INVARIANT;
      add_term(sum, (WplTerm){x->coefficient * y->coefficient, x->factors + y->factors, x->unit + y->unit,
                              MAX(x->varies, y->varies), MAX(x->rounds, y->rounds), x->length + y->length,
                              x->spare + y->spare});
    }
  }
}

/* Many values become one in a real number that is rounded, or in a small integer that wraps. */
static gboolean loses_values(const WplLoop *loop, const WplNode *node) {
  enum CXTypeKind type = wpl_type_of(node->cursor);
  gboolean is_small =
      (type >= CXType_Bool && type <= CXType_UShort) || (type >= CXType_Char_S && type <= CXType_Short);
  gboolean is_real = type >= CXType_Float && type <= CXType_LongDouble;
  return (is_real || (is_small && wpl_loop_variable(loop, node)->role != WPL_ROLE_COUNTER)) &&
         (wpl_loop_variation(loop, node) & WPL_VARIES_WITH_LOOP);
}

static const WplNode *loop_of_counter(const WplLoop *loop, const WplNode *counter) {
  for (const WplNode *outer = counter; outer != NULL && outer != loop->node; outer = outer->parent) {
    const WplNode *step = outer->kind == CXCursor_ForStmt ? wpl_loop_parts(outer).step : NULL;
    if (step != NULL && step->first != NULL && wpl_variable_key(step->first) == wpl_variable_key(counter))
      return outer;
  }
  return NULL;
}

static WplSubscript expand(Expansion *expansion, const WplNode *node);

static void measure_inner_loop(Expansion *expansion, const WplNode *counter, WplTerm *term) {
  const WplNode *inner = loop_of_counter(expansion->loop, counter);
  if (inner == NULL)
    return;
  term->rounds = wpl_loop_trip_count(inner) % WPL_UNBOUNDED_WORK;
  WplLoopParts parts = wpl_loop_parts(inner);
  const WplNode *test = parts.condition;
  if (term->rounds != 0 || parts.first_value == NULL || test == NULL)
    return;
  gboolean is_inclusive = wpl_node_is_binary(test, "<=") || wpl_node_is_binary(test, ">=");
  if (!(is_inclusive || wpl_node_is_binary(test, "<") || wpl_node_is_binary(test, ">")) ||
      wpl_variable_key(wpl_node_without_casts(test->first)) != wpl_variable_key(counter))
    return;
  int direction = *test->op == '<' ? 1 : -1;
  WplSubscript rounds = constant(is_inclusive);
  add_product(&rounds, expand(expansion, test->last), constant(direction));
  add_product(&rounds, expand(expansion, parts.first_value), constant(-direction));
  for (const WplTerm *part = rounds.terms; part < rounds.terms + rounds.n_terms; part++) {
    term->length += part->factors;
    term->spare -= part->factors == 0 ? part->coefficient : 0;
  }
}

static WplSubscript expand(Expansion *expansion, const WplNode *node) {
  if (loses_values(expansion->loop, node) || loses_values(expansion->loop, wpl_node_without_casts(node)))
    return (WplSubscript){.is_irregular = TRUE};
  node = wpl_node_without_casts(node);
  WplSubscript result = {0};
  gint64 value = 0;
  const WplVariable *variable = wpl_loop_variable(expansion->loop, node);
  if (++expansion->steps > MAX_STEPS) {
    result.is_unclear = TRUE;
  } else if (variable->role == WPL_ROLE_COUNTER) {
    add_product(&result, factor(node, WPL_ROLE_COUNTER),
                variable->value != NULL ? expand(expansion, variable->value) : constant(1));
  } else if (variable->role == WPL_ROLE_INNER_COUNTER) {
    result = factor(node, WPL_ROLE_INNER_COUNTER);
    measure_inner_loop(expansion, node, result.terms);
    result.is_unclear = (wpl_loop_variation(expansion->loop, node) & WPL_VARIES_WITH_LOOP) != 0;
  } else if (variable->role == WPL_ROLE_TEMPORARY) {
    result = expand(expansion, variable->value);
  } else if (wpl_node_is_binary(node, "+") || wpl_node_is_binary(node, "-")) {
    result = expand(expansion, node->first);
    add_product(&result, expand(expansion, node->last), constant(*node->op == '+' ? 1 : -1));
  } else if (wpl_node_is_binary(node, "*")) {
    add_product(&result, expand(expansion, node->first), expand(expansion, node->last));
  } else if (wpl_node_is_binary(node, "<<") && wpl_node_integer(node->last, &value) && (guint64)value < 31) {
    add_product(&result, expand(expansion, node->first), constant(G_GINT64_CONSTANT(1) << value));
  } else if (wpl_node_is_unary(node, "++") || wpl_node_is_unary(node, "--")) {
    result = expand(expansion, node->first);
  } else if (wpl_node_integer(node, &value)) {
    result = constant(value);
  } else {
    WplVariation variation = wpl_loop_variation(expansion->loop, node);
    result = factor(node, variation == 0 ? WPL_ROLE_INVARIANT : WPL_ROLE_INNER_COUNTER);
    result.is_irregular = (variation & WPL_VARIES_WITH_LOOP) != 0;
  }
  return result;
}

void wpl_subscript_add(WplSubscript *subscript, const WplLoop *loop, const WplNode *expression, int sign) {
  add_product(subscript, expand(&(Expansion){loop}, expression), constant(sign));
}

static const WplTerm *find_term(const WplSubscript *subscript, WplRole varies) {
  for (unsigned i = 0; i < subscript->n_terms; i++)
    if (subscript->terms[i].varies == varies)
      return &subscript->terms[i];
  return NULL;
}

void wpl_subscript_add_iteration(WplSubscript *subscript) {
  add_term(subscript, (WplTerm){1, .factors = 1, .varies = WPL_ROLE_COUNTER});
}

gboolean wpl_subscript_varies(const WplSubscript *subscript) {
  return subscript->is_irregular || subscript->is_unclear || find_term(subscript, WPL_ROLE_COUNTER) != NULL ||
         find_term(subscript, WPL_ROLE_INNER_COUNTER) != NULL;
}

/* a[i + j] is met from many i, as is a[2 * i + j] where j goes up to 2. a[i * width + j] is taken for rows
 * that lie apart. */
static gboolean inner_loop_overlaps(const WplSubscript *subscript, const WplTerm *stride) {
  for (const WplTerm *term = subscript->terms; term < subscript->terms + subscript->n_terms; term++)
    if (term->varies == WPL_ROLE_INNER_COUNTER && term->unit == stride->unit &&
        (ABS(term->coefficient) == ABS(stride->coefficient) ||
         (stride->coefficient % term->coefficient == 0 &&
          term->rounds > ABS(stride->coefficient / term->coefficient))))
      return TRUE;
  return FALSE;
}

/* As with a[i * n + j] where j goes up to n itself. */
static gboolean inner_loop_is_too_long(const WplSubscript *subscript, const WplTerm *stride) {
  gboolean is_too_long = FALSE;
  for (const WplTerm *term = subscript->terms; term < subscript->terms + subscript->n_terms; term++) {
    if (term->varies == WPL_ROLE_COUNTER && term->factors != stride->factors)
      return FALSE;
    is_too_long |= term->spare < 0 && term->length != 0 && term->unit + term->length == stride->unit &&
                   ABS(term->coefficient) >= ABS(stride->coefficient);
  }
  return is_too_long;
}

/* a[i * n + j - 1] stays in its row only if j leaves an element out. */
static gboolean has_room_in_row(const WplSubscript *subscript, gint64 offset) {
  for (const WplTerm *term = subscript->terms; term < subscript->terms + subscript->n_terms; term++)
    if (term->varies == WPL_ROLE_INNER_COUNTER && term->unit == 0 && term->rounds == 0 &&
        ABS(offset) > MAX(term->spare, 0) * ABS(term->coefficient))
      return FALSE;
  return find_term(subscript, WPL_ROLE_INNER_COUNTER) != NULL;
}

/* As with a[3 * i] and a[3 * i + 1]: no number of steps makes up the offset. */
static gboolean is_between_steps(const WplSubscript *subscript, gint64 offset) {
  gint64 divisor = 0;
  for (const WplTerm *term = subscript->terms; term < subscript->terms + subscript->n_terms; term++) {
    for (gint64 other = term->varies != WPL_ROLE_INVARIANT ? ABS(term->coefficient) : 0; other != 0;) {
      gint64 remainder = divisor % other;
      divisor = other;
      other = remainder;
    }
  }
  return divisor == 0 || offset % divisor != 0;
}

/* Their steps may cancel, as in a[i + j] where j counts down. */
static gboolean mixes_counters(const WplSubscript *subscript) {
  const WplTerm *first = find_term(subscript, WPL_ROLE_COUNTER);
  for (const WplTerm *term = subscript->terms; term < subscript->terms + subscript->n_terms; term++)
    if (term->varies == WPL_ROLE_COUNTER && term->factors - term->unit != first->factors - first->unit)
      return TRUE;
  return FALSE;
}

WplMeeting wpl_subscripts_meet(const WplSubscript *a, const WplSubscript *b) {
  if (a->is_irregular || b->is_irregular)
    return WPL_MEET_BY_CHANCE;
  WplSubscript difference = *a;
  add_product(&difference, *b, constant(-1));
  if (difference.is_unclear || a->cast_size != b->cast_size || mixes_counters(a) ||
      find_term(&difference, WPL_ROLE_COUNTER) != NULL)
    return WPL_MEET_UNKNOWN;

  const WplTerm *stride = find_term(a, WPL_ROLE_COUNTER), *offset = difference.terms;
  if (difference.n_terms == 1 && offset->factors == 0 && is_between_steps(a, offset->coefficient))
    return WPL_MEET_NEVER;
  if (stride == NULL)
    return WPL_MEET_ALWAYS;
  if (inner_loop_overlaps(a, stride) || inner_loop_overlaps(b, stride))
    return difference.n_terms == 0 ? WPL_MEET_BY_CHANCE : WPL_MEET_LATER;
  gboolean leaves_row = inner_loop_is_too_long(a, stride) || inner_loop_is_too_long(b, stride);
  for (; offset < difference.terms + difference.n_terms; offset++) {
    if (offset->varies != WPL_ROLE_INVARIANT)
      continue;
    if (offset->unit == stride->unit && offset->coefficient % stride->coefficient == 0)
      return WPL_MEET_LATER;
    leaves_row |= offset->unit != 0 || stride->unit == 0 || !has_room_in_row(a, offset->coefficient) ||
                  (find_term(b, WPL_ROLE_INNER_COUNTER) != NULL && !has_room_in_row(b, offset->coefficient));
  }
  return leaves_row ? WPL_MEET_UNKNOWN : WPL_MEET_NEVER;
}
