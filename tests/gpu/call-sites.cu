// An ordinary program, which the test builds with -g and records with --call-sites.
#include <thread>

template <typename T> __global__ void fill(T *values, T value) {
  values[threadIdx.x] = value;
}

__global__ void twice(float *values) {
  values[threadIdx.x] *= 2;
}

static void step(float *values) {
  fill<<<1, 32>>>(values, 1.0F);
  twice<<<1, 32>>>(values);
  cudaDeviceSynchronize();
}

int main() {
  float *values, result = 0;
  cudaMalloc(&values, 32 * sizeof(float));
  for (int i = 0; i < 1000; i++)
    step(values);
  std::thread([=] {
    if (cudaMemset(values + 1, 0, sizeof(float)) != cudaSuccess)
      throw 1;
  }).join();
  try {
    cudaMemcpy(&result, values, sizeof result, cudaMemcpyDeviceToHost);
    throw result;
  } catch (float caught) {
    return caught == 2 ? 0 : 1;
  }
}
