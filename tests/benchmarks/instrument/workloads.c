/* Runs the workload that its argument names, and prints the processor time that took. */
#include "workloads.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define SIDE 256

static float image[SIDE * SIDE], blurred[SIDE * SIDE];
static volatile int short_length = 16, side = SIDE, depth = 36;

static int clamp(int value, int limit) {
  return value < 0 ? 0 : value >= limit ? limit - 1 : value;
}

static float pixel(const float *pixels, int n, int y, int x) {
  return pixels[clamp(y, n) * n + clamp(x, n)];
}

static void blur(const float *from, float *to, int n) {
  for (int y = 0; y < n; y++) {
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          sum += pixel(from, n, y + dy, x + dx);
      to[y * n + x] = sum / 9;
    }
  }
}

static double nested_loops(void) {
  for (int pass = 0; pass < 50; pass++) {
    blur(image, blurred, side);
    blur(blurred, image, side);
  }
  return image[1];
}

static double tiny_calls(void) {
  unsigned state = 0;
  for (int row = 0, length = short_length; row < 2000000; row++)
    for (int i = 0; i < length; i++)
      state = mix_elsewhere(state, i);
  return state;
}

static float dot(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

static double short_loops(void) {
  double sum = 0;
  for (int i = 0, length = short_length; i < 6000000; i++)
    sum += dot(image + i % SIDE, image, length);
  return sum;
}

static double hidden_loops(void) {
  double sum = 0;
  for (int i = 0, length = short_length; i < 6000000; i++)
    sum += dot_elsewhere(image + i % SIDE, image, length);
  return sum;
}

static long fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static double recursion(void) {
  return (double)fibonacci(depth);
}

static double processor_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    double (*run)(void);
  } workloads[] = {{"nested-loops", nested_loops},
                   {"tiny-calls", tiny_calls},
                   {"short-loops", short_loops},
                   {"recursion", recursion},
                   {"hidden-loops", hidden_loops}};
  for (int i = 0; i < SIDE * SIDE; i++)
    image[i] = (float)(i % 251);
  for (size_t i = 0; argc == 2 && i < sizeof workloads / sizeof *workloads; i++) {
    if (strcmp(argv[1], workloads[i].name) == 0) {
      double start = processor_seconds(), result = workloads[i].run();
      printf("%f %g\n", processor_seconds() - start, result);
      return 0;
    }
  }
  return 2;
}
