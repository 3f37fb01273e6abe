#include "scheduler/priority_queue.hpp"

#include <bit>
#include <memory>
#include <new>

namespace octad::detail {

void PriorityQueue::push(const WorkUnit& unit, unsigned pool) { pools_[pool % pools_.size()].push(unit); }

std::optional<WorkUnit> PriorityQueue::pop(unsigned pool, Level least) {
  const unsigned wanted_levels = (2U << static_cast<unsigned>(least)) - 1;
  for (std::size_t distance = 0; distance < pools_.size(); ++distance) {
    if (auto unit = pools_[(pool + distance) % pools_.size()].pop(wanted_levels)) return unit;
  }
  return std::nullopt;
}

std::size_t PriorityQueue::size() const {
  std::size_t size = 0;
  for (const PoolQueue& pool : pools_) size += pool.size();
  return size;
}

PriorityQueue::PoolQueue::~PoolQueue() {
  for (auto& fifo : fifos_) std::default_delete<Fifo>{}(fifo.load());
}

PriorityQueue::PoolQueue::Fifo& PriorityQueue::PoolQueue::fifo(std::size_t level) {
  Fifo* existing = fifos_[level].load();
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<Fifo>(0);
  return fifos_[level].compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

void PriorityQueue::PoolQueue::push(const WorkUnit& unit) {
  const auto level = static_cast<std::size_t>(unit.level);
  Fifo& queue = fifo(level);
  ++size_;  // The size is raised first, so that it never counts too few.
  try {
    if (!queue.push(unit)) throw std::bad_alloc();
  } catch (...) {
    --size_;
    throw;
  }
  mask_ |= 1U << level;
}

std::optional<WorkUnit> PriorityQueue::PoolQueue::pop(unsigned wanted_levels) {
  while (const unsigned candidates = mask_.load() & wanted_levels) {
    const auto level = static_cast<std::size_t>(std::countr_zero(candidates));
    Fifo& queue = *fifos_[level].load();
    if (WorkUnit unit; queue.pop(unit)) {
      --size_;
      return unit;
    }
    // Clear the bit, then look again: a push in between must not be hidden.
    mask_ &= ~(1U << level);
    if (!queue.empty()) mask_ |= 1U << level;
  }
  return std::nullopt;
}

}  // namespace octad::detail
