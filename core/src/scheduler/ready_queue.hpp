#pragma once

#include <atomic>
#include <boost/intrusive/set.hpp>
#include <cstdint>
#include <limits>

#include "scheduler/call.hpp"
#include "support/clock.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// A priority, or `no_work`, which is below them all.
using Urgency = std::int64_t;
inline constexpr Urgency no_work = std::numeric_limits<Urgency>::min();

/// Calls that have a ready unit: the most urgent first, and equals in order of arrival. A call is in at most one queue,
/// and its lock is taken before the queue's.
class ReadyQueue {
 public:
  /// Returns false if the queue is closed.
  bool push(Call& call) OCTAD_REQUIRES(call.lock_);
  /// Removes `call` from whichever queue holds it.
  static void withdraw(Call& call) OCTAD_REQUIRES(call.lock_) {
    if (ReadyQueue* const queue = call.queue_.load(std::memory_order_relaxed)) queue->erase(call);
  }
  /// Removes the first call, unless it is less urgent than `least`, and returns it locked.
  Call* pop(Urgency least = no_work);
  void close();

  // These need no lock.
  [[nodiscard]] Urgency urgency() const { return urgency_.load(); }
  [[nodiscard]] bool empty() const { return urgency() == no_work; }
  [[nodiscard]] bool holds_other_than(const Call& call) const {
    return !empty() && sole_.load(std::memory_order_relaxed) != &call;
  }
  /// When the head start of the queue's only call ends.
  [[nodiscard]] Instant shared_from() const { return shared_from_.load(std::memory_order_relaxed); }

 private:
  struct MoreUrgent {
    bool operator()(const Call& a, const Call& b) const { return a.priority() > b.priority(); }
  };

  void erase(Call& call);
  void unlist(Call& call) OCTAD_REQUIRES(lock_);
  void publish(Instant shared_from) OCTAD_REQUIRES(lock_);

  SpinLock lock_;
  bool closed_ OCTAD_GUARDED_BY(lock_) = false;
  boost::intrusive::multiset<Call, boost::intrusive::compare<MoreUrgent>> calls_ OCTAD_GUARDED_BY(lock_);
  std::atomic<Urgency> urgency_ = no_work;
  std::atomic<const Call*> sole_ = nullptr;
  std::atomic<Instant> shared_from_{};
};

}  // namespace octad::detail
