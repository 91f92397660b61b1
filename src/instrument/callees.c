#include "instrument/callees.h"

#include "instrument/effects.h"
#include "instrument/words.h"

#define MAX_FUNCTIONS 64

typedef struct {
  const char *called;
  GArray *accesses;
  GArray *visited; /* CXCursor */
} Search;

CXCursor wpl_call_definition(const WplNode *call) {
  CXCursor callee = clang_getCursorReferenced(call->cursor);
  if (!clang_isDeclaration(callee.kind) || callee.kind == CXCursor_VarDecl ||
      callee.kind == CXCursor_ParmDecl || clang_Location_isInSystemHeader(clang_getCursorLocation(callee)))
    return clang_getNullCursor();
  return clang_getCursorDefinition(callee);
}

static gboolean is_on_own_object(const WplNode *call) {
  return call->first != NULL && call->first->kind == CXCursor_MemberRefExpr &&
         (call->first->first == NULL || call->first->first->kind == CXCursor_CXXThisExpr);
}

static gboolean is_declared_in(CXCursor function, const WplNode *use) {
  CXCursor variable = clang_getCursorReferenced(use->cursor);
  return clang_Cursor_hasVarDeclGlobalStorage(variable) != 1 &&
         clang_equalCursors(clang_getCursorSemanticParent(variable), function);
}

static gboolean is_declared_before_body(const WplNode *use) {
  const WplNode *function = use;
  while (function->parent != NULL)
    function = function->parent;
  WplNode declaration = {.cursor = clang_getCursorReferenced(use->cursor)};
  return wpl_node_begin(&declaration) < wpl_node_begin(function->last);
}

/* What an access starts from. `n_pointers` counts those that it follows on the way. */
static const WplNode *root_of(const WplNode *node, int *n_pointers) {
  for (node = wpl_node_without_casts(node); wpl_variable_key(node) == NULL && node->first != NULL;
       node = wpl_node_without_casts(node->first)) {
    if (node->kind == CXCursor_CallExpr && !wpl_call_is_subscript(node) &&
        node->first->kind != CXCursor_MemberRefExpr)
      break;
    gboolean follows = node->kind == CXCursor_MemberRefExpr || wpl_call_is_subscript(node);
    *n_pointers += follows && wpl_type_of(node->first->cursor) == CXType_Pointer;
  }
  return node;
}

static void note_use(Search *search, CXCursor function, const WplNode *node, gboolean shares_object) {
  int n_pointers = 0;
  const WplNode *root = root_of(node, &n_pointers);
  const char *key = wpl_variable_key(root);
  gboolean is_member = key != NULL && root->kind == CXCursor_MemberRefExpr;
  gboolean is_own = key != NULL && !is_member && is_declared_in(function, root);
  gboolean is_parameter = is_own && clang_getCursorReferenced(root->cursor).kind == CXCursor_ParmDecl;
  WplAccess access = {.name = search->called,
                      .sort = wpl_memory_sort(node),
                      .is_write = wpl_node_assigns(node->parent) && node->parent->first == node};
  /* A lambda's own variables, as in `[count = 0]`, outlast its calls. */
  gboolean is_kept = is_own && !is_parameter && access.is_write && is_declared_before_body(root);
  if (key != NULL && (!is_own || is_kept) && (!is_member || shares_object))
    access.path = key;
  /* What an argument points to is used by the call's argument. An object's own buffer is used with it. */
  int n_accounted = access.path != NULL || (is_parameter && wpl_type_of(root->cursor) == CXType_Pointer) ||
                    (is_member && node->kind != CXCursor_MemberRefExpr && !access.is_write);
  access.is_linked = n_pointers > n_accounted;
  if (access.path != NULL || access.is_linked)
    g_array_append_val(search->accesses, access);
}

static void search_call(Search *search, const WplNode *call, gboolean shares_object) {
  CXCursor function = wpl_call_definition(call);
  if (clang_Cursor_isNull(function))
    return;
  for (guint i = 0; i < search->visited->len; i++)
    if (clang_equalCursors(g_array_index(search->visited, CXCursor, i), function))
      return;
  if (search->visited->len == MAX_FUNCTIONS) {
    g_array_append_vals(search->accesses, &(WplAccess){.name = search->called, .is_write = TRUE}, 1);
    return;
  }
  g_array_append_val(search->visited, function);
  shares_object = shares_object && (is_on_own_object(call) || wpl_call_is_of_lambda(call));
  g_autoptr(WplNode) tree = wpl_node_new(function);
  WPL_EACH_NODE(node, tree) {
    if (node->kind == CXCursor_CallExpr)
      search_call(search, node, shares_object);
    if (wpl_node_names_data(node))
      note_use(search, function, node, shares_object);
  }
}

void wpl_call_hidden_accesses(const WplNode *call, GArray *accesses) {
  g_autoptr(GArray) visited = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  const char *called = wpl_node_name(*call->op != '\0' && call->first != NULL ? call->first : call);
  search_call(&(Search){*called != '\0' ? called : wpl_node_name(call), accesses, visited}, call, TRUE);
}

/* Whether each parameter is used, and all but one are multiplied, as in `data[y * width + x]`. */
static gboolean spreads_parameters(const WplNode *function) {
  int n_unscaled = 0;
  for (int i = 0; i < clang_Cursor_getNumArguments(function->cursor); i++) {
    const char *name = wpl_intern(clang_getCursorSpelling(clang_Cursor_getArgument(function->cursor, i)));
    const WplNode *use = NULL;
    WPL_EACH_NODE(node, function) {
      if (node->kind == CXCursor_DeclRefExpr && wpl_node_name(node) == name)
        use = node;
    }
    if (use == NULL)
      return FALSE;
    while (use != function && !wpl_node_is_binary(use, "*"))
      use = use->parent;
    n_unscaled += use == function;
  }
  return n_unscaled <= 1;
}

gboolean wpl_subscript_call_is_regular(WplUnit *unit, const WplNode *call) {
  /* A map makes the element that it is asked for, and a vector<bool> packs several into one word. */
  const char *type = wpl_node_type_name(call->first);
  if (g_str_equal(call->op, "[]") && g_regex_match_simple("^[^<]*map<|^std::[\\w:]*vector<bool", type, 0, 0))
    return FALSE;
  CXCursor function = call->kind == CXCursor_CallExpr ? wpl_call_definition(call) : clang_getNullCursor();
  if (clang_Cursor_isNull(function))
    return call->kind != CXCursor_CallExpr ||
           !clang_isDeclaration(clang_getCursorReferenced(call->cursor).kind) ||
           clang_Location_isInSystemHeader(clang_getCursorLocation(clang_getCursorReferenced(call->cursor)));
  g_autoptr(WplNode) tree = wpl_node_new(function);
  unsigned n_subscripts = 0;
  WPL_EACH_NODE(node, tree) {
    gboolean is_subscript = node->first != NULL && wpl_call_is_subscript(node);
    n_subscripts += is_subscript && node != node->parent->first;
    if (wpl_node_branches(node) ||
        (!is_subscript && (node->kind == CXCursor_CallExpr || !WPL_IS_ONE_OF(node->op, "", "+", "-", "*"))))
      return FALSE;
  }
  /* One that stands in another's index is a table. */
  return n_subscripts == 0 && spreads_parameters(tree) && !wpl_effects_of_call(unit, call).writes;
}
