// Solves a triangular system level by level, and waits for the GPU after each level.
#include "clock.h"

const int LEVELS = 120, ROWS = 1 << 20;

__global__ void solve_level(const float *known, float *unknown) {
  int row = blockIdx.x * 256 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 16; k++)
    sum += known[(row + 4096 * k) % ROWS];
  unknown[row] = 1 - sum / 17;
}

int main(int argc, char **argv) {
  float *values;
  cudaMalloc(&values, 2 * ROWS * 4);
  cudaMemset(values, 0, 2 * ROWS * 4);
  Clock clock;
  for (int system = 0; system < 100; system++) {
    for (int level = 0; level < LEVELS; level++) {
      solve_level<<<ROWS / 256, 256>>>(values + level % 2 * ROWS, values + (level + 1) % 2 * ROWS);
      if (!is_fixed(argc, argv))
        cudaDeviceSynchronize(); // CULPRIT
    }
    float first;
    cudaMemcpy(&first, values, 4, cudaMemcpyDeviceToHost);
    clock.tick();
  }
  clock.done();
}
