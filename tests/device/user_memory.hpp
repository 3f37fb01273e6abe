#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <span>

#include "cuda/calls.hpp"
#include "device/device.hpp"

namespace octad::test {

using detail::Space;

/// An array that a user has put in pinned memory, or is copying to the first GPU in a stream of their own.
template <class T>
class UserMemory {
 public:
  explicit UserMemory(std::span<const T> items, Space space = Space::device) : size_(items.size()) {
    const std::size_t bytes = items.size_bytes() + 1;
    detail::check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
    detail::check_cuda(cudaMallocHost(&pinned_, bytes), "allocate memory");
    std::ranges::copy(items, static_cast<T*>(pinned_));
    if (space == Space::pinned) return;
    detail::check_cuda(cudaMalloc(&on_device_, bytes), "allocate memory");
    detail::check_cuda(cudaMemcpyAsync(on_device_, pinned_, bytes, cudaMemcpyHostToDevice, stream_), "copy");
  }
  UserMemory(const UserMemory&) = delete;
  UserMemory& operator=(const UserMemory&) = delete;
  ~UserMemory() {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
    if (on_device_ != nullptr) cudaFree(on_device_);
    cudaFreeHost(pinned_);
  }

  [[nodiscard]] const T* data() const { return static_cast<const T*>(on_device_ != nullptr ? on_device_ : pinned_); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }

 private:
  std::size_t size_;
  cudaStream_t stream_ = nullptr;
  void* pinned_ = nullptr;
  void* on_device_ = nullptr;
};

}  // namespace octad::test
