#include "instrument/functions.h"

#include "instrument/effects.h"
#include "instrument/tokens.h"

#include <string.h>

typedef struct {
  WplUnit *unit;
  WplFunctionVisitor *visit;
  gpointer data;
  /* Of the declaration that the search is in */
  const char *owner;
  gboolean may_be_marked;
  unsigned n_lambdas;
} Search;

typedef struct {
  gboolean host, device;
  CXCursor body;
} Parts;

const char *wpl_qualified_name(CXCursor declaration) {
  g_autoptr(GString) name = g_string_new(wpl_intern(clang_getCursorSpelling(declaration)));
  /* A class template's constructors are spelled with its parameters. */
  const char *parameters = strchr(name->str, '<');
  if (parameters != NULL && !g_str_has_prefix(name->str, "operator"))
    g_string_truncate(name, parameters - name->str);
  for (CXCursor outer = clang_getCursorSemanticParent(declaration); clang_isDeclaration(outer.kind);
       outer = clang_getCursorSemanticParent(outer)) {
    const char *part = wpl_intern(clang_getCursorSpelling(outer));
    if (*part != '\0' && !clang_Cursor_isAnonymous(outer))
      g_string_prepend(g_string_prepend(name, "::"), part);
  }
  return g_intern_string(name->str);
}

gboolean wpl_function_is_called_by(const WplFunction *function, const WplNode *node) {
  return node->kind == CXCursor_CallExpr &&
         clang_equalCursors(clang_getCursorDefinition(node->cursor), function->cursor);
}

unsigned wpl_function_line_at(const WplFunction *function, unsigned offset) {
  unsigned line = 0;
  clang_getFileLocation(clang_getLocationForOffset(function->unit->clang, function->file->handle, offset),
                        NULL, &line, NULL, NULL);
  return line;
}

static gboolean is_written_out(const WplNode *loop) {
  return (loop->kind != CXCursor_DoStmt || wpl_loop_trip_count(loop) != 1) &&
         wpl_node_begin(wpl_loop_parts(loop).body) > wpl_node_begin(loop);
}

GPtrArray *wpl_function_loops(const WplFunction *function) {
  GPtrArray *loops = g_ptr_array_new();
  const WplNode *body = function->body;
  for (const WplNode *node = body; node != NULL; node = node->kind == CXCursor_LambdaExpr
                                                            ? wpl_node_walk_past(node, body)
                                                            : wpl_node_walk(node, body)) {
    if (!wpl_node_is_loop(node) || !is_written_out(node))
      continue;
    CXFile handle = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(node->cursor), &handle, NULL, NULL, NULL);
    if (handle == function->file->handle)
      g_ptr_array_add(loops, (gpointer)node);
  }
  return loops;
}

/* libclang has no question for this, and a macro may hide the word; its own print of the declaration has it.
 */
static gboolean is_constexpr(CXCursor declaration) {
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
  CXString printed = clang_getCursorPrettyPrinted(declaration, policy);
  const char *text = clang_getCString(printed);
  gboolean found = text != NULL && (strstr(text, "constexpr ") != NULL || strstr(text, "consteval ") != NULL);
  clang_disposeString(printed);
  clang_PrintingPolicy_dispose(policy);
  return found;
}

static enum CXChildVisitResult find_parts(CXCursor child, CXCursor parent, CXClientData data) {
  Parts *parts = data;
  parts->host |= child.kind == CXCursor_CUDAHostAttr;
  parts->device |= child.kind == CXCursor_CUDADeviceAttr || child.kind == CXCursor_CUDAGlobalAttr;
  /* A coroutine's body is of another kind, and so is left alone: it may go on in another thread. */
  if (child.kind == CXCursor_CompoundStmt || child.kind == CXCursor_CXXTryStmt)
    parts->body = child;
  return CXChildVisit_Continue;
}

static WplFile *file_of(const Search *search, CXCursor cursor) {
  CXFile handle = NULL;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &handle, NULL, NULL, NULL);
  return g_hash_table_lookup(search->unit->files, handle);
}

/* Returns whether what is defined inside it may be marked. */
static gboolean visit_function(Search *search, CXCursor cursor, const char *name) {
  Parts parts = {.body = clang_getNullCursor()};
  clang_visitChildren(cursor, find_parts, &parts);
  WplFile *file = clang_Cursor_isNull(parts.body) ? NULL : file_of(search, parts.body);
  if (file == NULL || file != file_of(search, cursor))
    return search->may_be_marked;

  wpl_file_tokenize(file, search->unit->clang);
  g_autoptr(WplNode) body = wpl_node_new(parts.body);
  WplFunction function = {
      .unit = search->unit,
      .file = file,
      .cursor = cursor,
      .name = name,
      .body = body,
      .begin = wpl_node_begin(&(WplNode){.cursor = cursor}),
      .end = wpl_node_end(body, file),
      .is_lambda = cursor.kind == CXCursor_LambdaExpr,
      .is_inline_and_external =
          clang_Cursor_isFunctionInlined(cursor) && clang_getCursorLinkage(cursor) == CXLinkage_External,
  };
  unsigned brace = wpl_node_begin(body);
  if (function.is_lambda) {
    parts.host = wpl_file_has_token_between(file, function.begin, brace, "__host__");
    parts.device = wpl_file_has_token_between(file, function.begin, brace, "__device__");
  }
  gboolean at_compile_time = function.is_lambda
                                 ? wpl_file_has_token_between(file, function.begin, brace, "constexpr") ||
                                       wpl_file_has_token_between(file, function.begin, brace, "consteval")
                                 : is_constexpr(cursor);
  function.may_be_marked = search->may_be_marked && !at_compile_time && (parts.host || !parts.device);
  function.error = wpl_file_error_between(file, function.begin, function.end);
  search->visit(&function, search->data);
  return function.may_be_marked;
}

static enum CXChildVisitResult search_cursor(CXCursor cursor, CXCursor parent, CXClientData data) {
  Search *search = data;
  if (clang_isPreprocessing(cursor.kind) || cursor.kind == CXCursor_StaticAssert ||
      (clang_isDeclaration(cursor.kind) && file_of(search, cursor) == NULL))
    return CXChildVisit_Continue;

  Search inner = *search;
  inner.n_lambdas = 0;
  switch (cursor.kind) {
  case CXCursor_LambdaExpr: {
    g_autofree char *name = g_strdup_printf("%s_lambda_%u", search->owner, search->n_lambdas++);
    inner.owner = g_intern_string(name);
    inner.may_be_marked = visit_function(search, cursor, inner.owner);
    break;
  }
  case CXCursor_FunctionDecl:
  case CXCursor_FunctionTemplate:
  case CXCursor_CXXMethod:
  case CXCursor_Constructor:
  case CXCursor_Destructor:
  case CXCursor_ConversionFunction:
    inner.owner = wpl_qualified_name(cursor);
    inner.may_be_marked = visit_function(search, cursor, inner.owner);
    break;
  case CXCursor_VarDecl:
  case CXCursor_FieldDecl:
    if (search->unit->language != WPL_LANGUAGE_C && cursor.kind == CXCursor_VarDecl && is_constexpr(cursor))
      return CXChildVisit_Continue;
    if (parent.kind == CXCursor_DeclStmt || clang_isStatement(parent.kind))
      return CXChildVisit_Recurse;
    inner.owner = wpl_qualified_name(cursor);
    break;
  default: return CXChildVisit_Recurse;
  }
  clang_visitChildren(cursor, search_cursor, &inner);
  return CXChildVisit_Continue;
}

void wpl_unit_each_function(WplUnit *unit, WplFunctionVisitor *visit, gpointer data) {
  Search search = {unit, visit, data, .owner = "global", .may_be_marked = TRUE};
  clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), search_cursor, &search);
}
