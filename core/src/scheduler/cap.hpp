#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "scheduler/bell.hpp"
#include "scheduler/ready_queue.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// A `max_workers` limit. The calls nested in a call share its cap, and may have a lower one of their own inside it.
class Cap {
 public:
  Cap(unsigned limit, std::shared_ptr<Cap> outer)
      : limit_(limit), outer_(std::move(outer)), lock_(outer_ ? outer_->lock_ : own_lock_) {}

  [[nodiscard]] unsigned limit() const { return limit_; }
  [[nodiscard]] Cap* outer() const { return outer_.get(); }
  [[nodiscard]] bool full() const { return workers_.load() >= limit_; }

  /// The first full one of this cap and those around it, short of `held`.
  [[nodiscard]] Cap* first_full(const Cap* held = nullptr) {
    for (Cap* cap = this; cap != held; cap = cap->outer()) {
      if (cap->full()) return cap;
    }
    return nullptr;
  }

  /// Counts a worker in this cap and those around it, short of `held`, if all have room.
  bool enter(const Cap* held) {
    if (held == this) return true;
    const SpinGuard guard(lock_);
    if (first_full(held) != nullptr) return false;
    for (Cap* cap = this; cap != held; cap = cap->outer()) ++cap->workers_;
    return true;
  }

  /// Undoes `enter`. Returns the bells of the helpers that may have been kept out.
  BellSet leave(const Cap* held) {
    BellSet bells = 0;
    for (Cap* cap = this; cap != held; cap = cap->outer()) {
      --cap->workers_;
      bells |= cap->helpers.take();
    }
    return bells;
  }

  /// Ready calls wait here while the cap is full, where idle workers do not see them.
  ReadyQueue parked;
  Watchers helpers;

 private:
  unsigned limit_;
  std::shared_ptr<Cap> outer_;
  std::atomic<unsigned> workers_ = 0;
  SpinLock own_lock_;
  SpinLock& lock_;  // That of the outermost cap, so that a worker enters all of them or none.
};

}  // namespace octad::detail
