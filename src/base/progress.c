#include "base/progress.h"

gboolean wpl_progress_step(const WplProgress *progress, const char *stage, double fraction, GError **error) {
  if (progress == NULL)
    return TRUE;
  if (progress->report != NULL)
    progress->report(stage, MIN(fraction, 1.0), progress->user_data);
  return !g_cancellable_set_error_if_cancelled(progress->cancellable, error);
}
