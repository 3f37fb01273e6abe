// The life of a call: starting, stopping, finishing, and what that means for the calls around it.
#include <utility>

#include "scheduler/cap.hpp"
#include "scheduler/lazy_frame.hpp"
#include "scheduler/prerequisites.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

// The tree.

// A parent cannot go while a child is locked, since it locks each child to pass it on.
Call* Scheduler::lock_with_parent(Call& call) OCTAD_HAND_OVER_HAND {
  for (SpinWait wait;; wait()) {
    call.lock_.lock();
    if (call.parent_ == nullptr || call.parent_->lock_.try_lock()) return call.parent_;
    call.lock_.unlock();
  }
}

void Scheduler::unlock_with_parent(Call& call, Call* parent) OCTAD_HAND_OVER_HAND {
  if (parent != nullptr) parent->lock_.unlock();
  call.lock_.unlock();
}

// Visits `root` and the calls nested in it, each with its path locked, and returns whether `visit` has stopped that. It
// is a loop rather than a recursion, since the tree can be deeper than this thread's stack.
bool Scheduler::walk(Call& root, bool skip_blocked, FunctionRef<Step(Call&)> visit) OCTAD_HAND_OVER_HAND {
  bool found = false;
  Call* call = nullptr;
  const auto enter = [&](Call& entered) OCTAD_HAND_OVER_HAND {
    const Step step = visit(entered);
    found = step == Step::stop;
    call = &entered;
    return step == Step::descend ? entered.children_.begin() : entered.children_.end();
  };
  for (auto next = enter(root);;) {
    if (!found && next != call->children_.end()) {
      Call& child = *next;
      child.lock_.lock();
      const bool only_blocked_left = skip_blocked && child.blockers_ != 0;
      if (only_blocked_left) child.lock_.unlock();
      next = only_blocked_left ? call->children_.end() : enter(child);
    } else if (call != &root) {
      Call& child = *std::exchange(call, call->parent_);
      next = std::next(call->children_.iterator_to(child));
      child.lock_.unlock();
    } else {
      return found;
    }
  }
}

Call& Scheduler::current_parent() {
  Seat* const seat = Sitting::seat_in(this);
  return seat != nullptr ? LazyFrame::call_of(*seat->frame, *seat) : home_seat().root;
}

void Scheduler::nest(Call& call) { nest(call, current_parent()); }

void Scheduler::nest(Call& call, Call& parent) {
  Deferred deferred;
  {
    const SpinGuard guard(call.lock_);
    adopt(parent, call, deferred);
    settle(call, deferred);
  }
  finish(deferred);
}

// Nobody who holds the parent's lock can be waiting for that of a call which is not yet its child.
void Scheduler::adopt(Call& parent, Call& call, Deferred& deferred) {
  bool stopped = false;
  {
    const SpinGuard guard(parent.lock_);
    call.parent_ = &parent;
    call.blockers_ != 0 ? parent.children_.push_back(call) : parent.children_.push_front(call);
    deferred.bells |= parent.helpers_.take();
    stopped = parent.stopped();
  }
  if (stopped) mark_stopped(call, cancelled(), deferred);
}

// What was started from inside the call, and outlives it, passes to its parent.
void Scheduler::unlink(Call& call, Call& parent, Deferred& deferred) {
  parent.lock_.assume_held();
  parent.children_.erase(parent.children_.iterator_to(call));
  while (!call.children_.empty()) {
    Call& child = call.children_.back();
    call.children_.pop_back();
    const SpinGuard guard(child.lock_);
    child.parent_ = &parent;
    child.blockers_ != 0 ? parent.children_.push_back(child) : parent.children_.push_front(child);
  }
  if (closing_.load()) deferred.bells |= parent.waiters_.take();
}

// Starting.

void Scheduler::submit(const std::shared_ptr<Call>& submitted) noexcept {
  Call& call = *submitted;
  Call* parent = Sitting::seat_in(this) != nullptr ? &current_parent() : nullptr;
  Deferred deferred;
  {
    const SpinGuard guard(call.lock_);
    call.self_ = submitted;
    std::exception_ptr failure;
    for (Dependency& dependency : call.dependencies()) {
      Call& prerequisite = *dependency.prerequisite;
      const SpinGuard inner(prerequisite.lock_);
      if (prerequisite.done()) {
        dependency.prerequisite = nullptr;
        if (prerequisite.error_ && (!failure || is_cancellation(failure))) failure = prerequisite.error_;
      } else {
        dependency.next = std::exchange(prerequisite.dependents_, &dependency);
        ++call.blockers_;
      }
    }
    if (failure) mark_stopped(call, call.kind_ == Call::Kind::continuation ? failure : cancelled(), deferred);
    if (parent == nullptr && call.kind_ == Call::Kind::plain) parent = &home_seat().root;
    if (parent != nullptr) adopt(*parent, call, deferred);
    offer(call, deferred);
    settle(call, deferred);
  }
  finish(deferred);
}

void Scheduler::when_done(Call& call, std::function<void()> callback) {
  Call::Observers& observers = call.observers();
  const SpinGuard guard(call.lock_);
  if (call.done()) return callback();
  observers.when_done = std::move(callback);
}

void Scheduler::hold(Call& call) {
  const SpinGuard guard(call.lock_);
  ++call.holds_;
  if (call.stopped()) call.interrupt();
}

void Scheduler::release(Call& call) {
  Deferred deferred;
  {
    const SpinGuard guard(call.lock_);
    --call.holds_;
    settle(call, deferred);
  }
  finish(deferred);
}

// Stopping.

void Scheduler::stop(Call& call, const std::exception_ptr& error) noexcept {
  Deferred deferred;
  {
    const SpinGuard guard(call.lock_);
    if (!call.stopped() && !call.concluding_) mark_stopped(call, error, deferred);
  }
  finish(deferred);
}

void Scheduler::mark_stopped(Call& call, const std::exception_ptr& error, Deferred& deferred) {
  bool running = false;
  walk(call, false, [&](Call& each) {
    each.lock_.assume_held();
    if (!each.stopped() && !each.concluding_) {
      each.error_ = &each == &call ? error : cancelled();
      each.stopped_.store(true, std::memory_order_relaxed);
      running |= each.visitors() != 0 || each.holds_ != 0;
      if (each.holds_ != 0) each.interrupt();
      if (each.kind_ == Call::Kind::continuation && each.blockers_ != 0) {
        ++each.holds_;
        each.next_deferred_ = std::exchange(deferred.abandoned, &each);
      }
    }
    settle(each, deferred);
    return Step::descend;
  });
  if (running) ++stops_;
}

void Scheduler::stop_prerequisites(Call& call, Deferred& deferred) {
  for (Dependency& dependency : call.dependencies()) {
    const std::shared_ptr<Call> prerequisite = Prerequisites::of(dependency);
    if (!prerequisite) continue;
    Call& source = *prerequisite;
    const SpinGuard guard(source.lock_);
    if (!source.stopped() && !source.concluding_) mark_stopped(source, cancelled(), deferred);
  }
  const SpinGuard guard(call.lock_);
  --call.holds_;
  settle(call, deferred);
}

std::exception_ptr Scheduler::restart(Call& call) {
  Deferred deferred;
  Call* const parent = lock_with_parent(call);
  std::exception_ptr error = call.error_;
  if (!call.concluding_ && !parent->stopped()) {
    call.error_ = nullptr;
    call.stopped_.store(false, std::memory_order_relaxed);
    offer(call, deferred);
  }
  unlock_with_parent(call, parent);
  finish(deferred);
  return error;
}

void Scheduler::dismiss(Call& call) noexcept {
  Deferred deferred;
  {
    const SpinGuard guard(call.lock_);
    if (!over(call)) mark_stopped(call, cancelled(), deferred);
    call.kind_ = Call::Kind::plain;
    settle(call, deferred);
  }
  finish(deferred);
}

// A task that is outside the tree is blocked, or in a queue. It is cancelled by its prerequisite, or here, or when it
// finds a queue closed or a root stopped.
void Scheduler::shut_down() OCTAD_HAND_OVER_HAND {
  const HandlerQueue::Pause pause;
  closing_ = true;
  for (const auto& seat : seats_) {
    Deferred deferred;
    seat->root.lock_.lock();
    ++seat->root.holds_;
    mark_stopped(seat->root, cancelled(), deferred);
    seat->root.lock_.unlock();
    seat->ready.close();
    while (Call* const call = seat->ready.pop()) {
      mark_stopped(*call, cancelled(), deferred);
      call->lock_.unlock();
    }
    finish(deferred);
  }
  Bell& bell = Bell::of_this_thread();
  for (const auto& seat : seats_) {
    for (std::uint32_t rings = bell.rings();; rings = bell.rings()) {
      {
        const SpinGuard guard(seat->root.lock_);
        if (seat->root.children_.empty()) break;
        seat->root.waiters_.add(bell);
      }
      bell.sleep(rings);
    }
  }
  idle_.close();
}

// Finishing.

// Notes that `call` is finished, if it is. Retiring it takes other locks, and may run a user's destructors.
void Scheduler::settle(Call& call, Deferred& deferred) {
  if (call.concluding_ || call.visitors() != 0 || call.holds_ != 0) return;
  if (call.blockers_ != 0 && (!call.stopped() || call.kind_ == Call::Kind::continuation)) return;
  if (!call.stopped() && call.ready_units() != 0) return;
  if (call.kind_ == Call::Kind::standing && !(call.stopped() && closing_.load())) {
    deferred.bells |= call.waiters_.take();
    return;
  }
  call.concluding_ = true;
  ReadyQueue::withdraw(call);
  call.next_deferred_ = std::exchange(deferred.settled, &call);
}

// A loop rather than recursion, since a cancellation can run down a chain of any length.
void Scheduler::finish(Deferred& deferred) noexcept {
  const auto pop = [](Call*& list) -> Call& { return *std::exchange(list, list->next_deferred_); };
  for (signal(deferred); deferred.abandoned != nullptr || deferred.settled != nullptr; signal(deferred))
    deferred.abandoned != nullptr ? stop_prerequisites(pop(deferred.abandoned), deferred)
                                  : retire(pop(deferred.settled), deferred);
}

void Scheduler::signal(Deferred& deferred) {
  Bell::ring(std::exchange(deferred.bells, 0));
  if (deferred.offers <= 0) return;
  deferred.offers = 0;
  idle_.work_is_ready();
}

void Scheduler::retire(Call& call, Deferred& deferred) {
  std::exception_ptr error;
  try {
    call.conclude();
  } catch (...) {
    error = std::current_exception();
  }
  const std::shared_ptr<Cap> cap = call.cap_;
  std::function<void()> callback;

  Call* const parent = lock_with_parent(call);
  if (parent != nullptr) unlink(call, *parent, deferred);
  call.parent_ = nullptr;
  if (!call.error_) call.error_ = std::move(error);
  Dependency* newest_first = std::exchange(call.dependents_, nullptr);
  const bool submitted = call.self_ != nullptr;
  const bool pointed_at = call.blockers_ != 0;
  if (pointed_at) ++call.blockers_;  // Otherwise its last prerequisite could free the call during the steps below.
  deferred.bells |= call.waiters_.take();
  call.done_.store(true, std::memory_order_release);
  if (Call::Observers* const observers = call.observers_if_any()) callback = std::exchange(observers->when_done, {});
  if (callback) callback();
  unlock_with_parent(call, parent);  // From here on, a waiter may destroy a call that was not submitted.

  Dependency* oldest_first = nullptr;
  while (Dependency* const dependency = newest_first)
    newest_first = std::exchange(dependency->next, std::exchange(oldest_first, dependency));
  while (Dependency* const dependency = oldest_first) {
    oldest_first = dependency->next;
    unblock(*dependency->dependent, dependency, call.error_, deferred);
  }
  unpark(cap.get(), deferred);
  signal(deferred);
  if (pointed_at) {
    unblock(call, nullptr, nullptr, deferred);
  } else if (submitted) {
    call.self_.reset();
  }
}

// Takes away one of the blockers of `call`: the dependency that is `met`, whose prerequisite ended with `error`.
void Scheduler::unblock(Call& call, Dependency* met, const std::exception_ptr& error, Deferred& deferred) {
  std::shared_ptr<Call> last_reference;
  Call* const parent = lock_with_parent(call);
  if (met != nullptr) met->prerequisite = nullptr;
  if (--call.blockers_ == 0 && call.done()) last_reference = std::move(call.self_);
  if (parent != nullptr) {
    parent->lock_.assume_held();
    if (call.blockers_ == 0) {
      parent->children_.splice(parent->children_.begin(), parent->children_, parent->children_.iterator_to(call));
      deferred.bells |= parent->helpers_.take();
    }
  }
  if (error && !call.stopped())
    mark_stopped(call, call.kind_ == Call::Kind::continuation ? error : cancelled(), deferred);
  offer(call, deferred);
  settle(call, deferred);
  unlock_with_parent(call, parent);
}

}  // namespace octad::detail
