#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "scheduler/worker.hpp"
#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail {

class Scheduler;

/// A `max_workers` limit. The calls nested in a call share its cap.
struct Cap {
  unsigned limit = 0;
  unsigned workers = 0;
  std::shared_ptr<Cap> outer;
};

/// What a user starts and waits for: a job, a loop or a task. The scheduler decides which call a worker serves; the
/// call hands out its own units. It is finished when no unit is ready, running or held.
class Call : public boost::intrusive::set_base_hook<>, public boost::intrusive::list_base_hook<> {
 public:
  Call(std::shared_ptr<Scheduler> scheduler, int priority, unsigned max_workers);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  virtual ~Call() = default;

  /// Runs the most urgent ready unit. Returns false if there was none, or none will follow.
  virtual bool run_unit(const Worker& worker) = 0;
  /// Estimates how many units are ready, and so how many workers to wake. It is never 0 while one is.
  [[nodiscard]] virtual std::size_t ready_units() const = 0;
  [[nodiscard]] virtual double progress() const { return 0; }
  /// Tells a stopped call to end its holds soon. It runs under the scheduler's lock.
  virtual void interrupt() noexcept {}
  /// Runs once, after the last unit and before any waiter returns. May throw, and so fail the call.
  virtual void conclude() {}
  /// Whether `conclude` does anything. If it does not, the scheduler need not drop its lock to call it.
  [[nodiscard]] virtual bool has_conclusion() const { return false; }

  [[nodiscard]] Scheduler& scheduler() const { return *scheduler_; }
  [[nodiscard]] int priority() const { return priority_; }
  /// The most workers that can serve it at once.
  [[nodiscard]] unsigned width() const;
  /// Lowers the number of workers that may serve the call, though not below one. Any others leave after their unit.
  void narrow(std::size_t workers);
  [[nodiscard]] const std::atomic<bool>& stop_flag() const { return stopped_; }
  [[nodiscard]] bool stopped() const { return stopped_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool done() const { return done_.load(std::memory_order_acquire); }
  /// Why the call failed, or null. It may be read once the call is done.
  [[nodiscard]] const std::exception_ptr& error() const { return error_; }

 protected:
  /// Has idle workers leave the call to its first worker until `instant`. It must come before the call starts.
  void share_from(Instant instant) { shared_from_ = instant; }

 private:
  friend class Scheduler;
  friend class WaitScope;

  std::shared_ptr<Scheduler> scheduler_;
  int priority_;
  std::shared_ptr<Cap> cap_;
  Instant shared_from_{};
  std::atomic<std::size_t> narrowed_to_ = SIZE_MAX;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> listed_ = false;  // Whether it is among the scheduler's ready calls.
  std::atomic<bool> done_ = false;

  // The rest is guarded by the scheduler's lock.
  bool concluding_ = false;
  unsigned workers_ = 0;
  unsigned holds_ = 0;
  std::size_t blockers_ = 0;  // Prerequisites that are not done.
  std::exception_ptr error_;
  Call* parent_ = nullptr;
  boost::intrusive::list<Call> children_;
  std::vector<std::shared_ptr<Call>> prerequisites_;
  std::vector<std::shared_ptr<Call>> dependents_;
  std::shared_ptr<Call> self_;  // Keeps a submitted call alive until it is done.
  std::function<void()> when_done_;
  Call* next_to_retire_ = nullptr;
};

/// The calls whose units a waiting thread may run: the one that it waits for, those that this depends on, and those
/// nested in either. Any other might need a lock that the thread holds. Used under the scheduler's lock.
class WaitScope {
 public:
  explicit WaitScope(const Call& awaited);

  [[nodiscard]] bool covers(const Call& call) const;
  [[nodiscard]] bool covers_only_awaited() const { return prerequisites_.empty() && awaited_.children_.empty(); }

 private:
  const Call& awaited_;
  std::vector<std::shared_ptr<const Call>> prerequisites_;  // Both direct and indirect ones, sorted by address.
};

}  // namespace octad::detail
