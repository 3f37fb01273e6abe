// CUB's own kernels cannot run on the simulator, so this stands in for them.
#pragma once

#include <cuda_runtime.h>

#include <numeric>

namespace cub {

struct DeviceScan {
  template <class Number>
  static cudaError_t InclusiveSum(void* scratch, std::size_t& bytes, const Number* numbers, Number* sums,
                                  std::size_t count, cudaStream_t stream) {
    constexpr std::size_t needed = 1024;
    if (scratch == nullptr) return bytes = needed, cudaSuccess;
    if (bytes < needed) return cudaErrorInvalidValue;
    return simulator::launch_library(stream, scratch, needed,
                                     [=] { std::partial_sum(numbers, numbers + count, sums); });
  }
};

}  // namespace cub
