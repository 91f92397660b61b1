/* Puts sessions on one wall clock, one after another. A GPU is the same in two of them if its UUID is, or
 * else its host, rank and number. Offsets between the hosts' clocks are corrected where collectives show
 * them. */
#pragma once

#include "base/progress.h"
#include "formats/seams.h"

/* With a number, the host of a file that names none and must be told from another. */
#define WPL_STAND_IN_HOST "file "

typedef struct WplMerge WplMerge;

WplMerge *wpl_merge_new(WplWriter *writer);
void wpl_merge_free(WplMerge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplMerge, wpl_merge_free)

/* One with no wall-clock time starts with the earliest so far, so add those last. */
gboolean wpl_merge_add(WplMerge *merge, WplSession *session, const WplProgress *progress, GError **error);
/* Adds the next piece of `seams`. Add nothing else until the last of them. */
gboolean wpl_merge_add_piece(WplMerge *merge, WplSession *session, WplSeams *seams,
                             const WplProgress *progress, GError **error);
/* Call it after the last piece. */
void wpl_merge_finish_pieces(WplMerge *merge, const WplSeams *seams);
/* Call it after the last session. */
void wpl_merge_finish(WplMerge *merge);
