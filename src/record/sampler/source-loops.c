#include "record/sampler/source-loops.h"

#include "record/sampler/estimate.h"
#include "record/sampler/python-loops.h"
#include "record/sampler/scope-tree.h"

#include <glib/gi18n.h>

#define MAX_PYTHON_FILES 1000

typedef struct {
  WplId source;
  gboolean is_python;
  int64_t time;
  const WplCodeFile *code;
  gboolean is_parsed; /* by Clang */
} File;

static void count_time(GArray *times, const GArray *stretches, int sign) {
  for (guint i = 0; i < stretches->len; i++) {
    const WplStretch *stretch = &g_array_index(stretches, WplStretch, i);
    g_array_index(times, uint64_t, stretch->site) += (uint64_t)sign * (stretch->end - stretch->start);
  }
}

void wpl_count_time_outside_calls(GArray *times, const GArray *stretches, const GArray *calls) {
  count_time(times, stretches, 1);
  count_time(times, calls, -1);
}

static int by_time(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const File *)right)->time, ((const File *)left)->time);
}

/* Those that could be read, with the most time first. A frame's time counts for its callers too. */
static GArray *list_files(WplWriter *writer, const GArray *times, WplCodeFiles *code_files) {
  WplId n_sites = wpl_writer_count(writer, WPL_TABLE_SITES);
  WplId n_sources = wpl_writer_count(writer, WPL_TABLE_SOURCES);
  g_autofree int64_t *totals = g_new0(int64_t, n_sites + 1);
  g_autofree File *all = g_new0(File, n_sources + 1);
  for (WplId id = n_sites; id > 0; id--) {
    const WplSite *site = wpl_writer_get(writer, WPL_TABLE_SITES, id);
    totals[id] += id < times->len ? g_array_index(times, int64_t, id) : 0;
    totals[site->caller] += totals[id];
    if (!wpl_site_is_users(site))
      continue;
    File *file = &all[site->source];
    file->source = site->source;
    file->is_python = (site->flags & WPL_SITE_PYTHON) != 0;
    file->time = MAX(file->time, totals[id]);
  }
  GArray *files = g_array_new(FALSE, FALSE, sizeof(File));
  for (WplId id = 1; id <= n_sources; id++) {
    const WplSource *source = wpl_writer_get(writer, WPL_TABLE_SOURCES, id);
    if (all[id].source != 0 && wpl_source_is_unread(source) &&
        (all[id].code = wpl_code_files_find(code_files, source->path))->text != NULL)
      g_array_append_val(files, all[id]);
  }
  g_array_sort(files, by_time);
  return files;
}

static GArray *loops_by_indentation(const File *file, WplSite loop) {
  GArray *loops = g_array_new(FALSE, FALSE, sizeof(WplSite));
  for (loop.line = 1; loop.line <= wpl_lines_count(file->code->lines); loop.line++) {
    if (!wpl_lines_open_loop(file->code->lines, loop.line))
      continue;
    loop.last_line = wpl_lines_block_end(file->code->lines, loop.line);
    g_array_append_val(loops, loop);
  }
  return loops;
}

static void add_python_loops(const WplLoopSearch *search, const GArray *files, GHashTable *loops) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  for (guint i = 0; i < files->len && paths->len < MAX_PYTHON_FILES; i++)
    if (g_array_index(files, File, i).is_python)
      g_ptr_array_add(paths, g_array_index(files, File, i).code->path);
  g_autoptr(GPtrArray) parsed =
      paths->len > 0 ? wpl_python_loops(search->python ?: "python3", paths, search->cancellable) : NULL;
  for (guint i = 0, k = 0; i < files->len; i++) {
    const File *file = &g_array_index(files, File, i);
    if (file->is_python)
      g_hash_table_insert(loops, GUINT_TO_POINTER(file->source),
                          parsed != NULL && k < parsed->len ? g_array_ref(parsed->pdata[k++])
                                                            : loops_by_indentation(file, (WplSite){0}));
  }
}

static int by_line(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const WplSite *)left)->line, ((const WplSite *)right)->line);
}

/* Clang leaves out what it cannot make sense of, as in a header that relies on those before it. */
static GArray *with_missed_loops(const File *file, GArray *parsed) {
  g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < parsed->len; i++) {
    g_hash_table_add(lines, GUINT_TO_POINTER(g_array_index(parsed, WplSite, i).line));
    g_hash_table_add(lines, GUINT_TO_POINTER(g_array_index(parsed, WplSite, i).last_line));
  }
  GArray *loops = g_array_copy(parsed);
  g_autoptr(GArray) indented = loops_by_indentation(
      file, (WplSite){.dependency = WPL_DEPENDENCY_UNKNOWN, .reason = N_("Clang cannot parse its file")});
  for (guint i = 0; i < indented->len; i++) {
    const WplSite *loop = &g_array_index(indented, WplSite, i);
    const char *text = wpl_lines_get_trimmed(file->code->lines, loop->line);
    text += strspn(text, G_CSET_a_2_z " \t");
    if (*text == '(' && !g_hash_table_contains(lines, GUINT_TO_POINTER(loop->line)))
      g_array_append_vals(loops, loop, 1);
  }
  g_array_sort(loops, by_line); /* stable, so outer loops stay first */
  return loops;
}

static GArray *native_loops(const WplLoopSearch *search, WplLoopParses *parses, const File *file) {
  WplSite unknown = {.dependency = WPL_DEPENDENCY_UNKNOWN,
                     .reason = N_("its file took too little time to be analysed")};
  if (!file->is_parsed)
    return loops_by_indentation(file, unknown);
  g_autoptr(GArray) parsed = wpl_loop_parses_wait(parses, file->code, search->cancellable, &unknown.reason);
  return parsed != NULL ? with_missed_loops(file, parsed)
                        : loops_by_indentation(file, search->leaves_notes ? (WplSite){0} : unknown);
}

GHashTable *wpl_find_source_loops(const WplLoopSearch *search, const GArray *times) {
  g_autoptr(WplLoopParses) own_parses = search->parses == NULL ? wpl_loop_parses_new() : NULL;
  WplLoopParses *parses = search->parses ?: own_parses;
  g_autoptr(GArray) files = list_files(search->writer, times, search->files);
  for (guint i = 0, n_parsed = 0; i < files->len && n_parsed < WPL_MAX_PARSED_FILES; i++) {
    File *file = &g_array_index(files, File, i);
    file->is_parsed =
        !file->is_python && wpl_is_worth_parsing(file->time, g_array_index(files, File, 0).time);
    n_parsed += file->is_parsed;
    if (file->is_parsed)
      wpl_loop_parses_start(parses, file->code, WPL_PARSER_NORMAL);
  }
  GHashTable *loops = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  add_python_loops(search, files, loops);
  for (guint i = 0; i < files->len; i++) {
    const File *file = &g_array_index(files, File, i);
    if (!file->is_python)
      g_hash_table_insert(loops, GUINT_TO_POINTER(file->source), native_loops(search, parses, file));
  }
  return loops;
}
