/* Makes calls from the stacks that an unwinder may get wrong. It is optimized, and has no frame pointers. */
#include "collector/subject.h"
#include "stacks/driver.h"

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <ucontext.h>

#define OWN_FRAME __attribute__((noinline)) static

/* Counting after a call keeps that from becoming a jump. */
static volatile int count;

static inline __attribute__((always_inline)) void inlined(void) {
  driver_call(); /* @inlined */
}

OWN_FRAME void leaf(void) {
  inlined(); /* @leaf */
  count++;
}

OWN_FRAME void sized_at_run_time(void) {
  volatile char *room = alloca(100 + count % 7 * 64);
  leaf(); /* @alloca */
  room[0] = 0;
}

OWN_FRAME void realigned(void) {
  _Alignas(256) volatile char aligned[256];
  volatile char *room = alloca(1 + count % 5);
  sized_at_run_time(); /* @realigned */
  room[0] = aligned[0] = 0;
}

OWN_FRAME void large(void) {
  volatile char room[300000];
  realigned(); /* @large */
  room[0] = 0;
  (void)room;
}

static int compare(const void *a, const void *b) {
  static int n_compared; /* a sanitizer's qsort compares once more */
  if (n_compared++ == 0)
    leaf(); /* @compare */
  return count;
}

static void frames(const char *argument) {
  int pair[2] = {0};
  for (int i = 0; i < 2; i++) {
    large(); /* @one */
    large(); /* @other */
  }
  qsort(pair, 2, sizeof *pair, compare); /* @qsort */
  count++;
}

static void *in_thread(void *unused) {
  leaf(); /* @thread */
  count++;
  return NULL;
}

static void in_coroutine(void) {
  sized_at_run_time(); /* @coroutine */
  count++;
}

static void in_handler(int number) {
  leaf(); /* @handler */
  count++;
}

static void run_coroutine(void) {
  static char stack[1 << 20];
  ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  inner.uc_link = &outer;
  makecontext(&inner, in_coroutine, 0);
  swapcontext(&outer, &inner);
}

static void no_descriptors(const char *argument) {
  leaf();
  struct rlimit former;
  getrlimit(RLIMIT_NOFILE, &former);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, former.rlim_max});
  run_coroutine();
  setrlimit(RLIMIT_NOFILE, &former);
}

static void other_stacks(const char *argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  run_coroutine();
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler}, NULL);
  raise(SIGUSR1);
}

OWN_FRAME void descend(int depth) {
  if (depth > 0)
    descend(depth - 1);
  else
    leaf(); /* @bottom */
  count++;
}

static void deep(const char *argument) {
  descend(2000); /* @top */
  count++;
}

static void plugins(const char *folder) {
  for (int i = 0; i < 4; i++) {
    char path[4096];
    snprintf(path, sizeof path, "%s/libplugin-%d.so", folder, 1 - i % 2);
    void *plugin = dlopen(path, RTLD_NOW);
    void (*run)(void) = dlsym(plugin, "run");
    run(); /* @host */
    dlclose(plugin);
  }
}

int main(int argc, char **argv) {
  const Scene scenes[] = {SCENE(frames), SCENE(other_stacks), SCENE(no_descriptors), SCENE(deep),
                          SCENE(plugins)};
  driver_start();
  play_scene(scenes, argv);
  return 0;
}
