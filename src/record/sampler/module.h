/* A program or shared library, as far as sampling needs it. Addresses are those that it was linked for. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum {
  WPL_BASE_NONE,
  WPL_BASE_SP,
  WPL_BASE_BP,
  WPL_BASE_CFA, /* the caller's stack pointer */
} WplUnwindBase;

typedef struct {
  WplUnwindBase base;
  int64_t offset;
} WplUnwindPlace;

/* How to get from an instruction of x86-64 to its caller. */
typedef struct {
  WplUnwindPlace cfa;            /* no base: nothing is known */
  gboolean cfa_is_stored;        /* the CFA lies at that place, rather than being it */
  WplUnwindPlace return_address; /* no base: this is the outermost frame */
  WplUnwindPlace saved_bp;       /* no base: unchanged */
  gboolean is_signal_frame;
  uint64_t function; /* its start; 0 if unknown */
} WplUnwindRule;

typedef struct WplModule WplModule;

/* NULL if it is no ELF file. */
WplModule *wpl_module_open(const char *path);
/* Takes `bytes` over. */
WplModule *wpl_module_from_memory(char *bytes, size_t size);
void wpl_module_free(WplModule *module);

/* What to subtract from an address in the executable mapping at `start`, of the file from `offset` on. */
uint64_t wpl_module_bias(WplModule *module, uint64_t start, uint64_t offset);
/* Leaves no file if it fails. */
gboolean wpl_module_save(const WplModule *module, const char *path);
/* `build` is a wpl_module_build. */
gboolean wpl_module_is_build(const WplModule *module, uint32_t build);
gboolean wpl_module_has_debug_info(const WplModule *module);
/* 0 unless the module defines and exports it. O(symbols). */
uint64_t wpl_module_find_symbol(WplModule *module, const char *name);
/* Good until the next call. O(1) from the second time on. */
const WplUnwindRule *wpl_module_rule(WplModule *module, uint64_t address);
