#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>

#include "scheduler/bell.hpp"
#include "scheduler/ready_queue.hpp"
#include "scheduler/tuning.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {

class LazyFrame;

/// A worker's open forks. The owner pushes and pops at the new end, and thieves take from the old end.
///
/// One word of each slot, `next`, decides who gets what. It is the first index that nobody has claimed, or 0 if there
/// is none: the owner has taken index 0 before it pushes. The owner claims a unit with a compare-and-swap, and a thief
/// takes all the rest with an exchange. So each index is claimed once, and an owner whose swap fails knows that it has
/// been robbed, and keeps the fork alive. A thief reads `frame` only after it has won. It may win a later fork than the
/// one that it looked at, which is as good. tests/model/steal.pml checks this for every interleaving.
///
/// A thief holds the seat's `linking` lock from before it takes until it has shared its loot. A group keeps its slot
/// for as long as it has no call, changes it only under that lock, and sets `next` to 1 while it has functions.
class alignas(cache_line) ForkDeque {
 public:
  /// The indices of `frame` from `first` on.
  struct Loot {
    LazyFrame* frame = nullptr;
    std::size_t first = 0;
  };

  // The owner's side.

  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool full() const { return size() == tuning::max_forks; }

  /// This is sequentially consistent, so that the owner then sees whoever has gone to sleep without seeing the fork.
  void push(LazyFrame& frame, std::size_t next, int priority) {
    const std::size_t index = size();
    Slot& slot = slots_[index];
    slot.frame = &frame;
    std::atomic_ref(slot.priority).store(priority, std::memory_order_relaxed);
    std::atomic_ref(slot.next).store(next, std::memory_order_release);
    size_.store(index + 1);
  }
  /// Moves the newest fork's `next` from `first` to `next`. Returns false if a thief has been there.
  bool claim(std::size_t first, std::size_t next) {
    return std::atomic_ref(slots_[size() - 1].next).compare_exchange_strong(first, next, std::memory_order_acq_rel);
  }
  /// The forks that go must have nothing left to claim.
  void shrink_to(std::size_t size) { size_.store(size, std::memory_order_release); }
  void pop() { shrink_to(size() - 1); }

  // A group's side.

  [[nodiscard]] LazyFrame* newest() const { return slots_[size() - 1].frame; }
  void reopen(std::size_t index) { std::atomic_ref(slots_[index].next).store(1); }
  void close(std::size_t index) { std::atomic_ref(slots_[index].next).store(0, std::memory_order_relaxed); }
  void vacate(std::size_t index) {
    close(index);
    slots_[index].frame = nullptr;
  }

  // The thieves' side.

  /// The priority of the most urgent fork from slot `from` on, or of any that is at least as urgent as `enough`.
  [[nodiscard]] Urgency urgency(Urgency enough, std::size_t from = 0) const {
    Urgency most = no_work;
    for (std::size_t index = from, size = size_.load(); index < size && (most == no_work || most < enough); ++index)
      most = std::max(most, urgency_of(slots_[index]));
    return most;
  }

  /// Takes the oldest fork from slot `from` on that is at least as urgent as `least`.
  Loot steal(std::size_t from, Urgency least) {
    for (std::size_t index = from, size = size_.load(); index < size; ++index) {
      Slot& slot = slots_[index];
      if (const Urgency urgency = urgency_of(slot); urgency == no_work || urgency < least) continue;
      if (const std::size_t first = std::atomic_ref(slot.next).exchange(0); first != 0) return {slot.frame, first};
    }
    return {};
  }

  /// They hear of the next push.
  Watchers helpers;

 private:
  // The members are not `std::atomic`, which would be zeroed: few of the slots' pages are ever touched.
  struct Slot {
    std::size_t next;
    LazyFrame* frame;
    int priority;
  };

  static Urgency urgency_of(Slot& slot) {
    if (std::atomic_ref(slot.next).load() == 0) return no_work;
    return std::atomic_ref(slot.priority).load(std::memory_order_relaxed);
  }

  std::atomic<std::size_t> size_ = 0;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  std::unique_ptr<Slot[]> slots_ = std::make_unique_for_overwrite<Slot[]>(tuning::max_forks);
};

}  // namespace octad::detail
