#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "memory/slab_allocator.hpp"

namespace octad::detail {

using NodeAllocators = std::vector<SlabAllocator>;  // One for each NUMA node.

class Budget;

/// Where a worker gets buffers: its call's budget, on its own node.
struct Memory {
  Budget* budget = nullptr;
  unsigned node = 0;
  unsigned worker = 0;
};

/// Counts the memory of one call. Every intermediate buffer is charged to one, which must outlive it.
class Budget {
 public:
  /// Nothing is refused at the `limit`, but the allocators give idle memory back rather than grow past it.
  explicit Budget(std::shared_ptr<NodeAllocators> allocators, std::size_t limit = SIZE_MAX)
      : allocators_(std::move(allocators)), limit_(limit) {}

  [[nodiscard]] std::size_t used() const { return used_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::size_t peak() const { return peak_.load(std::memory_order_relaxed); }

  /// If the call came near its limit, this gives idle memory back to the system, since whatever reads the call's result
  /// needs some too.
  void shed_if_tight();

 private:
  friend class Buffer;

  [[nodiscard]] bool tight() const { return peak() > limit_ / 2; }
  void trim_heap_if_tight();
  SlabAllocator::Allocation allocate(unsigned node, unsigned worker, std::size_t bytes);
  void release(unsigned node, const SlabAllocator::Allocation& allocation) noexcept;

  std::shared_ptr<NodeAllocators> allocators_;
  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::size_t> peak_ = 0;
  std::atomic<std::size_t> on_heap_ = 0;
  std::atomic<std::size_t> freed_on_heap_ = 0;  // Since the call became tight, or the heap was last trimmed.
};

/// Uninitialised bytes from a slab allocator, aligned to a cache line.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Memory memory, std::size_t bytes);
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer();

  [[nodiscard]] std::byte* data() const { return allocation_.data; }
  [[nodiscard]] std::size_t size() const { return allocation_.size; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data(), size()}; }

  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(allocation_.data);
  }

  /// Grows to at least `bytes`, keeping the first `kept` of them.
  void reserve(Memory memory, std::size_t bytes, std::size_t kept = 0);

  /// Releases as much as it can of the bytes before `first_kept`. The buffer then starts after those.
  void release_before(const std::byte* first_kept) noexcept;

  /// Returns room for `count` elements. What the buffer held may be lost.
  template <class T>
  std::span<T> scratch(Memory memory, std::size_t count) {
    reserve(memory, count * sizeof(T));
    return {as<T>(), count};
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(allocation_, other.allocation_);
  }

  Memory memory_;
  SlabAllocator::Allocation allocation_;
};

}  // namespace octad::detail
