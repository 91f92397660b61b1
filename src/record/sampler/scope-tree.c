#include "record/sampler/scope-tree.h"

#include "code/names.h"

#define MODULE_FUNCTION "<module>"

/* What is known of a stack. */
typedef struct {
  const WplScopeNode *node;
  const WplScopeNode *library; /* the function of a Python library that `node` called, if it is inside one */
  uint32_t line;               /* of its innermost frame of the user's */
  gboolean is_known;
} Known;

struct WplScopeTree {
  WplWriter *writer;
  GHashTable *loops;
  GHashTable *nodes;
  GHashTable *earlier; /* source → a GArray of the inferred labels that it had before, outer loops first */
  GArray *known;       /* by site */
};

static guint hash_node(gconstpointer data) {
  const WplScopeNode *node = data;
  return (g_direct_hash(node->parent) * 31 + node->label) * 31 + node->calling_line;
}

static gboolean nodes_equal(gconstpointer left, gconstpointer right) {
  const WplScopeNode *a = left, *b = right;
  return a->parent == b->parent && a->label == b->label && a->calling_line == b->calling_line;
}

static const WplSite *site_of_label(WplWriter *writer, WplId label) {
  return wpl_writer_get(writer, WPL_TABLE_SITES,
                        ((const WplLabel *)wpl_writer_get(writer, WPL_TABLE_LABELS, label))->site);
}

WplScopeTree *wpl_scope_tree_new(WplWriter *writer, GHashTable *loops) {
  WplScopeTree *tree = g_new(WplScopeTree, 1);
  *tree = (WplScopeTree){writer, g_hash_table_ref(loops),
                         g_hash_table_new_full(hash_node, nodes_equal, g_free, NULL),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                         g_array_new(FALSE, TRUE, sizeof(Known))};
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_LABELS); id++) {
    const WplLabel *label = wpl_writer_get(writer, WPL_TABLE_LABELS, id);
    if ((label->flags & WPL_LABEL_INFERRED) == 0 || !wpl_kind_is(label->kind, WPL_KINDS_SCOPES))
      continue;
    gpointer source = GUINT_TO_POINTER(site_of_label(writer, id)->source);
    if (!g_hash_table_contains(tree->earlier, source))
      g_hash_table_insert(tree->earlier, source, g_array_new(FALSE, FALSE, sizeof(WplId)));
    g_array_append_val(g_hash_table_lookup(tree->earlier, source), id);
  }
  return tree;
}

void wpl_scope_tree_free(WplScopeTree *tree) {
  g_hash_table_unref(tree->loops);
  g_hash_table_unref(tree->nodes);
  g_hash_table_unref(tree->earlier);
  g_array_unref(tree->known);
  g_free(tree);
}

/* An earlier label stays, since its site has been linked to its source meanwhile. */
static WplId label_for(WplScopeTree *tree, WplKind kind, const char *name, const WplSite *site) {
  const GArray *earlier = g_hash_table_lookup(tree->earlier, GUINT_TO_POINTER(site->source));
  for (guint i = 0; earlier != NULL && i < earlier->len; i++) {
    WplId id = g_array_index(earlier, WplId, i);
    const WplLabel *label = wpl_writer_get(tree->writer, WPL_TABLE_LABELS, id);
    const WplSite *place = site_of_label(tree->writer, id);
    if (label->kind == kind && place->line == site->line && g_strcmp0(label->name, name) == 0 &&
        g_strcmp0(place->function, site->function) == 0)
      return id;
  }
  WplLabel label = {.name = name,
                    .kind = kind,
                    .flags = WPL_LABEL_INFERRED,
                    .site = wpl_writer_add(tree->writer, WPL_TABLE_SITES, site)};
  return wpl_writer_add(tree->writer, WPL_TABLE_LABELS, &label);
}

/* `node` has all but its label and depth. Recursion adds nothing, so that no time is counted twice. */
static const WplScopeNode *add_node(WplScopeTree *tree, WplScopeNode node, const char *name,
                                    const WplSite *site) {
  node.depth = node.parent != NULL ? node.parent->depth + 1 : 1;
  if (node.depth > WPL_MAX_SCOPE_DEPTH)
    return node.parent;
  node.label = label_for(tree, node.kind, name, site);
  for (const WplScopeNode *outer = node.parent; outer != NULL; outer = outer->parent)
    if (outer->label == node.label)
      return node.parent;
  WplScopeNode *found = g_hash_table_lookup(tree->nodes, &node);
  if (found == NULL)
    g_hash_table_add(tree->nodes, found = g_memdup2(&node, sizeof node));
  return found;
}

static const WplScopeNode *add_earlier_loops(WplScopeTree *tree, WplScopeNode node, const WplSite *frame) {
  const GArray *earlier = g_hash_table_lookup(tree->earlier, GUINT_TO_POINTER(frame->source));
  for (guint i = 0; earlier != NULL && i < earlier->len; i++) {
    WplId id = g_array_index(earlier, WplId, i);
    const WplLabel *label = wpl_writer_get(tree->writer, WPL_TABLE_LABELS, id);
    const WplSite *loop = site_of_label(tree->writer, id);
    if (label->kind == WPL_KIND_LOOP && g_strcmp0(loop->function, frame->function) == 0 &&
        loop->line <= frame->line && frame->line <= loop->last_line)
      node.parent = add_node(tree, node, label->name, loop);
  }
  return node.parent;
}

/* The loops of a frame's own function that hold its line, each like `node`. They are named as `warpline cc`
 * names them. */
static const WplScopeNode *add_loops(WplScopeTree *tree, WplScopeNode node, const WplSite *frame) {
  const GArray *loops = g_hash_table_lookup(tree->loops, GUINT_TO_POINTER(frame->source));
  if (loops == NULL)
    return add_earlier_loops(tree, node, frame);
  /* A lambda or a comprehension may begin on the line of the loop that it is in. */
  gboolean is_anonymous = g_str_has_suffix(frame->function, ">") && node.is_python &&
                          !g_str_equal(frame->function, MODULE_FUNCTION);

  uint32_t first_line = frame->function_line + is_anonymous;
  for (guint i = 0; i < loops->len; i++) {
    WplSite loop = g_array_index(loops, WplSite, i);
    if (loop.line < first_line || frame->line < loop.line || frame->line > loop.last_line)
      continue;
    guint number = 0;
    for (const WplSite *other = (const WplSite *)loops->data; other < &g_array_index(loops, WplSite, i);
         other++)
      number += other->line >= first_line && g_strcmp0(other->function, loop.function) == 0;
    g_autofree char *name = g_strdup_printf("%s_loop_%u", node.identifier, number);
    loop.function = frame->function;
    loop.source = frame->source;
    loop.flags = frame->flags & WPL_SITE_PYTHON;
    node.parent = add_node(tree, node, name, &loop);
  }
  return node.parent;
}

/* A Python file's top level goes by the name of the file. */
static const WplScopeNode *add_frame(WplScopeTree *tree, Known caller, const WplSite *frame) {
  gboolean is_python = (frame->flags & WPL_SITE_PYTHON) != 0;
  const WplSource *source = wpl_writer_get(tree->writer, WPL_TABLE_SOURCES, frame->source);
  gboolean is_module = is_python && source->path != NULL && g_str_equal(frame->function, MODULE_FUNCTION);
  g_autofree char *name = is_module ? g_path_get_basename(source->path) : g_strdup(frame->function);
  g_autofree char *identifier = is_module   ? g_strndup(name, strcspn(name, "."))
                                : is_python ? g_strdup(name)
                                            : wpl_name_identifier(name);
  WplSite site = {.function = frame->function,
                  .source = frame->function_line != 0 ? frame->source : 0,
                  .line = frame->function_line,
                  .last_line = frame->function_line,
                  .flags = frame->flags & WPL_SITE_PYTHON,
                  .module = frame->module};
  WplScopeNode node = {caller.node, .calling_line = caller.line,
                       .kind = is_python ? WPL_KIND_PYTHON : WPL_KIND_FUNCTION, .is_python = is_python,
                       .identifier = g_intern_string(identifier)};
  const WplScopeNode *function = add_node(tree, node, name, &site);
  return add_loops(tree, (WplScopeNode){function, .kind = WPL_KIND_LOOP, is_python, node.identifier}, frame);
}

/* "Tensor.backward" and "Loader.__next__" say what was asked of a library, and "_call_impl" does not. */
static gboolean is_public(const WplSite *frame) {
  const char *name = frame->function != NULL ? frame->function : "", *dot = strrchr(name, '.');
  const char *last = dot != NULL ? dot + 1 : name;
  return *last != '\0' && strchr(name, '<') == NULL && strstr(name, "wrap") == NULL &&
         strstr(name, "decorat") == NULL && (*last != '_' || g_str_has_suffix(last, "__"));
}

/* All of a library's frames fold into the first that has a public name. */
static Known add_library_frame(WplScopeTree *tree, Known caller, const WplSite *frame) {
  if (caller.node == NULL || caller.library != NULL || (frame->flags & WPL_SITE_PYTHON) == 0 ||
      !is_public(frame))
    return caller;
  WplSite site = {
      .function = frame->function, .flags = WPL_SITE_PYTHON | WPL_SITE_LIBRARY, .module = frame->module};
  WplScopeNode node = {caller.node, .calling_line = caller.line, .kind = WPL_KIND_PYTHON, .is_python = TRUE,
                       .identifier = g_intern_string(frame->function)};
  caller.library = add_node(tree, node, node.identifier, &site);
  return caller;
}

static const WplScopeNode *innermost(const Known *known) {
  return known->library != NULL ? known->library : known->node;
}

const WplScopeNode *wpl_scope_tree_find(WplScopeTree *tree, WplId stack) {
  if (stack >= tree->known->len)
    g_array_set_size(tree->known, wpl_writer_count(tree->writer, WPL_TABLE_SITES) + 1);
  Known *known = (Known *)tree->known->data;
  if (stack == 0 || known[stack].is_known)
    return innermost(&known[stack]);
  g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(WplId));
  for (WplId id = stack; id != 0 && !known[id].is_known;
       id = ((const WplSite *)wpl_writer_get(tree->writer, WPL_TABLE_SITES, id))->caller)
    g_array_append_val(unknown, id);
  for (guint i = unknown->len; i-- > 0;) {
    WplId id = g_array_index(unknown, WplId, i);
    const WplSite *frame = wpl_writer_get(tree->writer, WPL_TABLE_SITES, id);
    Known caller = known[frame->caller];
    known[id] = wpl_site_is_users(frame) ? (Known){add_frame(tree, caller, frame), .line = frame->line}
                                         : add_library_frame(tree, caller, frame);
    known[id].is_known = TRUE;
  }
  return innermost(&known[stack]);
}
