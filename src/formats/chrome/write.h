/* Writes a Chrome trace in PyTorch's dialect, so that Perfetto and tools for PyTorch's traces read it.
 * Further arguments carry what else importing it again needs. */
#pragma once

#include "analysis/focus.h"
#include "base/progress.h"

#include <stdio.h>

gboolean wpl_write_chrome(WplSession *session, const WplFocus *focus, FILE *stream,
                          const WplProgress *progress, GError **error);
