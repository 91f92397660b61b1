/* Python stacks, read without the GIL. Each function that gives a stack returns its innermost WplSpoolFrame,
 * or 0 if there is none. A stack that was seen before takes no lock. */
#pragma once

#include "probe/checked-read.h"
#include "spool/cpython.h"
#include "spool/stacks.h"

/* Room to work in, one for each thread, zeroed at first. */
typedef struct {
  bool is_main_thread; /* for its owner to set */
  WplPythonFrame frames[WPL_MAX_PYTHON_FRAMES];
  uint64_t hashes[WPL_MAX_PYTHON_FRAMES];
  char text[2048];
  WplPageReader pages;
} WplPythonWalker;

/* Looks for an interpreter, unless one was found. It takes the loader's lock. One thread at a time. */
void wpl_python_find(void);
/* An address in the interpreter's module; 0 if there is none that can be read. */
uintptr_t wpl_python_address(void);
/* Tells the session, once, of an interpreter that cannot be read. */
void wpl_python_report_unknown(void);

/* The calling thread's thread state, or 0. */
uint64_t wpl_python_own_thread(void);
uint32_t wpl_python_own_stack(WplPythonWalker *walker, uint64_t thread);

/* These read other threads, which may run or end meanwhile, and cost some microseconds. */

/* With `thread` 0, the main thread's. */
uint32_t wpl_python_other_stack(WplPythonWalker *walker, uint64_t thread);
/* A thread whose innermost frame is in a file with `folder` in its path: `likeliest` if it is one. Or 0. */
uint64_t wpl_python_thread_in(WplPythonWalker *walker, const char *folder, uint64_t likeliest);
