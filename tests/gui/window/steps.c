/* A program to record: `steps COUNT [wait | STATUS]`. It needs no GPU. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  for (long i = 0; i < count; i++) {
    nvtxRangePushA("step");
    nvtxRangePushA("load");
    usleep(1000);
    nvtxRangePop();
    nvtxRangePop();
  }

  char folder[4096];
  const char *greeting = getenv("GREETING");
  printf("working\r\033[1m%s\033[0m from %s\n", greeting != NULL ? greeting : "hello",
         getcwd(folder, sizeof folder));
  if (argc > 2 && strcmp(argv[2], "wait") == 0)
    pause();
  return argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
}
