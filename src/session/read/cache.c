#include "session/read/cache.h"

typedef struct {
  WplCacheKey key;
  GBytes *value;
  GList link;
} Entry;

/* What an entry costs beside its bytes, so that empty ones are bounded too. */
#define ENTRY_OVERHEAD 160

static guint hash_key(gconstpointer pointer) {
  const WplCacheKey *key = pointer;
  return (key->lane * 61 + key->level) * 0x9e3779b1U + g_int64_hash(&key->position);
}

static gboolean keys_are_equal(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, sizeof(WplCacheKey)) == 0;
}

static void free_entry(gpointer entry) {
  g_bytes_unref(((Entry *)entry)->value);
  g_free(entry);
}

void wpl_cache_init(WplCache *cache, size_t most_size) {
  *cache = (WplCache){.entries = g_hash_table_new_full(hash_key, keys_are_equal, free_entry, NULL),
                      .most_size = most_size};
  g_mutex_init(&cache->mutex);
}

void wpl_cache_clear(WplCache *cache) {
  g_hash_table_unref(cache->entries);
  g_mutex_clear(&cache->mutex);
}

GBytes *wpl_cache_find(WplCache *cache, WplCacheKey key) {
  g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&cache->mutex);
  Entry *entry = g_hash_table_lookup(cache->entries, &key);
  if (entry == NULL)
    return NULL;
  g_queue_unlink(&cache->by_use, &entry->link);
  g_queue_push_head_link(&cache->by_use, &entry->link);
  return g_bytes_ref(entry->value);
}

void wpl_cache_keep(WplCache *cache, WplCacheKey key, GBytes *value) {
  g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&cache->mutex);
  if (g_hash_table_contains(cache->entries, &key))
    return;
  Entry *entry = g_new(Entry, 1);
  *entry = (Entry){key, g_bytes_ref(value), {.data = entry}};
  g_hash_table_add(cache->entries, entry);
  g_queue_push_head_link(&cache->by_use, &entry->link);
  cache->size += g_bytes_get_size(value) + ENTRY_OVERHEAD;
  while (cache->size > cache->most_size && cache->by_use.length > 1) {
    Entry *oldest = g_queue_pop_tail_link(&cache->by_use)->data;
    cache->size -= g_bytes_get_size(oldest->value) + ENTRY_OVERHEAD;
    g_hash_table_remove(cache->entries, oldest);
  }
}
