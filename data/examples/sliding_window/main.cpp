// Makes a signal, takes its sliding statistics twice, and checks some windows against the CPU.
#include "../example.h"
#include "sliding_window.h"

#include <cmath>
#include <vector>

#ifdef SINGLE_PRECISION
using Real = float;
constexpr double TOLERANCE = 1e-4;
#else
using Real = double;
constexpr double TOLERANCE = 1e-12;
#endif

static bool is_right(const Real *window, Real average, Real variance) {
  double sum = 0, squares = 0;
  for (int k = 0; k < WIDTH; k++)
    sum += window[k];
  for (int k = 0; k < WIDTH; k++)
    squares += std::pow(window[k] - sum / WIDTH, 2);
  return std::abs(average - sum / WIDTH) < TOLERANCE &&
         std::abs(variance - squares / (WIDTH - 1)) < TOLERANCE;
}

int main() {
  std::vector<Real> signal(SAMPLES), results(2 * WINDOWS);
  for (int i = 0; i < SAMPLES; i++)
    signal[i] = i % 4999 / 4999.0 + i % 37 / 37.0;

  Real *gpu_signal, *gpu_results;
  cudaMalloc(&gpu_signal, SAMPLES * sizeof(Real));
  cudaMalloc(&gpu_results, 2 * WINDOWS * sizeof(Real));
  if (!cuda_succeeded())
    return 1;
  cudaMemcpy(gpu_signal, signal.data(), SAMPLES * sizeof(Real), cudaMemcpyHostToDevice);

  // The first run also pays for loading the kernel.
  for (int run = 0; run < 2; run++) {
    Run marked;
    sliding_window(gpu_signal, gpu_results, gpu_results + WINDOWS);
    cudaDeviceSynchronize();
  }

  cudaMemcpy(results.data(), gpu_results, 2 * WINDOWS * sizeof(Real), cudaMemcpyDeviceToHost);
  if (!cuda_succeeded())
    return 1;
  for (int first = WINDOWS - 1; first >= 0; first -= 1023) {
    if (!is_right(&signal[first], results[first], results[WINDOWS + first])) {
      fprintf(stderr, "The GPU's statistics of window %d differ from the CPU's.\n", first);
      return 1;
    }
  }
  printf("Took the mean and variance of %d windows twice. The result is correct.\n", WINDOWS);
  return 0;
}
