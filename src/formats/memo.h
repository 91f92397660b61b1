/* A map from short runs of bytes to a number, for what an importer looks up once an event. Keys are put
 * together in the memo itself, so a look-up allocates nothing. The hash is seeded: a file cannot aim at it.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct WplMemo WplMemo;

WplMemo *wpl_memo_new(void);
void wpl_memo_free(WplMemo *memo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplMemo, wpl_memo_free)

/* Begins a new key. */
void wpl_memo_start(WplMemo *memo, const void *bytes, size_t length);
#define wpl_memo_start_with(memo, ...)                                                                       \
  wpl_memo_start(memo, (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}))
/* Append a text with its NUL, which keeps it apart from the next. */
void wpl_memo_append(WplMemo *memo, const void *bytes, size_t length);

/* The key's number, 0 when the key is new. The pointer lasts as long as the memo. */
uint32_t *wpl_memo_slot(WplMemo *memo);
/* The same, without remembering a new key. */
uint32_t wpl_memo_peek(WplMemo *memo);
