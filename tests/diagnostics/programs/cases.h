// A case is a small program that has one flaw, and its fixed twin. Each call of one is an NVTX range, named
// "ID" or "ID/fixed", so that `warpline report --entry ID` shows its runs.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <string>

struct Case {
  const char *id;
  void (*flawed)();
  void (*fixed)();
};

constexpr int RUNS = 10, THREADS = 256;
constexpr size_t KB = 1 << 10, MB = 1 << 20;

inline void check(cudaError_t error) {
  if (error != cudaSuccess) {
    fprintf(stderr, "CUDA failed: %s.\n", cudaGetErrorString(error));
    exit(1);
  }
}

inline void run_once(const std::string &name, void (*program)()) {
  nvtxRangePushA(name.c_str());
  program();
  check(cudaDeviceSynchronize());
  nvtxRangePop();
  check(cudaGetLastError());
}

// Runs the case that the argument names, or all. Twins take turns, so that drifting clocks affect both alike.
template <size_t N> int run_cases(const Case (&cases)[N], int argc, char **argv) {
  for (const Case &each : cases) {
    if (argc > 1 && strcmp(argv[1], each.id) != 0)
      continue;
    for (int run = 0; run < RUNS; run++) {
      run_once(each.id, each.flawed);
      run_once(std::string(each.id) + "/fixed", each.fixed);
    }
  }
  return 0;
}
