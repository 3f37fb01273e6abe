// Thin wrappers for the few features of CUDA that the kernels use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/atomic>
#include <octad/detail/device/program.hpp>

namespace octad::detail::simt {

using cuda::memory_order_acq_rel;
using cuda::memory_order_acquire;
using cuda::memory_order_relaxed;
using cuda::memory_order_release;

inline constexpr cuda::thread_scope in_block = cuda::thread_scope_block;
inline constexpr cuda::thread_scope in_device = cuda::thread_scope_device;

template <cuda::thread_scope scope, class Word>
__device__ cuda::atomic_ref<Word, scope> atomic(Word& word) {
  return cuda::atomic_ref<Word, scope>(word);
}

/// Waits longer at each call, so that thousands of threads after one word do not starve the one that could succeed.
class SpinBackoff {
 public:
  __device__ void operator()() {
    constexpr unsigned longest = 16384;
    __nanosleep(nanoseconds_);
    if (nanoseconds_ < longest) nanoseconds_ *= 2;
  }

 private:
  unsigned nanoseconds_ = 8;
};

extern __shared__ __align__(64) std::byte shared_bytes[];  // NOLINT(modernize-avoid-c-arrays)

/// The block's shared memory, uninitialised.
template <class T>
__device__ T& shared() {
  return *reinterpret_cast<T*>(shared_bytes);
}

inline __device__ void wait_for_block() { __syncthreads(); }
inline __device__ std::uint32_t thread_in_block() { return threadIdx.x; }
inline __device__ std::uint32_t block_in_grid() { return blockIdx.x; }
inline __device__ std::uint32_t thread_in_grid() { return blockIdx.x * block_threads + threadIdx.x; }
inline __device__ std::uint32_t grid_threads() { return gridDim.x * block_threads; }

/// Calls `visit` for this thread's share of the indices from `first` to `last`, in a grid-stride loop.
__device__ void for_each_index(std::uint32_t first, std::uint32_t last, auto visit) {
  for (std::uint32_t index = first + thread_in_grid(); index < last; index += grid_threads()) visit(index);
}

}  // namespace octad::detail::simt
