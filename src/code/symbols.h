/* Functions and lines of host code, from the files that a process had loaded. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
  char *function; /* demangled; NULL if unknown */
  char *path;     /* NULL without debugging information */
  uint32_t line;
} WplFrame;

typedef struct WplSymbols WplSymbols;

WplSymbols *wpl_symbols_new(void);
void wpl_symbols_free(WplSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplSymbols, wpl_symbols_free)

/* The WplFrame at an address of `module` as it was linked, innermost first: several where calls were inlined,
 * none if nothing is known. They live as long as `symbols`. Each module is opened once and each address
 * looked up once. Debugging information is sought on this computer only. */
const GArray *wpl_symbols_frames(WplSymbols *symbols, const char *module, uint64_t address);
