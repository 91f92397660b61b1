#include "probe/spool-file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define LARGEST_USUAL_CHUNK (512 << 10)
#define LEAST_FREE_BYTES (4 << 20)
#define LOWEST_SPARE_FD 60
#define RETRY_AFTER_NS 100000000
#define LOCK_TRIES 3 /* of a second each */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static WplSpoolControl detached;
WplSpoolControl *_Atomic wpl_probe_control = &detached;

_Thread_local volatile bool wpl_thread_is_in_probe;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char folder[PATH_MAX - NAME_MAX - 1];
static struct {
  char path[PATH_MAX];
  WplSpoolProcess *_Atomic header;
  off_t size;
  int64_t retry_at;
  uint64_t n_chunks;
  uint32_t n_reused;
  off_t search_from; /* for a free chunk */
} file;

/* A process that runs as root may change to another user, who cannot open the file. So it alone keeps a
 * descriptor, far above those that it counts on. The program may close that, and use its number again. */
static struct {
  int fd; /* 0 if there is none */
  dev_t device;
  ino_t inode;
} spare;

/* A signal handler may park the holder for good, as one for crashes does. Time in which the whole process is
 * stopped uses up only one try. After one wait in vain nobody waits until the lock has been seen free. */
static bool take_mutex(void) {
  static _Atomic bool is_stuck;
  bool is_taken = pthread_mutex_trylock(&mutex) == 0;
  for (int i = 0; i < LOCK_TRIES && !is_taken && !is_stuck; i++) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    is_taken = pthread_mutex_timedlock(&mutex, &deadline) == 0;
  }
  is_stuck = !is_taken;
  return is_taken;
}

static void leave_probe(const WplSpoolLock *lock) {
  wpl_thread_is_in_probe = false;
  pthread_setcancelstate(lock->cancel_state, NULL);
  errno = lock->saved_errno;
}

bool wpl_spool_lock(WplSpoolLock *lock) {
  if (wpl_thread_is_in_probe)
    return false;
  wpl_thread_is_in_probe = true;
  lock->saved_errno = errno;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &lock->cancel_state);
  if (take_mutex())
    return true;
  leave_probe(lock);
  return false;
}

void wpl_spool_unlock(const WplSpoolLock *lock) {
  pthread_mutex_unlock(&mutex);
  leave_probe(lock);
}

/* Takes the blocks now, since a full disk would otherwise raise SIGBUS at a store, as passing the file size
 * limit raises SIGXFSZ here. Leaves room for the session and for sorting it. Returns an errno. */
static int claim_space(int fd, off_t offset, size_t size) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + size > limit.rlim_cur)
    return EFBIG;
  struct statvfs disk;
  uint64_t needed = 2 * (wpl_probe_control->bytes + size) + LEAST_FREE_BYTES;
  if (offset != 0 && fstatvfs(fd, &disk) == 0 && disk.f_blocks != 0 && disk.f_bavail * disk.f_frsize < needed)
    return ENOSPC;
  int error = posix_fallocate(fd, offset, size);
  if (error == 0)
    wpl_probe_control->bytes += size;
  return error;
}

/* One short pause in place of a page fault in every few hundred records. Writing gets the pages several times
 * faster than faulting does. */
static void prepare_pages(int fd, off_t offset, void *part, size_t size) {
  static char zeros[LARGEST_USUAL_CHUNK];
  if (size > WPL_SPOOL_UNIT && size <= sizeof zeros && pwrite(fd, zeros, size, offset) > 0)
    madvise(part, size, MADV_POPULATE_WRITE);
}

/* Closes `fd`, for the program may close or reuse any descriptor that we kept. */
static void *map_new_part(int fd, off_t offset, size_t size) {
  int error = fd < 0 ? errno : claim_space(fd, offset, size);
  void *part = error == 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset) : MAP_FAILED;
  if (part == MAP_FAILED) {
    wpl_probe_control->write_error = error != 0 ? error : errno;
    file.retry_at = wpl_probe_now() + RETRY_AFTER_NS;
  } else {
    prepare_pages(fd, offset, part, size);
  }
  if (fd >= 0)
    close(fd);
  return part != MAP_FAILED ? part : NULL;
}

static void keep_spare(void) {
  struct stat status;
  int fd = geteuid() == 0 ? open(file.path, O_RDWR | O_CLOEXEC) : -1;
  if (fd < 0)
    return;
  if (fstat(fd, &status) == 0) {
    spare.device = status.st_dev;
    spare.inode = status.st_ino;
    spare.fd = MAX(fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_SPARE_FD), 0);
  }
  close(fd);
}

static bool is_our_file(int fd) {
  struct stat status;
  return spare.fd != 0 && fstat(fd, &status) == 0 && status.st_dev == spare.device &&
         status.st_ino == spare.inode;
}

static void close_spare(void) {
  if (is_our_file(spare.fd))
    close(spare.fd);
  spare.fd = 0;
}

/* The copy is checked too, since another thread may replace the spare at any moment. */
static int open_file(void) {
  int fd = open(file.path, O_RDWR | O_CLOEXEC);
  if (fd >= 0 || errno != EACCES)
    return fd;
  fd = is_our_file(spare.fd) ? fcntl(spare.fd, F_DUPFD_CLOEXEC, 0) : -1;
  if (is_our_file(fd))
    return fd;
  if (fd >= 0)
    close(fd);
  errno = EACCES;
  return -1;
}

static void describe_process(WplSpoolProcess *header) {
  header->pid = getpid();
  header->alive_at = header->started_at = wpl_probe_now();
  snprintf(header->name, sizeof header->name, "%s", program_invocation_short_name);
  const char *rank = wpl_spool_rank();
  snprintf(header->rank, sizeof header->rank, "%s", rank != NULL ? rank : "");
  if (readlink("/proc/self/exe", header->executable, sizeof header->executable - 1) < 0)
    header->executable[0] = '\0';
  atomic_thread_fence(memory_order_release);
  header->magic = WPL_SPOOL_MAGIC;
}

static bool have_file(void) {
  if (folder[0] == '\0' || (file.retry_at != 0 && wpl_probe_now() < file.retry_at))
    return false;
  if (file.header != NULL)
    return true;

  /* exec keeps the pid, and pids come round again. */
  int fd;
  int image = 0;
  do {
    snprintf(file.path, sizeof file.path, "%s/%d-%d" WPL_SPOOL_EVENTS_SUFFIX, folder, getpid(), image++);
    fd = open(file.path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  } while (fd < 0 && errno == EEXIST);
  /* The mapping keeps the lock until the image is gone. */
  if (fd >= 0)
    flock(fd, LOCK_SH | LOCK_NB);
  WplSpoolProcess *header = map_new_part(fd, 0, sizeof *header);
  if (header == NULL) {
    if (fd >= 0)
      unlink(file.path);
    return false;
  }
  describe_process(header);
  keep_spare();
  file.size = file.search_from = WPL_SPOOL_UNIT;
  file.n_reused = 0;
  file.header = header;
  return true;
}

void wpl_spool_drop_chunk(WplChunkCursor *cursor) {
  if (cursor->chunk != NULL)
    munmap(cursor->chunk, cursor->end - (char *)cursor->chunk);
  *cursor = (WplChunkCursor){0};
}

void wpl_spool_leave_chunk(WplChunkCursor *cursor) {
  if (cursor->chunk != NULL)
    cursor->chunk->left_at = wpl_probe_now();
  wpl_spool_drop_chunk(cursor);
}

/* Chunks are freed in much the order in which they were taken, so the search goes round and is short. */
static WplSpoolChunk *reuse_chunk(size_t least_size) {
  int fd = file.header->n_freed != file.n_reused ? open_file() : -1;
  if (fd < 0)
    return NULL;
  WplSpoolChunk *chunk = MAP_FAILED;
  WplSpoolChunk header;
  for (off_t passed = 0; chunk == MAP_FAILED && passed < file.size; passed += header.size) {
    off_t offset = file.search_from < file.size ? file.search_from : WPL_SPOOL_UNIT;
    if (pread(fd, &header, sizeof header, offset) != sizeof header || header.size == 0)
      break;
    file.search_from = offset + header.size;
    if (header.contents == WPL_SPOOL_FREE && header.size >= least_size)
      chunk = mmap(NULL, header.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
  }
  close(fd);
  if (chunk == MAP_FAILED)
    return NULL;
  madvise(chunk, header.size, MADV_POPULATE_WRITE);
  file.n_reused++;
  return chunk;
}

static WplSpoolChunk *append_chunk(size_t least_size, size_t last_size) {
  size_t size =
      MAX(MIN(last_size + WPL_SPOOL_UNIT, LARGEST_USUAL_CHUNK), roundup(least_size, WPL_SPOOL_UNIT));
  WplSpoolChunk *chunk = map_new_part(open_file(), file.size, size);
  if (chunk != NULL) {
    file.size += size;
    chunk->size = size;
  }
  return chunk;
}

bool wpl_spool_grow(WplChunkCursor *cursor, size_t size, WplSpoolContents contents) {
  if (!have_file())
    return false;
  size_t last_size = cursor->chunk != NULL ? cursor->end - (char *)cursor->chunk : 0;
  size += sizeof(WplSpoolChunk);
  WplSpoolChunk *chunk = reuse_chunk(size) ?: append_chunk(size, last_size);
  if (chunk == NULL)
    return false;
  chunk->number = ++file.n_chunks;
  __atomic_store_n(&chunk->contents, contents, __ATOMIC_RELEASE);
  __atomic_store_n(&chunk->magic, WPL_SPOOL_CHUNK_MAGIC, __ATOMIC_RELEASE);
  wpl_spool_leave_chunk(cursor);
  *cursor = (WplChunkCursor){(char *)(chunk + 1), (char *)chunk + chunk->size, chunk, wpl_probe_control};
  return true;
}

WplSpoolProcess *wpl_spool_process(void) {
  static WplSpoolProcess stand_in;
  WplSpoolLock lock;
  if (file.header == NULL && wpl_spool_lock(&lock)) {
    have_file();
    wpl_spool_unlock(&lock);
  }
  WplSpoolProcess *header = file.header;
  return header != NULL ? header : &stand_in;
}

static bool write_all(int fd, const char *bytes, size_t size) {
  for (ssize_t written; size > 0; bytes += written, size -= written)
    if ((written = write(fd, bytes, size)) <= 0)
      return false;
  return true;
}

bool wpl_probe_save_file(const char *name, const void *bytes, size_t size) {
  if (wpl_probe_state() == WPL_SPOOL_CLOSED)
    return false;
  int saved_errno = errno;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  bool saved = fd < 0 ? errno == EEXIST : claim_space(fd, 0, size) == 0 && write_all(fd, bytes, size);
  if (fd >= 0) {
    close(fd);
    if (!saved)
      unlink(path);
  }
  errno = saved_errno;
  return saved;
}

static WplSpoolControl *map_control(const char *spool) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" WPL_SPOOL_CONTROL_FILE, spool);
  int fd = open(path, O_RDWR | O_CLOEXEC);
  if (fd < 0)
    return NULL;
  WplSpoolControl *control = MAP_FAILED;
  if (lseek(fd, 0, SEEK_END) >= (off_t)sizeof *control)
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  if (control == MAP_FAILED)
    return NULL;
  if (control->magic == WPL_SPOOL_MAGIC && control->version == WPL_SPOOL_VERSION)
    return control;
  munmap(control, sizeof *control);
  return NULL;
}

/* The pages of an earlier spool stay mapped: other threads may be looking at them. */
bool wpl_spool_use_folder(const char *spool) {
  WplSpoolControl *control = strlen(spool) < sizeof folder ? map_control(spool) : NULL;
  if (control == NULL)
    return false;
  snprintf(folder, sizeof folder, "%s", spool);
  close_spare();
  file.header = NULL;
  file.retry_at = 0;
  control->last_id += wpl_probe_control->last_id;
  wpl_probe_control = control;
  return true;
}

void wpl_spool_forget_parent(void) {
  mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  close_spare();
  if (file.header != NULL) {
    file.header->has_forked = true;
    munmap(file.header, sizeof *file.header);
  }
  file.header = NULL;
}

__attribute__((destructor)) static void note_exit(void) {
  WplSpoolProcess *header = file.header;
  if (header != NULL)
    header->alive_at = wpl_probe_now();
}
