// Inputs that lie in a GPU's memory.
#pragma once

#include <cstddef>
#include <memory>
#include <octad/inputs.hpp>
#include <type_traits>
#include <utility>

struct CUstream_st;  // NOLINT(readability-identifier-naming): a cudaStream_t points at one.

namespace octad::detail {

/// Records an event after the work in `stream`. Throws unless `memory` is a GPU's.
std::shared_ptr<const DeviceEvent> mark_users_stream(const void* memory, CUstream_st* stream);

template <class T>
struct DeviceRange {
  T* data;
  std::size_t size;
  CUstream_st* stream;
};
template <class T>
DeviceRange(T*, std::size_t, CUstream_st*) -> DeviceRange<T>;

template <class T>
Input<ElementAccess<T>> input_on_device(const T* data, std::size_t size, CUstream_st* stream,
                                        std::shared_ptr<const void> owner = {}) {
  MemorySpec spec{.element_size = sizeof(T), .owner = std::move(owner)};
  if (size != 0) spec.on_device = mark_users_stream(data, stream);
  return {feed_of(std::move(spec), data, size)};
}

template <class T>
auto to_input(DeviceRange<T> range) {
  return input_on_device<std::remove_const_t<T>>(range.data, range.size, range.stream);
}

}  // namespace octad::detail
