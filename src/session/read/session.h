/* The inside of an open session, for the files of this folder. */
#pragma once

#include "session/codec/block.h"
#include "session/cursor.h"
#include "session/database.h"
#include "session/read/cache.h"

typedef enum {
  WPL_FIND_CHUNK,
  WPL_FIND_STRING,
  WPL_FIND_SOURCE_TEXT,
  WPL_FIND_TILE,
  WPL_FIND_STATES,
  WPL_FIND_FIRST_SLICE,
  WPL_FIND_WIDEST_SLICE,
  WPL_N_FINDS,
} WplFind;

typedef struct {
  size_t n_blocks;
  WplBlockInfo blocks[];
} WplDirectory;

struct WplSession {
  char *path;
  int64_t file_size;
  WplBounds bounds;
  WplId counts[WPL_N_TABLES];
  size_t row_sizes[WPL_N_TABLES];

  /* Filled on first use and then never changed, so they are read without a lock. */
  char **pages[WPL_N_TABLES];
  char *blank_rows[WPL_N_TABLES];
  WplDirectory **directories; /* by lane */
  GError *damage;

  GMutex mutex; /* for the database and the texts */
  sqlite3 *database;
  sqlite3_stmt *finds[WPL_N_FINDS];
  GHashTable *texts_by_id, *texts;

  /* Apart, so that a long scan does not push out what is on screen. */
  WplCache blocks, tiles, label_sets;
};

/* Keeps the first fault. `part` names a table or a kind of chunk. */
void wpl_session_set_damaged(WplSession *session, const char *part);

/* Runs a statement that takes and gives numbers. Returns FALSE if it gives no row. */
gboolean wpl_session_find(WplSession *session, WplFind find, const int64_t *parameters, int64_t *results);
/* Never NULL: a damaged chunk is empty. */
GBytes *wpl_session_read_chunk(WplSession *session, int64_t chunk);

static inline WplUnpacker wpl_unpacker_of(GBytes *bytes) {
  return wpl_unpacker(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

void wpl_session_init_rows(WplSession *session);
void wpl_session_clear_rows(WplSession *session);

/* Has no blocks for lane 0 or if damaged. */
const WplDirectory *wpl_session_directory(WplSession *session, WplId lane);

typedef struct {
  GBytes *bytes;
  const WplEvent *events;
  size_t count; /* 0 if damaged */
} WplBlock;

WplBlock wpl_session_block(WplSession *session, WplId lane, size_t block);
void wpl_block_clear(WplBlock *block);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplBlock, wpl_block_clear)

/* `sets` starts as NULL and keeps the lane's sets of labels between calls; the caller unrefs it. */
gboolean wpl_session_block_has_label(WplSession *session, WplId lane, size_t block, const WplLabelSet *labels,
                                     GBytes **sets);

/* Bounds that the public query lacks. */
typedef struct {
  WplRange window;      /* events must start in it, or be under way at its start */
  uint64_t correlation; /* 0 for any */
} WplNarrowing;
WplCursor *wpl_cursor_new_narrowed(WplSession *session, const WplQuery *query, WplNarrowing narrowing,
                                   GCancellable *cancellable);
