/* The code that a process has mapped. */
#pragma once

#include "record/sampler/memory.h"
#include "record/sampler/module.h"

typedef struct {
  uint64_t start, end, offset, inode;
  char *path;    /* "" for generated code */
  uint64_t head; /* where the file's first page is mapped; 0 if unknown */
  /* These three are set when the mapping is handed out. */
  WplModule *module; /* NULL if the file cannot be read, or was another build by then */
  uint32_t build;    /* wpl_module_build of what is mapped; 0 if unknown */
  uint64_t bias;
  gboolean is_opened;
  gboolean is_users_library;
  gboolean is_gone;    /* another library has taken its place since it was listed */
  uint64_t checked_in; /* the walk that last made sure of that */
} WplMapping;

/* Opens each file once for all processes. */
typedef struct WplModuleCache WplModuleCache;
WplModuleCache *wpl_module_cache_new(void);
void wpl_module_cache_free(WplModuleCache *cache);
/* Writes the user's modules that were rebuilt or removed since they were opened into `folder`, once each. */
void wpl_module_cache_save_replaced(WplModuleCache *cache, const char *folder);

typedef struct WplMappings WplMappings;
WplMappings *wpl_mappings_new(pid_t pid, WplMemory *memory, WplModuleCache *cache);
void wpl_mappings_free(WplMappings *mappings);

/* Reads the list again, unless that was done too lately for what it costs. Returns whether it did. Mappings
 * that were handed out are then gone. */
gboolean wpl_mappings_update(WplMappings *mappings);
/* Call before each stack. A library may have been replaced by another, so the user's own are checked anew
 * when they are next found, and a list that is old is read again. */
void wpl_mappings_begin_walk(WplMappings *mappings);

/* Whether a shared library of the user's own is loaded, as an extension of Python may be. */
gboolean wpl_mappings_have_users_library(const WplMappings *mappings);

/* NULL if no code is known there. O(log n). */
const WplMapping *wpl_mappings_find(WplMappings *mappings, uint64_t address);
/* The first mapping whose path is `exact` or, if that is NULL, matches the glob `pattern`. */
const WplMapping *wpl_mappings_find_file(WplMappings *mappings, const char *exact, const char *pattern);
