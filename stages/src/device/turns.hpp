#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <utility>

namespace octad::detail {

/// A lock for streams, which have no thread to wait with.
class Turns {
 public:
  explicit Turns(bool taken = false) : taken_(taken) {}

  bool try_to_take() {
    const std::lock_guard lock(mutex_);
    return !std::exchange(taken_, true);
  }

  /// Calls `granted` once the caller has the turn, which may be at once.
  void take(std::function<void()> granted) {
    std::unique_lock lock(mutex_);
    if (std::exchange(taken_, true)) return waiting_.push_back(std::move(granted));
    lock.unlock();
    granted();
  }

  void pass_on() {
    std::unique_lock lock(mutex_);
    taken_ = !waiting_.empty();
    if (!taken_) return;
    const std::function<void()> granted = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    granted();
  }

 private:
  std::mutex mutex_;
  bool taken_;
  std::deque<std::function<void()>> waiting_;
};

}  // namespace octad::detail
