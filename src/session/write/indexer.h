/* The one pass over the sorted items that writes lanes, states and tallies. */
#pragma once

#include "base/progress.h"
#include "session/write/rows.h"
#include "session/write/sorter.h"

typedef struct {
  WplOutput *output;
  WplRows *rows;
  WplSorter *sorter;
  int64_t n_items;
  WplRange extent; /* on the producer's clock */
  gboolean is_lenient;
  int64_t n_written, n_too_deep; /* results */
} WplIndexJob;

gboolean wpl_index_items(WplIndexJob *job, const WplProgress *progress, GError **error);
