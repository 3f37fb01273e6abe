#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <octad/options.hpp>
#include <optional>
#include <span>
#include <vector>

#include "scheduler/bell.hpp"
#include "scheduler/call.hpp"
#include "scheduler/handler_queue.hpp"
#include "scheduler/idle_workers.hpp"
#include "scheduler/loop.hpp"
#include "scheduler/ready_queue.hpp"
#include "scheduler/seat.hpp"
#include "scheduler/worker.hpp"
#include "support/clock.hpp"
#include "support/fork_guard.hpp"
#include "support/spare_errors.hpp"

namespace octad::detail {

/// Decides which call each worker serves: the most urgent one, and those of equal priority in turn.
///
/// No lock is common to all workers. Ready work waits in the seat of the thread that made it ready: calls in its
/// `ReadyQueue`, and forks in its `ForkDeque`. A free worker takes from any seat, while one that waits for a call goes
/// down the tree from that call, and so finds only what it waits for. `IdleWorkers` argues that no work waits beside a
/// sleeping worker, and `Bell` that no waiter misses its news.
///
/// Locks are taken in the order: a seat's `linking`, parent, child, queue. Against that order a lock is only tried.
class Scheduler  // NOLINT(clang-analyzer-optin.performance.Padding): it keeps cache lines apart.
    : public std::enable_shared_from_this<Scheduler> {
 public:
  explicit Scheduler(std::span<const Worker> workers);

  [[nodiscard]] unsigned workers() const { return workers_; }
  [[nodiscard]] unsigned pools() const { return pools_; }
  [[nodiscard]] const ForkGuard& fork_guard() const { return fork_guard_; }
  [[nodiscard]] HandlerQueue& handlers() { return handlers_; }
  [[nodiscard]] const Worker& worker(unsigned id) const { return seats_[id]->worker; }
  /// This thread's seat, or if it has none, the one where it leaves its work.
  Seat& home_seat();
  /// The worker that this thread is, if any.
  [[nodiscard]] const Worker* current_worker() const {
    const Seat* const seat = Sitting::seat_in(this);
    return seat != nullptr ? &seat->worker : nullptr;
  }
  /// Whether work of a higher priority seems to be ready.
  [[nodiscard]] bool outranked(const Call& call) const { return top() > call.priority(); }
  /// Whether the frame that `seat` is in has been stopped. Only the thread in the seat may ask.
  [[nodiscard]] bool stopped(Seat& seat) const {
    return seat.stops_seen != stops_.load(std::memory_order_relaxed) && look_for_stop(seat);
  }

  // The life of a call: scheduler_calls.cpp.

  /// Starts a call once the prerequisites of its dependencies have succeeded, and cancels it if one does not. The
  /// caller keeps those alive until this returns.
  void submit(const std::shared_ptr<Call>& submitted) noexcept;
  /// Makes `call` a child of this thread's frame, but offers none of its units.
  void nest(Call& call);
  void nest(Call& call, Call& parent);
  /// Tells the workers that `call` has a new ready unit.
  void announce(Call& call);
  /// Wakes several workers at once for a call that has about this many units to spare. `announce` wakes only one.
  void recruit(const Call& call, std::size_t units) {
    if (units > 1 && idle_.any_asleep()) wake_for(call, units);
  }
  /// Drops the ready units of `call` and of the calls nested in it. The first error is the one that is kept.
  void stop(Call& call, const std::exception_ptr& error) noexcept;
  void cancel(Call& call) noexcept { stop(call, cancelled()); }
  /// `callback` runs under the call's lock, so it should only pass the news on.
  static void when_done(Call& call, std::function<void()> callback);
  /// Keeps `call` from finishing until `release`: for a unit that ends on an event, such as a read or a kernel.
  static void hold(Call& call);
  void release(Call& call);
  /// Returns the error of a standing call that has been stopped, and lets it run again unless its parent is stopped.
  std::exception_ptr restart(Call& call);
  /// Lets a standing call finish, and cancels what it has not started.
  void dismiss(Call& call) noexcept;
  /// Cancels every call, waits for them, and lets `serve` return.
  void shut_down();

  // Waiting: scheduler_waits.cpp.

  /// Starts `call`, takes part in it until it is done, and rethrows its error.
  void run(Call& call);
  /// Waits until `call` is done or at rest. A thread that is no worker borrows an idle seat, if there is one.
  void take_part(Call& call);
  /// Waits until `call` is done. Only a worker takes part, so the scheduler may be destroyed meanwhile.
  static void wait(Call& call);
  /// Waits until `call` is done, and the thread that retired it has let go of it.
  static void wait_to_destroy(Call& call) {
    wait(call);
    const SpinGuard guard(call.lock_);
  }

  // Forks: fork.cpp.

  /// The seat in which this thread can push a fork, if any. A thief could not tell whether a fork's cap has room, so
  /// work under a cap is a call from the start.
  [[nodiscard]] Seat* seat_for_forks() const {
    Seat* const seat = Sitting::innermost_seat();
    const bool can = seat != nullptr && &seat->scheduler == this && !seat->frame->capped && !seat->forks.full();
    return can && !fork_guard_.in_child() ? seat : nullptr;
  }
  void run_loop(std::size_t count, LoopBody body, const LoopOptions& options, unsigned max_workers);
  /// Tells the workers that `seat` has pushed a fork. While all are busy, it reads two lines that nobody writes.
  void announce_fork(Seat& seat, int priority) {
    Bell::ring(seat.forks.helpers.take());
    raise_top(priority);
    idle_.work_is_ready();
  }

  // The workers: scheduler.cpp and scheduler_visits.cpp.

  /// The body of a worker's thread.
  void serve(unsigned worker);
  bool try_to_join(Call& call, Visit& visit);

 private:
  /// The steps that a thread decides on under a lock, and takes in `finish` once it holds none.
  struct Deferred {
    Call* settled = nullptr;    // These calls have finished, and are to be retired.
    Call* abandoned = nullptr;  // These continuations have been stopped, and are to stop their prerequisites.
    BellSet bells = 0;
    int offers = 0;  // If this is positive, there is work for another worker.
  };

  /// When a visit ends, short of the call's running out of units.
  struct Terms {
    Urgency outranked_above;
    const Call* awaited = nullptr;  // The end of this call ends the visit too.
    unsigned untimed_units = 1;     // The time slice begins after so many.
    bool picks_next = false;        // Whether the worker is free, and so will take one of the calls that it releases.
  };

  /// How a visit ended.
  struct Departure {
    bool cut_short = false;
    bool released_work = false;
  };

  class Search;
  class Wait;

  // scheduler.cpp
  [[nodiscard]] int top() const { return top_.load(std::memory_order_relaxed); }
  void raise_top(int priority) {
    for (int top = top_.load(); top < priority && !top_.compare_exchange_weak(top, priority);) {
    }
  }
  void lower_top(int from, int to);
  [[nodiscard]] Urgency most_urgent_work(Urgency enough) const;
  [[nodiscard]] std::optional<Instant> look_for_work() const;
  [[nodiscard]] auto look() const {
    return [this] { return look_for_work(); };
  }
  [[gnu::cold]] bool look_for_stop(Seat& seat) const;

  // scheduler_visits.cpp
  void wake_for(const Call& call, std::size_t units);
  static bool runnable(const Call& call) OCTAD_REQUIRES(call.lock_);
  static const Cap* held_cap(const Call& call, const Seat& seat);
  void offer(Call& call, Deferred& deferred) OCTAD_REQUIRES(call.lock_);
  void unpark(Cap* innermost, Deferred& deferred);
  bool join(Call& call, Visit& visit, Deferred& deferred) OCTAD_REQUIRES(call.lock_);
  bool join_first(ReadyQueue& queue, Urgency least, Visit& visit);
  Departure work(Visit& visit, const Terms& terms);
  bool leave(Visit& visit, bool picks_next);

  // scheduler_calls.cpp
  static Call* lock_with_parent(Call& call) OCTAD_ACQUIRES(call.lock_);
  static void unlock_with_parent(Call& call, Call* parent) OCTAD_RELEASES(call.lock_);
  enum class Step { descend, skip_children, stop };
  static bool walk(Call& root, bool skip_blocked, FunctionRef<Step(Call&)> visit) OCTAD_REQUIRES(root.lock_);
  Call& current_parent();
  void adopt(Call& parent, Call& call, Deferred& deferred) OCTAD_REQUIRES(call.lock_);
  void mark_stopped(Call& call, const std::exception_ptr& error, Deferred& deferred) OCTAD_REQUIRES(call.lock_);
  void settle(Call& call, Deferred& deferred) OCTAD_REQUIRES(call.lock_);
  void finish(Deferred& deferred) noexcept;
  void signal(Deferred& deferred);
  void retire(Call& call, Deferred& deferred);
  void unlink(Call& call, Call& parent, Deferred& deferred) OCTAD_REQUIRES(call.lock_);
  void unblock(Call& call, Dependency* met, const std::exception_ptr& error, Deferred& deferred);
  void stop_prerequisites(Call& call, Deferred& deferred);

  // scheduler_waits.cpp
  static bool over(const Call& call) OCTAD_REQUIRES(call.lock_);
  static void sleep_until_over(Call& call);

  unsigned workers_;
  unsigned pools_ = 1;
  ForkGuard fork_guard_;
  std::vector<std::unique_ptr<Seat>> seats_;
  std::vector<Seat*> by_pool_;
  std::atomic<bool> closing_ = false;

  // Workers read these between units. They change only with the most urgent priority, or when running work is stopped.
  std::atomic<int> top_ = 0;  // No ready work is more urgent. Those who offer work raise it, and searches lower it.
  std::atomic<std::uint64_t> stops_ = 0;

  IdleWorkers idle_;
  HandlerQueue handlers_;
};

}  // namespace octad::detail
