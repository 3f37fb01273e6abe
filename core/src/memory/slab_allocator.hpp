#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "memory/slab_pool.hpp"
#include "memory/tuning.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// Makes buffers from a pool's slabs. There is one for each NUMA node. Every few workers have a cache of slabs that are
/// shared out in parts of `min_slab_buffer`, so they come to the pool only for whole ones.
class SlabAllocator : public SlabPool {
 public:
  struct Allocation {
    std::byte* data = nullptr;  // Aligned to a cache line.
    std::size_t size = 0;       // At least what was asked for.
    Slab* slab = nullptr;       // Null for memory from the heap.
  };

  /// `limit` is as in `take_slab`.
  Allocation allocate(std::size_t bytes, std::size_t limit, unsigned worker = 0);
  void release(const Allocation& allocation) noexcept;
  /// Cuts off as much of the first `bytes` as can be released by itself: perhaps nothing, and never all.
  static Allocation cut_front(Allocation& allocation, std::size_t bytes) noexcept;

 private:
  static constexpr std::size_t size_classes = std::bit_width(tuning::slab_bytes / tuning::min_slab_buffer) - 1;

  struct alignas(cache_line) Cache {
    Allocation take_part(std::size_t size);
    /// Returns whether the whole slab is now free.
    bool put_part(const Allocation& part) noexcept;
    void set_free_parts(Slab& slab, std::uint64_t parts) noexcept OCTAD_REQUIRES(lock);

    SpinLock lock;
    std::array<Slabs, size_classes> partly_free OCTAD_GUARDED_BY(lock);  // By the largest buffer that they can hold.
  };

  Allocation take_part(std::size_t size, std::size_t limit, unsigned cache);

  std::array<Cache, tuning::slab_caches> caches_;
};

}  // namespace octad::detail
