#pragma once

#include <array>
#include <bit>
#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>

#include "memory/page_choice.hpp"
#include "memory/tuning.hpp"

namespace octad::detail {

/// Takes memory from the system in huge pages and reuses it, since a page fault costs more than the work that is done
/// on the page. There is one for each NUMA node. Its pages are not bound to the node, but the node's workers touch them
/// first, which under the system's default policy puts them there.
class SlabAllocator {
 public:
  /// A mapping: one large buffer, or one huge page that is shared out in parts of `min_slab_buffer`.
  struct Slab : boost::intrusive::list_base_hook<> {
    std::byte* data = nullptr;
    std::size_t size = 0;
    std::uint64_t free_parts = 0;  // A bit for each free part, while any part is in use.
    bool stale = false;            // Whether it has been unused since the last trim.
  };

  struct Allocation {
    std::byte* data = nullptr;  // Aligned to a cache line.
    std::size_t size = 0;       // At least what was asked for.
    Slab* slab = nullptr;       // Null for memory from the heap.
  };

  SlabAllocator() = default;
  SlabAllocator(const SlabAllocator&) = delete;
  SlabAllocator& operator=(const SlabAllocator&) = delete;
  ~SlabAllocator();

  /// If it has to take more from the system, it first gives back idle memory so as to hold no more than `limit`.
  Allocation allocate(std::size_t bytes, std::size_t limit);
  void release(const Allocation& allocation) noexcept;
  /// Cuts off as much of the first `bytes` as can be released by itself: perhaps nothing, and never all.
  static Allocation cut_front(Allocation& allocation, std::size_t bytes) noexcept;

  /// `schedule` is called when the allocator comes to hold a surplus, and should have `trim` called a while later.
  void on_surplus(std::function<void()> schedule);
  /// Gives the system the surplus that has lain unused since the last call.
  void trim();
  /// Gives the system what is idle, until it holds no more than `limit`.
  void shed(std::size_t limit = 0);
  /// Keeps no idle memory from now on. A result can hold on to its allocator long after the runtime has gone.
  void close();

  [[nodiscard]] std::size_t idle_bytes() const;

 private:
  using Slabs = boost::intrusive::list<Slab>;
  static constexpr std::size_t size_classes = std::bit_width(tuning::slab_bytes / tuning::min_slab_buffer) - 1;

  Allocation allocate_part(std::size_t size, std::size_t limit, std::unique_lock<std::mutex>& lock);
  Slab& take_slab(std::size_t size, std::size_t limit, std::unique_lock<std::mutex>& lock);
  void take_idle_beyond(std::size_t limit, Slabs& taken);
  void keep_slab(Slab& slab) noexcept;
  void request_trim() noexcept;
  void set_free_parts(Slab& slab, std::uint64_t parts) noexcept;

  mutable std::mutex mutex_;
  std::array<Slabs, size_classes> partly_free_;  // Listed by the largest buffer that they have room for.
  Slabs idle_;                                   // Slabs of one huge page, the most recently used first.
  Slabs idle_large_;                             // Slabs of several huge pages.
  std::size_t idle_bytes_ = 0;
  std::size_t busy_bytes_ = 0;  // The size of the slabs that hold any buffer.
  PageChoice page_choice_;
  std::function<void()> schedule_trim_;
  bool trim_scheduled_ = false;
  bool closed_ = false;
};

}  // namespace octad::detail
