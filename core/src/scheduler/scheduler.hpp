#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "scheduler/call.hpp"
#include "scheduler/worker.hpp"
#include "support/clock.hpp"
#include "support/fork_guard.hpp"
#include "support/spare_errors.hpp"

namespace octad::detail {

/// Decides which call each worker serves: the most urgent one, and those of equal priority in turn.
///
/// One lock guards the calls. It is taken to start, join, leave, hold, stop and finish a call, and to announce a unit
/// while workers sleep. Between joining and leaving, a worker takes unit after unit without it, for as long as no rival
/// call is waiting.
///
/// A worker is a seat rather than a thread. The back end gives each seat a thread, which `serve`s it, and a thread that
/// waits for its own call may sit in while that one is idle.
class Scheduler {  // NOLINT(clang-analyzer-optin.performance.Padding): it keeps cache lines apart.
 public:
  explicit Scheduler(std::span<const Worker> workers);

  [[nodiscard]] unsigned workers() const { return static_cast<unsigned>(seats_.size()); }
  [[nodiscard]] unsigned pools() const { return pools_; }
  [[nodiscard]] const ForkGuard& fork_guard() const { return fork_guard_; }
  /// The call whose unit this thread is running, if any.
  [[nodiscard]] Call* current_call() const;
  /// The worker that this thread is, if any.
  [[nodiscard]] const Worker* current_worker() const;

  /// Whether a call of a higher priority has units ready.
  [[nodiscard]] bool outranked(const Call& call) const {
    return top_priority_.load(std::memory_order_relaxed) > call.priority();
  }

  // The life of a call: scheduler_calls.cpp.

  /// Starts `call`, takes part in it until it is done, and rethrows its error.
  void run(Call& call);
  /// Starts `call` once all of `after` have succeeded, and cancels it if one does not.
  void submit(const std::shared_ptr<Call>& call, std::span<const std::shared_ptr<Call>> after = {});
  void wait(Call& call);
  /// Drops the ready units of `call` and of the calls nested in it. The first error is the one that is kept.
  void stop(Call& call, const std::exception_ptr& error) noexcept;
  void cancel(Call& call) noexcept { stop(call, cancelled()); }
  /// `callback` runs under the lock, so it should only pass the news on.
  void when_done(Call& call, std::function<void()> callback);
  /// Keeps `call` from finishing until `release`: for a unit that ends on an event, such as a read or a kernel.
  void hold(Call& call);
  void release(Call& call);
  /// Cancels every call, waits for them, and lets `serve` return.
  void shut_down();

  // The workers: scheduler.cpp.

  /// Tells the workers that `call` has a new ready unit.
  void announce(Call& call);
  /// The body of a worker's thread.
  void serve(unsigned worker);

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Seat {
    Worker worker;
    bool taken = false;
    bool asleep = false;  // Whether the seat's own thread is asleep.
    std::condition_variable wake;
  };

  struct Waiter : boost::intrusive::list_base_hook<> {
    const Call* awaited = nullptr;  // If this is null, the end of any call wakes the waiter.
    bool helps = false;             // Whether the waiter has a seat, and so wakes for new work too.
    std::condition_variable wake;
  };

  /// A thread's stay in a seat. Nested calls stack them.
  class Frame;
  friend bool unit_stopped();

  struct MoreUrgent {
    bool operator()(const Call& a, const Call& b) const { return a.priority() > b.priority(); }
  };

  Lock acquire();
  static void relock(Lock& lock);

  void admit(Call& call);
  void mark_stopped(Call& call, const std::exception_ptr& error);
  void settle(Call& call);
  void retire_settled(Lock& lock);
  static void conclude(Call& call, Lock& lock);
  void retire(Call& call, Lock& lock);
  void unlink(Call& call);
  boost::intrusive::list<Call>& children_of(Call* parent) { return parent != nullptr ? parent->children_ : roots_; }

  void offer(Call& call);
  void list(Call& call);
  void delist(Call& call);
  void publish_ready_calls();
  void signal_new_work();
  void wake_workers(std::size_t count);

  static bool holds(const Cap& cap);
  static bool has_room(const Call& call);
  bool still_ready(Call& call);
  Call* most_urgent(const WaitScope* scope);
  void work_on(Call& call, Frame& frame, Lock& lock);
  void run_units(Call& call, const Worker& worker, std::uint64_t epoch);
  bool has_rival(const Call& call, std::uint64_t epoch, Instant& slice_end) const;

  void await(Call& call, Seat* seat, Lock& lock);
  Seat* take_free_seat();
  void sit_in(Call& call, Seat& seat, Lock& lock);
  void help(Call& call, const Worker& worker, Lock& lock);
  bool spin(const Call* awaited, Lock& lock);
  bool sat_out_head_start(const Call& call, Lock& lock);
  void sleep(const Call* awaited, bool helps, Lock& lock);
  void sleep(Seat& seat, Lock& lock);

  std::vector<Seat> seats_;
  unsigned pools_ = 1;
  ForkGuard fork_guard_;

  alignas(cache_line) std::mutex mutex_;
  boost::intrusive::multiset<Call, boost::intrusive::compare<MoreUrgent>> ready_;  // Equals in order of arrival.
  boost::intrusive::list<Call> roots_;
  boost::intrusive::list<Waiter> waiters_;
  Call* settled_ = nullptr;  // The calls that have finished, and are yet to be retired.
  bool closing_ = false;
  bool closed_ = false;

  // These are written under the lock. Workers read them between units, without it.
  alignas(cache_line) std::atomic<std::uint64_t> epoch_ = 0;  // Counts the arrivals of new work.
  std::atomic<std::size_t> ready_calls_ = 0;
  std::atomic<int> top_priority_ = 0;
  std::atomic<unsigned> sleepers_ = 0;  // Threads asleep beside their free seat.
};

}  // namespace octad::detail
