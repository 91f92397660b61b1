#include "analysis/steps/cutter.h"

/* The place between two submissions. */
typedef struct {
  int64_t done;     /* when the CPU was done with the earlier one. What it does next prepares the later one */
  int64_t next;     /* the later one's time */
  int64_t work_end; /* of all that is earlier */
} Border;

typedef struct {
  Border start;
  int64_t usual_end; /* where it would end with the usual length, or WPL_NO_TIME if it is shorter */
  int64_t usual_work_end;
  uint64_t first; /* the index of its first submission */
} Piece;

/* A row of pieces. */
typedef struct {
  guint first, end;
  int64_t start; /* the time of its first submission */
  int64_t score;
} Row;

struct WplCutter {
  WplUnit unit;
  GArray *runs;           /* one for each piece that has ended */
  Piece piece;            /* the open one, once an anchor was seen */
  Row row, loop;          /* the one that reaches to here, and the best so far */
  WplRun last;            /* the loop's last run, as it is if none follows */
  gboolean has_long_last; /* that is the one after the loop's row */
  Border *borders;        /* the latest ones, in a ring */
  uint64_t mask;
  uint64_t count, symbol_seen, anchor_seen; /* the last two are 1 + an index, or 0 */
  WplSubmission previous;
};

WplCutter *wpl_cutter_new(const WplUnit *unit, GArray *runs) {
  WplCutter *cutter = g_new(WplCutter, 1);
  uint64_t size = UINT64_C(1) << g_bit_storage(unit->lead);
  *cutter = (WplCutter){*unit, runs, .borders = g_new(Border, size), .mask = size - 1};
  return cutter;
}

void wpl_cutter_free(WplCutter *cutter) {
  g_free(cutter->borders);
  g_free(cutter);
}

static gboolean is_anchor(WplCutter *cutter, const WplSubmission *submission) {
  const WplUnit *unit = &cutter->unit;
  gboolean is_first = cutter->symbol_seen == 0;
  /* No wait comes before the first step. */
  if (unit->symbol == WPL_WAIT_SYMBOL ? submission->wait_end == WPL_NO_TIME && !is_first
                                      : submission->symbol != unit->symbol)
    return FALSE;
  uint64_t distance = cutter->count + 1 - cutter->symbol_seen;
  cutter->symbol_seen = cutter->count + 1;
  return is_first || distance >= unit->least_distance;
}

static WplRun run_of(int64_t start, int64_t end, int64_t work_end) {
  end = MAX(start, end);
  return (WplRun){{"", start, end}, {start, MAX(end, work_end)}, .has_gpu_work = TRUE};
}

/* The anchor may also occur in the set-up or a later phase. The loop is the row of pieces in which those of
 * about the usual length outweigh the others the most. `next` is NULL for the very last piece. */
static void end_piece(WplCutter *cutter, uint64_t end, const Border *next) {
  const Piece *piece = &cutter->piece;
  uint64_t length = end - piece->first, usual = cutter->unit.length;
  guint index = cutter->runs->len;
  WplRun cut_short = run_of(piece->start.done, piece->usual_end, piece->usual_work_end);
  WplRun run = next != NULL ? run_of(piece->start.done, next->done, next->work_end) : cut_short;
  g_array_append_val(cutter->runs, run);

  Row *row = &cutter->row;
  if (row->score <= 0)
    *row = (Row){index, .start = piece->start.next};
  row->end = index + 1;
  row->score += 2 * length <= usual ? -3 : length > 2 * usual ? -9 : 4;
  if (row->score > cutter->loop.score) {
    cutter->loop = *row;
    cutter->last = length <= usual ? run : cut_short;
    cutter->has_long_last = FALSE;
  } else if (index > 0 && index == cutter->loop.end && length > usual) {
    /* The last step looks long, since all that follows the loop is in its piece. */
    cutter->last = cut_short;
    cutter->has_long_last = TRUE;
  }
}

static void add(WplCutter *cutter, const WplSubmission *submission) {
  const WplSubmission *previous = &cutter->previous;
  int64_t earliest = MIN(previous->time + 1, submission->time);
  int64_t work_done = CLAMP(previous->end, earliest, submission->time);
  int64_t done = submission->wait_end != WPL_NO_TIME ? MAX(submission->wait_end, earliest) : work_done;
  cutter->borders[cutter->count & cutter->mask] = (Border){done, submission->time, previous->end};

  if (cutter->anchor_seen > 0) {
    Piece *piece = &cutter->piece;
    if (cutter->count == piece->first + cutter->unit.length ||
        (submission->symbol == WPL_WAIT_SYMBOL && piece->usual_end == WPL_NO_TIME)) {
      piece->usual_end = cutter->unit.ends_with_wait ? done : work_done;
      piece->usual_work_end = previous->end;
    }
  }
  if (submission->symbol == WPL_WAIT_SYMBOL)
    return;
  if (is_anchor(cutter, submission)) {
    uint64_t first = MAX(cutter->count - MIN(cutter->count, cutter->unit.lead), cutter->anchor_seen);
    const Border *border = &cutter->borders[first & cutter->mask];
    if (cutter->anchor_seen > 0)
      end_piece(cutter, first, border);
    cutter->piece = (Piece){*border, WPL_NO_TIME, 0, first};
    cutter->anchor_seen = cutter->count + 1;
  }
  cutter->previous = *submission;
  cutter->count++;
}

void wpl_cutter_add(WplCutter *cutter, const WplSubmission *submissions, guint count) {
  for (guint i = 0; i < count; i++)
    add(cutter, &submissions[i]);
}

void wpl_cutter_finish(WplCutter *cutter) {
  if (cutter->anchor_seen > 0)
    end_piece(cutter, cutter->count, NULL);
  const Row *loop = &cutter->loop;
  guint end = loop->end + cutter->has_long_last;
  g_array_set_size(cutter->runs, end - loop->first >= 2 ? end : 0);
  if (cutter->runs->len == 0)
    return;
  g_array_index(cutter->runs, WplRun, end - 1) = cutter->last;
  WplRun *first = &g_array_index(cutter->runs, WplRun, loop->first);
  *first = run_of(loop->start, first->mark.end, first->period.end);
  g_array_remove_range(cutter->runs, 0, loop->first);
}
