// Relaxes a heat field, and brings all of it back in each step to find the hottest cell.
#include "clock.h"

#include <cub/cub.cuh>

const int SIDE = 2048, CELLS = SIDE * SIDE;

__global__ void relax(const float *from, float *to) {
  int x = blockIdx.x * 256 + threadIdx.x, y = blockIdx.y, at = y * SIDE + x;
  if (x > 0 && y > 0 && x < SIDE - 1 && y < SIDE - 1)
    to[at] = 0.25f * (from[at - 1] + from[at + 1] + from[at - SIDE] + from[at + SIDE]) + 0.001f;
}

static float hottest(const float *field, std::vector<float> &cells) {
  cudaMemcpy(cells.data(), field, CELLS * 4, cudaMemcpyDeviceToHost); // CULPRIT
  float most = 0;
  for (float cell : cells)       // CULPRIT
    most = std::max(most, cell); // CULPRIT
  return most;
}

static float hottest_on_gpu(const float *field, float *scratch) {
  size_t bytes = 1 << 20;
  float most;
  cub::DeviceReduce::Max(scratch + 64, bytes, field, scratch, CELLS);
  cudaMemcpy(&most, scratch, 4, cudaMemcpyDeviceToHost);
  return most;
}

int main(int argc, char **argv) {
  float *even, *odd, *scratch, peak = 0;
  for (float **array : {&even, &odd, &scratch}) {
    cudaMalloc(array, CELLS * 4);
    cudaMemset(*array, 0, CELLS * 4);
  }
  std::vector<float> cells(CELLS);
  Clock clock;
  for (int step = 0; step < 100; step++) {
    for (int sweep = 0; sweep < 50; sweep++) {
      relax<<<dim3(SIDE / 256, SIDE), 256>>>(even, odd);
      relax<<<dim3(SIDE / 256, SIDE), 256>>>(odd, even);
    }
    peak = is_fixed(argc, argv) ? hottest_on_gpu(even, scratch) : hottest(even, cells);
    clock.tick();
  }
  printf("peak %g\n", peak);
  clock.done();
}
