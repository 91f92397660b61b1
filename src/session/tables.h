/* The rows of a session's plain tables. schema.c maps each member to a column.
 *
 * Read from a session, text is valid UTF-8 and never NULL ("" is unknown), equal texts are the same pointer,
 * enums are in range, and every WplId is 0 or a row that exists. The writer takes NULL for "". */
#pragma once

#include "session/event.h"

typedef enum {
  WPL_TABLE_INFO,
  WPL_TABLE_WARNINGS,
  WPL_TABLE_PROCESSES,
  WPL_TABLE_THREADS,
  WPL_TABLE_DEVICES,
  WPL_TABLE_STREAMS,
  WPL_TABLE_COUNTERS,
  WPL_TABLE_SOURCES,
  WPL_TABLE_SITES,
  WPL_TABLE_LAUNCHES,
  WPL_TABLE_LABELS,
  WPL_TABLE_RUNS,
  WPL_TABLE_METRICS,
  WPL_TABLE_LINE_SAMPLES,
  WPL_TABLE_INSTRUCTIONS,
  WPL_TABLE_GRAPH_NODES,
  WPL_TABLE_MADE_FROM,
  WPL_TABLE_LANES, /* only the writer adds to this table and the next */
  WPL_TABLE_STACKS,
  WPL_N_TABLES,
} WplTable;

/* The one row of WPL_TABLE_INFO. */
typedef struct {
  const char *title;       /* the program's or the imported file's name */
  const char *producer;    /* "warpline 0.1.0", "Nsight Systems" */
  const char *command;     /* shell-quoted program and arguments; "" unless recorded */
  const char *options;     /* shell-quoted options of `warpline record`, for Run Again */
  const char *directory;   /* the working directory */
  const char *environment; /* shell-quoted NAME=VALUE that the user asked for, never the inherited ones */
  const char *entry;       /* --entry NAME */
  int64_t exit_status;
  int64_t dropped;      /* events that were issued but are not here */
  int64_t epoch_ns;     /* the wall clock at time 0, or 0 if unknown */
  int64_t duration;     /* first event to last; set by the writer */
  int64_t n_events;     /* set by the writer */
  uint32_t cut_short;   /* the recording or file ended early */
  uint32_t partly_read; /* the file holds rows that were not understood, which may be GPU work */
  int64_t launch_skew;  /* the most by which GPU work starts before its call; set by the writer */
} WplInfo;

typedef struct {
  const char *message;    /* in English; people get wpl_warning_text */
  uint32_t is_note;       /* nothing went wrong */
  const char *message_id; /* gettext's, if the message can be translated */
  const char *plural_id;
  int64_t count;         /* chooses among the plural forms */
  const char *arguments; /* as text, each followed by a unit separator */
} WplWarning;

typedef struct {
  const char *name;
  const char *host; /* only where hosts must be told apart */
  const char *rank; /* MPI, Slurm or torchrun */
  int64_t pid;
} WplProcess;

typedef struct {
  const char *name;
  int64_t tid;
  WplId process;
} WplThread;

/* Sizes are 0 where unknown. */
typedef struct {
  const char *name;
  const char *host;
  int64_t memory_bytes;
  int64_t memory_bytes_per_s;
  uint32_t index;
  uint32_t compute_major, compute_minor;
  uint32_t multiprocessors;
  uint32_t max_threads_per_multiprocessor, max_blocks_per_multiprocessor;
  uint32_t registers_per_multiprocessor, shared_bytes_per_multiprocessor;
  uint32_t copy_engines;
  const char *uuid; /* as nvidia-smi gives it: "GPU-8f3a…" */
  const char *rank; /* of the process that uses it */
} WplDevice;

typedef enum {
  WPL_STREAM_LEGACY_DEFAULT = 1 << 0,
  WPL_STREAM_BLOCKING = 1 << 1, /* takes turns with the legacy default stream */
  WPL_STREAM_NON_BLOCKING = 1 << 2,
} WplStreamFlags;

typedef struct {
  const char *name;
  int64_t number;
  WplId process, device;
  uint32_t flags; /* WplStreamFlags; 0 if unknown */
} WplStream;

/* The counters that analyses know. The writer gives those their name and unit. */
typedef enum {
  WPL_COUNTER_GPU_MEMORY,      /* bytes */
  WPL_COUNTER_SM_ACTIVITY,     /* hundredths of a percent */
  WPL_COUNTER_DRAM_THROUGHPUT, /* hundredths of a percent */
  WPL_COUNTER_OTHER,
  WPL_N_COUNTER_KINDS,
} WplCounterKind;

typedef struct {
  WplCounterKind kind;
  WplId device, process; /* its owner: either, both or neither */
  const char *name;
  const char *unit;  /* "bytes", "%", or the trace's own */
  uint32_t decimals; /* a stored value is the real one times 10 to this power; at most 9 */
} WplCounter;

/* A file of code. Its text, if stored, comes from wpl_session_source_text. */
typedef struct {
  const char *path;
  const char *digest; /* SHA-256 of the text at recording time, in hex */
  uint32_t embedded;  /* taken from the binary, as PTX is: there is no such file */
  uint32_t is_stale;  /* it was edited after the program was built, so its lines may not match */
} WplSource;

/* Why a loop's iterations cannot simply run in parallel. */
typedef enum {
  WPL_DEPENDENCY_NOT_ANALYSED,
  WPL_DEPENDENCY_NONE,
  WPL_DEPENDENCY_SCATTER,
  WPL_DEPENDENCY_REDUCTION,
  WPL_DEPENDENCY_RECURRENCE,
  WPL_DEPENDENCY_UNKNOWN, /* `reason` says why it cannot be told */
  WPL_N_DEPENDENCIES,
} WplDependency;

typedef enum {
  WPL_SITE_PYTHON = 1 << 0,
  WPL_SITE_LIBRARY = 1 << 1,  /* not the user's own code, as judged on the machine that it ran on */
  WPL_SITE_OPERATOR = 1 << 2, /* no code, but a framework's operator such as "TanhBackward0" */
  WPL_SITE_BORROWED = 1 << 3, /* its callers are another thread's or moment's, as a backward operator's are */
} WplSiteFlags;

/* A place in the code: a definition, a loop, or one frame of a stack. A stack is its innermost site, which
 * leads outwards by `caller`. Equal stacks are therefore the same id, and share their outer frames. */
typedef struct {
  const char *function;
  const char *variable; /* loops: what carries the dependency */
  const char *reason;
  WplId source;
  uint32_t line, last_line; /* from 1; 0 if unknown */
  WplId caller;             /* the next frame outwards; always a lower id */
  WplId ptx;                /* kernels: the source that holds their PTX */
  WplId origin;             /* the site that this generated line came from; always a lower id */
  WplDependency dependency;
  uint32_t flags;         /* WplSiteFlags */
  const char *module;     /* a frame's library, executable or Python package */
  uint32_t function_line; /* where a frame's function begins */
  WplId machine_code; /* kernels: the source that holds their instructions, as code/machine-code.h has it */
} WplSite;

/* A kernel's launch configuration. Members are 0 where unknown. */
typedef struct {
  uint32_t grid_x, grid_y, grid_z;
  uint32_t block_x, block_y, block_z;
  uint32_t registers;
  uint32_t static_shared_bytes, dynamic_shared_bytes;
  uint32_t local_bytes; /* per thread */
  WplId device;
} WplLaunch;

typedef enum {
  WPL_COPY_UNKNOWN,
  WPL_COPY_HOST_TO_DEVICE,
  WPL_COPY_DEVICE_TO_HOST,
  WPL_COPY_DEVICE_TO_DEVICE,
  WPL_COPY_HOST_TO_HOST,
  WPL_COPY_PEER_TO_PEER,
  WPL_N_COPY_DIRECTIONS,
} WplCopyDirection;

typedef enum {
  WPL_MEMORY_UNKNOWN,
  WPL_MEMORY_PAGEABLE,
  WPL_MEMORY_PINNED,
  WPL_MEMORY_DEVICE,
  WPL_MEMORY_ARRAY,
  WPL_MEMORY_MANAGED,
  WPL_N_MEMORY_KINDS,
} WplMemoryKind;

typedef enum {
  WPL_LABEL_UNFINISHED = 1 << 0, /* still open when its process ended, and closed there */
  WPL_LABEL_FOLDED = 1 << 1,     /* stands for many occurrences too short to record one by one */
  WPL_LABEL_GRAPH_NODE = 1 << 2,
  WPL_LABEL_ASYNC = 1 << 3,    /* a copy or memset, or its call, that the program asked to be asynchronous */
  WPL_LABEL_BLOCKING = 1 << 4, /* a call that waits for the GPU work ahead of it */
  WPL_LABEL_DRIVER = 1 << 5,   /* a driver call, not a runtime call */
  WPL_LABEL_STARTUP = 1 << 6,  /* a call that creates a context or loads code */
  WPL_LABEL_INFERRED = 1 << 7, /* worked out from stacks and samples, and not measured */
  WPL_LABEL_COMMUNICATION = 1 << 8, /* a kernel that moves data between GPUs; set by the writer */
  WPL_LABEL_UNTIMED =
      1 << 9, /* GPU work whose times are not known: it has no length, and lies at its launch */
  WPL_LABEL_MIGRATION = 1 << 10, /* a copy of managed memory that the driver made by itself */
  WPL_LABEL_POLLING = 1 << 11,   /* a spell of queries, as one wait */
  WPL_LABEL_OFF_CPU = 1 << 12,   /* a sample of a thread that was not running; the next four say why */
  WPL_LABEL_SLEEP = 1 << 13,
  WPL_LABEL_IO = 1 << 14,
  WPL_LABEL_LOCK = 1 << 15,
  WPL_LABEL_GIL = 1 << 16,
  WPL_LABEL_GARBAGE_COLLECTION = 1 << 17,
  WPL_LABEL_PATTERN = 1 << 18, /* "request *" stands for many names: see session/event-names.h */
} WplLabelFlags;

/* All that events of one sort have in common. A kernel has a label for each launch configuration. */
typedef struct {
  const char *name;   /* demangled, in full */
  const char *domain; /* NVTX */
  WplKind kind;
  uint32_t flags; /* WplLabelFlags */
  WplId site;     /* a kernel's, function's or loop's own lines; the stack of a call, sample or allocation */
  WplId launch;
  WplCopyDirection direction;
  WplMemoryKind from_memory, to_memory;
  WplId counter; /* allocations: the memory that they are of */
} WplLabel;

/* A marked run on the CPU. The GPU work that it launched may end later: see wpl_session_launched_until. */
typedef struct {
  const char *name;
  int64_t start, end;
  int64_t cut_off; /* how much longer it went on, where an export ends inside it */
} WplRunMark;

/* One launch's hardware counters. Percentages are 0 to 100; any value is NaN if not measured. */
typedef struct {
  const char *kernel; /* as in its labels */
  WplId launch;
  double duration_ns;
  double compute_pct, memory_pct, dram_pct;
  double fp64_pct, fp32_pct, tensor_pct;
  double occupancy_pct; /* achieved */
  double l1_hit_pct, l2_hit_pct;
  double instructions, local_loads, local_stores; /* warp instructions */
  double dram_read_bytes, dram_written_bytes;
  double fp32_operations, fp64_operations;
  double peak_fp32_per_s, peak_fp64_per_s, peak_dram_bytes_per_s;
  double tensor_operations, peak_tensor_per_s; /* of the precision that is nearest its peak */
  double issue_pct, l1_pct, l2_pct;            /* throughputs */
  double active_pct; /* of its time, the part in which the average multiprocessor had a warp */
  /* Global memory: the bytes that threads asked for, and the 32-byte sectors that L1 served for them. */
  double load_bytes, load_sectors, store_bytes, store_sectors;
  double l2_read_bytes, l2_written_bytes;     /* between L1 and L2 */
  double shared_wavefronts, shared_conflicts; /* each conflict is one more wavefront */
  double shared_pct;                          /* the wavefronts' throughput */
  double threads_per_warp;                    /* active and not predicated off, 0 to 32 */
  double global_atomics, shared_atomics;      /* warp instructions */
  double atomic_pct;                          /* throughput of the busiest atomic unit of L2 */
  /* Shares of the warps' time, by CUPTI's stall reason. */
  double long_scoreboard_pct, short_scoreboard_pct, barrier_pct, wait_pct;
  double lg_throttle_pct, mio_throttle_pct, math_pipe_throttle_pct, branch_resolving_pct;
} WplMetrics;

/* PC samples of one kernel at one instruction, for one stall reason. */
typedef struct {
  const char *kernel;
  const char *reason; /* CUPTI's, less its prefix: "long_scoreboard", "selected" */
  int64_t samples;
  WplId site;     /* 0 without line information */
  int64_t offset; /* in bytes, from the start of the kernel; 0 without line information */
} WplLineSample;

/* What one machine instruction did in one launch of a kernel that has line information. */
typedef struct {
  const char *kernel;
  int64_t offset;                 /* in bytes, from the start of the kernel; -1 in a function that it calls */
  int64_t executed;               /* by warps */
  int64_t threads;                /* active and not predicated off, summed over those */
  int64_t sectors, ideal_sectors; /* of global memory */
  int64_t wavefronts, ideal_wavefronts; /* of shared memory */
  int64_t atomics;                      /* `executed`, if it is an atomic operation */
  WplId site;
} WplInstruction;

/* A node of a CUDA graph whose launches were timed as a whole, as the few that were traced by node show it.
 * The rows are sorted by graph, and then by start. */
typedef struct {
  WplId graph; /* the label of the whole launches */
  WplId label, stack;
  double start_share, end_share; /* of the time that a launch takes, from 0 to 1 */
  int64_t bytes;
  uint32_t number; /* within the graph, from 0 */
} WplGraphNode;

/* What a reader of JSON keeps exactly. */
#define WPL_DIGEST_BITS 52

/* A recording or trace that an export or a merged session holds. The digests are of formats/made-from.h.
 * What `--keep-last` saves is a range of its job, for which the recorder makes up a number. */
typedef struct {
  int64_t recording;
  int64_t cut_from;   /* the session that a range was taken from, or 0 if all of the recording is here */
  int64_t start, end; /* of that range, in that session */
  int64_t work_end;   /* later than `end` for a run whose GPU work outlasts its code */
  uint32_t has_gaps;  /* that session was merged from pieces that do not meet */
} WplMadeFrom;

/* Writers renumber sites after the events are stored, so WplEvent.stack is stored as one of these rows. */
typedef struct {
  WplId site;
} WplStack;

static inline WplTable wpl_track_owner_table(WplTrack track) {
  return (WplTable)wpl_track_traits[track].owner_table;
}

/* Sorted intervals that do not overlap: one depth of a track. An event lies deeper than those that contain
 * it. Only the writer makes lanes. Their ids are in the order of (track, owner, depth). */
typedef struct {
  int64_t n_events;
  int64_t start, end;
  int64_t peak; /* the largest value */
  int64_t directory_chunk, labels_chunk;
  WplTrack track;
  WplId owner;
  uint32_t depth;
  WplKinds kinds;
  int64_t first_correlation; /* streams: the lowest id among the calls of their process */
} WplLane;

#define WPL_BEFORE_CAPTURE INT64_C(-1)

/* When GPU work was launched, if that is known; otherwise the event's start. */
static inline int64_t wpl_event_launch_time(const WplEvent *event, const WplLane *lane) {
  if (lane->track != WPL_TRACK_STREAM)
    return event->start;
  if (event->launched != WPL_NO_TIME)
    return event->launched;
  gboolean is_left_over = event->correlation != 0 && event->correlation < (uint64_t)lane->first_correlation;
  return is_left_over ? WPL_BEFORE_CAPTURE : event->start;
}
