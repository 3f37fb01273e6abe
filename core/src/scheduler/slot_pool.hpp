#pragma once

#include <mutex>
#include <vector>

#include "support/metered_lock.hpp"

namespace octad::detail {

/// Numbers the sets of scratch memory of a call that only `width` workers serve at once. They pass their slots on, so
/// that no more sets are made than that. If the call may use all the workers, a worker's slot is its own number.
class SlotPool {
 public:
  /// Holds a slot for the length of a scope.
  class Slot {
   public:
    Slot(SlotPool& pool, unsigned worker) : pool_(pool), number_(worker) {
      if (!pool_.is_narrow_) return;
      const std::lock_guard lock(pool_.lock_);
      number_ = pool_.free_.back();
      pool_.free_.pop_back();
    }
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot() {
      if (!pool_.is_narrow_) return;
      const std::lock_guard lock(pool_.lock_);
      pool_.free_.push_back(number_);
    }

    [[nodiscard]] unsigned number() const { return number_; }

   private:
    SlotPool& pool_;
    unsigned number_;
  };

  SlotPool(unsigned width, unsigned workers) : is_narrow_(width < workers) {
    for (unsigned slot = workers; is_narrow_ && slot != 0; --slot) free_.push_back(slot - 1);
  }

 private:
  bool is_narrow_;
  MeteredLock lock_{SharedLock::slots};
  std::vector<unsigned> free_;
};

}  // namespace octad::detail
