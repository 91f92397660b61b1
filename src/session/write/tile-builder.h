#pragma once

#include "session/codec/tile.h"
#include "session/write/output.h"

/* Writes a finished lane's tiles. Reads each block once and makes each coarser tile from its two halves. */
void wpl_write_tiles(WplOutput *output, WplId id, const WplLane *lane, const WplBlockInfo *blocks,
                     size_t n_blocks, WplBounds bounds, WplLabelKinds label_kinds);
