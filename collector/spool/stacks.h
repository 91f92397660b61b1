/* The stacks of CUDA calls. They are definitions: a call's record holds only the id of a WplSpoolStack. */
#pragma once

#include "spool/records.h"

/* A head alone: the process runs a Python that cannot be read. small: WplPythonStatus; id: its minor version.
 */
#define WPL_RECORD_UNKNOWN_PYTHON (WPL_FAMILY_CALL_SITES + WPL_FAMILY_NOTES)
/* A head alone: the probe had no safe way to read memory, so a stack or a text is missing. */
#define WPL_RECORD_UNREADABLE_MEMORY (WPL_RECORD_UNKNOWN_PYTHON + 1)

/* Deeper stacks lose their outermost frames. */
#define WPL_MAX_NATIVE_FRAMES 256
#define WPL_MAX_PYTHON_FRAMES 512

typedef struct {
  uint64_t address; /* native: to return to, as its module was linked */
  uint32_t caller;  /* the next WplSpoolFrame outwards, which has a lower id; or 0 */
  uint32_t file;    /* native: the module's path, empty for the program itself. Python: the source's */
  uint32_t function, line, first_line; /* Python only */
  uint32_t build;                      /* native only: wpl_module_build */
} WplSpoolFrame;

/* From the inside out. Any member may be 0. */
typedef struct {
  uint32_t native, python; /* each one's innermost WplSpoolFrame */
  /* Where a thread works for a line that ran on another: what it does, as a text that may be a mangled type,
   * and the WplSpoolStack of that line, which has a lower id. */
  uint32_t task, borrowed;
} WplSpoolStack;
