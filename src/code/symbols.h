/* Functions and lines of host code, from the files that a process had loaded. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
  char *function; /* demangled; NULL if unknown */
  char *path;     /* NULL without debugging information */
  uint32_t line;
  uint32_t function_line; /* where the function begins; 0 if unknown */
} WplFrame;

typedef struct WplSymbols WplSymbols;

/* Never NULL: a file that cannot be read knows no address. Of a library (wpl_module_is_library) only the
 * names that it exports are read, since all of a framework's would take seconds. Debugging information is
 * sought on this computer only. Nothing is read before the first address is looked up. `copy` is read in
 * place of `path` unless it is NULL. */
WplSymbols *wpl_symbols_new(const char *path, const char *copy);
void wpl_symbols_free(WplSymbols *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplSymbols, wpl_symbols_free)

const char *wpl_symbols_module(const WplSymbols *module); /* without its folder */
const char *wpl_symbols_file(const WplSymbols *module);   /* the one that is read */
gboolean wpl_symbols_are_users(const WplSymbols *module);
/* wpl_module_build of its file; 0 if that cannot be read. */
uint32_t wpl_symbols_build(WplSymbols *module);

/* Visits each function of a module that has debugging information; of any other, none. */
typedef void (*WplSymbolVisitor)(WplSymbols *module, const char *symbol, uint64_t address, gpointer data);
void wpl_symbols_each(WplSymbols *module, WplSymbolVisitor visit, gpointer data);

/* The WplFrame at an address of the module as it was linked, innermost first: several where calls were
 * inlined, none if nothing is known. They live as long as the module. O(log symbols + the size of the
 * function), once for each address. */
const GArray *wpl_symbols_frames(WplSymbols *module, uint64_t address);
