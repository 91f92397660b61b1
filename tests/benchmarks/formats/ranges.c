/* A program for nsys to record where there is no GPU. */
#include <nvtx3/nvToolsExt.h>

#define N_RANGES 800000

int main(void) {
  for (int i = 0; i < N_RANGES / 2; i++) {
    nvtxRangePushA("step");
    nvtxRangePushA(i % 2 == 0 ? "forward" : "backward");
    nvtxRangePop();
    nvtxRangePop();
  }
  return 0;
}
