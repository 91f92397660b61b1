// Blurs a volume, with a buffer that is allocated and freed in each call.
#include "clock.h"

const int VOXELS = 1 << 26;

__global__ void smooth(const float *from, float *to, int stride) {
  int at = blockIdx.x * 256 + threadIdx.x;
  to[at] = (from[at] + from[(at + stride) % VOXELS]) / 2;
}

static void blur(float *volume, float *kept) {
  float *buffer = kept;
  if (kept == nullptr)
    cudaMalloc(&buffer, VOXELS * 4); // CULPRIT
  smooth<<<VOXELS / 256, 256>>>(volume, buffer, 1);
  smooth<<<VOXELS / 256, 256>>>(buffer, volume, 512);
  if (kept == nullptr)
    cudaFree(buffer); // CULPRIT
}

int main(int argc, char **argv) {
  float *volume, *kept = nullptr, corner;
  cudaMalloc(&volume, VOXELS * 4);
  cudaMemset(volume, 0, VOXELS * 4);
  if (is_fixed(argc, argv))
    cudaMalloc(&kept, VOXELS * 4);
  Clock clock;
  for (int frame = 0; frame < 150; frame++) {
    for (int pass = 0; pass < 3; pass++)
      blur(volume, kept);
    cudaMemcpy(&corner, volume, 4, cudaMemcpyDeviceToHost);
    clock.tick();
  }
  clock.done();
}
