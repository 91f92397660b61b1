// Mean and variance over a sliding window, in one pass and in single precision.
//
// This file was not generated. It is written in the style of a MATLAB code generator: a comment that starts
// with a quoted name and number says which line of window_single.m the statements below it carry out.
#include "sliding_window.h"

constexpr int THREADS = 256;

__global__ void window_statistics(const float *signal, int width, float *average, float *variance) {
  // 'window_single:9' for first = 1:count
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  // 'window_single:10' middle = single(0);
  float middle = 0, squares = 0;
  // 'window_single:12' for k = 1:width
  for (int k = 1; k <= width; k++) {
    // 'window_single:13' sample = signal(first + k - 1);
    float sample = signal[first + k - 1];
    // 'window_single:14' step = sample - middle;
    float step = sample - middle;
    // 'window_single:15' middle = middle + step / k;
    middle += step / k;
    // 'window_single:16' squares = squares + step * (sample - middle);
    squares += step * (sample - middle);
  }
  // 'window_single:18' average(first) = middle;
  average[first] = middle;
  // 'window_single:19' variance(first) = squares / (width - 1);
  variance[first] = squares / (width - 1);
}

void sliding_window(const float *signal, float *average, float *variance) {
  // 'window_single:9' for first = 1:count
  window_statistics<<<WINDOWS / THREADS, THREADS>>>(signal, WIDTH, average, variance);
}
