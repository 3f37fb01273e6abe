#pragma once

#include <boost/dynamic_bitset.hpp>
#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <functional>
#include <mutex>
#include <span>

#include "memory/page_choice.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// Hands out fresh memory, in whole slabs, from large mappings. A change to the process's mappings holds up every
/// thread that needs another, so they are made rarely, and memory is given back by dropping its pages.
class Arenas {
 public:
  struct Arena : boost::intrusive::list_base_hook<> {
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();

    std::span<std::byte> bytes;
    PageSize pages = PageSize::huge;
    boost::dynamic_bitset<> free;  // A bit for each slab.
  };

  struct Extent {
    std::byte* data = nullptr;
    std::size_t size = 0;
    Arena* arena = nullptr;
  };

  /// Where the arenas of a NUMA node lie, and how large they start.
  struct Placement {
    std::size_t workers = 1;
    std::function<void(std::span<std::byte>)> bind{};  ///< If set, it is called for each arena before it is touched.
  };

  /// Must come before the first `take`.
  void place(Placement placement) { placement_ = std::move(placement); }

  /// `size` is a multiple of a slab's. All must be given back before the arenas are destroyed.
  Extent take(std::size_t size, PageSize pages);
  void give_back(const Extent& extent) noexcept;

 private:
  Extent find(std::size_t size, PageSize pages);
  [[nodiscard]] std::size_t usual_size() const;

  Placement placement_;
  std::mutex growing_;
  mutable SpinLock lock_;
  boost::intrusive::list<Arena> with_room_ OCTAD_GUARDED_BY(lock_);
  std::size_t mapped_bytes_ OCTAD_GUARDED_BY(lock_) = 0;
};

[[noreturn]] void throw_out_of_memory(std::size_t bytes);

}  // namespace octad::detail
