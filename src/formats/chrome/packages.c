#include "formats/chrome/packages.h"

#include "code/files.h"

/* Who has the say at a frame: the outermost code on its stack that is more than a host. */
typedef enum {
  NOBODY,
  USER,
  LIBRARY,
} Caller;

typedef struct {
  int64_t end;
  Caller caller;
} Frame;

typedef enum {
  AS_NAMED,
  INSTALLED,
  OWN, /* wins over INSTALLED */
} Verdict;

typedef struct {
  Verdict *verdict; /* of its package; NULL unless its folder was cut off */
  WplModuleSort sort;
} File;

struct WplPackages {
  WplWriter *writer;
  GHashTable *verdicts; /* a package's name → Verdict */
  File *files;          /* by source */
  GHashTable *frames;   /* a thread → its open Frame, outermost first */
};

static const char *path_of(WplWriter *writer, WplId source) {
  return ((const WplSource *)wpl_writer_get(writer, WPL_TABLE_SOURCES, source))->path ?: "";
}

static File file_at(WplPackages *packages, const char *path) {
  if (wpl_path_is_library(path))
    return (File){NULL, WPL_MODULE_HOST};
  if (g_path_is_absolute(path) || path[0] == '.' || !g_str_has_suffix(path, ".py"))
    return (File){NULL, wpl_module_sort_by_name(path)};
  char *name = g_strndup(path, strcspn(path, "/"));
  Verdict *verdict = g_hash_table_lookup(packages->verdicts, name);
  if (verdict == NULL)
    g_hash_table_insert(packages->verdicts, name, verdict = g_new0(Verdict, 1));
  else
    g_free(name);
  return (File){verdict, wpl_module_sort_by_name(path)};
}

WplPackages *wpl_packages_new(WplWriter *writer) {
  WplId n_sources = wpl_writer_count(writer, WPL_TABLE_SOURCES);
  WplPackages packages = {writer, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          g_new0(File, (size_t)n_sources + 1),
                          g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  for (WplId id = 1; id <= n_sources; id++)
    packages.files[id] = file_at(&packages, path_of(writer, id));
  return g_memdup2(&packages, sizeof packages);
}

void wpl_packages_free(WplPackages *packages) {
  g_hash_table_unref(packages->verdicts);
  g_hash_table_unref(packages->frames);
  g_free(packages->files);
  g_free(packages);
}

static GArray *frames_at(WplPackages *packages, WplId thread, int64_t time) {
  GArray *open = g_hash_table_lookup(packages->frames, GUINT_TO_POINTER(thread));
  if (open == NULL)
    g_hash_table_insert(packages->frames, GUINT_TO_POINTER(thread),
                        open = g_array_new(FALSE, FALSE, sizeof(Frame)));
  while (open->len > 0 && g_array_index(open, Frame, open->len - 1).end <= time)
    g_array_set_size(open, open->len - 1);
  return open;
}

static gboolean is_script(WplWriter *writer, const WplSite *site) {
  return g_strcmp0(site->function, "<module>") == 0 && strchr(path_of(writer, site->source), '/') == NULL;
}

void wpl_packages_add_frame(WplPackages *packages, WplId thread, WplRange range, WplId site) {
  const WplSite *row = wpl_writer_get(packages->writer, WPL_TABLE_SITES, site);
  File *file = &packages->files[row->source];
  GArray *open = frames_at(packages, thread, range.start);
  Caller caller = open->len > 0 ? g_array_index(open, Frame, open->len - 1).caller : NOBODY;
  if (open->len == 0 && file->verdict != NULL && is_script(packages->writer, row))
    file->sort = WPL_MODULE_UNKNOWN;
  if (caller == NOBODY && file->sort != WPL_MODULE_HOST)
    caller = file->sort == WPL_MODULE_LIBRARY ? LIBRARY : USER;
  if (file->verdict != NULL && file->sort == WPL_MODULE_UNKNOWN)
    *file->verdict = MAX(*file->verdict, caller == LIBRARY ? INSTALLED : OWN);
  g_array_append_vals(open, &(Frame){range.end, caller}, 1);
}

void wpl_packages_judge(WplPackages *packages) {
  for (WplId id = 1; id <= wpl_writer_count(packages->writer, WPL_TABLE_SITES); id++) {
    WplSite site = *(const WplSite *)wpl_writer_get(packages->writer, WPL_TABLE_SITES, id);
    const Verdict *verdict = packages->files[site.source].verdict;
    if (!(site.flags & WPL_SITE_PYTHON) || verdict == NULL || *verdict == AS_NAMED ||
        (*verdict == INSTALLED) == ((site.flags & WPL_SITE_LIBRARY) != 0))
      continue;
    site.flags ^= WPL_SITE_LIBRARY;
    wpl_writer_set(packages->writer, WPL_TABLE_SITES, id, &site);
  }
}

/* A file at the top, such as logging.py, may share its name with one in a package of the user's. */
static gboolean is_among_sources(WplCodeFiles *files, const char *path, WplModuleSort sort) {
  if (sort != WPL_MODULE_UNKNOWN && strchr(path, '/') == NULL)
    return FALSE;
  const WplCodeFile *found = wpl_code_files_find(files, path);
  return found->text != NULL && !wpl_path_is_library(found->path) &&
         wpl_path_common_tail(found->path, path) == wpl_path_common_tail(path, path);
}

void wpl_packages_judge_by_sources(WplWriter *writer, const char *const *source_dirs) {
  g_autoptr(WplPackages) packages = wpl_packages_new(writer);
  g_autoptr(WplCodeFiles) files = wpl_code_files_new(NULL, source_dirs, TRUE);
  gboolean holds_any = FALSE;
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_SOURCES); id++) {
    const File *file = &packages->files[id];
    const WplSource *source = wpl_writer_get(writer, WPL_TABLE_SOURCES, id);
    if (file->verdict == NULL || *file->verdict == OWN)
      continue;
    gboolean is_found = is_among_sources(files, source->path, file->sort);
    holds_any |= is_found;
    /* A recording has its files, and a script may lie outside the folders. */
    if (is_found ||
        (strchr(source->path, '/') != NULL && (source->digest == NULL || source->digest[0] == '\0')))
      *file->verdict = is_found ? OWN : INSTALLED;
  }
  if (holds_any)
    wpl_packages_judge(packages);
}
