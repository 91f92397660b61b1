#include "record/sampler/mappings.h"

#include "code/source-paths.h"
#include "code/stacks.h"
#include "record/sampler/task.h"
#include "spool/format.h"
#include "spool/module-build.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#define LEAST_UPDATE_INTERVAL_NS 2000000
#define UPDATE_COST_FACTOR 50
#define OLD_NS INT64_C(2000000000)
#define MAX_VDSO_BYTES (1 << 20)
#define DELETED " (deleted)"

typedef struct {
  WplModule *module; /* NULL if that build cannot be read */
  char *path;
  uint32_t build;
  struct stat file; /* when it was opened */
  gboolean needs_no_copy;
} CachedModule;

struct WplModuleCache {
  GHashTable *modules; /* CachedModule, by its build and path */
};

struct WplMappings {
  pid_t pid;
  WplMemory *memory;
  WplModuleCache *cache;
  GArray *list; /* of WplMapping, by address */
  WplModule *vdso;
  int64_t next_update;
  uint64_t walk; /* counts the stacks */
  gboolean has_users_library;
};

static void free_cached(CachedModule *cached) {
  wpl_module_free(cached->module);
  g_free(cached->path);
  g_free(cached);
}

WplModuleCache *wpl_module_cache_new(void) {
  WplModuleCache *cache = g_new(WplModuleCache, 1);
  cache->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)free_cached);
  return cache;
}

void wpl_module_cache_free(WplModuleCache *cache) {
  g_hash_table_unref(cache->modules);
  g_free(cache);
}

static gboolean is_same_file(const CachedModule *cached) {
  struct stat now;
  return stat(cached->path, &now) == 0 && now.st_dev == cached->file.st_dev &&
         now.st_ino == cached->file.st_ino;
}

/* The copy keeps the time of the build, against which its sources are checked. */
void wpl_module_cache_save_replaced(WplModuleCache *cache, const char *folder) {
  GHashTableIter modules;
  g_hash_table_iter_init(&modules, cache->modules);
  for (gpointer value; g_hash_table_iter_next(&modules, NULL, &value);) {
    CachedModule *cached = value;
    if (cached->needs_no_copy || is_same_file(cached))
      continue;
    g_autofree char *path = g_strdup_printf("%s/" WPL_MODULE_COPY_FORMAT, folder, cached->build);
    cached->needs_no_copy = wpl_module_save(cached->module, path);
    utimensat(AT_FDCWD, path, (const struct timespec[]){cached->file.st_atim, cached->file.st_mtim}, 0);
  }
}

static WplModule *cached_module(WplModuleCache *cache, const char *path, uint32_t build) {
  g_autofree char *key = g_strdup_printf("%x %s", build, path);
  CachedModule *cached = g_hash_table_lookup(cache->modules, key);
  if (cached != NULL)
    return cached->module;
  cached = g_new(CachedModule, 1);
  *cached = (CachedModule){.path = g_strdup(path), .build = build};
  g_hash_table_insert(cache->modules, g_steal_pointer(&key), cached);
  if (stat(path, &cached->file) == 0 && S_ISREG(cached->file.st_mode))
    cached->module = wpl_module_open(path);
  if (cached->module != NULL && build != 0 && !wpl_module_is_build(cached->module, build))
    g_clear_pointer(&cached->module, wpl_module_free);
  cached->needs_no_copy = cached->module == NULL || build == 0 || wpl_module_is_library(path);
  return cached->module;
}

static void clear_mapping(gpointer mapping) {
  g_free(((WplMapping *)mapping)->path);
}

WplMappings *wpl_mappings_new(pid_t pid, WplMemory *memory, WplModuleCache *cache) {
  WplMappings *mappings = g_new(WplMappings, 1);
  *mappings = (WplMappings){pid, memory, cache, g_array_new(FALSE, FALSE, sizeof(WplMapping))};
  g_array_set_clear_func(mappings->list, clear_mapping);
  return mappings;
}

void wpl_mappings_free(WplMappings *mappings) {
  g_array_unref(mappings->list);
  wpl_module_free(mappings->vdso);
  g_free(mappings);
}

/* The latest mapping that begins with its file. */
typedef struct {
  uint64_t address, inode;
} Head;

/* "START-END r-xp OFFSET DEVICE INODE   PATH" */
static void add_line(WplMappings *mappings, char *line, Head *head) {
  WplMapping mapping = {.start = strtoull(line, &line, 16)};
  mapping.end = *line == '-' ? strtoull(line + 1, &line, 16) : 0;
  if (strnlen(line, 6) < 6)
    return;
  gboolean is_code = line[3] == 'x';
  mapping.offset = strtoull(line + 6, &line, 16);
  line += strspn(line, " ");
  mapping.inode = strtoull(line + strcspn(line, " "), &line, 10);
  if (mapping.offset == 0 && mapping.inode != 0)
    *head = (Head){mapping.start, mapping.inode};
  if (!is_code)
    return;
  line += strcspn(line, "/[\n");
  mapping.head = mapping.inode == head->inode && !g_str_has_prefix(line, "/memfd:") ? head->address : 0;
  mapping.path = g_strndup(line, strcspn(line, "\n"));
  if (mapping.head != 0 && g_str_has_suffix(mapping.path, DELETED))
    mapping.path[strlen(mapping.path) - strlen(DELETED)] = '\0';
  const char *name = strrchr(mapping.path, '/');
  mapping.is_users_library = name != NULL && strstr(name, ".so") != NULL &&
                             !g_str_has_prefix(name, "/libpython") && !wpl_module_is_library(mapping.path);
  mappings->has_users_library |= mapping.is_users_library;
  g_array_append_val(mappings->list, mapping);
}

gboolean wpl_mappings_update(WplMappings *mappings) {
  if (wpl_spool_now() < mappings->next_update)
    return FALSE;
  int64_t start = wpl_own_cpu_time();
  g_autofree char *path = g_strdup_printf("/proc/%d/maps", mappings->pid);
  FILE *file = fopen(path, "re");
  if (file == NULL)
    return FALSE;
  g_array_set_size(mappings->list, 0);
  mappings->has_users_library = FALSE;
  char *line = NULL;
  Head head = {0};
  for (size_t room = 0; getline(&line, &room, file) > 0;)
    add_line(mappings, line, &head);
  free(line);
  fclose(file);
  int64_t cost = wpl_own_cpu_time() - start;
  mappings->next_update = wpl_spool_now() + MAX(LEAST_UPDATE_INTERVAL_NS, UPDATE_COST_FACTOR * cost);
  return TRUE;
}

void wpl_mappings_begin_walk(WplMappings *mappings) {
  mappings->walk++;
  if (wpl_spool_now() > mappings->next_update + OLD_NS)
    wpl_mappings_update(mappings);
}

gboolean wpl_mappings_have_users_library(const WplMappings *mappings) {
  return mappings->has_users_library;
}

static WplModule *read_vdso(WplMappings *mappings, const WplMapping *mapping) {
  size_t size = MIN(mapping->end - mapping->start, MAX_VDSO_BYTES);
  if (mappings->vdso == NULL) {
    char *bytes = g_malloc0(size);
    wpl_memory_read(mappings->memory, mapping->start, bytes, size);
    mappings->vdso = wpl_module_from_memory(bytes, size);
  }
  return mappings->vdso;
}

static uint32_t mapped_build(const WplMappings *mappings, const WplMapping *mapping) {
  uint8_t head[WPL_MODULE_HEAD_BYTES];
  gboolean is_read =
      mapping->head != 0 && wpl_memory_read(mappings->memory, mapping->head, head, sizeof head);
  return is_read ? wpl_module_build(head) : 0;
}

/* Where the listed file is still at its path, memory that differs from it is that of another file. */
static gboolean is_of_another_file(const WplMapping *mapping) {
  struct stat file;
  if (mapping->module != NULL || mapping->build == 0 || stat(mapping->path, &file) != 0 ||
      file.st_ino != mapping->inode)
    return FALSE;
  WplModule *listed = wpl_module_open(mapping->path);
  gboolean differs = listed != NULL && !wpl_module_is_build(listed, mapping->build);
  wpl_module_free(listed);
  return differs;
}

static const WplMapping *opened(WplMappings *mappings, WplMapping *mapping) {
  if (mapping->is_opened)
    return mapping;
  mapping->is_opened = TRUE;
  mapping->checked_in = mappings->walk;
  mapping->build = mapped_build(mappings, mapping);
  if (mapping->path[0] == '/')
    mapping->module = cached_module(mappings->cache, mapping->path, mapping->build);
  else if (g_str_equal(mapping->path, "[vdso]"))
    mapping->module = read_vdso(mappings, mapping);
  if (mapping->module != NULL)
    mapping->bias = wpl_module_bias(mapping->module, mapping->start, mapping->offset);
  mapping->is_gone = mapping->is_users_library && is_of_another_file(mapping);
  return mapping;
}

static const WplMapping *unless_gone(WplMappings *mappings, WplMapping *mapping) {
  opened(mappings, mapping);
  if (mapping->is_users_library && !mapping->is_gone && mapping->checked_in != mappings->walk) {
    uint32_t build = mapped_build(mappings, mapping);
    mapping->is_gone = build != 0 && build != mapping->build;
    mapping->checked_in = mappings->walk;
  }
  return mapping->is_gone ? NULL : mapping;
}

const WplMapping *wpl_mappings_find(WplMappings *mappings, uint64_t address) {
  for (guint low = 0, high = mappings->list->len; low < high;) {
    guint middle = (low + high) / 2;
    WplMapping *mapping = &g_array_index(mappings->list, WplMapping, middle);
    if (address < mapping->start)
      high = middle;
    else if (address >= mapping->end)
      low = middle + 1;
    else
      return unless_gone(mappings, mapping);
  }
  return NULL;
}

const WplMapping *wpl_mappings_find_file(WplMappings *mappings, const char *exact, const char *pattern) {
  for (guint i = 0; i < mappings->list->len; i++) {
    WplMapping *mapping = &g_array_index(mappings->list, WplMapping, i);
    if (exact != NULL ? g_str_equal(mapping->path, exact) : g_pattern_match_simple(pattern, mapping->path))
      return opened(mappings, mapping);
  }
  return NULL;
}
