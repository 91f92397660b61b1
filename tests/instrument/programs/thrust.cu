// Checks its own results. Needs a GPU.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cstdio>

struct Triple {
  __host__ __device__ long operator()(int value) const {
    long sum = 0;
    for (int i = 0; i < 3; i++) sum += value;
    return sum;
  }
};

template <class Vector> static Vector shuffled(int n) {
  Vector values(n);
  for (int i = 0; i < n; i++) values[i] = (i * 7919L) % n;
  return values;
}

static bool sorts_and_sums(int n) {
  thrust::device_vector<int> values = shuffled<thrust::host_vector<int>>(n);
  thrust::sort(values.begin(), values.end(), [] __host__ __device__(int a, int b) { return a > b; });
  thrust::device_vector<long> tripled(n);
  thrust::transform(values.begin(), values.end(), tripled.begin(), Triple());
  thrust::host_vector<int> sorted = values;
  int expected = n;
  for (int value : sorted)
    if (value != --expected) return false;
  return thrust::reduce(tripled.begin(), tripled.end()) == 3L * n * (n - 1) / 2;
}

int main() {
  bool passed = true;
  for (int n = 1 << 10; n <= 1 << 20; n <<= 5) passed &= sorts_and_sums(n);
  std::puts(passed ? "passed" : "FAILED");
  return !passed;
}
