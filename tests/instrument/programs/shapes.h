#ifndef SHAPES_H
#define SHAPES_H
#include <stdio.h>

static const char *header_place(int n) {
  int i;
  for (i = 0; i < n; i++) printf("%s:%d\n", __FILE__, __LINE__);
  return __extension__ __func__;
}
#endif
