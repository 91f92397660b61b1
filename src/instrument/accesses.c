#include "instrument/accesses.h"

#include "instrument/words.h"

#define MAX_ALIASES 16

typedef struct {
  const WplLoop *loop;
  int aliases;
} Resolver;

static WplAccess place_of(Resolver *resolver, const WplNode *node);
static WplAccess pointee_of(Resolver *resolver, const WplNode *node);

static gboolean is_pointer(const WplNode *node) {
  return wpl_type_of(node->cursor) == CXType_Pointer;
}

static gboolean is_method_call(const WplNode *node) {
  return node->kind == CXCursor_CallExpr && *node->op == '\0' && node->first != NULL &&
         node->first->kind == CXCursor_MemberRefExpr && node->first->first != NULL;
}

gboolean wpl_call_is_subscript(const WplNode *call) {
  if (is_method_call(call))
    return g_str_equal(wpl_node_name(call), "at");
  CXType result = clang_getCursorResultType(clang_getCursorReferenced(call->cursor));
  return WPL_IS_ONE_OF(call->op, "[]", "->") || wpl_node_is_unary(call, "*") ||
         (g_str_equal(call->op, "()") && clang_getCanonicalType(result).kind == CXType_LValueReference &&
          !wpl_call_is_of_lambda(call));
}

gboolean wpl_call_is_of_lambda(const WplNode *call) {
  return g_str_equal(call->op, "()") && call->first != NULL &&
         g_str_has_prefix(wpl_node_type_name(call->first), "(lambda");
}

static const char *type_name(CXType type) {
  type = clang_getCanonicalType(clang_getNonReferenceType(type));
  return wpl_intern(
      clang_getTypeSpelling(type.kind != CXType_Invalid ? clang_getUnqualifiedType(type) : type));
}

const char *wpl_node_type_name(const WplNode *node) {
  return type_name(clang_getCursorType(node->cursor));
}

gboolean wpl_node_owns_elements(const WplNode *node) {
  const char *type = wpl_node_type_name(node);
  const char *arguments = strchr(type, '<');
  if (g_str_has_suffix(type, "]"))
    return TRUE;
  if (arguments == NULL || !g_str_has_suffix(type, ">"))
    return FALSE;
  const char *name = arguments;
  while (name > type && name[-1] != ':')
    name--;
  g_autofree char *head = g_strndup(name, arguments - name);
  return WPL_IS_ONE_OF(head, "vector", "array", "deque", "basic_string", "valarray", "unique_ptr", "map",
                       "unordered_map", "host_vector", "optional");
}

static const char *join(const char *a, const char *b, const char *c, const char *d) {
  g_autofree char *joined = g_strconcat(a, b, c, d, NULL);
  return g_intern_string(joined);
}

static void begin_subscript(WplAccess *place) {
  if (place->path == NULL || place->n_subscripts == WPL_MAX_SUBSCRIPTS) {
    place->path = NULL;
    return;
  }
  place->n_subscripts++;
  place->path = join(place->path, "[]", NULL, NULL);
}

const char *wpl_path_around_members(const char *path) {
  size_t length = strlen(path);
  for (const char *dot; length > 0 && path[length - 1] == ';' && (dot = memrchr(path, '.', length)) != NULL;)
    length = dot - path;
  g_autofree char *around = g_strndup(path, length);
  return g_intern_string(around);
}

static gboolean is_zero(const WplLoop *loop, const WplNode *offset) {
  WplSubscript alone = {0};
  wpl_subscript_add(&alone, loop, offset, 1);
  return alone.n_terms == 0 && !alone.is_irregular && !alone.is_unclear;
}

/* An offset from the address of a member leads to other members, and on to other elements. */
static void add_offset(Resolver *resolver, WplAccess *place, const WplNode *offset, int sign) {
  const char *around = place->path != NULL ? wpl_path_around_members(place->path) : NULL;
  gboolean leaves_member = around != place->path && !is_zero(resolver->loop, offset);
  if (leaves_member)
    place->path = around;
  if (place->n_subscripts == 0)
    return;
  WplSubscript *last = &place->subscripts[place->n_subscripts - 1];
  wpl_subscript_add(last, resolver->loop, offset, sign);
  last->is_unclear |= leaves_member;
}

const char *wpl_memory_sort(const WplNode *node) {
  CXCursor member = clang_getCursorReferenced(node->cursor);
  if (node->kind != CXCursor_MemberRefExpr || member.kind != CXCursor_FieldDecl)
    return join(wpl_node_type_name(node), ";", NULL, NULL);
  return join(type_name(clang_getCursorType(clang_getCursorSemanticParent(member))), ";", wpl_node_name(node),
              ";");
}

gboolean wpl_node_is_of_union(const WplNode *node) {
  return node->kind == CXCursor_MemberRefExpr &&
         clang_getCursorSemanticParent(clang_getCursorReferenced(node->cursor)).kind == CXCursor_UnionDecl;
}

static gboolean varies(const WplAccess *place) {
  for (const WplSubscript *subscript = place->subscripts; subscript < place->subscripts + place->n_subscripts;
       subscript++)
    if (wpl_subscript_varies(subscript))
      return TRUE;
  return FALSE;
}

/* The rows of `m[y][x]` are taken to lie apart, though m may hold pointers. */
static gboolean is_row(const WplNode *node) {
  return g_str_equal(node->op, "[]") && g_str_equal(node->parent->op, "[]") && node->parent->first == node;
}

static WplAccess pointee_without_casts(Resolver *resolver, const WplNode *node) {
  const WplVariable *variable = wpl_loop_variable(resolver->loop, node);
  if (wpl_node_is_unary(node, "&") || wpl_node_is_unary(node, "->"))
    return *node->op == '&' ? place_of(resolver, node->first) : pointee_of(resolver, node->first);
  if (wpl_node_is_unary(node, "++") || wpl_node_is_unary(node, "--"))
    return pointee_of(resolver, node->first);
  if (is_method_call(node) && WPL_IS_ONE_OF(wpl_node_name(node), "data", "begin", "get"))
    return pointee_of(resolver, node->first->first);
  if (wpl_node_is_binary(node, "+") || wpl_node_is_binary(node, "-")) {
    gboolean swapped = is_pointer(node->last) && !is_pointer(node->first);
    WplAccess place = pointee_of(resolver, swapped ? node->last : node->first);
    add_offset(resolver, &place, swapped ? node->first : node->last, *node->op == '+' ? 1 : -1);
    return place;
  }
  if (variable->role == WPL_ROLE_TEMPORARY && is_pointer(node) && resolver->aliases++ < MAX_ALIASES)
    return pointee_of(resolver, variable->value);

  WplAccess place = place_of(resolver, node);
  gboolean may_point_elsewhere =
      place.path != NULL && (place.is_private || varies(&place)) && !wpl_node_owns_elements(node);
  place.is_linked |= may_point_elsewhere && !is_row(node);
  begin_subscript(&place);
  if (place.is_private && may_point_elsewhere)
    place = (WplAccess){.name = place.name};
  else if (!place.is_private && variable->role != WPL_ROLE_INVARIANT)
    add_offset(resolver, &place, node, 1);
  return place;
}

static long long pointee_size(const WplNode *node) {
  CXType type = clang_getCanonicalType(clang_getCursorType(node->cursor));
  return clang_Type_getSizeOf(is_pointer(node) ? clang_getPointeeType(type)
                                               : clang_getArrayElementType(type));
}

/* The element that a pointer, array, container or iterator begins with. */
static WplAccess pointee_of(Resolver *resolver, const WplNode *node) {
  const WplNode *operand = wpl_node_without_casts(node);
  WplAccess place = pointee_without_casts(resolver, operand);
  if (operand != node && place.n_subscripts > 0 && pointee_size(node) != pointee_size(operand)) {
    WplSubscript *last = &place.subscripts[place.n_subscripts - 1];
    last->cast_size = pointee_size(node);
    last->is_unclear |= last->n_terms > 0; /* those count elements of another size */
  }
  return place;
}

/* Of a range-for. */
static WplAccess element_at_hand(Resolver *resolver) {
  const WplNode *element = resolver->loop->parts.element, *range = element != NULL ? element->next : NULL;
  WplAccess place = range != NULL && resolver->aliases++ < MAX_ALIASES ? pointee_of(resolver, range)
                                                                       : (WplAccess){.name = ""};
  if (place.path != NULL)
    wpl_subscript_add_iteration(&place.subscripts[place.n_subscripts - 1]);
  return place;
}

static WplAccess place_of_variable(Resolver *resolver, const WplNode *node) {
  const WplVariable *variable = wpl_loop_variable(resolver->loop, node);
  enum CXTypeKind type = wpl_type_of(clang_getCursorReferenced(node->cursor));
  gboolean is_reference = type == CXType_LValueReference || type == CXType_RValueReference;
  if (variable->role == WPL_ROLE_ELEMENT && is_reference)
    return element_at_hand(resolver);
  if (variable->is_local && is_reference) {
    CXCursor declaration = clang_getCursorReferenced(node->cursor);
    WPL_EACH_NODE(inner, resolver->loop->node) {
      if (inner->kind != CXCursor_VarDecl || !clang_equalCursors(inner->cursor, declaration) ||
          resolver->aliases++ >= MAX_ALIASES)
        continue;
      if (inner->parent->kind == CXCursor_CXXForRangeStmt && inner->next != NULL)
        return pointee_of(resolver, inner->next);
      if (inner->last != NULL)
        return place_of(resolver, inner->last);
    }
    return (WplAccess){.name = wpl_node_name(node)};
  }
  return (WplAccess){.path = wpl_variable_key(node),
                     .name = wpl_node_name(node),
                     .variable = variable,
                     .is_private = variable->is_local};
}

static WplAccess place_of(Resolver *resolver, const WplNode *node) {
  node = wpl_node_without_casts(node);
  if (wpl_variable_key(node) != NULL)
    return place_of_variable(resolver, node);
  if (node->kind == CXCursor_MemberRefExpr && node->first != NULL) {
    gboolean arrow = is_pointer(node->first);
    WplAccess place = arrow ? pointee_of(resolver, node->first) : place_of(resolver, node->first);
    if (place.path != NULL && !wpl_node_is_of_union(node))
      place.path = join(place.path, ".", wpl_node_name(node), ";");
    if (place.n_subscripts == (unsigned)arrow && *place.name != '\0')
      place.name = join(place.name, arrow ? "->" : ".", wpl_node_name(node), NULL);
    return place;
  }
  if (node->first == NULL || !wpl_call_is_subscript(node))
    return (WplAccess){.name = ""};

  WplAccess place = pointee_of(resolver, is_method_call(node) ? node->first->first : node->first);
  for (const WplNode *index = node->first->next; index != NULL; index = index->next) {
    if (index != node->first->next)
      begin_subscript(&place);
    add_offset(resolver, &place, index, 1);
  }
  return place;
}

static gboolean names_memory(const WplNode *node) {
  return node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr ||
         (node->first != NULL && wpl_call_is_subscript(node));
}

gboolean wpl_node_names_data(const WplNode *node) {
  if (node->kind == CXCursor_MemberRefExpr)
    return clang_getCursorReferenced(node->cursor).kind == CXCursor_FieldDecl;
  return node->kind == CXCursor_DeclRefExpr ? wpl_variable_key(node) != NULL : names_memory(node);
}

gboolean wpl_node_is_changed(const WplNode *node) {
  while (node->parent->first == node && names_memory(node->parent))
    node = node->parent;
  const WplNode *parent = node->parent;
  return (wpl_node_assigns(parent) && parent->first == node) || wpl_node_is_unary(parent, "&") ||
         (parent->kind == CXCursor_VarDecl && wpl_type_of(parent->cursor) == CXType_LValueReference);
}

gboolean wpl_access_is_only_compared(const WplAccess *access) {
  const WplNode *node = access->node;
  while (WPL_IS_ONE_OF(node->parent->op, "+", "-"))
    node = node->parent;
  return access->n_subscripts == 0 && WPL_IS_ONE_OF(node->parent->op, "!=", "==", "<", "<=", ">", ">=");
}

const char *wpl_place_path(const WplLoop *loop, const WplNode *node) {
  return place_of(&(Resolver){loop}, node).path;
}

const char *wpl_pointee_path(const WplLoop *loop, const WplNode *node) {
  return pointee_of(&(Resolver){loop}, node).path;
}

/* Whoever is given an element's address can reach its neighbours. */
static gboolean lends_address(const WplNode *node) {
  if (!wpl_node_is_unary(node->parent, "&"))
    return FALSE;
  const WplNode *user = node->parent->parent;
  while (wpl_node_without_casts(user) != user || WPL_IS_ONE_OF(user->op, "+", "-"))
    user = user->parent;
  return user->kind == CXCursor_CallExpr;
}

/* Whether `node` only leads to the memory that its parent names, or to an address that is used elsewhere. */
static gboolean is_passed_through(const WplLoop *loop, const WplNode *node) {
  const WplNode *parent = node->parent;
  while (parent->last == node && wpl_node_without_casts(parent) != parent) {
    node = parent;
    parent = parent->parent;
  }
  gboolean is_steady = wpl_loop_variable(loop, node)->role == WPL_ROLE_INVARIANT;
  if (parent->kind == CXCursor_MemberRefExpr) {
    gboolean is_called = is_method_call(parent->parent) && parent->parent->first == parent;
    return is_steady && (!is_called || WPL_IS_ONE_OF(wpl_node_name(parent), "at", "size", "length", "empty",
                                                     "data", "begin", "end", "rows", "cols"));
  }
  if (parent->first == node && names_memory(parent))
    return is_steady;
  while (WPL_IS_ONE_OF(parent->op, "+", "-", "&") && is_pointer(parent))
    parent = parent->parent;
  gboolean is_address =
      is_pointer(node) || is_pointer(node->parent) ||
      (parent->kind == CXCursor_VarDecl && wpl_type_of(parent->cursor) == CXType_LValueReference);
  return is_steady && is_address && (parent->kind == CXCursor_VarDecl || wpl_node_is_unary(parent, "*"));
}

static gboolean gather(const WplLoop *loop, const WplNode *node, GArray *accesses, guint limit) {
  if (node->kind == CXCursor_UnaryExpr) /* sizeof */
    return TRUE;
  gboolean assigns = wpl_node_assigns(node);
  if (assigns && node->first != node->last && !gather(loop, node->last, accesses, limit))
    return FALSE;
  WPL_EACH_CHILD(child, node) {
    if ((!assigns || child == node->first) && !gather(loop, child, accesses, limit))
      return FALSE;
  }

  gboolean is_target = wpl_node_assigns(node->parent) && node->parent->first == node;
  gboolean is_callee =
      node->parent->kind == CXCursor_CallExpr && is_method_call(node->parent) && node->parent->first == node;
  if (is_target || (names_memory(node) && !is_callee && !is_passed_through(loop, node))) {
    WplAccess access = place_of(&(Resolver){loop}, node);
    access.node = node;
    access.change = is_target ? node->parent : NULL;
    access.is_write = is_target;
    access.sort = wpl_memory_sort(node);
    access.is_linked |= access.path == NULL;
    if (access.n_subscripts > 0 && lends_address(node))
      access.subscripts[access.n_subscripts - 1].is_unclear = TRUE;
    if (!access.is_private && (is_target || access.path != NULL || wpl_node_names_data(node)))
      g_array_append_val(accesses, access);
  }
  return accesses->len <= limit;
}

GArray *wpl_loop_accesses(const WplLoop *loop, guint limit) {
  g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(WplAccess));
  const WplNode *element = loop->parts.element;
  if (element != NULL && element->kind == CXCursor_VarDecl) {
    WplAccess read = element_at_hand(&(Resolver){loop});
    read.node = element;
    read.sort = wpl_memory_sort(element);
    if (read.path != NULL)
      g_array_append_val(accesses, read);
  }
  for (const WplNode *const *part = loop->repeated; *part != NULL; part++)
    if (!gather(loop, *part, accesses, limit))
      return NULL;
  return g_steal_pointer(&accesses);
}
