/* Turns stacks of native and Python frames into chains of sites. The stacks of CUDA calls and of samples both
 * come this way, so the same place in the code is the same site. */
#pragma once

#include "session/writer.h"

/* A frame is native if it has a module, Python's if it has a path, and otherwise a name alone. */
typedef struct {
  const char *module; /* its path */
  uint64_t address;   /* as the module was linked. For a caller, the return address less 1 */
  const char *function, *path;
  uint32_t build; /* wpl_module_build of what was loaded; 0 if unknown */
  uint32_t line, first_line;
  uint32_t flags; /* WplSiteFlags, beyond those that follow from the rest */
} WplStackFrame;

typedef struct WplStackLinker WplStackLinker;

/* The name of a copy of a module, by its build. */
#define WPL_MODULE_COPY_FORMAT "%08x.module"

/* `copies` is a folder that may hold builds which were replaced since they ran, or NULL. */
WplStackLinker *wpl_stack_linker_new(WplWriter *writer, const char *copies);
void wpl_stack_linker_free(WplStackLinker *linker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplStackLinker, wpl_stack_linker_free)

/* When the program started, in seconds of the wall clock. Python files that are newer have been changed. */
void wpl_stack_linker_set_start(WplStackLinker *linker, int64_t seconds);

/* `frames` are innermost first. Returns the innermost site, or 0 if no frame is worth keeping (code/fold.h).
 * Inlined calls become frames of their own. Frames that are not the user's have WPL_SITE_LIBRARY, and a line
 * only if they are Python's. O(count) look-ups in hash tables, once the addresses are known: keep the result.
 */
WplId wpl_stack_linker_link(WplStackLinker *linker, const WplStackFrame *frames, guint count);

/* Whether stacks have passed through another build than the file now holds. Unless there is a copy of that,
 * such frames have only the name of their module, since the file's functions and lines would be wrong. */
gboolean wpl_stack_linker_is_replaced(const WplStackLinker *linker, const char *module);
/* The WplSymbols of the other modules that the stacks have passed through. Free only the array. */
GPtrArray *wpl_stack_linker_modules(WplStackLinker *linker);

/* Warns of sources and modules that were changed, and of a program without debugging information. */
void wpl_stack_linker_finish(WplStackLinker *linker);
