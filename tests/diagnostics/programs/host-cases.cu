// Flaws in how the CPU drives the GPU.
#include "cases.h"

#include <unistd.h>

constexpr size_t BUFFER = 32 * MB;
constexpr int ELEMENTS = 1 << 20, BLOCKS = ELEMENTS / THREADS;

static float *gpu, *gpu_other, *pinned, *pinned_other, *pageable;
static cudaStream_t streams[4];
static volatile float result;

// Takes about 35 ns a round on an H100, for ELEMENTS threads.
__global__ void iterate(float *values, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = values[i];
  for (int round = 0; round < rounds; round++)
    x = x * 0.999f + 0.001f;
  values[i] = x;
}

__global__ void add_up(const float *values, float *sum) {
  float x = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int lanes = 16; lanes > 0; lanes /= 2)
    x += __shfl_down_sync(~0u, x, lanes);
  if (threadIdx.x % 32 == 0)
    atomicAdd(sum, x);
}

static void compute(int rounds) {
  iterate<<<BLOCKS, THREADS>>>(gpu, rounds);
}

static void set_up() {
  check(cudaMalloc(&gpu, BUFFER));
  check(cudaMalloc(&gpu_other, BUFFER));
  check(cudaMallocHost(&pinned, BUFFER));
  check(cudaMallocHost(&pinned_other, BUFFER));
  pageable = static_cast<float *>(malloc(BUFFER));
  memset(pageable, 0x3c, BUFFER);
  memset(pinned, 0x3c, BUFFER);
  cudaMemset(gpu, 0, BUFFER);
  for (cudaStream_t &stream : streams)
    cudaStreamCreate(&stream);
}

static void start_and_compute() {
  if (gpu == nullptr)
    set_up();
  compute(10000);
}

static void sum_on_cpu() {
  compute(2000);
  cudaMemcpy(pinned, gpu, ELEMENTS * sizeof(float), cudaMemcpyDeviceToHost);
  float sum = 0;
  for (int i = 0; i < ELEMENTS; i++)
    sum += pinned[i];
  result = sum;
}

static void sum_on_gpu() {
  compute(2000);
  cudaMemsetAsync(gpu_other, 0, sizeof(float));
  add_up<<<BLOCKS, THREADS>>>(gpu, gpu_other);
  cudaMemcpy(pinned, gpu_other, sizeof(float), cudaMemcpyDeviceToHost);
  result = *pinned;
}

static void filter_after_copying(size_t bytes) {
  compute(2000);
  cudaMemcpy(pinned, gpu, bytes, cudaMemcpyDeviceToHost);
  float level = 0;
  for (int i = 0; i < 100000; i++)
    level = 0.5f * level + pinned[i % 1024];
  result = level;
}

static void copy_everything_to_filter() {
  filter_after_copying(BUFFER);
}

static void copy_what_is_filtered() {
  filter_after_copying(1024 * sizeof(float));
}

static void upload_in_each_step() {
  for (int step = 0; step < 40; step++) {
    cudaMemcpy(gpu_other, pinned, 512 * KB, cudaMemcpyHostToDevice);
    compute(500);
  }
}

static void upload_before_the_steps() {
  cudaMemcpy(gpu_other, pinned, 512 * KB, cudaMemcpyHostToDevice);
  for (int step = 0; step < 40; step++)
    compute(500);
}

static void launch_each_round() {
  for (int round = 0; round < 200; round++)
    iterate<<<256, THREADS>>>(gpu, 1);
}

static void launch_all_rounds() {
  iterate<<<256, THREADS>>>(gpu, 200);
}

static void upload_and_compute() {
  cudaMemcpy(gpu, pinned, BUFFER / 2, cudaMemcpyHostToDevice);
  compute(10000);
}

static void compute_and_download() {
  compute(10000);
  cudaMemcpy(pinned, gpu, BUFFER / 2, cudaMemcpyDeviceToHost);
}

static void compute_in_place() {
  compute(10000);
}

static void compute_on_cpu() {
  for (int i = 0; i < ELEMENTS; i++)
    pageable[i] = pageable[i] * 0.999f + 0.001f;
}

static void compute_on_gpu() {
  compute(1);
}

static void upload_pageable() {
  cudaMemcpy(gpu, pageable, BUFFER / 2, cudaMemcpyHostToDevice);
  compute(10000);
}

static void upload_row_by_row() {
  for (int row = 0; row < 128; row++)
    cudaMemcpyAsync(gpu + row * 1024, pinned + row * 1024, 4 * KB, cudaMemcpyHostToDevice);
  compute(2000);
}

static void upload_all_rows() {
  cudaMemcpyAsync(gpu, pinned, 128 * 4 * KB, cudaMemcpyHostToDevice);
  compute(2000);
}

static void process_chunks(int n_streams) {
  constexpr size_t CHUNK = ELEMENTS * sizeof(float);
  for (size_t chunk = 0; chunk < BUFFER / CHUNK; chunk++) {
    cudaStream_t stream = streams[chunk % n_streams];
    size_t first = chunk * ELEMENTS;
    cudaMemcpyAsync(gpu + first, pinned + first, CHUNK, cudaMemcpyHostToDevice, stream);
    iterate<<<BLOCKS, THREADS, 0, stream>>>(gpu + first, 3000);
    cudaMemcpyAsync(pinned_other + first, gpu + first, CHUNK, cudaMemcpyDeviceToHost, stream);
  }
}

static void process_on_one_stream() {
  process_chunks(1);
}

static void process_on_four_streams() {
  process_chunks(4);
}

static void wait_after_each_step() {
  for (int step = 0; step < 50; step++) {
    compute(500);
    cudaDeviceSynchronize();
  }
}

static void queue_all_steps() {
  for (int step = 0; step < 50; step++)
    compute(500);
}

static void allocate_in_each_step() {
  for (int step = 0; step < 12; step++) {
    float *scratch;
    cudaMalloc(&scratch, ELEMENTS * sizeof(float));
    iterate<<<BLOCKS, THREADS>>>(scratch, 2000);
    cudaFree(scratch);
  }
}

static void reuse_one_buffer() {
  for (int step = 0; step < 12; step++)
    iterate<<<BLOCKS, THREADS>>>(gpu_other, 2000);
}

static void wait_for_disk() {
  nvtxRangePushA("write log");
  usleep(1000);
  nvtxRangePop();
}

static void log_then_compute() {
  wait_for_disk();
  compute(60000);
}

static void log_while_computing() {
  compute(60000);
  wait_for_disk();
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "cold-run") != 0)
    set_up();
  const Case cases[] = {
      // The flaw is in its first run, and the twin is the same code warmed up.
      {"cold-run", start_and_compute, start_and_compute},
      {"long-cpu-loop", sum_on_cpu, sum_on_gpu},
      {"copy-feeds-cpu-loop", copy_everything_to_filter, copy_what_is_filtered},
      {"copy-in-loop", upload_in_each_step, upload_before_the_steps},
      {"launch-overhead-in-loop", launch_each_round, launch_all_rounds},
      {"input-copied-every-run", upload_and_compute, compute_in_place},
      {"output-copied-every-run", compute_and_download, compute_in_place},
      {"no-gpu-work", compute_on_cpu, compute_on_gpu},
      {"pageable-copy", upload_pageable, upload_and_compute},
      {"small-copies", upload_row_by_row, upload_all_rows},
      {"no-overlap", process_on_one_stream, process_on_four_streams},
      {"blocking-sync", wait_after_each_step, queue_all_steps},
      {"allocation-in-loop", allocate_in_each_step, reuse_one_buffer},
      {"gpu-gap", log_then_compute, log_while_computing},
  };
  return run_cases(cases, argc, argv);
}
