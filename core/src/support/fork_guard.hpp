#pragma once

#include <atomic>

namespace octad::detail {

/// The process that made an object. A forked child has none of its threads, and finds its locks as they were at the
/// fork, so it must neither use the object nor destroy it.
class ForkGuard {
 public:
  ForkGuard();

  /// Whether this is a forked child of it.
  [[nodiscard]] bool in_child() const { return forks.load(std::memory_order_relaxed) != forks_at_start_; }
  void require_parent() const {
    if (in_child()) refuse();
  }

 private:
  [[noreturn]] static void refuse();

  static std::atomic<unsigned> forks;  // Counted by the child, which spares each check a system call.
  unsigned forks_at_start_ = forks.load(std::memory_order_relaxed);
};

}  // namespace octad::detail
