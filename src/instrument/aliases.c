#include "instrument/aliases.h"

#include "instrument/callees.h"
#include "instrument/words.h"

#define MAX_NAMES 64 /* of one piece of memory */
#define MAX_CALLS 64

/* A path that begins with `made` may also be written with `source`. */
typedef struct {
  const char *made, *source;
  gboolean is_of_members; /* `made` is a struct, and any of its members may point to `source` */
} Alias;

/* Two pointers that may have changed places. */
typedef struct {
  const char *one, *other;
} Swap;

struct WplAliases {
  const WplLoop *loop;
  GArray *aliases, *swaps;
  GHashTable *declared; /* the variables and functions whose declarations were read */
  GHashTable *names;    /* path → GPtrArray of all its spellings */
  GHashTable *walked;   /* the paths of what is reached by indexing or moving a pointer */
  guint n_calls_followed;
};

static void add(WplAliases *aliases, const char *made, const char *source) {
  if (made != NULL && source != NULL && made != source)
    g_array_append_vals(aliases->aliases, &(Alias){made, source}, 1);
}

static gboolean is_address(const WplNode *node) {
  enum CXTypeKind type = wpl_type_of(node->cursor);
  return type == CXType_Pointer || type == CXType_ConstantArray || type == CXType_IncompleteArray ||
         type == CXType_VariableArray;
}

/* Whether a function's result is an address in a global or static variable, which outlasts the call. */
static gboolean is_shared(const WplNode *result) {
  WPL_EACH_NODE(node, result) {
    if (node->kind == CXCursor_DeclRefExpr &&
        clang_Cursor_hasVarDeclGlobalStorage(clang_getCursorReferenced(node->cursor)) == 1)
      return is_address(result);
  }
  return FALSE;
}

/* `value` is a pointer, or an object that may hold one. */
static void add_sources(WplAliases *aliases, const char *made, const WplNode *value) {
  value = wpl_node_without_casts(value);
  const char *source = wpl_pointee_path(aliases->loop, value);
  add(aliases, made, source);
  if (source != NULL || value->kind == CXCursor_UnaryExpr)
    return;
  CXCursor callee = value->kind == CXCursor_CallExpr ? wpl_call_definition(value) : clang_getNullCursor();
  if (!clang_Cursor_isNull(callee) && aliases->n_calls_followed++ < MAX_CALLS) {
    g_autoptr(WplNode) function = wpl_node_new(callee);
    WPL_EACH_NODE(node, function) {
      if (node->kind == CXCursor_ReturnStmt && node->first != NULL && is_shared(node->first))
        add_sources(aliases, made, node->first);
    }
  }
  WPL_EACH_CHILD(part, value) {
    gboolean is_method = part->kind == CXCursor_MemberRefExpr && part == value->first &&
                         part->first != NULL && !is_address(part);
    if (is_method && wpl_type_of(part->first->cursor) == CXType_Record &&
        !wpl_node_owns_elements(part->first))
      add(aliases, made, wpl_place_path(aliases->loop, part->first)); /* it may hand out any member */
    if (is_address(part) || wpl_type_of(part->cursor) == CXType_Record ||
        part->kind == CXCursor_MemberRefExpr || wpl_node_is_unary(value, "&"))
      add_sources(aliases, made, is_method ? part->first : part);
  }
}

/* A reference to `v.back()` or to `std::max(a[0], b[0])` may be to whatever those were given. */
static void add_referents(WplAliases *aliases, const char *made, const WplNode *value) {
  const char *source = wpl_place_path(aliases->loop, value);
  add(aliases, made, source);
  if (source != NULL)
    return;
  add_sources(aliases, made, value);
  WPL_EACH_CHILD(part, value) {
    if (part->kind != CXCursor_MemberRefExpr || wpl_node_names_data(part))
      add_referents(aliases, made, part);
  }
}

/* A pointer that is cast from an integer may lead wherever the pointers that went into that integer do. */
static void add_through_integer(WplAliases *aliases, const char *made, const WplNode *integer) {
  WPL_EACH_NODE(node, integer) {
    CXCursor declared = clang_getCursorReferenced(node->cursor);
    if (is_address(node)) {
      add(aliases, made, wpl_pointee_path(aliases->loop, node));
    } else if (node->kind == CXCursor_DeclRefExpr &&
               !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declared)) &&
               aliases->n_calls_followed++ < MAX_CALLS) {
      g_autoptr(WplNode) declaration = wpl_node_new(declared);
      add_through_integer(aliases, made, declaration);
    }
  }
}

static gboolean is_integer(const WplNode *node) {
  enum CXTypeKind type = wpl_type_of(node->cursor);
  return type >= CXType_Char_U && type <= CXType_Int128;
}

static const char *element_of(const char *path) {
  g_autofree char *element = path != NULL ? g_strconcat(path, "[]", NULL) : NULL;
  return g_intern_string(element);
}

/* A struct may keep the pointers that it is made of. */
static void add_members(WplAliases *aliases, const char *path, const WplNode *value) {
  value = wpl_node_without_casts(value);
  if (value->kind != CXCursor_InitListExpr && value->kind != CXCursor_UnexposedExpr &&
      clang_getCursorReferenced(value->cursor).kind != CXCursor_Constructor)
    return;
  WPL_EACH_CHILD(part, value) {
    gboolean lends = is_address(part) || (value->kind == CXCursor_CallExpr && wpl_node_owns_elements(part));
    const char *source = lends ? wpl_pointee_path(aliases->loop, part) : NULL;
    if (source != NULL)
      g_array_append_vals(aliases->aliases, &(Alias){path, source, TRUE}, 1);
    else
      add_members(aliases, path, part);
  }
}

static void read_value(WplAliases *aliases, const WplNode *target, const char *path, const WplNode *value) {
  enum CXTypeKind type = wpl_type_of(target->cursor);
  if (target->kind == CXCursor_VarDecl && (type == CXType_LValueReference || type == CXType_RValueReference))
    add_referents(aliases, path, value);
  else if (type == CXType_Pointer && is_integer(wpl_node_without_casts(value)))
    add_through_integer(aliases, element_of(path), value);
  else if (type == CXType_Pointer || (type == CXType_Record && !wpl_node_owns_elements(target)))
    add_sources(aliases, element_of(path), value);
  if (type == CXType_Record && !wpl_node_owns_elements(target) && path != NULL) {
    /* A copy of a struct points where the original does. */
    const char *original = wpl_place_path(
        aliases->loop, value->first != NULL && value->first == value->last && value->kind == CXCursor_CallExpr
                           ? value->first
                           : value);
    add(aliases, path, original);
    add_members(aliases, path, value);
  }
}

static void read_declarations(WplAliases *aliases, const WplNode *root) {
  WPL_EACH_NODE(node, root) {
    CXCursor callee = node->kind == CXCursor_CallExpr ? wpl_call_definition(node) : clang_getNullCursor();
    if (!clang_Cursor_isNull(callee) &&
        g_hash_table_add(aliases->declared, (gpointer)wpl_intern(clang_getCursorUSR(callee)))) {
      g_autoptr(WplNode) function = wpl_node_new(callee);
      read_declarations(aliases, function);
    }
    const char *key = node->kind == CXCursor_DeclRefExpr ? wpl_variable_key(node) : NULL;
    if (key == NULL || wpl_loop_variable(aliases->loop, node)->is_local ||
        !g_hash_table_add(aliases->declared, (gpointer)key))
      continue;
    CXCursor declared = clang_getCursorReferenced(node->cursor);
    if (clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declared)))
      continue;
    g_autoptr(WplNode) declaration = wpl_node_new(declared);
    if (declaration->last != NULL) {
      read_value(aliases, declaration, key, declaration->last);
      read_declarations(aliases, declaration->last);
    }
  }
}

static gboolean copies(const WplNode *statement, const WplNode **target, const WplNode **value) {
  if (statement != NULL && statement->kind == CXCursor_DeclStmt)
    statement = statement->last;
  if (statement == NULL || statement->last == NULL ||
      !(statement->kind == CXCursor_VarDecl || wpl_node_is_binary(statement, "=")))
    return FALSE;
  *target = statement->kind == CXCursor_VarDecl ? statement : statement->first;
  *value = statement->last;
  return TRUE;
}

/* `spare = a; a = b; b = spare` leaves two buffers as far apart as they were. */
static gboolean begins_swap(const WplNode *first, const WplNode **a, const WplNode **b) {
  const WplNode *spare, *a_again, *b_again, *spare_again;
  return copies(first, &spare, a) && copies(first->next, &a_again, b) &&
         copies(first->next->next, &b_again, &spare_again) && wpl_expressions_are_alike(*a, a_again) &&
         wpl_expressions_are_alike(*b, b_again) && wpl_node_name(spare) == wpl_node_name(spare_again);
}

static void add_swap(WplAliases *aliases, const WplNode *a, const WplNode *b) {
  Swap swap = {wpl_place_path(aliases->loop, a), wpl_place_path(aliases->loop, b)};
  if (swap.one != NULL && swap.other != NULL && aliases->swaps->len < MAX_CALLS)
    g_array_append_val(aliases->swaps, swap);
}

static gboolean read_swap(WplAliases *aliases, const WplNode *statement) {
  const WplNode *a, *b;
  for (int back = 0; back < 3 && statement != NULL; back++, statement = statement->previous) {
    if (begins_swap(statement, &a, &b)) {
      add_swap(aliases, a, b);
      return TRUE;
    }
  }
  return FALSE;
}

static CXType pointee_type(const WplNode *node) {
  CXType type = clang_getCanonicalType(clang_getCursorType(node->cursor));
  type = type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getArrayElementType(type);
  return type.kind != CXType_Invalid ? clang_getUnqualifiedType(type) : type;
}

/* The pointer that a call's argument lets it set, as in `part_of(whole, &part)`; or NULL. */
static const WplNode *lent_pointer(const WplNode *call, const WplNode *argument, unsigned position) {
  argument = wpl_node_without_casts(argument);
  CXCursor callee = clang_getCursorReferenced(call->cursor);
  CXType parameter = clang_getCanonicalType(clang_getArgType(clang_getCursorType(callee), position));
  if (wpl_node_is_unary(argument, "&"))
    argument = argument->first;
  else if (parameter.kind != CXType_LValueReference ||
           clang_isConstQualifiedType(clang_getPointeeType(parameter)))
    return NULL;
  return wpl_type_of(argument->cursor) == CXType_Pointer ? argument : NULL;
}

/* Such a pointer may come back pointing into any other argument of its type. */
static void read_call(WplAliases *aliases, const WplNode *call) {
  int count = clang_Cursor_getNumArguments(call->cursor);
  const WplNode *first = call->last;
  for (int i = 1; i < count && first != NULL; i++)
    first = first->previous;
  if (count < 2 || first == NULL)
    return;
  if (count == 2 && g_str_equal(wpl_node_name(call), "swap")) {
    add_swap(aliases, first, first->next);
    return;
  }
  unsigned position = 0;
  for (const WplNode *argument = first; argument != NULL; argument = argument->next) {
    const WplNode *pointer = lent_pointer(call, argument, position++);
    unsigned other_position = 0;
    for (const WplNode *other = first; pointer != NULL && other != NULL; other = other->next)
      if (lent_pointer(call, other, other_position++) == NULL && is_address(other) &&
          clang_equalTypes(pointee_type(pointer), pointee_type(wpl_node_without_casts(other))))
        add_sources(aliases, element_of(wpl_place_path(aliases->loop, pointer)), other);
  }
}

/* The names of `auto &[x, y] = point`, and the variable of a range-for around the loop. */
static void read_bindings(WplAliases *aliases, const WplNode *node) {
  if (node->kind == CXCursor_CXXForRangeStmt && node != aliases->loop->node &&
      wpl_node_contains(node, aliases->loop->node)) {
    const WplNode *element = wpl_loop_parts(node).element;
    if (element == NULL || element->next == NULL || wpl_type_of(element->cursor) != CXType_LValueReference)
      return;
    WPL_EACH_NODE(name, element) {
      if (name == element || name->kind == CXCursor_UnexposedDecl)
        add(aliases, wpl_variable_key(name), wpl_pointee_path(aliases->loop, element->next));
    }
  } else if (node->kind == CXCursor_UnexposedDecl && node->parent->kind == CXCursor_UnexposedDecl) {
    add_referents(aliases, wpl_variable_key(node), node->parent->last);
  }
}

static gboolean is_walked(const WplNode *node) {
  return wpl_type_of(node->cursor) == CXType_Pointer &&
         WPL_IS_ONE_OF(node->parent->op, "[]", "+", "-", "++", "--", "+=", "-=");
}

WplAliases *wpl_aliases_new(const WplFunction *function, const WplLoop *loop) {
  WplAliases *aliases = g_new(WplAliases, 1);
  *aliases = (WplAliases){loop,
                          g_array_new(FALSE, FALSE, sizeof(Alias)),
                          g_array_new(FALSE, FALSE, sizeof(Swap)),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                          g_hash_table_new(NULL, NULL)};
  read_declarations(aliases, loop->node);
  WPL_EACH_NODE(node, function->body) {
    read_bindings(aliases, node);
    if (is_walked(node)) {
      g_hash_table_add(aliases->walked, (gpointer)element_of(wpl_place_path(loop, node)));
      g_hash_table_add(aliases->walked, (gpointer)wpl_pointee_path(loop, node));
    }
    if (node->kind == CXCursor_CallExpr && *node->op == '\0' && !wpl_node_contains(loop->parts.body, node)) {
      read_call(aliases, node);
      if (g_str_equal(wpl_node_name(node), "swap"))
        read_declarations(aliases, node);
    }
    if (!wpl_node_is_binary(node, "=") ||
        !(is_address(node->first) || wpl_type_of(node->first->cursor) == CXType_Record) ||
        wpl_node_contains(loop->parts.body, node))
      continue;
    if (!read_swap(aliases, node))
      read_value(aliases, node->first, wpl_place_path(loop, node->first), node->last);
    read_declarations(aliases, node->last);
  }
  return aliases;
}

void wpl_aliases_free(WplAliases *aliases) {
  g_array_unref(aliases->aliases);
  g_array_unref(aliases->swaps);
  g_hash_table_unref(aliases->declared);
  g_hash_table_unref(aliases->names);
  g_hash_table_unref(aliases->walked);
  g_free(aliases);
}

static void add_spelling(GPtrArray *names, const char *name) {
  if (!g_ptr_array_find(names, name, NULL))
    g_ptr_array_add(names, (gpointer)name);
}

static const GPtrArray *spellings_of(WplAliases *aliases, const char *path) {
  GPtrArray *names = g_hash_table_lookup(aliases->names, path);
  if (names != NULL)
    return names;
  names = g_ptr_array_new();
  g_hash_table_insert(aliases->names, (gpointer)path, names);
  g_ptr_array_add(names, (gpointer)path);
  gboolean walks = FALSE;
  for (guint i = 0; i < names->len; i++) {
    walks |= g_hash_table_contains(aliases->walked, names->pdata[i]);
    for (guint k = 0; k < aliases->aliases->len && names->len < MAX_NAMES; k++) {
      const Alias *alias = &g_array_index(aliases->aliases, Alias, k);
      const char *name = names->pdata[i];
      /* A pointer that is passed on whole leads to all that it points to. */
      if (!g_str_has_prefix(name, alias->made) && element_of(name) != alias->made)
        continue;
      const char *rest = name + MIN(strlen(name), strlen(alias->made));
      if (alias->is_of_members && (rest = strstr(rest, "[]")) == NULL)
        continue;
      rest += alias->is_of_members ? 2 : 0;
      g_autofree char *other = g_strconcat(alias->source, rest, NULL);
      add_spelling(names, g_intern_string(other));
      /* From one member it gets to the others. */
      if ((walks && *rest == '\0') || g_hash_table_contains(aliases->walked, alias->made))
        add_spelling(names, wpl_path_around_members(alias->source));
    }
  }
  return names;
}

static gboolean meet(WplAliases *aliases, const char *one, const char *other) {
  const GPtrArray *ones = spellings_of(aliases, one), *others = spellings_of(aliases, other);
  for (guint i = 0; i < ones->len; i++)
    for (guint k = 0; k < others->len; k++)
      if (wpl_paths_overlap(ones->pdata[i], others->pdata[k]))
        return TRUE;
  return FALSE;
}

static const char *swapped(const Swap *swap, const char *path) {
  gboolean is_one = g_str_has_prefix(path, swap->one);
  if (!is_one && !g_str_has_prefix(path, swap->other))
    return path;
  g_autofree char *text =
      g_strconcat(is_one ? swap->other : swap->one, path + strlen(is_one ? swap->one : swap->other), NULL);
  return g_intern_string(text);
}

gboolean wpl_aliases_may_meet(WplAliases *aliases, const char *one, const char *other) {
  for (guint i = 0; i < aliases->swaps->len; i++) {
    const Swap *swap = &g_array_index(aliases->swaps, Swap, i);
    if (meet(aliases, swapped(swap, one), swapped(swap, other)))
      return TRUE;
  }
  return meet(aliases, one, other);
}
