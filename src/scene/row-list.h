/* The timeline's rows: which there are, and how tall, as they are folded, pinned and filtered. Made from a
 * session's tables, with no event read. Lengths are in logical pixels. */
#pragma once

#include "scene/row.h"

/* Rows that are shown one below another. */
typedef struct {
  GPtrArray *rows;
  double height;
} WplRowStack;

typedef struct {
  WplSession *session;
  GArray *all;              /* WplTimelineRow, which never move */
  WplTimelineRow **by_lane; /* NULL for a lane that no row shows */
  WplKinds all_kinds;
  WplRowStack pinned, scrolled;
  WplKinds kinds;            /* rows with none of these are left out; 0 lets all pass */
  double pitch;              /* from one lane to the next */
  gboolean lies_under_other; /* timeline, whose overview and legend serve for both */
} WplRowList;

/* Starts out with what would bury the rest folded: deep stacks, many streams, all but the busiest threads. */
WplRowList *wpl_row_list_new(WplSession *session);
void wpl_row_list_free(WplRowList *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplRowList, wpl_row_list_free)

/* Call after changing `folded`, `pinned` or `kinds`. O(rows). */
void wpl_row_list_arrange(WplRowList *rows);
void wpl_row_list_set_line_height(WplRowList *rows, double line_height);
/* Opens deep stacks at the depth that splits `run`, a run's time on the CPU, into its parts, and shows those
 * under the GPUs too. Deep stacks with no such parts are folded, but for the first. It reads a few tiles for
 * each thread, so use a worker. */
void wpl_row_list_show_phases(WplRowList *rows, WplRange run);
void wpl_row_list_fold_all(WplRowList *rows, gboolean folded);
/* Unfolds what hides or squeezes a lane. */
void wpl_row_list_unfold_lane(WplRowList *rows, WplId lane);
/* Pins GPU Activities if it would lie below the first `height` pixels. */
void wpl_row_list_keep_gpu_in_sight(WplRowList *rows, double height);

/* The position of the first row that reaches below `y`; the number of rows if none does. O(log rows). */
guint wpl_row_stack_find(const WplRowStack *stack, double y);
