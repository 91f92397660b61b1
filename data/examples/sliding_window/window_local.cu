// Mean and variance over a sliding window, with two temporary arrays in each thread.
//
// This file was not generated. It is written in the style of a MATLAB code generator: a comment that starts
// with a quoted name and number says which line of window_local.m the statements below it carry out.
#include "sliding_window.h"

constexpr int THREADS = 256;

__global__ void window_statistics(const double *signal, int width, double *average, double *variance) {
  // 'window_local:9' for first = 1:count
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  // 'window_local:10' window = signal(first:first + width - 1);
  double window[WIDTH];
  for (int k = 0; k < width; k++)
    window[k] = signal[first + k];
  // 'window_local:11' average(first) = sum(window) / width;
  double sum = 0;
  for (int k = 0; k < width; k++)
    sum += window[k];
  average[first] = sum / width;
  // 'window_local:12' deviation = window - average(first);
  double deviation[WIDTH];
  for (int k = 0; k < width; k++)
    deviation[k] = window[k] - average[first];
  // 'window_local:13' variance(first) = sum(deviation .^ 2) / (width - 1);
  double squares = 0;
  for (int k = 0; k < width; k++)
    squares += deviation[k] * deviation[k];
  variance[first] = squares / (width - 1);
}

void sliding_window(const double *signal, double *average, double *variance) {
  // 'window_local:9' for first = 1:count
  window_statistics<<<WINDOWS / THREADS, THREADS>>>(signal, WIDTH, average, variance);
}
