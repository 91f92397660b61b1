#include "instrument/hotness.h"

#include "instrument/effects.h"

/* Code that does no more than this takes less time than the two readings of the clock around it. */
#define TINY_WORK 100
/* Loops of so few iterations are unrolled, and count as plain code. */
#define TINY_TRIP_COUNT 4
/* An inner loop that starts no more often than this is not hot. */
#define FEW_STARTS 16
/* A call is hot if the loops around it repeat this often, taking a loop of unknown length for the other
 * number. */
#define HOT_CALLS 10000
#define GUESSED_TRIP_COUNT 100

typedef enum {
  SIZE_LARGE,
  SIZE_ONE_LOOP, /* computes, in loops with tiny bodies */
  SIZE_TINY_RECURSION,
  SIZE_TINY,
} Size;

typedef struct {
  Size size;
  gboolean has_hot_call, has_other_call;
} Verdict;

struct WplHotness {
  GHashTable *verdicts; /* by the place of the definition, which a template shares with its instances */
};

static gboolean is_tiny(WplEffects effects) {
  return !effects.calls_out && effects.work <= TINY_WORK;
}

static gboolean is_tiny_function(const WplFunction *function, const GPtrArray *loops) {
  for (guint i = 0; i < loops->len; i++)
    if (wpl_loop_trip_count(loops->pdata[i]) > TINY_TRIP_COUNT)
      return FALSE;
  return is_tiny(wpl_effects_of(function->unit, function->body));
}

const WplNode *wpl_loop_around(const WplNode *node) {
  do
    node = node->parent;
  while (node != NULL && !(wpl_node_is_loop(node) && wpl_loop_trip_count(node) != 1));
  return node;
}

/* An inner loop that only computes gets no mark, unless that would hide how its outer loop's time divides. */
gboolean wpl_hotness_skips_loop(const WplFunction *function, const WplNode *loop) {
  const WplNode *outer = wpl_loop_around(loop);
  if (outer == NULL)
    return FALSE;
  if (is_tiny(wpl_effects_of(function->unit, loop)))
    return TRUE;
  gint64 starts = 1;
  for (const WplNode *around = outer; around != NULL && starts <= FEW_STARTS;
       around = wpl_loop_around(around))
    starts *= wpl_loop_trip_count(around);
  if (starts <= FEW_STARTS || wpl_effects_of(function->unit, outer).calls_out)
    return FALSE;
  WPL_EACH_NODE(other, outer) {
    if (other != loop && wpl_node_is_loop(other) && wpl_loop_around(other) == outer &&
        wpl_loop_trip_count(other) == WPL_UNBOUNDED_WORK && wpl_loop_trip_count(loop) > FEW_STARTS)
      return FALSE;
  }
  return TRUE;
}

static char *place_of(CXCursor definition) {
  CXFile file = NULL;
  unsigned offset = 0;
  clang_getExpansionLocation(clang_getCursorLocation(definition), &file, NULL, NULL, &offset);
  return g_strdup_printf("%p:%u:%s", file, offset, wpl_intern(clang_getCursorSpelling(definition)));
}

static Verdict *find_verdict(const WplHotness *hotness, CXCursor definition) {
  g_autofree char *place = place_of(definition);
  Verdict *verdict = g_hash_table_lookup(hotness->verdicts, place);
  if (verdict == NULL) {
    verdict = g_new0(Verdict, 1);
    g_hash_table_insert(hotness->verdicts, g_steal_pointer(&place), verdict);
  }
  return verdict;
}

static Size size_of(const WplFunction *function) {
  g_autoptr(GPtrArray) loops = wpl_function_loops(function);
  if (function->error != NULL || wpl_effects_of(function->unit, function->body).calls_out)
    return SIZE_LARGE;
  if (is_tiny_function(function, loops))
    return SIZE_TINY;
  gboolean recurses = FALSE;
  WPL_EACH_NODE(node, function->body) {
    if (wpl_function_is_called_by(function, node))
      recurses = TRUE;
    else if ((node->kind == CXCursor_CallExpr && !is_tiny(wpl_effects_of_call(function->unit, node))) ||
             (wpl_node_is_loop(node) && !is_tiny(wpl_effects_of(function->unit, wpl_loop_parts(node).body))))
      return SIZE_LARGE;
  }
  if (recurses)
    return loops->len == 0 ? SIZE_TINY_RECURSION : SIZE_LARGE;
  return SIZE_ONE_LOOP;
}

static gboolean is_hot_call(const WplFunction *caller, const WplNode *call) {
  gint64 calls = 1;
  for (const WplNode *loop = wpl_loop_around(call); loop != NULL; loop = wpl_loop_around(loop)) {
    gint64 trips = wpl_loop_trip_count(loop);
    calls *= trips == WPL_UNBOUNDED_WORK ? GUESSED_TRIP_COUNT : trips;
    if (calls >= HOT_CALLS)
      return !wpl_effects_of(caller->unit, loop).calls_out;
  }
  return FALSE;
}

static void judge_function(const WplFunction *function, gpointer hotness) {
  find_verdict(hotness, function->cursor)->size = size_of(function);
  WPL_EACH_NODE(node, function->body) {
    if (node->kind != CXCursor_CallExpr)
      continue;
    WplEffects effects = wpl_effects_of_call(function->unit, node);
    if (effects.calls_out || is_tiny(effects))
      continue;
    Verdict *callee = find_verdict(hotness, clang_getCursorDefinition(node->cursor));
    *(is_hot_call(function, node) ? &callee->has_hot_call : &callee->has_other_call) = TRUE;
  }
}

WplHotness *wpl_hotness_new(WplUnit *unit) {
  WplHotness *hotness = g_new(WplHotness, 1);
  hotness->verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  wpl_unit_each_function(unit, judge_function, hotness);
  return hotness;
}

void wpl_hotness_free(WplHotness *hotness) {
  g_hash_table_unref(hotness->verdicts);
  g_free(hotness);
}

static gboolean is_skipped(const Verdict *verdict) {
  return verdict->size == SIZE_ONE_LOOP ? verdict->has_hot_call && !verdict->has_other_call
                                        : verdict->size != SIZE_LARGE;
}

gboolean wpl_hotness_skips_function(const WplHotness *hotness, const WplFunction *function) {
  return is_skipped(find_verdict(hotness, function->cursor));
}

void wpl_hotness_list_skipped_callees(const WplHotness *hotness, const WplFunction *function,
                                      GString *names) {
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  WPL_EACH_NODE(node, function->body) {
    if (node->kind != CXCursor_CallExpr)
      continue;
    CXCursor callee = clang_getCursorDefinition(node->cursor);
    const Verdict *verdict = find_verdict(hotness, callee);
    if (is_skipped(verdict) && (verdict->size != SIZE_TINY || wpl_loop_around(node) != NULL) &&
        g_hash_table_add(listed, (gpointer)wpl_qualified_name(callee)))
      g_string_append_printf(names, "%s\n", wpl_qualified_name(callee));
  }
}
