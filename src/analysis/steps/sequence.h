/* What one process asks of one GPU, call by call, as a sequence of symbols. Equal work is the same symbol. */
#pragma once

#include "session/cursor.h"

/* The symbol of no work. It stands for a wait wherever symbols are counted. */
#define WPL_WAIT_SYMBOL 0

typedef struct {
  guint n_kernels;       /* a graph has many, and a copy has none */
  gboolean reads_back;   /* a copy to the host that the CPU waits for */
  gboolean is_optimizer; /* it updates a model's weights */
  gboolean is_product;   /* a library's matrix product or convolution */
  gboolean is_tuning;    /* a compiler runs it while it tries kernels out */
  gboolean is_attention; /* or the softmax that is part of it */
  gboolean is_upload;
} WplSymbol;

/* A call and all the work that it launched. */
typedef struct {
  int64_t time;        /* of the call; never before that of the previous one */
  int64_t end;         /* of its work and all earlier work */
  int64_t kernel_time; /* of its work and all earlier work */
  int64_t wait_end;    /* of the last wait since the previous one, or WPL_NO_TIME */
  guint symbol;
  WplId stack;     /* that launched it, if known */
  uint32_t digest; /* of all earlier symbols. Parts with the same symbols, in any order, add the same to it */
} WplSubmission;

typedef struct WplSequence WplSequence;

/* Of the process and GPU with the most work. NULL if there is no work. */
WplSequence *wpl_sequence_new(WplSession *session, GCancellable *cancellable);
void wpl_sequence_free(WplSequence *sequence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplSequence, wpl_sequence_free)

WplSession *wpl_sequence_session(const WplSequence *sequence);
WplId wpl_sequence_process(const WplSequence *sequence);
/* How many kernels and copies it has. There are at most as many submissions. */
int64_t wpl_sequence_count_work(const WplSequence *sequence);
/* Whether no other process or GPU has work. */
gboolean wpl_sequence_has_all_work(const WplSequence *sequence);
/* When about this share of its work has been launched. */
int64_t wpl_sequence_time_at(const WplSequence *sequence, double share);
/* The thread that made the call at this time, or 0. O(log n). */
WplId wpl_sequence_thread_at(const WplSequence *sequence, int64_t time);
guint wpl_sequence_count_threads(const WplSequence *sequence);

/* A number for the user's own lines in a stack. */
uint64_t wpl_sequence_lines_of(WplSequence *sequence, WplId stack);
/* From now on, equal work from different lines of the user's has different symbols. */
void wpl_sequence_tell_lines_apart(WplSequence *sequence);

/* Goes to `time`. A `thread` other than 0 leaves the other threads out. Telling of waits doubles the cost of
 * reading. Symbols keep their numbers. */
void wpl_sequence_seek(WplSequence *sequence, int64_t time, WplId thread, gboolean with_waits);
/* Reads up to `most` submissions, and returns how many. The very last has WPL_WAIT_SYMBOL and only tells of
 * the wait after the last work. */
guint wpl_sequence_read(WplSequence *sequence, WplSubmission *submissions, guint most);

/* WplSymbol, by number, of all that has been read. */
const GArray *wpl_sequence_symbols(const WplSequence *sequence);
