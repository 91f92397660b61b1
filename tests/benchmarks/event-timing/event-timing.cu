// Times kernels that spin for a known time with a pair of CUDA events. Record it to see what Warpline says of
// the same kernels: warpline record -- event-timing
#include <algorithm>
#include <cstdio>
#include <vector>

// The GPU's clock in nanoseconds ticks too coarsely for the shortest of these, so they count cycles.
template <int Microseconds> __global__ void spin(int cycles_per_us) {
  for (long long start = clock64(); clock64() - start < Microseconds * cycles_per_us;)
    continue;
}

template <int Microseconds> static void measure(int cycles_per_us) {
  cudaEvent_t before, after;
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  std::vector<float> times(1001);
  for (float &ms : times) {
    cudaEventRecord(before);
    spin<Microseconds><<<1, 1>>>(cycles_per_us);
    cudaEventRecord(after);
    cudaEventSynchronize(after);
    cudaEventElapsedTime(&ms, before, after);
  }
  std::sort(times.begin(), times.end());
  std::printf("spin<%d>: %.2f us between CUDA events\n", Microseconds, times[times.size() / 2] * 1000);
}

int main() {
  int kilohertz = 0;
  if (cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0) != cudaSuccess) {
    std::puts("Skipped: there is no GPU.");
    return 77;
  }
  measure<100>(kilohertz / 1000);
  measure<10>(kilohertz / 1000);
  measure<1>(kilohertz / 1000);
}
