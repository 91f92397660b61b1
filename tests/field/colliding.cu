// Moves particles on the GPU, and sorts them by their cell on the CPU.
#include "clock.h"

#include <cub/cub.cuh>

const int PARTICLES = 1 << 17;

__global__ void drift(const unsigned *sorted, unsigned *cells) {
  unsigned at = blockIdx.x * 256 + threadIdx.x, cell = sorted[at] + at;
  for (int i = 0; i < 40000; i++)
    cell = (cell ^ cell >> 7) * 2654435761u;
  cells[at] = cell;
}

static void sort_on_cpu(const unsigned *cells, unsigned *sorted, std::vector<unsigned> &copy) {
  cudaMemcpy(copy.data(), cells, PARTICLES * 4, cudaMemcpyDeviceToHost);
  std::sort(copy.begin(), copy.end()); // CULPRIT
  cudaMemcpy(sorted, copy.data(), PARTICLES * 4, cudaMemcpyHostToDevice);
}

int main(int argc, char **argv) {
  unsigned *cells, *sorted, *scratch;
  size_t bytes = 1 << 24;
  for (unsigned **array : {&cells, &sorted, &scratch}) {
    cudaMalloc(array, bytes);
    cudaMemset(*array, 0, bytes);
  }
  std::vector<unsigned> copy(PARTICLES);
  Clock clock;
  for (int step = 0; step < 80; step++) {
    drift<<<PARTICLES / 256, 256>>>(sorted, cells);
    if (is_fixed(argc, argv))
      cub::DeviceRadixSort::SortKeys(scratch, bytes, cells, sorted, PARTICLES);
    else
      sort_on_cpu(cells, sorted, copy);
    cudaDeviceSynchronize();
    clock.tick();
  }
  clock.done();
}
