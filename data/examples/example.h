// What the examples' main programs share. It needs nothing of Warpline's, so they run anywhere.
#pragma once

#include <cstdio>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

// Makes a run of its own lifetime, with the NVTX marks that GPU Coder puts around an entry point.
struct Run {
  Run() {
    nvtxMarkA("#entryPointStart#");
  }
  ~Run() {
    nvtxMarkA("#entryPointEnd#");
  }
};

// Says what went wrong, if any CUDA call so far has failed.
inline bool cuda_succeeded() {
  cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess)
    fprintf(stderr, "CUDA failed: %s.\n", cudaGetErrorString(error));
  return error == cudaSuccess;
}
