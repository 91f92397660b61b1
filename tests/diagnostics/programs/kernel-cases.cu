// Flaws in kernels and their launch configurations.
#include "cases.h"

constexpr int ELEMENTS = 64 << 20, WINDOW = 128, FULL_GRID = 2048;

static float *input, *output;

#define EACH_INDEX(i, count)                                                                                 \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (count); i += gridDim.x * blockDim.x)

__global__ void spread_from_copy(const float *signal, int width, float *spread) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  float window[WINDOW], sum = 0, squares = 0;
  for (int k = 0; k < width; k++)
    sum += window[k] = signal[first + k];
  for (int k = 0; k < width; k++)
    squares += (window[k] - sum / WINDOW) * (window[k] - sum / WINDOW);
  spread[first] = squares;
}

__global__ void spread_in_place(const float *signal, int width, float *spread) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0, squares = 0;
  for (int k = 0; k < width; k++)
    sum += signal[first + k];
  for (int k = 0; k < width; k++)
    squares += (signal[first + k] - sum / WINDOW) * (signal[first + k] - sum / WINDOW);
  spread[first] = squares;
}

template <typename Real> __device__ Real settle(Real x, int rounds) {
#pragma unroll 32
  for (int round = 0; round < rounds; round++)
    x = x * Real(0.999) + Real(0.001);
  return x;
}

template <typename Real> __global__ void iterate(float *values, int count, int rounds) {
  EACH_INDEX(i, count) {
    values[i] = settle<Real>(values[i], rounds);
  }
}

__global__ void look_up(float *values, int count, const float *table) {
  EACH_INDEX(i, count) {
    values[i] = table[int(values[i] * 255) & 255];
  }
}

template <int TILE> __global__ void reverse_blocks(const float *from, float *to) {
  __shared__ float tile[TILE];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = from[i];
  __syncthreads();
  to[i] = tile[blockDim.x - 1 - threadIdx.x];
}

__device__ void add_block_to(float *total, float x) {
  __shared__ float partial;
  if (threadIdx.x == 0)
    partial = 0;
  __syncthreads();
  for (int lanes = 16; lanes > 0; lanes /= 2)
    x += __shfl_down_sync(~0u, x, lanes);
  if (threadIdx.x % 32 == 0)
    atomicAdd(&partial, x);
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(total, partial);
}

__global__ void sum_stored(const float4 *values, float *total) {
  float sum = 0;
  EACH_INDEX(i, ELEMENTS / 4) {
    float4 four = values[i];
    sum += four.x + four.y + four.z + four.w;
  }
  add_block_to(total, sum);
}

__global__ void sum_byte_by_byte(const unsigned char *bytes, float *total) {
  unsigned sum = 0;
#pragma unroll 1
  EACH_INDEX(i, ELEMENTS * 4) {
    sum += bytes[i];
  }
  add_block_to(total, sum);
}

__global__ void sum_sixteen_at_once(const uint4 *bytes, float *total) {
  unsigned sum = 0;
  EACH_INDEX(i, ELEMENTS / 4) {
    uint4 words = bytes[i];
    sum += __vsadu4(words.x, 0) + __vsadu4(words.y, 0) + __vsadu4(words.z, 0) + __vsadu4(words.w, 0);
  }
  add_block_to(total, sum);
}

__global__ void sum_recomputed(float *total) {
  float sum = 0;
  EACH_INDEX(i, ELEMENTS / 4) {
    sum += 0.5f * (i & 255);
  }
  add_block_to(total, sum);
}

int main(int argc, char **argv) {
  check(cudaMalloc(&input, ELEMENTS * sizeof(float)));
  check(cudaMalloc(&output, ELEMENTS / 4 * sizeof(float)));
  cudaMemset(input, 0, ELEMENTS * sizeof(float));
  cudaMemset(output, 0, ELEMENTS / 4 * sizeof(float));

  const Case cases[] = {
      {"local-memory", [] { spread_from_copy<<<4096, THREADS>>>(input, WINDOW, output); },
       [] { spread_in_place<<<4096, THREADS>>>(input, WINDOW, output); }},
      {"small-grid", [] { iterate<float><<<16, THREADS>>>(output, 1 << 20, 512); },
       [] { iterate<float><<<4096, THREADS>>>(output, 1 << 20, 512); }},
      {"block-size", [] { iterate<float><<<65536, 16>>>(output, 1 << 20, 8192); },
       [] { iterate<float><<<8192, 128>>>(output, 1 << 20, 8192); }},
      {"low-occupancy", [] { reverse_blocks<12288><<<65536, 128>>>(input, output); },
       [] { reverse_blocks<128><<<65536, 128>>>(input, output); }},
      {"fp64-bound", [] { iterate<double><<<16384, THREADS>>>(output, 4 << 20, 2048); },
       [] { iterate<float><<<16384, THREADS>>>(output, 4 << 20, 2048); }},
      {"memory-bound", [] { sum_stored<<<FULL_GRID, THREADS>>>((float4 *)input, output); },
       [] { sum_recomputed<<<FULL_GRID, THREADS>>>(output); }},
      {"compute-bound", [] { iterate<float><<<32768, THREADS>>>(output, 8 << 20, 1024); },
       [] { look_up<<<FULL_GRID, THREADS>>>(output, 8 << 20, input); }},
      {"latency-bound", [] { sum_byte_by_byte<<<FULL_GRID, THREADS>>>((unsigned char *)input, output); },
       [] { sum_sixteen_at_once<<<FULL_GRID, THREADS>>>((uint4 *)input, output); }},
  };
  return run_cases(cases, argc, argv);
}
