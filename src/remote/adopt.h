/* Makes a session from another machine one of this machine. Linear in its events. */
#pragma once

#include "record/recorder.h"
#include "session/reader.h"
#include "session/writer.h"

typedef struct {
  const char *mirror;  /* the folder there that stood for our root folder */
  const char *program; /* the name of the one that was copied, without its folder; or NULL */
  int64_t built_at;    /* when that was last changed, in seconds of the wall clock */
} WplDeployment;

/* Writes `session` with the command, folder and options of `options`, and with the sources that only this
 * machine has and their loops. */
gboolean wpl_adopt_session(WplSession *session, const WplRecordOptions *options,
                           const WplDeployment *deployment, WplWriter *writer, const WplProgress *progress,
                           GError **error);
