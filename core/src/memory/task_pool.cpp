#include "memory/task_pool.hpp"

#include <algorithm>
#include <new>

#include "support/sanitizer.hpp"

namespace octad::detail {

void TaskPool::Drop::operator()(TaskPool* pool) const noexcept {
  bool unused = false;
  {
    const SpinGuard guard(pool->lock_);
    pool->dropped_ = true;
    unused = pool->live_ == 0;
    if (unused) pool->release_blocks();
  }
  if (unused) delete pool;
}

void* TaskPool::allocate(std::size_t bytes) {
  if (bytes > tuning::max_pooled_task) return ::operator new(bytes);
  const std::size_t size = round_up(bytes, step);
  {
    const SpinGuard guard(lock_);
    if (void* const object = take(size)) return object;
  }
  return take_from_new_block(size);
}

void* TaskPool::take(std::size_t size) {
  FreeObject*& free = free_[size / step];
  void* object = free;
  if (free == nullptr) {
    if (uncut_.size() < size) return nullptr;
    object = std::exchange(uncut_, uncut_.subspan(size)).data();
  }
  ASAN_UNPOISON_MEMORY_REGION(object, size);
  if (free != nullptr) free = free->next;
  ++live_;
  return object;
}

void* TaskPool::take_from_new_block(std::size_t size) {
  std::size_t block_bytes = tuning::first_task_block;
  {
    const SpinGuard guard(lock_);
    if (!blocks_.empty()) block_bytes = std::min(2 * blocks_.back().size, tuning::max_task_block);
  }
  const SlabAllocator::Allocation block = slabs_.allocate(block_bytes, SIZE_MAX);
  try {
    const SpinGuard guard(lock_);
    blocks_.push_back(block);
    uncut_ = {block.data, block.size};
    return take(size);
  } catch (...) {
    slabs_.release(block);
    throw;
  }
}

void TaskPool::release(void* object, std::size_t bytes) noexcept {
  if (bytes > tuning::max_pooled_task) return ::operator delete(object);
  if (fork_guard_.in_child()) return;  // Another thread may have held the lock at the fork.
  const std::size_t size = round_up(bytes, step);
  bool last = false;
  {
    const SpinGuard guard(lock_);
    free_[size / step] = ::new (object) FreeObject{free_[size / step]};
    ASAN_POISON_MEMORY_REGION(object, size);
    if (--live_ != 0) return;
    last = dropped_;
    if (blocks_.size() == 1 && !last) return;
    release_blocks();  // Under the lock, since the owner may drop the pool as soon as that is free.
  }
  if (last) delete this;
}

void TaskPool::release_blocks() noexcept {
  for (const SlabAllocator::Allocation& block : blocks_) {
    ASAN_UNPOISON_MEMORY_REGION(block.data, block.size);
    slabs_.release(block);
  }
  blocks_.clear();
  uncut_ = {};
  free_ = {};
}

}  // namespace octad::detail
