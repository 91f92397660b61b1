/* The recordings that come with Warpline. */
#pragma once

#include <glib.h>

typedef struct {
  const char *file;
  const char *title, *description; /* marked with N_() */
} WplSample;

/* Ends with a zeroed one. */
extern const WplSample wpl_samples[];
/* NULL if it is not installed. */
char *wpl_sample_path(const WplSample *sample);
/* Whether this is the very file that was installed. A copy may have been changed. */
gboolean wpl_is_sample(const char *path);
