/* A block is up to 1,024 events of one lane; all but a lane's last are full. A lane's directory describes its
 * blocks, so that a search reads only those it needs. */
#pragma once

#include "session/codec/bytes.h"
#include "session/tables.h"

#define WPL_BLOCK_EVENTS 1024

typedef struct {
  WplPacker bytes;
  int64_t last_end;
  uint64_t last_correlation;
  WplId last_arguments;
  uint32_t count;
} WplBlockEncoder;

/* Here and in wpl_block_decode, an event's `stack` is a row of WPL_TABLE_STACKS. */
void wpl_block_append(WplBlockEncoder *block, WplTrack track, const WplEvent *event);

/* Fills exactly `count` events, apart from `lane` and `index`. */
gboolean wpl_block_decode(WplUnpacker bytes, WplTrack track, WplBounds bounds, WplEvent *events,
                          size_t count);

typedef struct {
  int64_t chunk;
  int64_t start, end;
  int64_t busy_before; /* in the lane's earlier blocks */
  int64_t longest;
  int64_t earliest_launch; /* of this block; once decoded, of this and every later block */
  uint64_t least_correlation, greatest_correlation;
  uint32_t labels_end; /* where its set of labels ends in the lane's chunk of sets */
  WplKinds kinds;
} WplBlockInfo;

void wpl_directory_encode(const WplBlockInfo *blocks, size_t count, WplPacker *out);
gboolean wpl_directory_decode(WplUnpacker bytes, WplBounds bounds, WplBlockInfo *blocks, size_t count);

/* The blocks [first, end) that may hold events starting in `range` or under way at its start. O(log n). */
typedef struct {
  size_t first, end;
} WplBlockRange;
WplBlockRange wpl_directory_find(const WplBlockInfo *blocks, size_t count, WplRange range);

/* The first event that starts at or after `time`, or is under way then; `count` if none. */
size_t wpl_events_find(const WplEvent *events, size_t count, int64_t time);
