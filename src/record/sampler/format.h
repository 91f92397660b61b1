/* The sampler's files in the spool. Each only grows, so a recorder that is killed leaves them readable.
 *
 *   sampler.table   entries: a WplSamplerEntry each, and after a text's its bytes. Ids count from 1 by type
 *   N.samples       WplObservation. With --keep-last the oldest of these files are deleted */
#pragma once

#include <stdint.h>

#define WPL_SAMPLER_TABLE_FILE "sampler.table"
#define WPL_SAMPLES_SUFFIX ".samples"
#define WPL_SAMPLER_MAX_FRAMES 512 /* of one stack */
#define WPL_SAMPLER_MAX_TEXT 4096

/* One frame and, through `caller`, the stack that it ends. Texts are ids. */
typedef struct {
  uint32_t caller;   /* a lower id, or 0 */
  uint32_t file;     /* a Python file, or a module */
  uint32_t function; /* 0 in a native frame */
  union {
    uint32_t first_line; /* of a Python function */
    uint32_t build;      /* wpl_module_build of a module */
  };
  uint64_t place; /* a line, or an address inside an instruction, as the module was linked */
} WplSampledFrame;

typedef struct {
  int32_t pid, tid; /* as the process itself knows them */
  uint32_t name, process_name, executable;
} WplSampledThread;

typedef enum {
  WPL_SAMPLER_NO_ACCESS,
  WPL_SAMPLER_UNKNOWN_PYTHON,
  WPL_SAMPLER_NO_NATIVE_SAMPLES,
} WplSamplerProblem;

typedef enum {
  WPL_ENTRY_TEXT = 1,
  WPL_ENTRY_FRAME,
  WPL_ENTRY_THREAD,
  WPL_ENTRY_PROBLEM,
} WplSamplerEntryType;

typedef struct {
  uint32_t type;
  uint32_t size; /* of the text that follows, with its NUL */
  union {
    WplSampledFrame frame;
    WplSampledThread thread;
    struct {
      uint32_t kind; /* WplSamplerProblem */
      uint32_t process_name;
    } problem;
  };
} WplSamplerEntry;

typedef enum {
  WPL_OBSERVED_BY_CLOCK, /* at a random moment. It has no stack if the thread was running native code */
  WPL_OBSERVED_ON_CPU,   /* where running native code was, at a moment chosen by its CPU time */
  WPL_OBSERVED_PAUSE,    /* of the whole recording; no thread */
} WplObservationType;

typedef enum {
  WPL_THREAD_BLOCKED = 1 << 0,
  WPL_THREAD_SLEEPS = 1 << 1,
  WPL_THREAD_WAITS_FOR_IO = 1 << 2,
  WPL_THREAD_WAITS_FOR_LOCK = 1 << 3,
  WPL_THREAD_WAITS_FOR_GIL = 1 << 4,
  WPL_THREAD_COLLECTS_GARBAGE = 1 << 5,
  WPL_THREAD_STACK_IS_PARTIAL = 1 << 6, /* its outer frames are missing */
} WplThreadState;

typedef struct {
  int64_t time;
  int64_t until; /* later than `time` if the thread is known to have been in this state in between */
  uint32_t thread, stack;
  uint32_t type;  /* WplObservationType */
  uint32_t state; /* WplThreadState */
} WplObservation;
