// Fills the borders of many small patches with a launch for each, and then advances them all.
#include "clock.h"

const int PATCHES = 256, CELLS = 1 << 18, BORDER = 512;

__global__ void fill_border(float *cells, int first_patch) {
  int patch = first_patch + blockIdx.x;
  cells[patch * CELLS + threadIdx.x] = cells[(patch + 1) % PATCHES * CELLS + BORDER + threadIdx.x];
}

__global__ void advance(float *cells) {
  cells[blockIdx.x * 256 + threadIdx.x] = cells[blockIdx.x * 256 + threadIdx.x] * 0.9f + 1;
}

int main(int argc, char **argv) {
  float *cells, probe;
  cudaMalloc(&cells, PATCHES * CELLS * 4);
  cudaMemset(cells, 0, PATCHES * CELLS * 4);
  Clock clock;
  for (int step = 0; step < 200; step++) {
    if (is_fixed(argc, argv)) {
      fill_border<<<PATCHES, BORDER>>>(cells, 0);
    } else {
      for (int patch = 0; patch < PATCHES; patch++) // CULPRIT
        fill_border<<<1, BORDER>>>(cells, patch);   // CULPRIT
    }
    advance<<<PATCHES * CELLS / 256, 256>>>(cells);
    cudaMemcpy(&probe, cells, 4, cudaMemcpyDeviceToHost);
    clock.tick();
  }
  clock.done();
}
