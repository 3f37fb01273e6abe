#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <octad/detail/function_ref.hpp>
#include <span>

#include "scheduler/bell.hpp"
#include "scheduler/frame.hpp"
#include "scheduler/worker.hpp"
#include "support/arithmetic.hpp"
#include "support/clock.hpp"
#include "support/fork_guard.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

class ReadyQueue;
class Scheduler;

/// An edge from a call to a task that comes after it. It is stored in the task.
struct Dependency {
  Call* prerequisite = nullptr;  ///< It is set to null, under the dependent's lock, before the prerequisite can go.
  Call* dependent = nullptr;
  Dependency* next = nullptr;  ///< The prerequisite's next dependent.
};

using UncheckedLinks = boost::intrusive::link_mode<boost::intrusive::normal_link>;

/// What a user starts and waits for: a job, a loop, a task or a group. The scheduler decides which call a worker
/// serves; the call hands out its own units. It is finished when no unit is ready, running or held.
///
/// Calls form a tree, in which a call's parent is the one whose unit started it. Each has its own lock.
class Call : public boost::intrusive::set_base_hook<UncheckedLinks, boost::intrusive::optimize_size<true>>,
             public boost::intrusive::list_base_hook<UncheckedLinks> {
 public:
  enum class Kind : std::uint8_t {
    plain,
    task,          ///< Outside any call, it joins the tree only when it starts.
    continuation,  ///< A task that owns its prerequisites: it takes their error, stops them, and ends after them.
    standing,      ///< It rests, rather than finishes, when it runs out of units.
  };

  /// What only a call that is being watched needs.
  struct Observers {
    std::function<void()> when_done;
    /// Held during a progress report, so that none is still running when a wait returns.
    std::recursive_mutex reporting;
  };

  /// The call inherits the priority and the cap of the frame that this thread is in.
  Call(Scheduler& scheduler, int priority, unsigned max_workers, Kind kind = Kind::plain);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  virtual ~Call();

  /// Runs the most urgent ready unit. Returns false if there was none, or if this worker should take no other.
  virtual bool run_unit(const Worker& worker) = 0;
  /// Says how many units are ready: none, one, or perhaps more. It is never too low.
  [[nodiscard]] virtual std::size_t ready_units() const = 0;
  /// No worker joins the call while it has this many.
  [[nodiscard]] virtual std::size_t most_visitors() const { return SIZE_MAX; }
  /// Idle workers leave the call to its first worker until this instant.
  [[nodiscard]] virtual Instant shared_from() const { return {}; }
  [[nodiscard]] virtual std::span<Dependency> dependencies() { return {}; }
  [[nodiscard]] virtual double progress() const { return 0; }
  /// Tells a stopped call to end its holds soon. It runs under the call's lock.
  virtual void interrupt() noexcept {}
  /// Runs once, after the last unit and before any waiter returns. May throw, and so fail the call.
  virtual void conclude() {}

  /// A call may outlive its scheduler, so this is for threads that keep the runtime alive.
  [[nodiscard]] Scheduler& scheduler() const { return *scheduler_; }
  /// Calls `use` with the scheduler, and keeps that alive meanwhile, unless the call is done. Any thread may do this.
  void with_scheduler(FunctionRef<void(Scheduler&)> use);
  [[nodiscard]] bool belongs_to(const Scheduler& scheduler) const { return scheduler_ == &scheduler; }
  [[nodiscard]] const ForkGuard& fork_guard() const { return fork_guard_; }
  [[nodiscard]] int priority() const { return priority_; }
  /// The most workers that can serve it at once.
  [[nodiscard]] unsigned width() const;
  [[nodiscard]] unsigned visitors() const { return visitors_.load(std::memory_order_relaxed); }
  [[nodiscard]] const std::atomic<bool>& stop_flag() const { return stopped_; }
  [[nodiscard]] bool stopped() const { return stopped_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool done() const { return done_.load(std::memory_order_acquire); }
  /// Why the call failed, or null. It may be read once the call is done.
  [[nodiscard]] const std::exception_ptr& error() const { return error_; }

  Observers& observers();
  [[nodiscard]] Observers* observers_if_any() const { return observers_.load(); }

 protected:
  /// Selects the constructor that inherits nothing, for a call that is made on behalf of another thread.
  struct Detached {};
  Call(Detached, Scheduler& scheduler, int priority, Kind kind);

 private:
  friend class Prerequisites;
  friend class ReadyQueue;
  friend class Scheduler;

  template <class T>
  using List = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

  Scheduler* scheduler_;
  std::shared_ptr<Cap> cap_;
  int priority_;
  ForkGuard fork_guard_;

  // These change under the lock, and may be read without it.
  std::atomic<ReadyQueue*> queue_ = nullptr;  // Where the call is listed.
  std::atomic<unsigned> visitors_ = 0;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> done_ = false;

  SpinLock lock_;
  Kind kind_ OCTAD_GUARDED_BY(lock_);
  bool concluding_ OCTAD_GUARDED_BY(lock_) = false;
  unsigned holds_ OCTAD_GUARDED_BY(lock_) = 0;
  unsigned blockers_ OCTAD_GUARDED_BY(lock_) = 0;  // Prerequisites that are not done.
  Call* parent_ OCTAD_GUARDED_BY(lock_) = nullptr;
  List<Call> children_ OCTAD_GUARDED_BY(lock_);  // Those that are blocked come last.
  List<Visit> visits_ OCTAD_GUARDED_BY(lock_);
  Dependency* dependents_ OCTAD_GUARDED_BY(lock_) = nullptr;

  Watchers helpers_;  // They hear of a new unit, visitor or child.
  Watchers waiters_;  // They hear when the call is done, or comes to rest.
  std::exception_ptr error_;
  std::atomic<Observers*> observers_ = nullptr;
  std::shared_ptr<Call> self_;     // Keeps a submitted call alive until it is done, and no dependency points at it.
  Call* next_deferred_ = nullptr;  // It belongs to the one thread that has deferred a step for this call.
};

}  // namespace octad::detail
