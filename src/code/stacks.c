#include "code/stacks.h"

#include "code/edits.h"
#include "code/fold.h"
#include "code/names.h"
#include "code/source-paths.h"
#include "code/symbols.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

typedef struct {
  WplId source;
  gboolean is_library;
  char *package;
} File;

struct WplStackLinker {
  WplWriter *writer;
  const char *copies;
  GHashTable *modules;  /* path → WplSymbols */
  GHashTable *files;    /* path → File */
  GHashTable *replaced; /* the paths of modules */
  WplEdits *edits;
  int64_t started_at;
  gboolean has_lines;
  const char *module_without_lines; /* the first of the user's */
};

static void file_free(File *file) {
  g_free(file->package);
  g_free(file);
}

WplStackLinker *wpl_stack_linker_new(WplWriter *writer, const char *copies) {
  WplStackLinker *linker = g_new(WplStackLinker, 1);
  *linker = (WplStackLinker){
      .writer = writer,
      .copies = copies,
      .modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)wpl_symbols_free),
      .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)file_free),
      .replaced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .edits = wpl_edits_new(),
  };
  return linker;
}

void wpl_stack_linker_free(WplStackLinker *linker) {
  g_hash_table_unref(linker->modules);
  g_hash_table_unref(linker->files);
  g_hash_table_unref(linker->replaced);
  wpl_edits_free(linker->edits);
  g_free(linker);
}

void wpl_stack_linker_set_start(WplStackLinker *linker, int64_t seconds) {
  linker->started_at = seconds;
}

gboolean wpl_stack_linker_is_replaced(const WplStackLinker *linker, const char *module) {
  return g_hash_table_contains(linker->replaced, module);
}

static WplSymbols *module_of(WplStackLinker *linker, const char *path, const char *copy) {
  WplSymbols *module = g_hash_table_lookup(linker->modules, copy ?: path);
  if (module == NULL) {
    module = wpl_symbols_new(path, copy);
    g_hash_table_insert(linker->modules, g_strdup(copy ?: path), module);
  }
  return module;
}

/* The build that ran, if that is still to be had, and else what its file holds now. */
static WplSymbols *module_of_frame(WplStackLinker *linker, const WplStackFrame *frame) {
  WplSymbols *module = module_of(linker, frame->module, NULL);
  if (frame->build == 0 || frame->build == wpl_symbols_build(module))
    return module;
  g_hash_table_add(linker->replaced, g_strdup(frame->module));
  if (linker->copies == NULL)
    return module;
  g_autofree char *copy = g_strdup_printf("%s/" WPL_MODULE_COPY_FORMAT, linker->copies, frame->build);
  WplSymbols *saved = module_of(linker, frame->module, copy);
  return frame->build == wpl_symbols_build(saved) ? saved : module;
}

/* `module` is what the file was compiled into, or NULL for Python. */
static const File *file_of(WplStackLinker *linker, const char *path, const char *module) {
  File *file = g_hash_table_lookup(linker->files, path);
  if (file != NULL)
    return file;
  file = g_new0(File, 1);
  g_hash_table_insert(linker->files, g_strdup(path), file);
  g_autofree char *tidy = wpl_path_tidy(path);
  file->is_library = wpl_path_is_library(tidy);
  file->package = wpl_path_python_package(tidy);
  if (module == NULL || !file->is_library)
    file->source = wpl_writer_add(linker->writer, WPL_TABLE_SOURCES, &(WplSource){.path = tidy});
  struct stat built;
  if (!file->is_library && (module == NULL || stat(module, &built) == 0))
    wpl_edits_check(linker->edits, tidy, module == NULL ? linker->started_at : built.st_mtime, 0);
  return file;
}

/* Without debugging information, only its name tells what came from a library's header. */
static gboolean is_library_function(const char *function) {
  static const char *const prefixes[] = {
      "std::", "__gnu_cxx::", "thrust::", "cub::", "cuda::", "at::", "c10::", "torch::"};
  g_autofree char *identifier = wpl_name_identifier(function);
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
    const char *found = strstr(function, prefixes[i]);
    if (found != NULL &&
        (found == function || (g_str_has_prefix(function, "void ") && found == function + strlen("void "))))
      return TRUE;
  }
  return g_str_has_prefix(identifier, "__") || g_str_equal(identifier, "_start");
}

static void add_native(WplStackLinker *linker, const WplStackFrame *frame, GArray *sites) {
  WplSymbols *module = module_of_frame(linker, frame);
  const char *name = wpl_symbols_module(module);
  const WplSite nameless = {name, .flags = frame->flags | WPL_SITE_LIBRARY, .module = name};
  if (frame->build != 0 && frame->build != wpl_symbols_build(module)) {
    if (wpl_symbols_are_users(module))
      wpl_writer_warn(
          linker->writer,
          _("%s was rebuilt or removed after the program loaded it, so its functions and lines are "
            "unknown. Record again to get them."),
          name);
    g_array_append_val(sites, nameless);
    return;
  }
  const GArray *found = wpl_symbols_frames(module, frame->address);
  if (found->len == 0)
    g_array_append_val(sites, nameless);
  for (guint i = 0; i < found->len; i++) {
    const WplFrame *inner = &g_array_index(found, WplFrame, i);
    const File *file = inner->path != NULL ? file_of(linker, inner->path, wpl_symbols_file(module)) : NULL;
    WplSite site = {inner->function, .flags = frame->flags, .module = name};
    if (file != NULL ? file->is_library
                     : !wpl_symbols_are_users(module) || is_library_function(inner->function)) {
      site.flags |= WPL_SITE_LIBRARY;
    } else if (file != NULL) {
      site.source = file->source;
      site.line = site.last_line = inner->line;
      site.function_line = inner->function_line;
    }
    g_array_append_val(sites, site);
  }
  if (found->len == 0 && wpl_symbols_are_users(module) && linker->module_without_lines == NULL)
    linker->module_without_lines = name;
}

static void add_python(WplStackLinker *linker, const WplStackFrame *frame, GArray *sites) {
  /* The interpreter has frames of its own, with no line. */
  if (frame->line == 0)
    return;
  const File *file = file_of(linker, frame->path, NULL);
  WplSite site = {
      .function = frame->function,
      .source = file->source,
      .line = frame->line,
      .last_line = frame->line,
      .flags = frame->flags | WPL_SITE_PYTHON | (file->is_library ? WPL_SITE_LIBRARY : 0),
      .module = file->package,
      .function_line = frame->first_line,
  };
  g_array_append_val(sites, site);
}

WplId wpl_stack_linker_link(WplStackLinker *linker, const WplStackFrame *frames, guint count) {
  g_autoptr(GArray) sites = g_array_sized_new(FALSE, FALSE, sizeof(WplSite), count);
  for (guint i = 0; i < count; i++) {
    const WplStackFrame *frame = &frames[i];
    if (frame->module != NULL)
      add_native(linker, frame, sites);
    else if (frame->path != NULL)
      add_python(linker, frame, sites);
    else
      g_array_append_val(sites, ((WplSite){frame->function, .flags = frame->flags}));
  }
  WplId caller = 0;
  for (guint i = wpl_fold_frames((WplSite *)(gpointer)sites->data, sites->len); i-- > 0;) {
    WplSite *site = &g_array_index(sites, WplSite, i);
    gboolean is_users = (site->flags & WPL_SITE_LIBRARY) == 0;
    linker->has_lines |= is_users && site->line != 0;
    if (is_users && site->line == 0 && linker->module_without_lines == NULL)
      linker->module_without_lines = site->module;
    site->caller = caller;
    caller = wpl_writer_add(linker->writer, WPL_TABLE_SITES, site);
  }
  return caller;
}

GPtrArray *wpl_stack_linker_modules(WplStackLinker *linker) {
  GPtrArray *modules = g_ptr_array_new();
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, linker->modules);
  for (gpointer path, module; g_hash_table_iter_next(&iterator, &path, &module);)
    if (!wpl_stack_linker_is_replaced(linker, path))
      g_ptr_array_add(modules, module);
  return modules;
}

void wpl_stack_linker_finish(WplStackLinker *linker) {
  wpl_edits_warn(linker->edits, linker->writer);
  if (!linker->has_lines && linker->module_without_lines != NULL)
    wpl_writer_note(linker->writer,
                    _("Stacks have no lines, since %s has no debugging information. Build it with -g."),
                    linker->module_without_lines);
}
