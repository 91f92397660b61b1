/* The warning about GPU work that has no times. A recording gives it, and so do its pieces once they are
 * joined, since one piece may have the times that another lacks. */
#pragma once

#include "session/writer.h"

/* Starts out zeroed. */
typedef struct {
  int64_t count;
  WplRecord first; /* to be launched */
} WplUntimed;

/* `work` lies at its launch. */
void wpl_untimed_count(WplUntimed *untimed, const WplRecord *work);
/* Says nothing where none was counted. */
void wpl_untimed_warn(const WplUntimed *untimed, WplWriter *writer);
gboolean wpl_untimed_is_told_by(const WplWarning *warning);
