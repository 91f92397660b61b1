#include "record/sampler/truncation.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* The page is read-only, so a write that would be lost still ends the process. */
static void map_zeros(int number, siginfo_t *info, void *context) {
  int saved_errno = errno;
  size_t size = (size_t)getpagesize();
  char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % size;
  if (info->si_code != BUS_ADRERR ||
      mmap(page, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
    signal(number, SIG_DFL);
    raise(number);
  }
  errno = saved_errno;
}

/* The program must inherit a signal that is ignored as such. */
void wpl_survive_truncated_files(void) {
  struct sigaction former;
  if (sigaction(SIGBUS, NULL, &former) == 0 && former.sa_handler != SIG_IGN)
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = map_zeros, .sa_flags = SA_SIGINFO}, NULL);
}
