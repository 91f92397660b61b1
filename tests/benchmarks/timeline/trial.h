/* One measurement of the real window, 1920×1080 with the cairo renderer on an X server of its own. Each needs
 * a fresh process. Times are in milliseconds. */
#pragma once

#include <glib.h>

typedef struct {
  double median, p99;
} WplPercentiles;

typedef struct {
  WplPercentiles painting; /* GTK's paint phase: snapshot, render and the copy to the X server */
  WplPercentiles
      painting_cpu;     /* the same in the main thread's CPU time, which a busy machine disturbs less */
  WplPercentiles whole; /* with the other panes' updates and layout */
  double exact_share;   /* of the frames, with nothing standing in */
} WplTour;

typedef struct {
  double first_paint;
  WplTour with_panes, alone;
  double resident_mb; /* at its highest */
} WplTrial;

/* `path` is NULL for the empty window. A tour zooms and pans for about half a minute. */
WplTrial wpl_trial_run(const char *path, gboolean tour);

/* Sorts `values`, which are doubles. */
WplPercentiles wpl_percentiles_of(GArray *values);
