/* A module that uses NVTX, for Python to load. It is built with a line table. */
#include <nvtx3/nvToolsExt.h>

void mark(const char *text);
void mark(const char *text) {
  nvtxMarkA(text);
}
