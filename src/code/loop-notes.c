#include "code/loop-notes.h"

#include "base/paths.h"
#include "code/lines.h"
#include "code/loop-table.h"

#include <glib/gi18n.h>

/* A mark stands ahead of its loop, perhaps with declarations and comments in between. */
#define MAX_LINES_AHEAD 60
#define LIMIT_S 120

/* Only the very file that was linked: a session from elsewhere may name any path. */
static char *find_file(const WplSource *source, const char *directory) {
  if (source->path == NULL || source->digest == NULL || *source->digest == '\0')
    return NULL;
  g_autofree char *path = g_canonicalize_filename(source->path, directory);
  g_autoptr(GBytes) text = wpl_source_read(path, NULL);
  g_autofree char *digest = text != NULL ? wpl_source_digest(text) : NULL;
  return g_strcmp0(digest, source->digest) == 0 ? g_steal_pointer(&path) : NULL;
}

static GArray *read_table(const char *text) {
  g_autoptr(GVariant) table = g_variant_parse(G_VARIANT_TYPE(WPL_LOOP_TABLE), text, NULL, NULL, NULL);
  GArray *loops = table != NULL ? g_array_new(FALSE, FALSE, sizeof(WplSite)) : NULL;
  for (gsize i = 0; table != NULL && i < g_variant_n_children(table); i++) {
    WplSite loop = {0};
    g_variant_get_child(table, i, "(uuu&s&s&s)", &loop.line, &loop.last_line, &loop.dependency,
                        &loop.variable, &loop.reason, &loop.function);
    loop.variable = g_intern_string(loop.variable);
    loop.reason = g_intern_string(loop.reason);
    loop.function = g_intern_string(loop.function);
    if (loop.dependency < WPL_N_DEPENDENCIES)
      g_array_append_val(loops, loop);
  }
  return loops;
}

GArray *wpl_source_loops(const char *path, WplParserPriority priority, GCancellable *cancellable,
                         const char **reason) {
  static const char *const reasons[] = {
      [WPL_PARSER_SUCCEEDED] = N_("Clang cannot parse its file"),
      [WPL_PARSER_MISSING] = N_("the Warpline that recorded it has no libclang"),
      [WPL_PARSER_FAILED] = N_("Clang cannot parse its file"),
      [WPL_PARSER_CUT_SHORT] = N_("the analysis of its file was killed or took too long"),
  };
  g_autofree char *program = wpl_path_of_private("warpline-cc");
  /* GPU Coder's MEX code takes headers from the folder `interface` beside it. */
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *interface = g_build_filename(folder, "interface", NULL);
  const char *const argv[] = {program, "loops", path, "-I", folder, "-I", interface, NULL};
  g_autofree char *text = NULL;
  *reason = reasons[wpl_run_parser(argv, priority, LIMIT_S, cancellable, &text)];
  return text != NULL ? read_table(text) : NULL;
}

static void note_loop(WplWriter *writer, WplId id, const GArray *table, const char *reason) {
  const WplSite marked = *(const WplSite *)wpl_writer_get(writer, WPL_TABLE_SITES, id);
  WplSite site = marked;
  site.dependency = WPL_DEPENDENCY_UNKNOWN;
  site.reason = table != NULL ? N_("no loop was found at its line") : reason;
  guint32 nearest = marked.line + MAX_LINES_AHEAD;
  for (guint i = 0; table != NULL && i < table->len; i++) {
    const WplSite *found = &g_array_index(table, WplSite, i);
    if (found->line >= marked.line && found->line < nearest) {
      nearest = site.line = found->line;
      site.last_line = found->last_line;
      site.dependency = found->dependency;
      site.variable = found->variable;
      site.reason = found->reason;
    }
  }
  wpl_writer_set(writer, WPL_TABLE_SITES, id, &site);
}

/* source → an array of its sites that need a note */
static GHashTable *find_loops_without_notes(WplWriter *writer) {
  GHashTable *by_source = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_LABELS); id++) {
    const WplLabel *label = wpl_writer_get(writer, WPL_TABLE_LABELS, id);
    const WplSite *site = wpl_writer_get(writer, WPL_TABLE_SITES, label->site);
    if (label->kind != WPL_KIND_LOOP || site->source == 0 || site->line == 0 ||
        site->dependency != WPL_DEPENDENCY_NOT_ANALYSED || (site->flags & WPL_SITE_PYTHON) ||
        !g_hash_table_add(listed, GUINT_TO_POINTER(label->site)))
      continue;
    gpointer source = GUINT_TO_POINTER(site->source);
    if (!g_hash_table_contains(by_source, source))
      g_hash_table_insert(by_source, source, g_array_new(FALSE, FALSE, sizeof(WplId)));
    g_array_append_val(g_hash_table_lookup(by_source, source), label->site);
  }
  return by_source;
}

gboolean wpl_add_loop_notes(WplWriter *writer, const char *directory, const WplProgress *progress,
                            GError **error) {
  g_autoptr(GHashTable) by_source = find_loops_without_notes(writer);
  guint done = 0;
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_SOURCES); id++) {
    const GArray *sites = g_hash_table_lookup(by_source, GUINT_TO_POINTER(id));
    if (sites == NULL)
      continue;
    if (!wpl_progress_step(progress, _("Analysing loops"), (double)done++ / g_hash_table_size(by_source),
                           error))
      return FALSE;
    const WplSource *source = wpl_writer_get(writer, WPL_TABLE_SOURCES, id);
    const char *reason = N_("its file was not found");
    g_autofree char *path = find_file(source, directory);
    g_autoptr(GArray) table =
        path != NULL ? wpl_source_loops(path, WPL_PARSER_NORMAL, wpl_progress_cancellable(progress), &reason)
                     : NULL;
    for (guint i = 0; i < sites->len; i++)
      note_loop(writer, g_array_index(sites, WplId, i), table, reason);
  }
  return TRUE;
}
