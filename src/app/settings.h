/* What the application remembers. The keys are in dev.warpline.Warpline.gschema.xml. */
#pragma once

#include <gio/gio.h>

GSettings *wpl_settings(void);

/* Absolute paths, newest first. */
GStrv wpl_recent_files(void);
void wpl_recent_files_add(const char *path);
void wpl_recent_files_remove(const char *path);

typedef struct {
  const char *file;
  const char *title, *description; /* marked with N_() */
} WplSample;

/* Ends with a zeroed one. */
extern const WplSample wpl_samples[];
/* NULL if it is not installed. */
char *wpl_sample_path(const WplSample *sample);
