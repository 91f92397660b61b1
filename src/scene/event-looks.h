/* The colours of events, and the names of those that share a pattern. What a program gave to single events
 * lies among their arguments, so it is read on a worker, and the label's look stands in. Main thread only. */
#pragma once

#include "analysis/diagnostics/findings.h"
#include "scene/draw-list.h"
#include "session/spans.h"

typedef struct {
  gboolean has_color;
  WplRgb color;
  char *name; /* or NULL */
} WplEventLook;

/* What the events of one label share in a frame. */
typedef struct {
  WplId label;
  WplKind kind;
  WplRgb color; /* that the program gave to the first of them that was seen, or else the shade of the name */
  WplRgb deep;  /* for those that are one pixel wide */
  WplBarStyle style;
  gboolean may_differ; /* FALSE once it is known that they have no look of their own */
  gboolean may_be_flagged;
} WplLabelLook;

typedef struct WplEventLooks WplEventLooks;

/* `arrived` asks for another frame; where it is NULL, this waits for the file. */
WplEventLooks *wpl_event_looks_new(WplSession *session, void (*arrived)(gpointer owner), gpointer owner);
void wpl_event_looks_free(WplEventLooks *looks);

/* Begins a frame. `findings` may be NULL. */
void wpl_event_looks_begin(WplEventLooks *looks, gboolean dark, const WplFindings *findings);
/* Cheap enough to ask for every span. Valid until the next call. */
const WplLabelLook *wpl_event_looks_of_label(WplEventLooks *looks, WplId label);
/* NULL if it is not read yet. Valid for the frame. */
const WplEventLook *wpl_event_looks_find(WplEventLooks *looks, WplId lane, const WplSpan *span);
/* Ends a frame, and sends for what was missing. TRUE if nothing was. */
gboolean wpl_event_looks_end(WplEventLooks *looks);
