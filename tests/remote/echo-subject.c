/* Prints its arguments and GREETING in brackets, after a marked scope. After "wait", waits for a signal. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <warpline.h>

int main(int argc, char **argv) {
  {
#line 1 "elsewhere/echo-subject.c"
    WARPLINE_FUNCTION();
  }
  for (int i = 1; i < argc; i++)
    printf("[%s]", argv[i]);
  printf("[%s]\n", getenv("GREETING") ?: "");
  fflush(stdout);
  if (argc > 1 && strcmp(argv[1], "wait") == 0)
    sleep(120);
  return 3;
}
