/* Joins the pieces of one recording, such as exported ranges or what `--keep-last` saved, so that work which
 * lies in several counts once. Where pieces overlap, the later one tells what happened. An event that a
 * piece's edge cuts in two becomes one again. */
#pragma once

#include "session/writer.h"

/* Where a session lies on the wall clock. */
typedef struct {
  WplRange all;
  WplRange code;     /* it has every event of a thread that starts in this */
  int64_t last_work; /* and the GPU work that those launched, if it starts no later than this */
} WplPiece;

/* The session must have a wall clock. O(lanes). */
WplPiece wpl_piece_of(WplSession *session);
/* The order in which pieces are joined. */
int wpl_piece_compare(const WplPiece *one, const WplPiece *other);

typedef struct WplSeams WplSeams;

/* Keeps `pieces`, a sorted array of WplPiece. */
WplSeams *wpl_seams_new(GArray *pieces);
void wpl_seams_free(WplSeams *seams);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplSeams, wpl_seams_free)

/* From the start of the first piece to the end of them all. */
int64_t wpl_seams_duration(const WplSeams *seams);
/* Moves on to the next piece, and returns its index. */
guint wpl_seams_next(WplSeams *seams);
/* Puts the first piece's start at that time of the writer, and returns where the current one's goes. */
int64_t wpl_seams_place(WplSeams *seams, int64_t start);

/* The rest is about the current piece, with the writer's ids and times. */

typedef struct {
  WplRecord record;
  int64_t waiting; /* of a call */
} WplSeamEvent;

/* Whether a later piece has the code that ran then. */
gboolean wpl_seams_comes_later(const WplSeams *seams, int64_t time);
/* Whether to add `event` now. It may be lengthened. `launch_time` is as wpl_event_launch_time gives it. */
gboolean wpl_seams_take_event(WplSeams *seams, WplWriter *writer, WplSeamEvent *event, int64_t launch_time);
/* Likewise. A run that the piece's end cuts, at an unknown distance from its own, is left out: it would pass
 * for a fast one. */
gboolean wpl_seams_take_run(const WplSeams *seams, WplRunMark *run);
/* Cuts a counter's interval down to what no earlier piece gave. FALSE if nothing is left. */
gboolean wpl_seams_take_interval(WplSeams *seams, WplId counter, WplRange *interval);
/* After the last piece: each WplSeamEvent that was held back, and that no later piece had after all. */
GArray *wpl_seams_left_over(const WplSeams *seams);
