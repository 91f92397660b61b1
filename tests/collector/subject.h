/* What the programs that the tests record have in common: `subject SCENE [ARGUMENT]`. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STATUS 3

typedef struct {
  const char *name;
  void (*play)(const char *argument);
} Scene;

#define SCENE(function)                                                                                      \
  { #function, function }

static inline int play_scene(const Scene *scenes, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  while (strcmp(scenes->name, argv[1]) != 0)
    scenes++;
  scenes->play(argv[2] != NULL ? argv[2] : "");
  return STATUS;
}

/* "return", "exit", "_exit", "quick_exit", "exec" or a signal's number. */
static inline void end_by(const char *how) {
  if (strcmp(how, "exit") == 0)
    exit(STATUS);
  if (strcmp(how, "_exit") == 0)
    _exit(STATUS);
  if (strcmp(how, "quick_exit") == 0)
    quick_exit(STATUS);
  if (strcmp(how, "exec") == 0)
    execlp("sh", "sh", "-c", "exit 3", NULL);
  int number = (int)strtol(how, NULL, 10);
  if (number != 0) {
    signal(number, SIG_DFL);
    raise(number);
  }
}

/* Gives up after two minutes, so that a failed test leaves nothing running. */
static inline void wait_for_file(const char *path) {
  for (int i = 0; i < 12000 && access(path, F_OK) != 0; i++)
    usleep(10000);
}
