// Filters a long signal in pieces. Each piece's upload, kernel and download follow each other on one stream.
#include "clock.h"

const int PIECES = 8, SAMPLES = 1 << 22;

__global__ void shape(float *piece) {
  float value = piece[blockIdx.x * 256 + threadIdx.x];
  for (int i = 0; i < 2000; i++)
    value = value * 0.999f + 0.001f;
  piece[blockIdx.x * 256 + threadIdx.x] = value;
}

int main(int argc, char **argv) {
  float *signal, *on_gpu;
  cudaMallocHost(&signal, PIECES * SAMPLES * 4);
  cudaMalloc(&on_gpu, PIECES * SAMPLES * 4);
  cudaStream_t streams[PIECES];
  for (cudaStream_t &stream : streams)
    cudaStreamCreate(&stream);
  Clock clock;
  for (int take = 0; take < 80; take++) {
    for (int piece = 0; piece < PIECES; piece++) { // CULPRIT
      cudaStream_t stream = streams[is_fixed(argc, argv) ? piece : 0];
      float *here = signal + piece * SAMPLES, *there = on_gpu + piece * SAMPLES;
      cudaMemcpyAsync(there, here, SAMPLES * 4, cudaMemcpyHostToDevice, stream); // CULPRIT
      shape<<<SAMPLES / 256, 256, 0, stream>>>(there);
      cudaMemcpyAsync(here, there, SAMPLES * 4, cudaMemcpyDeviceToHost, stream); // CULPRIT
    }
    cudaDeviceSynchronize();
    clock.tick();
  }
  clock.done();
}
