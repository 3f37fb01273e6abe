// Steps that the threads of a warp take together, if they happen to arrive together.
#pragma once

#include <array>
#include <cstring>
#include <octad/detail/device/simt.cuh>

namespace octad::detail::simt {

/// Some threads of this warp, among them this one. All of them must make the same calls.
class Lanes {
 public:
  __device__ explicit Lanes(unsigned mask) : mask_(mask) {}

  [[nodiscard]] __device__ unsigned size() const { return static_cast<unsigned>(__popc(mask_)); }
  [[nodiscard]] __device__ unsigned rank() const {
    return static_cast<unsigned>(__popc(mask_ & ((1U << threadIdx.x % warp_threads) - 1)));
  }
  [[nodiscard]] __device__ Lanes with_same(const void* address) const {
    return Lanes(__match_any_sync(mask_, reinterpret_cast<unsigned long long>(address)));
  }

  /// Replaces `value` by that of the thread of this rank.
  template <class T>
  __device__ void fetch(T& value, unsigned from_rank) const {
    unsigned from_there = mask_;
    for (; from_rank != 0; --from_rank) from_there &= from_there - 1;
    std::array<unsigned, (sizeof(T) + 3) / 4> words{};
    std::memcpy(words.data(), &value, sizeof(T));
    for (unsigned& word : words) word = __shfl_sync(mask_, word, __ffs(static_cast<int>(from_there)) - 1);
    std::memcpy(static_cast<void*>(&value), words.data(), sizeof(T));
  }

  /// Folds all the threads' values into that of the first, in a tree.
  template <class T>
  __device__ void fold(T& value, auto fold_into) const {
    for (unsigned step = 1; step < size(); step *= 2) {
      const bool takes = rank() % (2 * step) == 0 && rank() + step < size();
      T other = value;
      fetch(other, takes ? rank() + step : 0);
      if (takes) fold_into(value, other);
    }
  }

 private:
  unsigned mask_;
};

/// Counts this thread, with one atomic for all that come with it, and returns the count before it.
inline __device__ std::uint32_t count_in(std::uint32_t& counter) {
  const Lanes lanes(__activemask());
  std::uint32_t before =
      lanes.rank() == 0 ? atomic<in_device>(counter).fetch_add(lanes.size(), memory_order_relaxed) : 0;
  lanes.fetch(before, 0);
  return before + lanes.rank();
}

}  // namespace octad::detail::simt
