#pragma once

constexpr int WIDTH = 256, WINDOWS = 1 << 20, SAMPLES = WINDOWS + WIDTH - 1;

// All three arrays are in GPU memory. Each version defines one of these.
void sliding_window(const double *signal, double *average, double *variance);
void sliding_window(const float *signal, float *average, float *variance);
