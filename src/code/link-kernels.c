#include "code/links.h"

#include "code/fatbin.h"
#include "code/names.h"
#include "code/origins.h"
#include "code/source-paths.h"

struct WplKernelLinker {
  WplWriter *writer;
  gboolean store_ptx;
  WplId n_sites_before;
  GHashTable *kernels; /* name → GArray of its labels' ids */
};

WplKernelLinker *wpl_kernel_linker_new(WplWriter *writer, gboolean store_ptx) {
  WplKernelLinker *linker = g_new(WplKernelLinker, 1);
  *linker = (WplKernelLinker){writer, store_ptx, wpl_writer_count(writer, WPL_TABLE_SITES)};
  linker->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_LABELS); id++) {
    const WplLabel *label = wpl_writer_get(writer, WPL_TABLE_LABELS, id);
    if (label->kind != WPL_KIND_KERNEL || label->name == NULL)
      continue;
    if (!g_hash_table_contains(linker->kernels, label->name))
      g_hash_table_insert(linker->kernels, (gpointer)label->name, g_array_new(FALSE, FALSE, sizeof(WplId)));
    g_array_append_val(g_hash_table_lookup(linker->kernels, label->name), id);
  }
  return linker;
}

void wpl_kernel_linker_free(WplKernelLinker *linker) {
  g_hash_table_unref(linker->kernels);
  g_free(linker);
}

static const WplLabel *first_label(WplKernelLinker *linker, const GArray *labels) {
  return wpl_writer_get(linker->writer, WPL_TABLE_LABELS, g_array_index(labels, WplId, 0));
}

/* FALSE unless a kernel of this symbol was launched and still lacks something. */
static gboolean find_site(WplKernelLinker *linker, const char *symbol, WplSite *site) {
  g_autofree char *name = wpl_name_demangle(symbol);
  const GArray *labels = g_hash_table_lookup(linker->kernels, name);
  if (labels == NULL)
    return FALSE;
  const WplLabel *label = first_label(linker, labels);
  *site = *(const WplSite *)wpl_writer_get(linker->writer, WPL_TABLE_SITES, label->site);
  site->function = label->name;
  return TRUE;
}

static void set_site(WplKernelLinker *linker, const WplSite *site) {
  const GArray *labels = g_hash_table_lookup(linker->kernels, site->function);
  WplId site_id = first_label(linker, labels)->site;
  if (site_id > linker->n_sites_before)
    wpl_writer_set(linker->writer, WPL_TABLE_SITES, site_id, site);
  else
    site_id = wpl_writer_add(linker->writer, WPL_TABLE_SITES, site);
  for (guint i = 0; i < labels->len; i++) {
    WplId id = g_array_index(labels, WplId, i);
    WplLabel label = *(const WplLabel *)wpl_writer_get(linker->writer, WPL_TABLE_LABELS, id);
    label.site = site_id;
    wpl_writer_set(linker->writer, WPL_TABLE_LABELS, id, &label);
  }
  if (site->source != 0 && (site->ptx != 0 || !linker->store_ptx))
    g_hash_table_remove(linker->kernels, site->function);
}

static WplId add_source(WplKernelLinker *linker, const char *path) {
  g_autofree char *tidy = wpl_path_tidy(path);
  return wpl_writer_add(linker->writer, WPL_TABLE_SOURCES, &(WplSource){.path = tidy});
}

static void set_lines(WplKernelLinker *linker, WplSite *site, WplCodeLines lines) {
  if (site->source != 0 || lines.path == NULL)
    return;
  site->source = add_source(linker, lines.path);
  site->line = lines.line;
  site->last_line = lines.last_line;
}

void wpl_kernel_linker_add_cubin(WplKernelLinker *linker, WplCubin *cubin) {
  gboolean has_any = FALSE;
  for (const char *const *symbol = wpl_cubin_functions(cubin); *symbol != NULL; symbol++) {
    WplSite site;
    WplCodeLines lines;
    if (!find_site(linker, *symbol, &site) || !wpl_cubin_function_lines(cubin, *symbol, &lines))
      continue;
    set_lines(linker, &site, lines);
    set_site(linker, &site);
    has_any = TRUE;
  }
  char *text = has_any && linker->store_ptx ? wpl_cubin_ptx(cubin) : NULL;
  if (text != NULL) {
    g_autoptr(GBytes) ptx = g_bytes_new_take(text, strlen(text));
    wpl_kernel_linker_add_ptx(linker, ptx);
  }
}

/* One kernel's part of a module's PTX. */
typedef struct {
  GString *text;
  GPtrArray *files; /* that its .loc lines number */
  WplCodeLines lines;
} Excerpt;

static void append_loc(Excerpt *excerpt, WplOrigin origin) {
  guint index = excerpt->files->len;
  if (!g_ptr_array_find(excerpt->files, origin.file, &index))
    g_ptr_array_add(excerpt->files, (gpointer)origin.file);
  g_string_append_printf(excerpt->text, "\t.loc\t%u %u 0\n", index + 1, origin.line);
}

/* Its .loc lines are written anew: they name the user's line where a library's was inlined, and files without
 * their folders, which are no business of whoever is sent the session. */
static void read_excerpt(Excerpt *excerpt, const WplLines *lines, const WplOrigins *origins, uint32_t line) {
  WplOrigin written = {0};
  for (int depth = 0; line <= wpl_lines_count(lines); line++) {
    const char *text = wpl_lines_get_trimmed(lines, line);
    WplOrigin origin = wpl_origins_at(origins, line);
    if (wpl_lines_start_with(lines, line, ".loc")) {
      if (origin.line != 0 && excerpt->lines.path == NULL)
        excerpt->lines = (WplCodeLines){origin.file, origin.line, origin.line};
      if (origin.file == excerpt->lines.path && strstr(text, "inlined_at") == NULL)
        excerpt->lines.last_line = MAX(excerpt->lines.last_line, origin.line);
      continue;
    }
    if (*text == '\0')
      continue;
    if (origin.line != 0 && (origin.file != written.file || origin.line != written.line))
      append_loc(excerpt, origin);
    written = origin;
    g_string_append_printf(excerpt->text, "%s\n", wpl_lines_get(lines, line));
    depth += *text == '{' && strchr(text, '}') == NULL;
    if (*text == '}' && --depth <= 0)
      break;
  }
  for (guint i = 0; i < excerpt->files->len; i++) {
    g_autofree char *name = g_path_get_basename(excerpt->files->pdata[i]);
    g_string_append_printf(excerpt->text, "\t.file\t%u \"%s\"\n", i + 1, name);
  }
}

static WplId store_excerpt(WplKernelLinker *linker, const char *kernel, const Excerpt *excerpt) {
  for (guint i = 0; i < excerpt->files->len; i++)
    if (!wpl_path_is_library(excerpt->files->pdata[i]))
      add_source(linker, excerpt->files->pdata[i]);
  g_autoptr(GBytes) text = g_bytes_new(excerpt->text->str, excerpt->text->len);
  g_autofree char *identifier = wpl_name_identifier(kernel);
  g_autofree char *path = g_strconcat(identifier, ".ptx", NULL);
  g_autofree char *digest = wpl_source_digest(text);
  WplId source =
      wpl_writer_add(linker->writer, WPL_TABLE_SOURCES, &(WplSource){path, digest, .embedded = TRUE});
  wpl_writer_set_source_text(linker->writer, source, text);
  return source;
}

/* The name in `.visible .entry name(`, or NULL. */
static char *entry_symbol(const char *text) {
  const char *entry = *text == '.' ? strstr(text, ".entry ") : NULL;
  if (entry == NULL || g_str_has_prefix(text, ".extern"))
    return NULL;
  entry += strlen(".entry ");
  return g_strndup(entry, strcspn(entry, "( \t"));
}

void wpl_kernel_linker_add_ptx(WplKernelLinker *linker, GBytes *ptx) {
  g_autoptr(WplLines) lines = wpl_lines_new(ptx);
  g_autoptr(WplOrigins) origins = NULL;
  for (uint32_t line = 1; line <= wpl_lines_count(lines); line++) {
    g_autofree char *symbol = entry_symbol(wpl_lines_get_trimmed(lines, line));
    WplSite site;
    if (symbol == NULL || !find_site(linker, symbol, &site))
      continue;
    if (origins == NULL)
      origins = wpl_origins_new(lines, ".ptx");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    Excerpt excerpt = {text, files};
    read_excerpt(&excerpt, lines, origins, line);
    set_lines(linker, &site, excerpt.lines);
    if (linker->store_ptx && site.ptx == 0)
      site.ptx = store_excerpt(linker, site.function, &excerpt);
    if (site.source != 0 || site.ptx != 0)
      set_site(linker, &site);
  }
}

static gboolean take_ptx(GBytes *ptx, gpointer data) {
  WplKernelLinker *linker = data;
  wpl_kernel_linker_add_ptx(linker, ptx);
  return g_hash_table_size(linker->kernels) > 0;
}

void wpl_kernel_linker_add_program(WplKernelLinker *linker, const char *path) {
  if (g_hash_table_size(linker->kernels) > 0)
    wpl_fatbin_each_ptx(path, take_ptx, linker);
}
