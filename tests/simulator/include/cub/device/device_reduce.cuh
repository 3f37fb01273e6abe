// CUB's own kernels cannot run on the simulator, so this stands in for them.
#pragma once

#include <cuda_runtime.h>

namespace cub {

struct DeviceReduce {
  template <class Key, class Value, class Count>
  static cudaError_t ReduceByKey(void* scratch, std::size_t& bytes, const Key* keys, Key* distinct, const Value* values,
                                 Value* totals, Count* groups, auto combine, std::size_t count, cudaStream_t stream) {
    if (scratch == nullptr) return bytes = 1, cudaSuccess;
    return simulator::launch_library(stream, scratch, bytes, [=] {
      *groups = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const bool begins = i == 0 || keys[i] != keys[i - 1];
        if (begins) distinct[(*groups)++] = keys[i];
        totals[*groups - 1] = begins ? values[i] : combine(totals[*groups - 1], values[i]);
      }
    });
  }
};

}  // namespace cub
