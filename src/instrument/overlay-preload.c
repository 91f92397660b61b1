/* Preloaded into the compiler, so that opening one of the user's files gives its marked copy. The compiler
 * sees every file under its own name, which keeps include paths, `#pragma once`, __FILE__, messages, debug
 * lines and dependency files as they would be. Links only libc. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#include "instrument/overlay-protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef int OpenFunction(const char *path, int flags, ...);

static int open_numbered(OpenFunction *next, const char *overlay, const char *number, int flags) {
  char path[128];
  snprintf(path, sizeof path, "%.*s/%ld", (int)strcspn(overlay, " "), overlay, strtol(number, NULL, 10));
  return next(path, flags & ~O_NOFOLLOW);
}

/* Where the number of its replacement stands, or NULL. */
static const char *find(const char *overlay, dev_t device, ino64_t inode) {
  char key[48];
  int length = snprintf(key, sizeof key, WPL_OVERLAY_KEY_FORMAT, (uintmax_t)device, (uintmax_t)inode);
  const char *entry = overlay != NULL ? strstr(overlay, key) : NULL;
  return entry != NULL ? entry + length : NULL;
}

static int replace(OpenFunction *next, int original, int flags) {
  const char *overlay = getenv(WPL_OVERLAY_VARIABLE);
  struct stat64 status;
  if (original < 0 || (flags & (O_ACCMODE | O_PATH)) != O_RDONLY || fstat64(original, &status) != 0)
    return original;
  const char *number = find(overlay, status.st_dev, status.st_ino);
  int copy = number != NULL ? open_numbered(next, overlay, number, flags) : -1;
  if (copy < 0)
    return original;
  close(original);
  int witness = open_numbered(next, overlay, strchr(overlay, ' '), O_WRONLY | O_CLOEXEC);
  if (witness >= 0) {
    (void)!write(witness, "", 1);
    close(witness);
  }
  return copy;
}

#define DEFINE_OPEN(name)                                                                                    \
  int name(const char *path, int flags, ...) {                                                               \
    va_list arguments;                                                                                       \
    va_start(arguments, flags);                                                                              \
    int creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;                                \
    mode_t mode = creates ? va_arg(arguments, mode_t) : 0;                                                   \
    va_end(arguments);                                                                                       \
    OpenFunction *next = dlsym(RTLD_NEXT, #name);                                                            \
    return replace(next, next(path, flags, mode), flags);                                                    \
  }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones */
DEFINE_OPEN(open)
DEFINE_OPEN(open64)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
