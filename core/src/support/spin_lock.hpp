#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "support/annotations.hpp"

namespace octad::detail {

/// Tells the processor that this thread is spinning.
inline void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Waits for another thread to take a short step. That thread may need this CPU, and a yield does not reach it if its
/// real-time priority is lower, so the wait goes from spinning through yielding to sleeping.
class SpinWait {
 public:
  void operator()() {
    if (++turns_ < spins) return relax();
    if (turns_ < spins + yields) return std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }

 private:
  static constexpr unsigned spins = 128;
  static constexpr unsigned yields = 64;

  unsigned turns_ = 0;
};

/// A lock of one byte, for a few instructions' work. A thread that has taken and released it may destroy it.
class OCTAD_LOCKING(capability("lock")) SpinLock {
 public:
  bool try_lock() OCTAD_LOCKING(try_acquire_capability(true)) {
    return !locked_.exchange(true, std::memory_order_acquire);
  }
  void lock() OCTAD_ACQUIRES() {
    if (locked_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      contend();
  }
  void unlock() OCTAD_RELEASES() { locked_.store(false, std::memory_order_release); }
  /// Tells the analysis that a function which it cannot follow has taken the lock.
  void assume_held() const OCTAD_LOCKING(assert_capability(this)) {}

 private:
  [[gnu::noinline]] void contend() {
    SpinWait wait;
    while (locked_.load(std::memory_order_relaxed) || locked_.exchange(true, std::memory_order_acquire)) wait();
  }

  std::atomic<bool> locked_ = false;
};

/// `std::lock_guard`, with the annotations that libstdc++'s lacks.
class OCTAD_LOCKING(scoped_lockable) SpinGuard {
 public:
  explicit SpinGuard(SpinLock& lock) OCTAD_ACQUIRES(lock) : lock_(lock) { lock_.lock(); }
  SpinGuard(const SpinGuard&) = delete;
  SpinGuard& operator=(const SpinGuard&) = delete;
  /// If the lock is taken, it first stays away for so many turns, which lets the holder keep the data in its cache.
  SpinGuard(SpinLock& lock, unsigned back_off) OCTAD_ACQUIRES(lock) OCTAD_HAND_OVER_HAND : lock_(lock) {
    if (lock_.try_lock()) return;
    for (unsigned turn = 0; turn < back_off; ++turn) relax();
    lock_.lock();
  }
  ~SpinGuard() OCTAD_RELEASES() { lock_.unlock(); }

 private:
  SpinLock& lock_;
};

}  // namespace octad::detail
