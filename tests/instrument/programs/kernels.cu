// Runs with or without a GPU.
#include <cstdio>

__device__ float on_device(float x, int n) {
  for (int i = 0; i < n; i++) x *= x;
  return x;
}

__host__ __device__ float on_both(float x, int n) {
#pragma unroll 2
  for (int i = 0; i < n; i++) x += x;
  return x;
}

template <class Step> __global__ void kernel(float *values, int n, Step step) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) values[i] = step(on_device(on_both(values[i], n), n));
}

static void launch(float *values) {
  for (int pass = 0; pass < 3; pass++)
    kernel<<<1, 32>>>(values, 32, [=] __device__(float x) { for (int i = 0; i < pass; i++) x++; return x; });
}

int main() {
  float *values = nullptr;
  cudaMalloc(&values, 32 * sizeof *values);
  launch(values);
  std::printf("%g %s:%d\n", on_both(1, 5), __FILE__, __LINE__);
}
