#include "workloads.h"

unsigned mix_elsewhere(unsigned state, unsigned value) {
  return (state ^ value) * 16777619U;
}

float dot_elsewhere(const float *a, const float *b, int n) {
  float total = 0;
  while (n-- > 0)
    total += *a++ * *b++;
  return total;
}
