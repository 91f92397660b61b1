/* Infers a session's functions and loops again while it is copied, on a machine that has sources which the
 * recording one lacked. */
#pragma once

#include "record/options.h"
#include "session/reader.h"
#include "session/writer.h"

typedef struct WplLateLoops WplLateLoops;

/* NULL if there are no such sources. Make it before any event is added to `writer`. */
WplLateLoops *wpl_late_loops_new(WplSession *session, WplWriter *writer, const WplRecordOptions *options);
void wpl_late_loops_free(WplLateLoops *late);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplLateLoops, wpl_late_loops_free)

/* Must see each event on its way into the writer. FALSE for those that are to be left out. */
gboolean wpl_late_loops_keeps(WplLateLoops *late, const WplRecord *record);
/* Adds the events that replace those. */
void wpl_late_loops_infer(WplLateLoops *late, GCancellable *cancellable);
