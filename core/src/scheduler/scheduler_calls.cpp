// The life of a call: starting, stopping, finishing, and what that means for the calls around it.
#include <algorithm>
#include <octad/error.hpp>
#include <tuple>
#include <utility>

#include "scheduler/scheduler.hpp"

namespace octad::detail {

void Scheduler::run(Call& call) {
  {
    Lock lock = acquire();
    admit(call);
    if (!call.stopped()) list(call);
    // This thread takes the first unit itself if it can, and on joining wakes workers for the others.
    Seat* seat = take_free_seat();
    if (seat == nullptr && current_worker() == nullptr) wake_workers(1);
    signal_new_work();
    settle(call);
    retire_settled(lock);
    await(call, seat, lock);
  }
  if (call.error_) std::rethrow_exception(call.error_);
}

void Scheduler::submit(const std::shared_ptr<Call>& call, std::span<const std::shared_ptr<Call>> after) {
  for (const auto& prerequisite : after) {
    if (prerequisite->scheduler_.get() != this) throw Error("a task can only come after work of its own runtime");
  }
  call->prerequisites_.assign(after.begin(), after.end());
  Lock lock = acquire();
  admit(*call);
  call->self_ = call;
  try {
    for (const auto& prerequisite : after) {
      if (!prerequisite->done()) {
        prerequisite->dependents_.push_back(call);
        ++call->blockers_;
      } else if (prerequisite->error_) {
        mark_stopped(*call, cancelled());
      }
    }
  } catch (...) {
    mark_stopped(*call, std::current_exception());
    retire_settled(lock);
    throw;  // Otherwise the tasks after this one would hide the error, and only say that they were cancelled.
  }
  if (call->blockers_ == 0) offer(*call);
  settle(*call);
  retire_settled(lock);
}

void Scheduler::admit(Call& call) {
  call.parent_ = current_call();
  children_of(call.parent_).push_back(call);
  if (closing_ || (call.parent_ != nullptr && call.parent_->stopped())) mark_stopped(call, cancelled());
}

void Scheduler::wait(Call& call) {
  if (call.done()) return;
  Lock lock = acquire();
  await(call, nullptr, lock);
}

void Scheduler::stop(Call& call, const std::exception_ptr& error) noexcept {
  if (call.done()) return;
  Lock lock = acquire();
  mark_stopped(call, error);
  retire_settled(lock);
}

void Scheduler::mark_stopped(Call& call, const std::exception_ptr& error) {
  if (call.stopped() || call.concluding_) return;
  call.error_ = error;
  call.stopped_.store(true, std::memory_order_relaxed);
  delist(call);
  if (call.holds_ != 0) call.interrupt();
  for (Call& child : call.children_) mark_stopped(child, cancelled());
  settle(call);
}

void Scheduler::when_done(Call& call, std::function<void()> callback) {
  const Lock lock = acquire();
  if (call.done()) return callback();
  call.when_done_ = std::move(callback);
}

void Scheduler::hold(Call& call) {
  const Lock lock = acquire();
  ++call.holds_;
  if (call.stopped()) call.interrupt();
}

void Scheduler::release(Call& call) {
  Lock lock = acquire();
  --call.holds_;
  settle(call);
  retire_settled(lock);
}

// Notes that `call` is finished, if it is. Retiring it drops the lock, which the caller may not be ready for.
void Scheduler::settle(Call& call) {
  if (call.concluding_ || call.workers_ != 0 || call.holds_ != 0) return;
  if (!call.stopped() && (call.blockers_ != 0 || call.ready_units() != 0)) return;
  call.concluding_ = true;
  delist(call);
  call.next_to_retire_ = std::exchange(settled_, &call);
}

// A loop rather than recursion, since a cancellation can run down a chain of any length.
void Scheduler::retire_settled(Lock& lock) {
  while (settled_ != nullptr) {
    Call& call = *settled_;
    settled_ = call.next_to_retire_;
    if (call.has_conclusion()) conclude(call, lock);
    retire(call, lock);
  }
}

void Scheduler::conclude(Call& call, Lock& lock) {
  std::exception_ptr error;
  lock.unlock();
  try {
    call.conclude();
  } catch (...) {
    error = std::current_exception();
  }
  relock(lock);
  if (!call.error_) call.error_ = error;
}

void Scheduler::retire(Call& call, Lock& lock) {
  unlink(call);
  for (const auto& dependent : call.dependents_) {
    if (call.error_) {
      mark_stopped(*dependent, cancelled());
    } else if (--dependent->blockers_ == 0) {
      offer(*dependent);
    }
  }
  for (Waiter& waiter : waiters_) {
    if (waiter.awaited == &call || waiter.awaited == nullptr) waiter.wake.notify_one();
  }
  const bool submitted = call.self_ != nullptr;
  {
    const auto references =
        std::tuple(std::move(call.self_), std::move(call.prerequisites_), std::move(call.dependents_));
    const auto callback = std::exchange(call.when_done_, nullptr);
    call.done_.store(true, std::memory_order_release);  // From here on, a waiter may destroy the call.
    if (callback) callback();
    if (submitted) lock.unlock();  // Dropping the references may run a user's destructors.
  }
  if (submitted) relock(lock);
}

// What was submitted from inside the call, and outlives it, passes to its parent.
void Scheduler::unlink(Call& call) {
  auto& siblings = children_of(call.parent_);
  siblings.erase(siblings.iterator_to(call));
  for (Call& child : call.children_) child.parent_ = call.parent_;
  siblings.splice(siblings.end(), call.children_);
}

void Scheduler::shut_down() {
  Lock lock = acquire();
  closing_ = true;
  for (Call& call : roots_) mark_stopped(call, cancelled());
  retire_settled(lock);
  while (!roots_.empty()) sleep(nullptr, false, lock);
  closed_ = true;
  for (Seat& seat : seats_) seat.wake.notify_one();
}

}  // namespace octad::detail
