/* Makes one NVTX range, gives up what its argument names, and makes 50,000 more. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <warpline.h>

#define NOBODY 65534

static void ranges(int count) {
  for (int i = 0; i < count; i++) {
    nvtxRangePushA("range");
    nvtxRangePop();
  }
}

static _Thread_local int must_park;
static _Atomic int is_parked;

/* The probe calls this under its lock. A signal handler could stop a thread there just as well. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those of libc are reserved.
__attribute__((visibility("default"))) int fstatvfs64(int fd, struct statvfs64 *disk) {
  for (is_parked |= must_park; must_park;)
    pause();
  return -1;
}

static void *park(void *unused) {
  must_park = 1;
  nvtxMarkA("range");
  return NULL;
}

static int give_up(const char *what) {
  pthread_t thread;
  if (strcmp(what, "lock") == 0 && pthread_create(&thread, NULL, park, NULL) == 0)
    while (!is_parked)
      usleep(1000);
  if (strcmp(what, "descriptors") == 0)
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
  if (strcmp(what, "root-and-files") == 0)
    closefrom(3);
  return strncmp(what, "root", strlen("root")) == 0 ? setuid(NOBODY) : 0;
}

int main(int argc, char **argv) {
  ranges(1);
  if (argc < 2 || give_up(argv[1]) != 0)
    return 1;
  ranges(50000);
  if (strcmp(argv[1], "nothing") == 0) {
#line 1 "marked.c"
    WARPLINE_FUNCTION();
  }
  /* The leak sanitizer needs what was given up. */
  _exit(0);
}
