#include "workloads.h"

unsigned mix_elsewhere(unsigned state, unsigned value) {
  return (state ^ value) * 16777619U;
}
