/* What the application remembers. The keys are in dev.warpline.Warpline.gschema.xml. */
#pragma once

#include <gio/gio.h>

GSettings *wpl_settings(void);

/* Absolute paths, newest first. */
GStrv wpl_recent_files(void);
void wpl_recent_files_add(const char *path);
void wpl_recent_files_remove(const char *path);
