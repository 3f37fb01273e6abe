#include "budget.hpp"

#include <cstring>

namespace octad::detail {

Buffer::Buffer(Memory memory, std::size_t bytes)
    : memory_(memory), allocation_((*memory.budget->pools_)[memory.node].allocate(bytes)) {
  Budget& budget = *memory.budget;
  const std::size_t used = budget.used_.fetch_add(size(), std::memory_order_relaxed) + size();
  std::size_t peak = budget.peak();
  while (peak < used && !budget.peak_.compare_exchange_weak(peak, used, std::memory_order_relaxed)) {
  }
}

Buffer::~Buffer() {
  if (memory_.budget == nullptr) return;
  memory_.budget->used_.fetch_sub(size(), std::memory_order_relaxed);
  (*memory_.budget->pools_)[memory_.node].release(allocation_);
}

void Buffer::reserve(Memory memory, std::size_t bytes, std::size_t kept) {
  if (bytes <= size()) return;
  Buffer larger(memory, bytes);
  if (kept != 0) std::memcpy(larger.data(), data(), kept);
  swap(larger);
}

}  // namespace octad::detail
