// CUB's own kernels cannot run on the simulator, so this stands in for them.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace cub {

struct DeviceRadixSort {
  template <class Key, class Value>
  static cudaError_t SortPairs(void* scratch, std::size_t& bytes, const Key* keys, Key* sorted_keys,
                               const Value* values, Value* sorted_values, std::size_t count, int /*first_bit*/,
                               int /*end_bit*/, cudaStream_t stream) {
    const std::size_t needed = count * (sizeof(Key) + sizeof(Value));
    if (scratch == nullptr) return bytes = needed, cudaSuccess;
    if (bytes < needed) return cudaErrorInvalidValue;
    return simulator::launch_library(stream, scratch, needed, [=] {
      std::vector<std::pair<Key, Value>> pairs;
      for (std::size_t i = 0; i < count; ++i) pairs.emplace_back(keys[i], values[i]);
      std::ranges::stable_sort(pairs, {}, &std::pair<Key, Value>::first);
      for (std::size_t i = 0; i < count; ++i) std::tie(sorted_keys[i], sorted_values[i]) = pairs[i];
    });
  }
};

}  // namespace cub
