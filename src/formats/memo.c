#include "formats/memo.h"

typedef struct {
  const char *bytes;
  size_t length;
  guint hash;
  uint32_t value;
} Entry;

struct WplMemo {
  GHashTable *entries;
  char *key;
  size_t length, capacity;
  uint64_t seed;
};

static guint hash_entry(gconstpointer entry) {
  return ((const Entry *)entry)->hash;
}

static gboolean entries_are_equal(gconstpointer first, gconstpointer second) {
  const Entry *a = first, *b = second;
  return a->length == b->length && memcmp(a->bytes, b->bytes, a->length) == 0;
}

WplMemo *wpl_memo_new(void) {
  WplMemo *memo = g_new0(WplMemo, 1);
  memo->entries = g_hash_table_new_full(hash_entry, entries_are_equal, g_free, NULL);
  memo->seed = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
  return memo;
}

void wpl_memo_free(WplMemo *memo) {
  g_hash_table_unref(memo->entries);
  g_free(memo->key);
  g_free(memo);
}

void wpl_memo_start(WplMemo *memo, const void *bytes, size_t length) {
  memo->length = 0;
  wpl_memo_append(memo, bytes, length);
}

void wpl_memo_append(WplMemo *memo, const void *bytes, size_t length) {
  /* A word of zeros follows the key, so that it can be hashed by whole words. */
  size_t needed = memo->length + length + sizeof(uint64_t);
  if (needed > memo->capacity) {
    memo->capacity = 2 * needed;
    memo->key = g_realloc(memo->key, memo->capacity);
  }
  memcpy(memo->key + memo->length, bytes, length);
  memo->length += length;
  memset(memo->key + memo->length, 0, sizeof(uint64_t));
}

static Entry current_key(WplMemo *memo) {
  size_t length = memo->length;
  uint64_t hash = memo->seed + length;
  for (size_t at = 0; at < length; at += sizeof hash) {
    uint64_t word;
    memcpy(&word, memo->key + at, sizeof word);
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * memo->seed;
    hash = (uint64_t)product ^ (uint64_t)(product >> 64);
  }
  return (Entry){memo->key, length, hash ^ hash >> 32};
}

uint32_t *wpl_memo_slot(WplMemo *memo) {
  Entry key = current_key(memo);
  Entry *entry = g_hash_table_lookup(memo->entries, &key);
  if (entry == NULL) {
    entry = g_malloc(sizeof *entry + key.length);
    *entry = key;
    entry->bytes = memcpy(entry + 1, key.bytes, key.length);
    g_hash_table_add(memo->entries, entry);
  }
  return &entry->value;
}

uint32_t wpl_memo_peek(WplMemo *memo) {
  Entry key = current_key(memo);
  const Entry *entry = g_hash_table_lookup(memo->entries, &key);
  return entry != NULL ? entry->value : 0;
}
