/* What libwarpline-collector calls in the probe, which it loads by name. */
#pragma once

#include <stdbool.h>

#define WPL_PROBE_ENTRY "warpline_probe_entry_1"

typedef struct {
  bool (*attach)(const char *spool);
  bool (*is_attached)(void); /* to a spool that is not closed */
  void (*flush)(void);       /* writes out what only this process knows, before the spool is closed */
  void (*detach)(void);      /* stops recording, even if the recorder has died */
  void (*set_paused)(bool paused);
  void (*run_begin)(const char *name);
  void (*run_end)(void);
} WplProbeEntry;
