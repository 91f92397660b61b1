// Answers queries from a table that never changes, but is uploaded for each of them.
#include "clock.h"

const int ENTRIES = 1 << 24, ANSWERS = 1 << 16;

__global__ void search(const float *table, float query, float *answers) {
  float best = 1e30f;
  for (int round = 0; round < 12; round++)
    for (int at = blockIdx.x * 256 + threadIdx.x; at < ENTRIES; at += ANSWERS)
      best = fminf(best, fabsf(table[at] - query - round));
  answers[blockIdx.x * 256 + threadIdx.x] = best;
}

int main(int argc, char **argv) {
  float *table, *answers, *table_on_gpu, *answers_on_gpu;
  cudaMallocHost(&table, ENTRIES * 4);
  cudaMallocHost(&answers, ANSWERS * 4);
  cudaMalloc(&table_on_gpu, ENTRIES * 4);
  cudaMalloc(&answers_on_gpu, ANSWERS * 4);
  Clock clock;
  for (int query = 0; query < 150; query++) {
    if (query == 0 || !is_fixed(argc, argv))
      cudaMemcpy(table_on_gpu, table, ENTRIES * 4, cudaMemcpyHostToDevice); // CULPRIT
    search<<<ANSWERS / 256, 256>>>(table_on_gpu, query, answers_on_gpu);
    cudaMemcpy(answers, answers_on_gpu, ANSWERS * 4, cudaMemcpyDeviceToHost);
    clock.tick();
  }
  clock.done();
}
