/* What to draw for a lane at a zoom, in time that does not depend on the number of events. */
#pragma once

#include "session/cursor.h"

/* Time is cut into buckets of the largest power of two that fits in a pixel. An event at least a bucket long
 * is a span of its own. Shorter ones that start in the same bucket share one span, which is that bucket. */
typedef struct {
  int64_t start, end;
  int64_t value;    /* the event's; for a shared span, the largest in a counter's lane and 0 elsewhere */
  WplId label;      /* of the longest event */
  uint8_t shared;   /* TRUE for a bucket */
  uint8_t coverage; /* the events' total length, 0 to 255 of the span */
  uint8_t longest;  /* the longest event's length, likewise */
  uint8_t mostly; /* 1 + the kind with the largest total length, where that beats the label's kind; else 0 */
} WplSpan;

typedef enum {
  WPL_FETCH_WAIT,   /* read what is missing */
  WPL_FETCH_CACHED, /* never read the file; stand in coarser spans for what is missing, where those are at
                       hand */
} WplFetch;

/* Appends the WplSpan that touch `range`, by start. Returns FALSE if something was missing: make the same
 * call with WPL_FETCH_WAIT on a worker, then draw again. */
gboolean wpl_session_spans(WplSession *session, WplId lane, WplRange range, double ns_per_pixel,
                           WplFetch fetch, GArray *spans);

/* The same for the events that match `query`, which names one lane. Reads them all, so run it on a worker.
 * A device's lane gives its streams' whole events, hidden ones too, so those spans may overlap. */
void wpl_session_matching_spans(WplSession *session, const WplQuery *query, double ns_per_pixel,
                                GCancellable *cancellable, GArray *spans);
