#pragma once

#include <cuda_runtime.h>

#include <chrono>
#include <stdexcept>

namespace bench {

inline void require_success(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// The host's time for `work` and for everything that it enqueues.
template <class Work>
double cuda_seconds(Work work) {
  require_success(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  work();
  require_success(cudaDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace bench
