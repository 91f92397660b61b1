// A well-formed program: large cuBLAS calls on data that stays on the GPU, queued without waiting.
#include "cases.h"

#include <cublas_v2.h>

constexpr int N = 8192, STEPS = 4;
constexpr size_t ELEMENTS = size_t(N) * N;

static cublasHandle_t cublas;
static float *a, *b, *c;

__global__ void fill(float *values) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  values[i] = i % 251 / 251.0f;
}

static void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    fprintf(stderr, "cuBLAS failed: %s.\n", cublasGetStatusString(status));
    exit(1);
  }
}

static void multiply() {
  const float one = 1, zero = 0;
  const double one_double = 1, zero_double = 0;
  for (int step = 0; step < STEPS; step++) {
    check(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a, N, b, N, &zero, c, N));
    check(cublasGemmEx(cublas, CUBLAS_OP_T, CUBLAS_OP_N, N, N, N, &one, a, CUDA_R_32F, N, b, CUDA_R_32F, N,
                       &zero, c, CUDA_R_32F, N, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_GEMM_DEFAULT));
    check(cublasGemmEx(cublas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a, CUDA_R_16BF, N, b, CUDA_R_16BF, N,
                       &zero, c, CUDA_R_16BF, N, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    check(cublasDgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, N / 2, N / 2, N / 2, &one_double, (double *)a, N / 2,
                      (double *)b, N / 2, &zero_double, (double *)c, N / 2));
    check(cublasSaxpy(cublas, ELEMENTS, &one, a, 1, c, 1));
    check(cublasSgemv(cublas, CUBLAS_OP_N, N, N, &one, a, N, b, 1, &zero, c, 1));
  }
}

int main() {
  check(cudaMalloc(&a, ELEMENTS * sizeof(float)));
  check(cudaMalloc(&b, ELEMENTS * sizeof(float)));
  check(cudaMalloc(&c, ELEMENTS * sizeof(float)));
  check(cublasCreate(&cublas));
  fill<<<ELEMENTS / THREADS, THREADS>>>(a);
  fill<<<ELEMENTS / THREADS, THREADS>>>(b);
  for (int run = 0; run < RUNS; run++)
    run_once("multiply", multiply);
  return 0;
}
