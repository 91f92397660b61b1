#include "record/sampler/task.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

WplTask wpl_task_new(pid_t pid, pid_t tid) {
  return (WplTask){pid, tid, -1, -1};
}

static int open_file(const WplTask *task, const char *name) {
  char path[64];
  g_snprintf(path, sizeof path, "/proc/%d/task/%d/%s", task->pid, task->tid, name);
  return open(path, O_RDONLY | O_CLOEXEC);
}

/* The lowest free number is handed out, so it tells how many are in use. */
static int open_to_keep(const WplTask *task, const char *name) {
  struct rlimit limit;
  int fd = open_file(task, name);
  if (fd < 0 || (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd < limit.rlim_cur / 4))
    return fd;
  close(fd);
  return -1;
}

void wpl_task_open(WplTask *task) {
  task->schedstat_fd = open_to_keep(task, "schedstat");
  task->syscall_fd = open_to_keep(task, "syscall");
}

void wpl_task_close(WplTask *task) {
  if (task->schedstat_fd >= 0)
    close(task->schedstat_fd);
  if (task->syscall_fd >= 0)
    close(task->syscall_fd);
  task->schedstat_fd = task->syscall_fd = -1;
}

static gboolean read_file(const WplTask *task, int kept_fd, const char *name, char *text, size_t size) {
  int fd = kept_fd >= 0 ? kept_fd : open_file(task, name);
  ssize_t length = fd >= 0 ? pread(fd, text, size - 1, 0) : -1;
  if (fd != kept_fd)
    close(fd);
  text[MAX(length, 0)] = '\0';
  return length > 0;
}

/* "CPU_NS WAITING_NS TURNS" */
gboolean wpl_task_progress(const WplTask *task, WplTaskProgress *progress) {
  char text[96];
  char *at = text;
  read_file(task, task->schedstat_fd, "schedstat", text, sizeof text);
  progress->cpu_ns = strtoll(at, &at, 10);
  progress->waiting_ns = strtoll(at, &at, 10);
  progress->turns = strtoll(at, &at, 10);
  return progress->turns != 0;
}

static WplThreadState reason_to_wait(long call, const uint64_t *arguments) {
  switch (call) {
  case SYS_nanosleep:
  case SYS_clock_nanosleep:
  case SYS_rt_sigsuspend: return WPL_THREAD_SLEEPS;
#ifdef SYS_select
  case SYS_select:
#endif
  case SYS_pselect6: return arguments[0] == 0 ? WPL_THREAD_SLEEPS : WPL_THREAD_WAITS_FOR_IO;
#ifdef SYS_poll
  case SYS_poll:
#endif
  case SYS_ppoll: return arguments[1] == 0 ? WPL_THREAD_SLEEPS : WPL_THREAD_WAITS_FOR_IO;
  case SYS_futex:
  case SYS_flock:
  case SYS_semop:
  case SYS_semtimedop: return WPL_THREAD_WAITS_FOR_LOCK;
  default: break;
  }
  static const long io_calls[] = {
      SYS_read,       SYS_readv,    SYS_pread64,    SYS_preadv,      SYS_preadv2,      SYS_write,
      SYS_writev,     SYS_pwrite64, SYS_pwritev,    SYS_pwritev2,    SYS_recvfrom,     SYS_recvmsg,
      SYS_sendto,     SYS_sendmsg,  SYS_sendfile,   SYS_accept,      SYS_accept4,      SYS_connect,
      SYS_openat,     SYS_close,    SYS_newfstatat, SYS_statx,       SYS_getdents64,   SYS_fsync,
      SYS_fdatasync,  SYS_msync,    SYS_splice,     SYS_epoll_pwait, SYS_io_getevents, SYS_io_uring_enter,
#ifdef SYS_epoll_wait
      SYS_epoll_wait,
#endif
  };
  for (size_t i = 0; i < G_N_ELEMENTS(io_calls); i++)
    if (call == io_calls[i])
      return WPL_THREAD_WAITS_FOR_IO;
  return 0;
}

/* Sandboxes have no file "syscall". "PID (NAME) STATE …", where the name may hold anything. */
static gboolean read_bare_state(const WplTask *task, WplTaskState *state) {
  char text[128];
  const char *name_end = read_file(task, -1, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
  if (name_end == NULL || name_end[1] != ' ' || strchr("ZX", name_end[2]) != NULL)
    return FALSE;
  state->state = name_end[2] == 'R' ? 0 : WPL_THREAD_BLOCKED;
  return TRUE;
}

/* "running", "CALL ARGUMENTS… SP PC", or "-1 SP PC" outside a system call. */
gboolean wpl_task_state(const WplTask *task, WplTaskState *state) {
  char text[256];
  *state = (WplTaskState){0};
  if (!read_file(task, task->syscall_fd, "syscall", text, sizeof text))
    return read_bare_state(task, state);
  if (text[0] == 'r')
    return TRUE;
  char *at = text;
  long call = strtol(at, &at, 10);
  uint64_t arguments[6] = {0};
  for (size_t i = 0; call >= 0 && i < G_N_ELEMENTS(arguments); i++)
    arguments[i] = strtoull(at, &at, 16);
  state->state = WPL_THREAD_BLOCKED | reason_to_wait(call, arguments);
  state->futex = call == SYS_futex ? arguments[0] : 0;
  state->sp = strtoull(at, &at, 16);
  state->pc = strtoull(at, &at, 16);
  return state->sp != 0;
}

pid_t wpl_task_identity(const WplTask *task, char **name) {
  char text[4096];
  read_file(task, -1, "comm", text, sizeof text);
  *name = g_strndup(text, strcspn(text, "\n"));
  read_file(task, -1, "status", text, sizeof text);
  char *at = strstr(text, "\nNSpid:");
  pid_t tid = task->tid;
  for (at = at != NULL ? at + strlen("\nNSpid:") : NULL; at != NULL && *at == '\t';)
    tid = strtol(at + 1, &at, 10);
  return tid;
}

/* "PID (NAME) STATE PARENT …", where the name may hold anything. */
pid_t wpl_parent_of(pid_t pid) {
  char text[256];
  g_snprintf(text, sizeof text, "/proc/%d/stat", pid);
  int fd = open(text, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return 0;
  ssize_t length = read(fd, text, sizeof text - 1);
  close(fd);
  text[MAX(length, 0)] = '\0';
  const char *name_end = strrchr(text, ')');
  return name_end != NULL && strlen(name_end) > 4 ? g_ascii_strtoll(name_end + 4, NULL, 10) : 0;
}

int64_t wpl_own_cpu_time(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}
