// Mean and variance over a sliding window, in one pass with no temporary array.
//
// This file was not generated. It is written in the style of a MATLAB code generator: a comment that starts
// with a quoted name and number says which line of window_loop.m the statements below it carry out.
#include "sliding_window.h"

constexpr int THREADS = 256;

__global__ void window_statistics(const double *signal, int width, double *average, double *variance) {
  // 'window_loop:9' for first = 1:count
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  // 'window_loop:10' middle = 0;
  double middle = 0, squares = 0;
  // 'window_loop:12' for k = 1:width
  for (int k = 1; k <= width; k++) {
    // 'window_loop:13' sample = signal(first + k - 1);
    double sample = signal[first + k - 1];
    // 'window_loop:14' step = sample - middle;
    double step = sample - middle;
    // 'window_loop:15' middle = middle + step / k;
    middle += step / k;
    // 'window_loop:16' squares = squares + step * (sample - middle);
    squares += step * (sample - middle);
  }
  // 'window_loop:18' average(first) = middle;
  average[first] = middle;
  // 'window_loop:19' variance(first) = squares / (width - 1);
  variance[first] = squares / (width - 1);
}

void sliding_window(const double *signal, double *average, double *variance) {
  // 'window_loop:9' for first = 1:count
  window_statistics<<<WINDOWS / THREADS, THREADS>>>(signal, WIDTH, average, variance);
}
