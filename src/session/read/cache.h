/* Keeps the most recently used decoded chunks, up to a size. Safe on any thread, and never waits for the
 * file. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
  uint32_t lane, level;
  int64_t position;
} WplCacheKey;

typedef struct {
  GMutex mutex;
  GHashTable *entries;
  GQueue by_use; /* the most recent first */
  size_t size, most_size;
} WplCache;

void wpl_cache_init(WplCache *cache, size_t most_size);
void wpl_cache_clear(WplCache *cache);

/* A new reference, or NULL. */
GBytes *wpl_cache_find(WplCache *cache, WplCacheKey key);
void wpl_cache_keep(WplCache *cache, WplCacheKey key, GBytes *value);
