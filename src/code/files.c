#include "code/files.h"

#include "base/language.h"

#include <dirent.h>

/* A source folder may turn out to be a whole home. */
#define MOST_ENTRIES_SEARCHED 200000
#define MOST_FOLDERS_UP 6
#define KERNEL_PATH_COMMENT "# kernel path: "

struct WplCodeFiles {
  char *directory;
  GPtrArray *source_dirs; /* with links resolved */
  gboolean confined;
  GHashTable *by_path;   /* real path, or a missing file's name → WplCodeFile */
  GHashTable *by_origin; /* generated path, newline, name → the same, not owned */
  GHashTable *listings;  /* folder → (base name → GPtrArray of paths, shallowest first) */
  GHashTable *operators; /* TorchInductor's cache folder → (kernel's base name → comment) */
};

static void code_file_free(WplCodeFile *file) {
  g_free(file->path);
  g_clear_pointer(&file->text, g_bytes_unref);
  g_clear_pointer(&file->lines, wpl_lines_free);
  g_clear_pointer(&file->origins, wpl_origins_free);
  g_free(file);
}

static GHashTable *new_table(gpointer free_value) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

WplCodeFiles *wpl_code_files_new(const char *directory, const char *const *source_dirs, gboolean confined) {
  WplCodeFiles *files = g_new(WplCodeFiles, 1);
  *files = (WplCodeFiles){
      .directory = g_canonicalize_filename(directory != NULL ? directory : ".", NULL),
      .source_dirs = g_ptr_array_new_with_free_func(free),
      .confined = confined,
      .by_path = new_table(code_file_free),
      .by_origin = new_table(NULL),
      .listings = new_table(g_hash_table_unref),
      .operators = new_table(g_hash_table_unref),
  };
  for (; source_dirs != NULL && *source_dirs != NULL; source_dirs++) {
    char *real = realpath(*source_dirs, NULL);
    if (real != NULL)
      g_ptr_array_add(files->source_dirs, real);
  }
  return files;
}

void wpl_code_files_free(WplCodeFiles *files) {
  g_free(files->directory);
  g_ptr_array_unref(files->source_dirs);
  g_hash_table_unref(files->by_path);
  g_hash_table_unref(files->by_origin);
  g_hash_table_unref(files->listings);
  g_hash_table_unref(files->operators);
  g_free(files);
}

/* Breadth first. Hidden folders and links to folders are left out. */
static GHashTable *listing_of(WplCodeFiles *files, const char *top) {
  GHashTable *listing = g_hash_table_lookup(files->listings, top);
  if (listing != NULL)
    return listing;
  listing = new_table(g_ptr_array_unref);
  g_hash_table_insert(files->listings, g_strdup(top), listing);
  g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(folders, g_strdup(top));
  for (guint next = 0, seen = 0; next < folders->len && seen < MOST_ENTRIES_SEARCHED; next++) {
    DIR *folder = opendir(folders->pdata[next]);
    if (folder == NULL)
      continue;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL; seen++) {
      if (entry->d_name[0] == '.')
        continue;
      char *path = g_build_filename(folders->pdata[next], entry->d_name, NULL);
      if (entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN && g_file_test(path, G_FILE_TEST_IS_DIR))) {
        g_ptr_array_add(folders, path);
        continue;
      }
      if (!g_hash_table_contains(listing, entry->d_name))
        g_hash_table_insert(listing, g_strdup(entry->d_name), g_ptr_array_new_with_free_func(g_free));
      g_ptr_array_add(g_hash_table_lookup(listing, entry->d_name), path);
    }
    closedir(folder);
  }
  return listing;
}

static gboolean may_read(WplCodeFiles *files, const char *real_path) {
  for (guint i = 0; files->confined && i < files->source_dirs->len; i++) {
    g_autofree char *prefix = g_build_filename(files->source_dirs->pdata[i], "/", NULL);
    if (g_str_has_prefix(real_path, prefix) && strstr(real_path + strlen(prefix) - 1, "/.") == NULL)
      return TRUE;
  }
  return !files->confined;
}

static void read_wrapper(GHashTable *comments, const char *path) {
  g_autoptr(GBytes) text = wpl_source_read(path, NULL);
  g_autoptr(WplLines) lines = text != NULL ? wpl_lines_new(text) : NULL;
  for (uint32_t line = 1; lines != NULL && line < wpl_lines_count(lines); line++)
    if (g_str_has_prefix(wpl_lines_get(lines, line), KERNEL_PATH_COMMENT))
      g_hash_table_insert(comments, g_path_get_basename(wpl_lines_get(lines, line)),
                          g_strdup(wpl_lines_get(lines, line + 1)));
}

/* TorchInductor's cache is CACHE/ab/cab….py, for kernels and wrappers alike. A wrapper names its kernels. */
static void take_operators_from_wrapper(WplCodeFiles *files, WplCodeFile *kernel) {
  g_autofree char *cache = g_canonicalize_filename("../..", kernel->path);
  GHashTable *comments = g_hash_table_lookup(files->operators, cache);
  if (comments == NULL) {
    comments = new_table(g_free);
    g_hash_table_insert(files->operators, g_strdup(cache), comments);
    g_autoptr(GDir) top = g_dir_open(cache, 0, NULL);
    for (const char *name; top != NULL && (name = g_dir_read_name(top)) != NULL;) {
      g_autofree char *folder_path = g_build_filename(cache, name, NULL);
      g_autoptr(GDir) folder = strlen(name) == 2 ? g_dir_open(folder_path, 0, NULL) : NULL;
      while (folder != NULL && (name = g_dir_read_name(folder)) != NULL) {
        g_autofree char *path = g_build_filename(folder_path, name, NULL);
        if (g_str_has_suffix(name, ".py"))
          read_wrapper(comments, path);
      }
    }
  }
  g_autofree char *name = g_path_get_basename(kernel->path);
  const char *comment = g_hash_table_lookup(comments, name);
  if (comment != NULL)
    wpl_origins_take_operators(kernel->origins, kernel->lines, comment);
}

static WplCodeFile *add_file(WplCodeFiles *files, const char *key, const char *path, GBytes *text) {
  WplCodeFile *file = g_new0(WplCodeFile, 1);
  file->path = g_strdup(path);
  if (text != NULL) {
    file->text = g_bytes_ref(text);
    file->lines = wpl_lines_new(text);
    file->origins = wpl_origins_new(file->lines, path);
  }
  g_hash_table_insert(files->by_path, g_strdup(key), file);
  return file;
}

static const WplCodeFile *try_path(WplCodeFiles *files, const char *folder, const char *name) {
  g_autofree char *joined = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
  g_autofree char *real = realpath(joined, NULL);
  if (real == NULL || !may_read(files, real))
    return NULL;
  WplCodeFile *file = g_hash_table_lookup(files->by_path, real);
  if (file != NULL)
    return file;
  g_autoptr(GBytes) text = wpl_source_read(real, NULL);
  if (text == NULL)
    return NULL;
  file = add_file(files, real, real, text);
  if (wpl_origins_need_wrapper(file->origins) && !files->confined)
    take_operators_from_wrapper(files, file);
  return file;
}

/* Of several files of that name, the one whose folders agree most. */
static const WplCodeFile *try_under(WplCodeFiles *files, const char *top, const char *name) {
  g_autofree char *base = g_path_get_basename(name);
  const GPtrArray *paths = g_hash_table_lookup(listing_of(files, top), base);
  const char *best = NULL;
  for (guint i = 0; paths != NULL && i < paths->len; i++)
    if (best == NULL || wpl_path_common_tail(paths->pdata[i], name) > wpl_path_common_tail(best, name))
      best = paths->pdata[i];
  return best != NULL ? try_path(files, top, best) : NULL;
}

static const WplCodeFile *try_source_dirs(WplCodeFiles *files, const char *name) {
  const WplCodeFile *file = NULL;
  for (guint i = 0; file == NULL && i < files->source_dirs->len; i++)
    file = try_under(files, files->source_dirs->pdata[i], name);
  return file;
}

static const WplCodeFile *missing(WplCodeFiles *files, const char *name) {
  g_autofree char *path = g_path_is_absolute(name) ? g_canonicalize_filename(name, NULL) : g_strdup(name);
  g_autofree char *key = g_strconcat("missing ", path, NULL);
  const WplCodeFile *file = g_hash_table_lookup(files->by_path, key);
  return file != NULL ? file : add_file(files, key, path, NULL);
}

const WplCodeFile *wpl_code_files_find(WplCodeFiles *files, const char *path) {
  const WplCodeFile *file = try_path(files, files->directory, path);
  if (file == NULL)
    file = try_source_dirs(files, path);
  return file != NULL ? file : missing(files, path);
}

static const WplCodeFile *notes_of(WplCodeFiles *files, const WplCodeFile *generated) {
  g_autoptr(WplEnglish) english = wpl_english_begin(); /* the title is stored */
  g_autofree char *key = g_strconcat("notes ", generated->path, NULL);
  g_autoptr(GBytes) text = wpl_origins_notes(generated->origins);
  WplCodeFile *file = add_file(files, key, wpl_origins_notes_title(generated->origins), text);
  file->is_notes = TRUE;
  return file;
}

static const WplCodeFile *search_origin(WplCodeFiles *files, const WplCodeFile *generated, const char *name) {
  const char *full_path = wpl_origins_full_path(generated->origins, name);
  if (full_path == NULL && g_path_is_absolute(name))
    full_path = name;
  const WplCodeFile *file = full_path != NULL ? try_path(files, "/", full_path) : NULL;
  if (file == NULL)
    file = try_source_dirs(files, name);

  g_autofree char *base = g_path_get_basename(name);
  g_autofree char *folder = g_path_get_dirname(generated->path);
  if (file == NULL && g_path_is_absolute(name))
    file = try_path(files, folder, base);
  for (int up = 0; file == NULL && up <= MOST_FOLDERS_UP; up++) {
    file = try_path(files, folder, name);
    char *above = g_path_get_dirname(folder);
    g_free(folder);
    folder = above;
  }
  if (file == NULL)
    file = try_path(files, files->directory, name);

  /* A project's helpers lie in any folder beside its codegen folder. */
  const char *codegen = g_strrstr(generated->path, "/codegen/");
  if (file == NULL && codegen != NULL && codegen > generated->path) {
    g_autofree char *project = g_strndup(generated->path, codegen - generated->path);
    file = try_under(files, project, name);
  }
  return file != NULL && file != generated ? file : missing(files, full_path != NULL ? full_path : name);
}

const WplCodeFile *wpl_code_files_find_origin(WplCodeFiles *files, const WplCodeFile *generated,
                                              const char *name) {
  g_autofree char *key = g_strconcat(generated->path, "\n", name, NULL);
  const WplCodeFile *file = g_hash_table_lookup(files->by_origin, key);
  if (file == NULL) {
    file = g_str_equal(name, WPL_ORIGIN_NOTES) ? notes_of(files, generated)
                                               : search_origin(files, generated, name);
    g_hash_table_insert(files->by_origin, g_steal_pointer(&key), (gpointer)file);
  }
  return file;
}
