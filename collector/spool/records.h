/* The records of a spool. Each begins with a WplSpoolRecord, and its size is a multiple of 8. */
#pragma once

#include <stdint.h>

#define WPL_SPOOL_MAX_RECORD 2040

typedef struct {
  _Alignas(8) uint8_t type;
  uint8_t words;  /* the size, in units of 8 bytes */
  uint16_t small; /* the type says what these two mean */
  uint32_t id;
} WplSpoolRecord;

/* A brief record is a head alone, since fresh pages are most of what a range costs. `small` is an id, and
 * `id` holds the time since the anchor above a depth. */
#define WPL_BRIEF_DEPTH_BITS 6
#define WPL_BRIEF_TIME_BITS (32 - WPL_BRIEF_DEPTH_BITS)

/* Each decoder owns a family of 16 types. The first 8 of a family are counted as events in the progress
 * display; the rest are ends, names and the like. */
typedef enum {
  WPL_FAMILY_PROCESS = 0x00,
  WPL_FAMILY_NVTX = 0x10,
  WPL_FAMILY_CUDA = 0x20,
  WPL_FAMILY_SCOPES = 0x30,
  WPL_FAMILY_CALL_SITES = 0x40,
  WPL_FAMILY_METRICS = 0x50,
  WPL_FAMILY_SAMPLES = 0x60,
} WplSpoolFamily;

#define WPL_FAMILY_NOTES 8

typedef enum {
  WPL_RECORD_THREAD = WPL_FAMILY_PROCESS + WPL_FAMILY_NOTES, /* id: the tid of the records that follow */
  WPL_RECORD_THREAD_END,                                     /* WplSpoolMoment */
  WPL_RECORD_THREAD_NAME,                                    /* WplSpoolName; small: chosen by the program */
  WPL_RECORD_PROBLEM,                                        /* WplSpoolProblem */
  WPL_RECORD_OWN_WORK,  /* WplSpoolInterval; id: its name, or 0 for the spool */
  WPL_RECORD_RUN_BEGIN, /* WplSpoolMoment; id: its name */
  WPL_RECORD_RUN_END,   /* WplSpoolMoment */
  WPL_RECORD_ANCHOR,    /* WplSpoolMoment, for the brief records that follow */

  WPL_RECORD_PUSH = WPL_FAMILY_NVTX, /* all WplSpoolNvtx; id: the message; small: the depth */
  WPL_RECORD_RANGE_START,
  WPL_RECORD_MARK,
  WPL_RECORD_BRIEF_PUSH,
  WPL_RECORD_POP = WPL_FAMILY_NVTX + WPL_FAMILY_NOTES,
  WPL_RECORD_RANGE_END,
  WPL_RECORD_BRIEF_POP,

  WPL_RECORD_CALL = WPL_FAMILY_CUDA,
  WPL_RECORD_KERNEL,
  WPL_RECORD_COPY,
  WPL_RECORD_MEMSET, /* WplSpoolCopy */
  WPL_RECORD_OVERHEAD,
  WPL_RECORD_POLLING,
  WPL_RECORD_GRAPH, /* WplSpoolKernel with no id: a graph as a whole */
  WPL_RECORD_MEMORY = WPL_FAMILY_CUDA + WPL_FAMILY_NOTES,
  WPL_RECORD_STREAM_NAME, /* WplSpoolName */
  WPL_RECORD_RETURN,
  WPL_RECORD_STREAM_KIND,          /* id: the stream's number; small: its CUpti_ActivityStreamFlag */
  WPL_RECORD_CUPTI_VERSION,        /* id: the version */
  WPL_RECORD_CUPTI_LOST,           /* WplSpoolMoment: another client has it from then on */
  WPL_RECORD_DEVICE_GRAPHS_UNSEEN, /* WplSpoolMoment from which kernels may launch graphs; id: the device */
} WplSpoolType;

typedef struct {
  WplSpoolRecord head;
  int64_t time;
} WplSpoolMoment;

typedef struct {
  WplSpoolRecord head;
  int64_t start, end;
} WplSpoolInterval;

typedef struct {
  WplSpoolRecord head; /* id: the name */
  uint64_t subject;
} WplSpoolName;

typedef enum {
  WPL_PROBLEM_BUILT_WITHOUT_CUDA,
  WPL_PROBLEM_NO_CUPTI,
  WPL_PROBLEM_CUPTI_VERSION,  /* `code` is the version */
  WPL_PROBLEM_CUPTI_CALL,     /* id: the function; `detail` and `code`: its result */
  WPL_PROBLEM_CUPTI_TAKEN,    /* another client was there first */
  WPL_PROBLEM_BUFFERS_STOLEN, /* another client came later */
  WPL_PROBLEM_CUPTI_DROPPED,
  WPL_PROBLEM_FLUSH_STUCK,
} WplProblem;

typedef struct {
  WplSpoolRecord head; /* small: WplProblem */
  uint32_t detail;     /* a text */
  int32_t code;
} WplSpoolProblem;

/* Members at the end that are zero may be left off. */
typedef struct {
  WplSpoolRecord head;
  int64_t time;
  uint64_t domain; /* its name */
  uint64_t range;  /* pairs a start with its end */
} WplSpoolNvtx;

/* The writing thread enters a call. Calls do not nest. */
typedef struct {
  WplSpoolRecord head; /* id: the function's name */
  int64_t start;
  uint32_t correlation;
  uint32_t stack; /* a definition, or 0 */
} WplSpoolCall;

/* What a call that succeeded has done. */
typedef enum {
  WPL_EFFECT_NONE,
  WPL_EFFECT_KERNEL, /* these four give the GPU work */
  WPL_EFFECT_GRAPH,
  WPL_EFFECT_COPY,
  WPL_EFFECT_MEMSET,
  WPL_EFFECT_RECORDS_EVENT,
  WPL_EFFECT_STREAM_WAITS,    /* for an event */
  WPL_EFFECT_WAITS_FOR_EVENT, /* in these three the thread waits */
  WPL_EFFECT_WAITS_FOR_STREAM,
  WPL_EFFECT_WAITS_FOR_DEVICE,
} WplSpoolEffect;

/* In place of a stream's number. */
#define WPL_STREAM_OF_MIGRATIONS UINT32_MAX
#define WPL_STREAM_UNKNOWN (UINT32_MAX - 1)
#define WPL_STREAM_OF_DEVICE_GRAPHS (UINT32_MAX - 2)

/* A definition. */
typedef struct {
  uint32_t number, device;
} WplSpoolStream;

/* The writing thread's call returns. Members at the end that are zero may be left off. */
typedef struct {
  WplSpoolRecord head; /* small: WplSpoolEffect; id: a kernel's mangled name */
  int64_t end;
  uint64_t stream; /* a WplSpoolStream */
  uint64_t event;  /* its handle */
} WplSpoolReturn;

/* A spell of queries by the writing thread. It replaces an earlier record that has the same start. */
typedef struct {
  WplSpoolRecord head; /* id: the function's name; small: the WplSpoolEffect of the last query */
  int64_t start, end;
  uint32_t correlation, stack;
  uint64_t stream, event;
} WplSpoolPolling;

typedef enum {
  WPL_WORK_GRAPH_NODE = 1 << 0,
  WPL_WORK_ASYNC = 1 << 1,
  WPL_WORK_MIGRATION = 1 << 2,    /* of managed memory, by the driver */
  WPL_WORK_DOUBTFUL_END = 1 << 3, /* CUPTI may have given it the time of a later graph launch */
  WPL_WORK_OVERWRITTEN = 1 << 4,  /* a node that may have the times of a later launch of its graph */
  WPL_WORK_UNTRACED = 1 << 5,     /* a graph whose two times are those at which its call returned */
} WplSpoolWorkFlags;

/* The record of a graph or of a graph's node has in `small` a number that tells the graphs apart, or 0. */
typedef struct {
  int64_t start, end; /* both 0 if CUPTI could not time it */
  uint32_t stream, correlation;
  uint32_t stack; /* a definition: where a graph's node was made; or 0 */
  uint16_t device;
  uint16_t flags; /* WplSpoolWorkFlags */
} WplSpoolWork;

/* A definition: what the launches of one kernel in one configuration share. */
typedef struct {
  uint32_t symbol; /* its mangled name */
  uint32_t module; /* a definition that tells kernels of one name apart, or 0 */
  uint32_t device, flags;
  uint32_t grid[3], block[3];
  uint32_t registers, static_shared_bytes, dynamic_shared_bytes, local_bytes;
} WplSpoolLaunch;

typedef struct {
  WplSpoolRecord head; /* id: a WplSpoolLaunch */
  WplSpoolWork work;
} WplSpoolKernel;

typedef struct {
  WplSpoolRecord head;
  WplSpoolWork work;
  int64_t bytes;
  uint32_t direction; /* these three are CUPTI's numbers */
  uint16_t from_memory, to_memory;
} WplSpoolCopy;

typedef enum {
  WPL_OVERHEAD_PROFILER,
  WPL_OVERHEAD_FLUSH,
  WPL_OVERHEAD_INSTRUMENTATION,
  WPL_OVERHEAD_BUFFER,
  WPL_OVERHEAD_JIT,
  WPL_OVERHEAD_MODULE_LOADING,
  WPL_OVERHEAD_FUNCTION_LOADING,
  WPL_OVERHEAD_INITIALIZATION,
  WPL_OVERHEAD_CONTEXT,
  WPL_OVERHEAD_COMMAND_BUFFER_FULL, /* no overhead, but a wait inside the program's call */
  WPL_OVERHEAD_ENDING,
  WPL_N_OVERHEADS,
} WplSpoolOverheadKind;

typedef struct {
  WplSpoolRecord head; /* small: WplSpoolOverheadKind; id: the tid */
  int64_t start, end;
} WplSpoolOverhead;

/* A definition. */
typedef struct {
  uint8_t uuid[16];
  int64_t memory_bytes, memory_bytes_per_s;
  uint32_t name;
  uint32_t compute_major, compute_minor;
  uint32_t multiprocessors, max_threads_per_multiprocessor, max_blocks_per_multiprocessor;
  uint32_t registers_per_multiprocessor, shared_bytes_per_multiprocessor;
  uint32_t copy_engines;
  uint32_t is_mig;
} WplSpoolDevice;

typedef struct {
  WplSpoolRecord head; /* small: CUPTI's memory kind */
  int64_t time;
  int64_t bytes; /* negative when freed */
  uint64_t address;
  uint32_t device, correlation;
} WplSpoolMemory;
