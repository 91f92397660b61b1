/* Records two stretches of itself. Its arguments: the collector's library, an instrumented one, two sessions. */
#include <dlfcn.h>
#include <unistd.h>

static void work(int n) {
  for (int i = 0; i < n; i++) usleep(1);
}

int main(int argc, char **argv) {
  work(1);
  void *collector = dlopen(argv[1], RTLD_NOW);
  int (*start)(const char *) = dlsym(collector, "warpline_start");
  int (*stop)(void) = dlsym(collector, "warpline_stop");
  int failed = start(argv[3]);
  work(2);
  failed |= stop();
  work(4);
  failed |= start(argv[4]);
  work(8);
  void *library = dlopen(argv[2], RTLD_NOW);
  ((void (*)(void))dlsym(library, "in_library"))();
  dlclose(library);
  return failed | stop();
}
