#include "probe/checked-read.h"

#include "probe/probe.h"
#include "spool/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static void report_unreadable(void) {
  static WplSpoolControl *_Atomic told;
  WplSpoolRecord record = {WPL_RECORD_UNREADABLE_MEMORY};
  if (told != wpl_probe_control && wpl_probe_write(&record, sizeof record))
    told = wpl_probe_control;
}

/* Unlike /proc/self/mem, a pipe heeds the pages' protection, and works after a change of user. It is made
 * anew each time, since the program may close any descriptor. Raw calls are no points of cancellation. */
static bool read_through_pipe(uint64_t address, uint8_t *into, size_t size) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
    report_unreadable();
    return false;
  }
  size_t done = 0;
  for (long copied; done < size; done += copied) {
    copied = syscall(SYS_write, ends[1], address + done, size - done);
    if (copied <= 0 || syscall(SYS_read, ends[0], into + done, copied) != copied)
      break;
  }
  syscall(SYS_close, ends[0]);
  syscall(SYS_close, ends[1]);
  return done == size;
}

/* A filter of system calls may kill the process for process_vm_readv, and may be installed at any time. */
bool wpl_checked_read(uint64_t address, void *into, size_t size) {
  int saved_errno = errno;
  struct iovec local = {into, size}, remote = {(void *)(uintptr_t)address, size};
  bool is_filtered = prctl(PR_GET_SECCOMP) != 0;
  ssize_t copied = is_filtered ? 0 : process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
  bool is_refused = is_filtered || (copied < 0 && errno != EFAULT);
  bool is_read = is_refused ? read_through_pipe(address, into, size) : copied == (ssize_t)size;
  errno = saved_errno;
  return is_read;
}

bool wpl_page_reader_read(void *context, uint64_t address, void *into, size_t size) {
  WplPageReader *reader = context;
  if (reader->size == 0 || address - reader->start > reader->size - size) {
    uint64_t skipped = address % WPL_SMALLEST_PAGE;
    reader->start = address - skipped;
    reader->size = skipped + size > WPL_SMALLEST_PAGE ? 2 * WPL_SMALLEST_PAGE : WPL_SMALLEST_PAGE;
    if (!wpl_checked_read(reader->start, reader->bytes, reader->size)) {
      wpl_page_reader_forget(reader);
      return false;
    }
  }
  memcpy(into, reader->bytes + (address - reader->start), size);
  return true;
}
