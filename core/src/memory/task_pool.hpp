#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "memory/budget.hpp"
#include "memory/slab_allocator.hpp"
#include "memory/tuning.hpp"
#include "support/arithmetic.hpp"
#include "support/fork_guard.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// Memory for tasks, cut from slabs. A graph keeps a few hundred bytes for each task, and taking those from the heap, a
/// page fault at a time, costs more than scheduling the task does. Freed objects are reused, and the slabs go back once
/// all are free. Any thread may use a pool, but each worker has its own.
class alignas(cache_line) TaskPool {
 public:
  /// A handle may outlive its runtime, so a pool that its owner drops lasts until its last object is freed.
  struct Drop {
    void operator()(TaskPool* pool) const noexcept;
  };
  using Owner = std::unique_ptr<TaskPool, Drop>;

  static Owner make(std::shared_ptr<NodeAllocators> allocators, unsigned node) {
    return Owner(new TaskPool(std::move(allocators), node));
  }
  TaskPool(const TaskPool&) = delete;
  TaskPool& operator=(const TaskPool&) = delete;

  /// The memory is aligned as that of `operator new` is.
  void* allocate(std::size_t bytes);
  void release(void* object, std::size_t bytes) noexcept;

 private:
  struct FreeObject {
    FreeObject* next;
  };

  static constexpr std::size_t step = 16;  // Sizes are rounded up to a multiple of this.

  TaskPool(std::shared_ptr<NodeAllocators> allocators, unsigned node)
      : allocators_(std::move(allocators)), slabs_((*allocators_)[node]) {}
  ~TaskPool() = default;

  void* take(std::size_t size) OCTAD_REQUIRES(lock_);
  void* take_from_new_block(std::size_t size);
  void release_blocks() noexcept OCTAD_REQUIRES(lock_);

  ForkGuard fork_guard_;
  SpinLock lock_;
  bool dropped_ OCTAD_GUARDED_BY(lock_) = false;
  std::size_t live_ OCTAD_GUARDED_BY(lock_) = 0;
  std::span<std::byte> uncut_ OCTAD_GUARDED_BY(lock_);
  std::array<FreeObject*, tuning::max_pooled_task / step + 1> free_ OCTAD_GUARDED_BY(lock_){};
  std::vector<SlabAllocator::Allocation> blocks_ OCTAD_GUARDED_BY(lock_);
  std::shared_ptr<NodeAllocators> allocators_;
  SlabAllocator& slabs_;
};

}  // namespace octad::detail
