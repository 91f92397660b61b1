// Fog removal on the GPU, with the histogram in a kernel that uses atomicAdd.
//
// This file was not generated. It is written in the style of a MATLAB code generator: a comment that starts
// with a quoted name and number says which line of fog.m the statements below it carry out.
#include "fog.h"

#include <algorithm>

constexpr int THREADS = 256, BLOCKS = PIXELS / THREADS;
static_assert(PIXELS % THREADS == 0, "the kernels have one thread for each pixel");

// Allocated by the first call, and kept for the next.
struct Buffers {
  uint8_t rgb[3 * PIXELS], restored[3 * PIXELS];
  uint8_t dark[PIXELS], veil[2][PIXELS], gray[PIXELS];
  uint8_t table[LEVELS];
  unsigned count[LEVELS];
};
static Buffers *gpu;

__global__ void dark_channel(const uint8_t *rgb, uint8_t *dark) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  // 'fog:8' dark = min(rgb, [], 3);
  dark[p] = min(rgb[p], min(rgb[PIXELS + p], rgb[2 * PIXELS + p]));
}

__global__ void blur(const uint8_t *veil, uint8_t *blurred) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (int dx = -1; dx <= 1; dx++) {
    for (int dy = -1; dy <= 1; dy++) {
      // 'fog:24' padded = veil([1, 1:end, end], [1, 1:end, end]);
      int column = min(max(p / ROWS + dx, 0), COLUMNS - 1);
      int row = min(max(p % ROWS + dy, 0), ROWS - 1);
      // 'fog:25' veil = round(conv2(padded, weights, 'valid') / 16);
      sum += (2 - abs(dx)) * (2 - abs(dy)) * veil[column * ROWS + row];
    }
  }
  // 'fog:25' veil = round(conv2(padded, weights, 'valid') / 16);
  blurred[p] = (sum + 8) / 16;
}

__global__ void restore(const uint8_t *rgb, const uint8_t *dark, const uint8_t *smooth, uint8_t *restored,
                        uint8_t *gray) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  // 'fog:12' veil = floor(0.9 * min(veil, dark));
  int veil = 9 * min(smooth[p], dark[p]) / 10;
  // 'fog:13' restored = floor(255 * (rgb - veil) ./ (255 - veil));
  int colour[3];
  for (int c = 0; c < 3; c++) {
    colour[c] = 255 * (rgb[c * PIXELS + p] - veil) / (255 - veil);
    restored[c * PIXELS + p] = colour[c];
  }
  // 'fog:14' gray = floor((77 * restored(:, :, 1) + 150 * restored(:, :, 2) + ...
  gray[p] = (77 * colour[0] + 150 * colour[1] + 29 * colour[2]) / 256;
}

// Each block counts in shared memory first, so that few additions contend for the same global bin.
__global__ void count_levels(const uint8_t *gray, unsigned *count) {
  static_assert(THREADS == LEVELS, "each thread looks after one bin");
  __shared__ unsigned partial[LEVELS];
  // 'fog:31' count = zeros(256, 1);
  partial[threadIdx.x] = 0;
  __syncthreads();
  // 'fog:32' for p = 1:numel(gray)
  for (int p = blockIdx.x * blockDim.x + threadIdx.x; p < PIXELS; p += gridDim.x * blockDim.x) {
    // 'fog:33' bin = gray(p) + 1;
    int bin = gray[p];
    // 'fog:34' count(bin) = count(bin) + 1;
    atomicAdd(&partial[bin], 1);
  }
  __syncthreads();
  // 'fog:34' count(bin) = count(bin) + 1;
  atomicAdd(&count[threadIdx.x], partial[threadIdx.x]);
}

__global__ void apply_table(const uint8_t *table, const uint8_t *restored, uint8_t *out) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  // 'fog:18' out = table(restored + 1);
  for (int c = 0; c < 3; c++)
    out[c * PIXELS + p] = table[restored[c * PIXELS + p]];
}

static const uint8_t *smooth_veil(const uint8_t *veil) {
  // 'fog:23' for pass = 1:3
  for (int pass = 0; pass < 3; pass++) {
    // 'fog:25' veil = round(conv2(padded, weights, 'valid') / 16);
    blur<<<BLOCKS, THREADS>>>(veil, gpu->veil[pass % 2]);
    veil = gpu->veil[pass % 2];
  }
  return veil;
}

static void build_histogram(const uint8_t *gpu_gray, unsigned count[LEVELS]) {
  // 'fog:31' count = zeros(256, 1);
  cudaMemset(gpu->count, 0, sizeof gpu->count);
  // 'fog:32' for p = 1:numel(gray)
  count_levels<<<BLOCKS / 10, THREADS>>>(gpu_gray, gpu->count);
  // 'fog:16' count = build_histogram(gray);
  cudaMemcpy(count, gpu->count, sizeof gpu->count, cudaMemcpyDeviceToHost);
}

static void stretch_table(const unsigned count[LEVELS], uint8_t table[LEVELS]) {
  int below = 0, low = 0, high = 0;
  // 'fog:40' below = cumsum(count);
  for (int level = 0; level < LEVELS; level++) {
    below += count[level];
    // 'fog:41' low = sum(100 * below <= below(end));
    low += 100 * below <= PIXELS;
    // 'fog:42' high = max(sum(100 * below < 99 * below(end)), low + 1);
    high += 100 * below < 99 * PIXELS;
  }
  // 'fog:42' high = max(sum(100 * below < 99 * below(end)), low + 1);
  high = std::max(high, low + 1);
  // 'fog:43' table = uint8(floor(255 * ((0:255) - low) / (high - low)));
  for (int level = 0; level < LEVELS; level++)
    table[level] = std::clamp(255 * (level - low) / (high - low), 0, 255);
}

void remove_fog(const uint8_t *img, uint8_t *out) {
  if (gpu == nullptr && cudaMalloc(&gpu, sizeof *gpu) != cudaSuccess)
    return;
  // 'fog:5' rgb = double(img);
  cudaMemcpy(gpu->rgb, img, 3 * PIXELS, cudaMemcpyHostToDevice);
  // 'fog:8' dark = min(rgb, [], 3);
  dark_channel<<<BLOCKS, THREADS>>>(gpu->rgb, gpu->dark);
  // 'fog:9' veil = smooth_veil(dark);
  const uint8_t *veil = smooth_veil(gpu->dark);
  // 'fog:13' restored = floor(255 * (rgb - veil) ./ (255 - veil));
  restore<<<BLOCKS, THREADS>>>(gpu->rgb, gpu->dark, veil, gpu->restored, gpu->gray);
  // 'fog:16' count = build_histogram(gray);
  unsigned count[LEVELS];
  build_histogram(gpu->gray, count);
  // 'fog:17' table = stretch_table(count);
  uint8_t table[LEVELS];
  stretch_table(count, table);
  // 'fog:18' out = table(restored + 1);
  cudaMemcpy(gpu->table, table, LEVELS, cudaMemcpyHostToDevice);
  apply_table<<<BLOCKS, THREADS>>>(gpu->table, gpu->restored, gpu->rgb);
  cudaMemcpy(out, gpu->rgb, 3 * PIXELS, cudaMemcpyDeviceToHost);
}
