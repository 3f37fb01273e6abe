#pragma once

#include <atomic>

namespace octad::detail {

/// Tells whether the process has forked since an object was made. A child has none of the parent's threads, and finds
/// its locks as they were at the fork, so it must neither use the object nor destroy it.
class ForkGuard {
 public:
  ForkGuard();

  [[nodiscard]] bool in_child() const { return forks.load(std::memory_order_relaxed) != forks_at_start_; }
  void require_parent() const {
    if (in_child()) refuse();
  }

 private:
  [[noreturn]] static void refuse();

  static std::atomic<unsigned> forks;  // The child counts the fork, which spares each check a system call.
  unsigned forks_at_start_ = forks.load(std::memory_order_relaxed);
};

}  // namespace octad::detail
