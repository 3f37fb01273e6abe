#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "support/clock.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// The locks that all of a job's workers take.
enum class SharedLock : std::uint8_t { input, partition, wave, tickets, collector, slabs, slots };

inline constexpr auto shared_lock_names =
    std::to_array<std::string_view>({"input", "partition", "wave", "tickets", "collector", "slabs", "slots"});

struct LockUse {
  void operator+=(const LockUse& other) { *this = {held + other.held, acquisitions + other.acquisitions}; }

  Duration held{};
  std::uint64_t acquisitions = 0;
};

using LockUses = std::array<LockUse, shared_lock_names.size()>;

/// While it lives, this thread's use of the shared locks is added to `uses`.
class LockMetering {
 public:
  explicit LockMetering(LockUses& uses) : outer_(std::exchange(current, &uses)) {}
  LockMetering(const LockMetering&) = delete;
  LockMetering& operator=(const LockMetering&) = delete;
  ~LockMetering() { current = outer_; }

 private:
  friend class MeteredLock;

  static constinit inline thread_local LockUses* current = nullptr;
  LockUses* outer_;
};

/// A lock that all of a job's workers take, and that so limits how many of them can help. Its holder must not wait,
/// wake a worker or call the user's code. Waiters spin at first, since waking one would take a hundred times as long
/// as the lock is held.
class MeteredLock {
 public:
  explicit MeteredLock(SharedLock name) : name_(name) {}

  void lock() OCTAD_HAND_OVER_HAND {
    lock_.lock();
    if (LockMetering::current != nullptr) taken_ = Clock::now();
  }
  void unlock() OCTAD_HAND_OVER_HAND {
    if (LockUses* const uses = LockMetering::current)
      (*uses)[static_cast<std::size_t>(name_)] += {Clock::now() - taken_, 1};
    lock_.unlock();
  }

 private:
  SpinLock lock_;
  SharedLock name_;
  Instant taken_;
};

}  // namespace octad::detail
