#include "code/coder-nvtx.h"

#include <string.h>

/* A function or loop. */
typedef struct {
  WplId site;
  WplId labels[2]; /* finished, unfinished */
  gboolean is_entry_point;
} Scope;

typedef enum {
  RUN_START,
  RUN_FUNCTION,
  RUN_END,
} RunStepKind;

typedef struct {
  RunStepKind kind;
  WplId thread;
  WplRange range;
  const char *name;
} RunStep;

struct WplCoderNvtx {
  WplWriter *writer;
  GHashTable *functions, *loops; /* text, less a loop's trip count → Scope */
  GArray *run_steps;
  GString *key;
};

WplCoderNvtx *wpl_coder_nvtx_new(WplWriter *writer) {
  WplCoderNvtx *coder = g_new0(WplCoderNvtx, 1);
  coder->writer = writer;
  coder->functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  coder->loops = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  coder->run_steps = g_array_new(FALSE, FALSE, sizeof(RunStep));
  coder->key = g_string_new(NULL);
  return coder;
}

void wpl_coder_nvtx_free(WplCoderNvtx *coder) {
  g_hash_table_unref(coder->functions);
  g_hash_table_unref(coder->loops);
  g_array_unref(coder->run_steps);
  g_string_free(coder->key, TRUE);
  g_free(coder);
}

static const char *after(const char *text, const char *prefix) {
  return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

/* Reads a field that holds a line number. Returns where it ends, or NULL if it holds anything else. */
static const char *read_line(const char *field, uint32_t *line) {
  size_t digits = strspn(field, "0123456789");
  if (digits == 0 || digits > 9 || (field[digits] != '\0' && field[digits] != '#'))
    return NULL;
  *line = g_ascii_strtoull(field, NULL, 10);
  return field + digits;
}

static const WplSite *site_of(WplCoderNvtx *coder, const Scope *scope) {
  return wpl_writer_get(coder->writer, WPL_TABLE_SITES, scope->site);
}

static Scope *add_scope(WplCoderNvtx *coder, GHashTable *table, const char *key, const WplSite *site,
                        WplLabel label) {
  Scope *scope = g_new0(Scope, 1);
  scope->site = label.site = wpl_writer_add(coder->writer, WPL_TABLE_SITES, site);
  scope->labels[0] = wpl_writer_add(coder->writer, WPL_TABLE_LABELS, &label);
  g_hash_table_insert(table, g_strdup(key), scope);
  return scope;
}

static void add_event(WplCoderNvtx *coder, Scope *scope, WplRecord record, uint32_t flags) {
  if (flags != 0 && scope->labels[1] == 0) {
    WplLabel label = *(const WplLabel *)wpl_writer_get(coder->writer, WPL_TABLE_LABELS, scope->labels[0]);
    label.flags = flags;
    scope->labels[1] = wpl_writer_add(coder->writer, WPL_TABLE_LABELS, &label);
  }
  record.label = scope->labels[flags != 0];
  wpl_writer_add_event(coder->writer, &record);
}

/* "#fcn#name#file#line", where the file's name may itself hold a '#'. */
static Scope *find_function(WplCoderNvtx *coder, const char *text) {
  Scope *scope = g_hash_table_lookup(coder->functions, text);
  if (scope != NULL)
    return scope;
  static const char *const prefixes[] = {"#entryPointFcn#", "#fcn#", "#initFcn#", "#termFcn#"};
  const char *name = NULL;
  for (size_t i = 0; name == NULL && i < G_N_ELEMENTS(prefixes); i++)
    name = after(text, prefixes[i]);
  const char *name_end = name != NULL ? strchr(name, '#') : NULL;
  const char *file_end = strrchr(text, '#');
  WplSite site = {0};
  if (name_end == NULL || name_end == name || file_end == name_end || !read_line(file_end + 1, &site.line))
    return NULL;

  g_autofree char *function = g_strndup(name, name_end - name);
  g_autofree char *file = g_strndup(name_end + 1, file_end - name_end - 1);
  site.function = function;
  if (*file != '\0')
    site.source = wpl_writer_add(coder->writer, WPL_TABLE_SOURCES, &(WplSource){.path = file});
  scope = add_scope(coder, coder->functions, text, &site,
                    (WplLabel){.name = function, .kind = WPL_KIND_FUNCTION});
  scope->is_entry_point = g_str_has_prefix(text, prefixes[0]);
  return scope;
}

static char *function_of_loop(const char *name) {
  const char *counted = g_strrstr(name, "_loop_");
  const char *open_ended = g_strrstr(name, "_whileloop_");
  const char *end = counted == NULL || (open_ended != NULL && open_ended > counted) ? open_ended : counted;
  return g_strndup(name, end != NULL ? end - name : 0);
}

/* "#loop#name##line", then perhaps "#tripCount" and further fields. */
static Scope *find_loop(WplCoderNvtx *coder, const char *text, int64_t *iterations) {
  const char *name = after(text, "#loop#");
  const char *name_end = name != NULL ? strstr(name, "##") : NULL;
  WplSite site = {0};
  const char *line_end = name_end != NULL ? read_line(name_end + 2, &site.line) : NULL;
  if (line_end == NULL || name_end == name)
    return NULL;
  /* The count is the bounds' difference, so it is negative for some loops that never ran. */
  if (*line_end == '#')
    *iterations = CLAMP(g_ascii_strtoll(line_end + 1, NULL, 10), 0, G_MAXUINT32);

  g_string_append_len(g_string_truncate(coder->key, 0), text, line_end - text);
  Scope *scope = g_hash_table_lookup(coder->loops, coder->key->str);
  if (scope != NULL)
    return scope;
  g_autofree char *loop = g_strndup(name, name_end - name);
  g_autofree char *function = function_of_loop(loop);
  site.function = function;
  return add_scope(coder, coder->loops, coder->key->str, &site,
                   (WplLabel){.name = loop, .kind = WPL_KIND_LOOP});
}

gboolean wpl_coder_nvtx_add_range(WplCoderNvtx *coder, const char *text, WplId thread, WplRange range,
                                  uint32_t flags) {
  if (text[0] != '#')
    return FALSE;
  WplRecord record = {.start = range.start, .end = range.end, .owner = thread};
  Scope *scope = find_loop(coder, text, &record.value);
  if (scope == NULL)
    scope = find_function(coder, text);
  if (scope == NULL)
    return FALSE;
  add_event(coder, scope, record, flags);
  if (scope->is_entry_point)
    g_array_append_vals(coder->run_steps,
                        &(RunStep){RUN_FUNCTION, thread, range, site_of(coder, scope)->function}, 1);
  return TRUE;
}

gboolean wpl_coder_nvtx_add_mark(WplCoderNvtx *coder, const char *text, WplId thread, int64_t time) {
  if (text[0] != '#')
    return FALSE;
  gboolean starts = g_str_equal(text, "#entryPointStart#");
  if (starts || g_str_equal(text, "#entryPointEnd#")) {
    g_array_append_vals(coder->run_steps, &(RunStep){starts ? RUN_START : RUN_END, thread, {time, time}}, 1);
    return TRUE;
  }

  /* "#callee#line" */
  const char *name_end = strchr(text + 1, '#');
  WplSite site = {0};
  if (name_end == NULL || name_end == text + 1 || !read_line(name_end + 1, &site.line))
    return FALSE;
  wpl_writer_add_call_site(coder->writer, thread, time,
                           wpl_writer_add(coder->writer, WPL_TABLE_SITES, &site));
  return TRUE;
}

static int compare_steps(gconstpointer left, gconstpointer right) {
  const RunStep *a = left, *b = right;
  if (a->thread != b->thread)
    return a->thread < b->thread ? -1 : 1;
  if (a->range.start != b->range.start)
    return a->range.start < b->range.start ? -1 : 1;
  return (int)a->kind - (int)b->kind;
}

/* A run lasts from its start mark to its end mark, or failing that to the end of its function. Where the
 * marks were not recorded, the entry point's call is the run. */
void wpl_coder_nvtx_finish(WplCoderNvtx *coder) {
  g_array_sort(coder->run_steps, compare_steps);
  const RunStep *steps = (const RunStep *)coder->run_steps->data;
  guint n_steps = coder->run_steps->len;
  for (guint i = 0; i < n_steps;) {
    const RunStep *first = &steps[i++];
    if (first->kind == RUN_END)
      continue;
    WplRunMark run = {.name = first->name, .start = first->range.start, .end = first->range.end};
    gboolean open = first->kind == RUN_START;
    for (; i < n_steps && steps[i].thread == first->thread; i++) {
      const RunStep *step = &steps[i];
      if (step->range.start >= run.end && (!open || step->kind == RUN_START))
        break;
      run.name = run.name != NULL ? run.name : step->name;
      run.end = MAX(run.end, step->range.end);
      open = open && step->kind != RUN_END;
    }
    if (run.end > run.start)
      wpl_writer_add(coder->writer, WPL_TABLE_RUNS, &run);
  }
}
