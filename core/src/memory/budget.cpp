#include "memory/budget.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstring>

#include "memory/tuning.hpp"

namespace octad::detail {

SlabAllocator::Allocation Budget::allocate(unsigned node, unsigned worker, std::size_t bytes) {
  trim_heap_if_tight();
  // The slabs get what the heap leaves of the limit. With many workers, most buffers are small enough for the heap.
  const std::size_t least_heap = limit_ / tuning::heap_fraction;
  const std::size_t heap = on_heap_.load(std::memory_order_relaxed) + freed_on_heap_.load(std::memory_order_relaxed);
  const std::size_t slab_limit = (limit_ - std::clamp(heap, least_heap, limit_)) / allocators_->size();
  const SlabAllocator::Allocation allocation = (*allocators_)[node].allocate(bytes, slab_limit, worker);
  if (allocation.slab == nullptr) {
    on_heap_.fetch_add(allocation.size, std::memory_order_relaxed);
    if (heap > least_heap && tight()) (*allocators_)[node].shed(slab_limit);
  }
  raise_to(peak_, used_.fetch_add(allocation.size, std::memory_order_relaxed) + allocation.size);
  return allocation;
}

void Budget::release(unsigned node, const SlabAllocator::Allocation& allocation) noexcept {
  used_.fetch_sub(allocation.size, std::memory_order_relaxed);
  if (allocation.slab == nullptr) {
    on_heap_.fetch_sub(allocation.size, std::memory_order_relaxed);
    if (tight()) freed_on_heap_.fetch_add(allocation.size, std::memory_order_relaxed);
  }
  (*allocators_)[node].release(allocation);
}

// The C library keeps what each thread frees for that thread's arena, where no slab can use it.
void Budget::trim_heap_if_tight() {
  const std::size_t worthwhile = std::max(limit_ / tuning::heap_fraction, tuning::min_heap_trim);
  if (freed_on_heap_.load(std::memory_order_relaxed) > worthwhile && freed_on_heap_.exchange(0) > worthwhile)
    malloc_trim(0);
}

void Budget::shed_if_tight() {
  if (!tight()) return;
  for (SlabAllocator& allocator : *allocators_) allocator.shed();
}

Buffer::Buffer(Memory memory, std::size_t bytes)
    : memory_(memory), allocation_(memory.budget->allocate(memory.node, memory.worker, bytes)) {}

Buffer::~Buffer() {
  if (memory_.budget != nullptr) memory_.budget->release(memory_.node, allocation_);
}

void Buffer::release_before(const std::byte* first_kept) noexcept {
  const SlabAllocator::Allocation front =
      SlabAllocator::cut_front(allocation_, static_cast<std::size_t>(first_kept - data()));
  if (front.size != 0) memory_.budget->release(memory_.node, front);
}

void Buffer::reserve(Memory memory, std::size_t bytes, std::size_t kept) {
  if (bytes <= size()) return;
  Buffer larger(memory, bytes);
  if (kept != 0) std::memcpy(larger.data(), data(), kept);
  swap(larger);
}

}  // namespace octad::detail
