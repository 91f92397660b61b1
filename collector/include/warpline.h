/* Records a stretch of a running process, and steers a recording from inside it.
 *
 *   cc program.c $(pkg-config --cflags --libs warpline-collector)
 *
 * All functions may be called from any thread. Apart from warpline_start, they do nothing unless the process
 * is being recorded. warpline-scopes.h has the macros that mark a function or loop by hand. */
#ifndef WARPLINE_H
#define WARPLINE_H

#include "warpline-scopes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts recording this process into the session `path`, which is replaced if it exists. A helper process
 * writes the session, at warpline_stop or when this process ends. Returns 0, or -1 with warpline_error set;
 * it fails while a recording is under way, that of `warpline record` included.
 *
 * A module's NVTX calls are seen only if it made its first one after this library was loaded. */
int warpline_start(const char *path);

/* Returns when the session is written: 0, or -1 with warpline_error set. Synchronize with the GPU first, for
 * work that takes more than another half second is left out. Recording may then be started again. */
int warpline_stop(void);

/* Why this thread's last warpline_start or warpline_stop failed, or "". */
const char *warpline_error(void);

/* These act on all processes of the recording. */
void warpline_pause(void);
void warpline_resume(void);

/* Mark one run, the unit that Warpline shows, times and compares. `name` may be NULL. */
void warpline_run_begin(const char *name);
void warpline_run_end(void);

#ifdef __cplusplus
}
#endif

#endif
