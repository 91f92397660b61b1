#pragma once

#include <gio/gio.h>

/* How long work reports and is cancelled. Functions that take one accept NULL, and any member may be NULL. */
typedef struct {
  GCancellable *cancellable;
  /* Called on the working thread. `stage` is translated; `fraction` is 0 to 1, or negative if unknown. */
  void (*report)(const char *stage, double fraction, gpointer user_data);
  gpointer user_data;
} WplProgress;

/* Reports, and returns FALSE with G_IO_ERROR_CANCELLED when the work should stop. */
gboolean wpl_progress_step(const WplProgress *progress, const char *stage, double fraction, GError **error);

static inline GCancellable *wpl_progress_cancellable(const WplProgress *progress) {
  return progress != NULL ? progress->cancellable : NULL;
}
