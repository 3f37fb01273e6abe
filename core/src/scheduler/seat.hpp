#pragma once

#include <cstdint>
#include <limits>
#include <utility>

#include "scheduler/call.hpp"
#include "scheduler/fork_deque.hpp"
#include "scheduler/frame.hpp"
#include "scheduler/ready_queue.hpp"
#include "scheduler/worker.hpp"
#include "support/arithmetic.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// The parent of calls that start outside any other. Each seat has one, so that no lock is common to all such calls.
class RootCall final : public Call {
 public:
  explicit RootCall(Scheduler& scheduler)
      : Call(Detached{}, scheduler, std::numeric_limits<int>::min(), Kind::standing) {}

  bool run_unit(const Worker& /*worker*/) override { return false; }
  [[nodiscard]] std::size_t ready_units() const override { return 0; }
};

/// A worker's state. The back end gives each seat a thread, and a guest may sit in while that one is idle.
struct alignas(cache_line) Seat {  // NOLINT(clang-analyzer-optin.performance.Padding): it keeps cache lines apart.
  Seat(Scheduler& owner, const Worker& identity) : scheduler(owner), worker(identity), root(owner) {}

  Scheduler& scheduler;
  const Worker worker;
  unsigned place = 0;                         ///< Its index when the seats are sorted by pool.
  std::pair<unsigned, unsigned> pool_places;  ///< The first place of its pool, and how many that has.

  // Only the thread in the seat uses these.
  alignas(cache_line) Frame* frame = &outermost;
  std::uint64_t stops_seen = 0;  ///< The scheduler's count of stops, when `frame` was last known not to be stopped.
  Frame outermost{.call = &root, .priority = std::numeric_limits<int>::min()};

  // Any thread may use these.
  ForkDeque forks;
  alignas(cache_line) SpinLock linking;  ///< Held while the seat's lazy frames are robbed, or given calls.
  alignas(cache_line) ReadyQueue ready;
  alignas(cache_line) RootCall root;
};

/// Says that this thread is in a seat. A unit may call another runtime, so a thread can be in one seat of each.
class Sitting {
 public:
  explicit Sitting(Seat& seat) : seat_(seat) { innermost = this; }
  Sitting(const Sitting&) = delete;
  Sitting& operator=(const Sitting&) = delete;
  ~Sitting() { innermost = outer_; }

  /// The seat whose unit this thread is running, if any.
  static Seat* innermost_seat() { return innermost != nullptr ? &innermost->seat_ : nullptr; }

  /// This thread's seat in `scheduler`, which is only compared, and so need not exist any more.
  static Seat* seat_in(const Scheduler* scheduler) {
    for (const Sitting* sitting = innermost; sitting != nullptr; sitting = sitting->outer_) {
      if (&sitting->seat_.scheduler == scheduler) return &sitting->seat_;
    }
    return nullptr;
  }

 private:
  static inline constinit thread_local const Sitting* innermost = nullptr;

  Seat& seat_;
  const Sitting* outer_ = innermost;
};

}  // namespace octad::detail
