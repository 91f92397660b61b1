#include "instrument/effects.h"

#include "instrument/words.h"

#include <string.h>

static const WplEffects anything = {WPL_UNBOUNDED_WORK, TRUE, TRUE};

static gboolean is_mathematics(const char *name) {
  return WPL_IS_ONE_OF(name, "abs", "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt",
                       "ceil", "clamp", "clz", "copysign", "cos", "cosh", "ctz", "erf", "erfc", "exp", "exp2",
                       "expect", "expm1", "fabs", "floor", "fma", "fmax", "fmin", "fmod", "hypot", "inf",
                       "isfinite", "isinf", "isinf_sign", "isnan", "labs", "ldexp", "llabs", "llround", "log",
                       "log10", "log1p", "log2", "lrint", "lround", "max", "min", "nan", "nearbyint",
                       "popcount", "pow", "remainder", "rint", "round", "rsqrt", "signbit", "sin", "sinh",
                       "sqrt", "tan", "tanh", "tgamma", "tolower", "toupper", "trunc");
}

/* Library functions that take nanoseconds and change nothing. */
static gboolean is_known_to_be_pure(const char *name) {
  if (g_str_has_prefix(name, "__builtin_"))
    name += strlen("__builtin_");
  if (is_mathematics(name) || WPL_IS_ONE_OF(name, "size", "length", "empty", "begin", "end", "data", "at",
                                            "move", "forward", "addressof", "is_constant_evaluated"))
    return TRUE;
  g_autofree char *for_double = g_strdup(name);
  for (size_t length = strlen(name); length > 1 && strchr("fl", name[length - 1]) != NULL; length--) {
    for_double[length - 1] = '\0';
    if (is_mathematics(for_double))
      return TRUE;
  }
  return FALSE;
}

static guint hash_cursor(gconstpointer cursor) {
  return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean equal_cursors(gconstpointer a, gconstpointer b) {
  return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b);
}

static WplEffects effects_of_definition(WplUnit *unit, CXCursor definition) {
  if (unit->effects == NULL)
    unit->effects = g_hash_table_new_full(hash_cursor, equal_cursors, g_free, g_free);
  WplEffects *known = g_hash_table_lookup(unit->effects, &definition);
  if (known != NULL)
    return *known;
  /* This is what a recursive call finds. */
  known = g_memdup2(&(WplEffects){.work = WPL_UNBOUNDED_WORK}, sizeof *known);
  g_hash_table_insert(unit->effects, g_memdup2(&definition, sizeof definition), known);
  g_autoptr(WplNode) tree = wpl_node_new(definition);
  *known = wpl_effects_of(unit, tree);
  return *known;
}

/* The user's `std::move(shared)`, unlike `std::move(each[i])`, changes what every iteration sees. */
static gboolean empties_an_object(const WplNode *move) {
  const WplNode *object = move->last;
  return object != NULL && (object->kind == CXCursor_DeclRefExpr || object->kind == CXCursor_MemberRefExpr) &&
         wpl_type_of(object->cursor) == CXType_Record &&
         !clang_Location_isInSystemHeader(clang_getCursorLocation(move->cursor));
}

WplEffects wpl_effects_of_call(WplUnit *unit, const WplNode *call) {
  CXCursor callee = clang_getCursorReferenced(call->cursor);
  gboolean is_function = callee.kind == CXCursor_FunctionDecl || callee.kind == CXCursor_CXXMethod ||
                         callee.kind == CXCursor_Constructor || callee.kind == CXCursor_ConversionFunction;
  const char *name = wpl_node_name(call);
  gboolean is_library = !is_function || clang_Location_isInSystemHeader(clang_getCursorLocation(callee)) ||
                        g_str_has_prefix(name, "__builtin_");
  if (is_library && g_str_equal(name, "move") && empties_an_object(call))
    return anything;
  gboolean moves_range = g_str_equal(name, "move") && clang_Cursor_getNumArguments(call->cursor) > 1;
  if (is_library && is_known_to_be_pure(name) && !moves_range)
    return (WplEffects){.work = 4};
  if (g_str_has_prefix(name, "_mm"))
    return (WplEffects){.work = 1, .writes = strstr(name, "store") != NULL || strstr(name, "stream") != NULL};
  /* In a template, an operator is taken for the built-in one, and T(x) for a conversion. */
  if (!is_function)
    return *call->op != '\0' && !WPL_IS_ONE_OF(call->op, "()", "<<", ">>") ? (WplEffects){.work = 1}
                                                                           : anything;
  if (clang_CXXMethod_isDefaulted(callee))
    return (WplEffects){.work = 4};
  CXCursor definition = clang_getCursorDefinition(callee);
  if (clang_Cursor_isNull(definition) || clang_Cursor_isDynamicCall(call->cursor))
    return anything;
  return effects_of_definition(unit, definition);
}

static gboolean lifetime_writes(WplUnit *unit, CXType type);

static enum CXChildVisitResult find_writing_part(CXCursor part, CXCursor record, CXClientData unit) {
  gboolean writes = FALSE;
  if (part.kind == CXCursor_FieldDecl || part.kind == CXCursor_CXXBaseSpecifier) {
    g_autoptr(WplNode) member = wpl_node_new(part);
    writes = lifetime_writes(unit, clang_getCursorType(part)) || wpl_effects_of(unit, member).writes;
  } else if (part.kind == CXCursor_Destructor && !clang_CXXMethod_isDefaulted(part)) {
    CXCursor definition = clang_getCursorDefinition(part);
    writes = clang_Cursor_isNull(definition) || effects_of_definition(unit, definition).writes;
  }
  return writes ? CXChildVisit_Break : CXChildVisit_Continue;
}

/* The library's types only free what they own. */
static gboolean lifetime_writes(WplUnit *unit, CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_ConstantArray)
    return lifetime_writes(unit, clang_getArrayElementType(type));
  CXCursor record = clang_getTypeDeclaration(type), pattern = clang_getSpecializedCursorTemplate(record);
  return type.kind == CXType_Record && !clang_Location_isInSystemHeader(clang_getCursorLocation(record)) &&
         (clang_visitChildren(record, find_writing_part, unit) != 0 ||
          (!clang_Cursor_isNull(pattern) && clang_visitChildren(pattern, find_writing_part, unit) != 0));
}

gboolean wpl_object_writes(WplUnit *unit, const WplNode *node) {
  gboolean makes_object = node->kind == CXCursor_VarDecl || node->kind == CXCursor_InitListExpr ||
                          (node->kind == CXCursor_CallExpr &&
                           clang_getCursorReferenced(node->cursor).kind == CXCursor_Constructor);
  return makes_object && lifetime_writes(unit, clang_getCursorType(node->cursor));
}

static gboolean is_local_variable(const WplNode *target) {
  while (target->first != NULL && (target->kind == CXCursor_MemberRefExpr || g_str_equal(target->op, "[]"))) {
    target = target->first;
    if (wpl_type_of(target->cursor) == CXType_Pointer)
      return FALSE;
  }
  CXCursor variable = clang_getCursorReferenced(target->cursor);
  enum CXTypeKind type = wpl_type_of(variable);
  if (target->kind != CXCursor_DeclRefExpr || type == CXType_LValueReference ||
      type == CXType_RValueReference)
    return FALSE;
  if (variable.kind == CXCursor_ParmDecl)
    return type != CXType_IncompleteArray && type != CXType_ConstantArray;
  return clang_Cursor_hasVarDeclGlobalStorage(variable) == 0;
}

gint64 wpl_loop_trip_count(const WplNode *loop) {
  WplLoopParts parts = wpl_loop_parts(loop);
  gint64 first = 0, limit = 0;
  if (loop->kind == CXCursor_DoStmt && parts.condition != NULL && wpl_node_integer(parts.condition, &limit) &&
      limit == 0)
    return 1;
  if (parts.first_value == NULL || parts.condition == NULL || parts.step == NULL ||
      !wpl_node_is_unary(parts.step, "++"))
    return WPL_UNBOUNDED_WORK;
  gboolean inclusive = wpl_node_is_binary(parts.condition, "<=");
  if (!wpl_node_integer(parts.first_value, &first) ||
      !(inclusive || wpl_node_is_binary(parts.condition, "<")) ||
      !wpl_node_integer(parts.condition->last, &limit) ||
      wpl_node_name(parts.condition->first) != wpl_node_name(parts.step->first))
    return WPL_UNBOUNDED_WORK;
  return CLAMP((double)limit - (double)first + inclusive, 0, WPL_UNBOUNDED_WORK);
}

WplEffects wpl_effects_of(WplUnit *unit, const WplNode *node) {
  WplEffects effects = {.work = *node->op != '\0'};
  switch (node->kind) {
  case CXCursor_CallExpr: effects = wpl_effects_of_call(unit, node); break;
  case CXCursor_CXXNewExpr:
  case CXCursor_CXXDeleteExpr:
  case CXCursor_CXXThrowExpr:
  case CXCursor_GCCAsmStmt: return anything;
  case CXCursor_GotoStmt:
  case CXCursor_IndirectGotoStmt: effects.work = WPL_UNBOUNDED_WORK; break;
  case CXCursor_LambdaExpr: return effects;
  default: break;
  }
  effects.writes |=
      (wpl_node_assigns(node) && !is_local_variable(node->first)) || wpl_object_writes(unit, node);
  WPL_EACH_CHILD(child, node) {
    WplEffects inner = wpl_effects_of(unit, child);
    effects.work = MIN(effects.work + inner.work, WPL_UNBOUNDED_WORK);
    effects.calls_out |= inner.calls_out;
    effects.writes |= inner.writes;
  }
  if (wpl_node_is_loop(node))
    effects.work = MIN(MAX(effects.work, 1) * wpl_loop_trip_count(node), WPL_UNBOUNDED_WORK);
  return effects;
}
