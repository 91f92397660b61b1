/* What /proc says of one thread. */
#pragma once

#include "record/sampler/format.h"

#include <glib.h>

typedef struct {
  pid_t pid, tid;
  int schedstat_fd, syscall_fd; /* -1 while closed */
} WplTask;

typedef struct {
  uint32_t state;  /* WplThreadState; 0 while it runs or could run */
  uint64_t futex;  /* the one that it waits on, or 0 */
  uint64_t sp, pc; /* 0 unless it is blocked */
} WplTaskState;

/* It changes whenever the thread has run. */
typedef struct {
  int64_t cpu_ns, waiting_ns, turns; /* it waits for a processor */
} WplTaskProgress;

WplTask wpl_task_new(pid_t pid, pid_t tid);
/* Keeps its files open, for a thread that is asked often, as far as descriptors can be spared. */
void wpl_task_open(WplTask *task);
void wpl_task_close(WplTask *task);

/* FALSE if the thread is gone, or the kernel keeps no such account. */
gboolean wpl_task_progress(const WplTask *task, WplTaskProgress *progress);
/* FALSE if the thread is gone. */
gboolean wpl_task_state(const WplTask *task, WplTaskState *state);
/* Its name, and its id in its own pid namespace. */
pid_t wpl_task_identity(const WplTask *task, char **name);

/* 0 if the process is gone. */
pid_t wpl_parent_of(pid_t pid);
/* Of the calling thread, in nanoseconds. */
int64_t wpl_own_cpu_time(void);
