/* Where braces can be put around a statement without changing what the program means. */
#pragma once

#include "instrument/functions.h"

/* Offsets in the function's file. The pragmas ahead of the statement lie inside. */
typedef struct {
  unsigned begin, end;
} WplBounds;

/* FALSE if there is no such place, as when a macro makes both this statement and a part of another. */
gboolean wpl_statement_bounds(const WplFunction *function, const WplNode *statement, WplBounds *bounds);

/* Whether a goto or switch can jump into `loop` from outside, past the start of a mark around it. */
gboolean wpl_loop_has_side_entrance(const WplFunction *function, const WplNode *loop);

typedef enum {
  WPL_COUNT_PLAINLY,
  WPL_COUNT_BY_REDUCTION, /* threads or lanes share the loop, so the pragma must sum their counts */
  WPL_COUNT_NOTHING,
} WplCounting;

/* What the pragmas ahead of a loop allow. */
typedef struct {
  WplCounting counting;
  unsigned clause_at; /* the end of the pragma that takes the reduction */
  gboolean forbids_inner_marks;
} WplLoopPragmas;

/* `has_parallel_pragmas`: OpenMP or OpenACC is on. */
WplLoopPragmas wpl_loop_pragmas(const WplFunction *function, const WplNode *loop,
                                gboolean has_parallel_pragmas);
