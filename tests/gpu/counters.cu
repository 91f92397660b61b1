// Kernels with known bottlenecks, each launched twice. All change their data in place, so a launch that is
// replayed or lost shows in the printed checksum. Usage: counters [graph | threads | reset | long | small]
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

constexpr int block = 256;
constexpr int count = 1 << 20;

static void check(cudaError_t result) {
  if (result != cudaSuccess) {
    std::printf("failed: %s\n", cudaGetErrorString(result));
    std::exit(1);
  }
}

template <typename Real> __global__ void polynomial(Real *values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Real sum = values[i];
  for (int term = 0; term < 8192; term++)
    sum = sum * Real(0.999) + Real(0.5); // the hot line
  values[i] += sum;
}

__global__ void increment(float4 *values) {
  float4 &value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = {value.x + 1, value.y + 1, value.z + 1, value.w + 1};
}

__global__ void spill(float *values, int stride) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float scratch[128];
  for (int k = 0; k < 128; k++)
    scratch[k * stride % 128] = values[i] + k;
  values[i] += scratch[i * stride % 128];
}

__global__ void count_up(float *values, float step) {
  values[threadIdx.x] += step;
}

__global__ void graph_only(float *values) {
  values[threadIdx.x] += 100;
}

static void run_graph(float *values) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int node = 0; node < 3; node++)
    count_up<<<1, 32, 0, stream>>>(values, 3);
  graph_only<<<1, 32, 0, stream>>>(values);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  for (int replay = 0; replay < 3; replay++) {
    check(cudaGraphLaunch(executable, stream));
    count_up<<<1, 32, 0, stream>>>(values, 7);
    check(cudaGraphLaunch(executable, stream));
  }
  check(cudaStreamSynchronize(stream));
}

static void run_threads(float *values) {
  std::vector<std::thread> threads;
  for (int index = 0; index < 3; index++)
    threads.emplace_back([=] {
      for (int launch = 0; launch < 200; launch++)
        count_up<<<1, 32 * (index + 1), 0, cudaStreamPerThread>>>(values + 1024 * index, 1);
      check(cudaStreamSynchronize(cudaStreamPerThread));
    });
  for (std::thread &thread : threads)
    thread.join();
}

template <typename Real> static double sum_of_first(const Real *values) {
  std::vector<Real> copy(4096);
  check(cudaMemcpy(copy.data(), values, copy.size() * sizeof(Real), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (Real value : copy)
    sum += value;
  return sum;
}

int main(int argc, char **argv) {
  std::string mode = argc > 1 ? argv[1] : "";
  int large_count = mode == "small" ? count : 1 << 26;
  float *singles;
  double *doubles;
  check(cudaMalloc(&singles, large_count * sizeof *singles));
  check(cudaMalloc(&doubles, count * sizeof *doubles));
  check(cudaMemset(singles, 0, large_count * sizeof *singles));
  check(cudaMemset(doubles, 0, count * sizeof *doubles));
  if (mode == "graph") {
    run_graph(singles);
  } else if (mode == "threads") {
    run_threads(singles);
  } else {
    for (int round = 0; round < (mode == "long" ? 300 : 2); round++) {
      polynomial<<<count / block, block>>>(doubles);
      polynomial<<<count / block, block>>>(singles);
      increment<<<large_count / 4 / block, block>>>(reinterpret_cast<float4 *>(singles));
      spill<<<count / block, block>>>(singles, 3);
      count_up<<<1, 32>>>(singles, 1);
    }
  }
  std::printf("%.17g %.17g\n", sum_of_first(singles), sum_of_first(doubles));
  if (mode == "reset")
    check(cudaDeviceReset());
}
