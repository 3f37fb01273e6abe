// Offering a call to the workers, joining it, running its units, and leaving it.
#include <algorithm>

#include "scheduler/cap.hpp"
#include "scheduler/lazy_frame.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/time_slice.hpp"

namespace octad::detail {

// The innermost of the call's caps that counts the worker in `seat` already.
const Cap* Scheduler::held_cap(const Call& call, const Seat& seat) {
  for (const Cap* cap = call.cap_.get(); cap != nullptr; cap = cap->outer()) {
    for (const Frame* frame = seat.frame; frame != nullptr; frame = frame->outer) {
      const Cap* held = frame->capped ? frame->call.load(std::memory_order_relaxed)->cap_.get() : nullptr;
      while (held != nullptr && held != cap) held = held->outer();
      if (held != nullptr) return cap;
    }
  }
  return nullptr;
}

bool Scheduler::runnable(const Call& call) {
  return !call.stopped() && !call.concluding_ && call.blockers_ == 0 && call.visitors() < call.most_visitors() &&
         call.ready_units() != 0;
}

void Scheduler::announce(Call& call) {
  // A call is unlisted, or subscribed to, before its units are counted, so one of the two threads sees the other.
  if (call.queue_.load() != nullptr && call.helpers_.empty()) {
    if (!call.cap_ || call.cap_->first_full() == nullptr) idle_.work_is_ready();
    return;
  }
  Deferred deferred;
  {
    const SpinGuard guard(call.lock_);
    offer(call, deferred);
  }
  finish(deferred);
}

void Scheduler::wake_for(const Call& call, std::size_t units) {
  if (call.cap_ && call.cap_->first_full() != nullptr) return;
  const std::size_t most = std::min<std::size_t>(call.width(), call.most_visitors());
  if (Clock::now() >= call.shared_from())
    idle_.wake_for(std::min(units, most - std::min<std::size_t>(most, call.visitors())));
}

void Scheduler::offer(Call& call, Deferred& deferred) {
  if (!runnable(call)) return;
  deferred.bells |= call.helpers_.take();
  while (Cap* const full = call.cap_ ? call.cap_->first_full() : nullptr) {
    if (call.queue_.load(std::memory_order_relaxed) != nullptr) return;
    full->parked.push(call);
    if (full->full()) return;  // Otherwise a worker has just left the cap, and may not have seen this call.
    ReadyQueue::withdraw(call);
  }
  if (call.queue_.load(std::memory_order_relaxed) == nullptr && !home_seat().ready.push(call))
    return mark_stopped(call, cancelled(), deferred);
  raise_top(call.priority());
  ++deferred.offers;
}

// Offers one parked call for each cap that has room. Whatever next takes that call from its queue unparks another.
void Scheduler::unpark(Cap* innermost, Deferred& deferred) OCTAD_HAND_OVER_HAND {
  for (Cap* cap = innermost; cap != nullptr; cap = cap->outer()) {
    for (const int offers = deferred.offers; deferred.offers == offers && !cap->full();) {
      Call* const call = cap->parked.pop();
      if (call == nullptr) break;
      offer(*call, deferred);
      call->lock_.unlock();
    }
  }
}

bool Scheduler::join(Call& call, Visit& visit, Deferred& deferred) {
  if (!runnable(call)) return false;
  Seat& seat = visit.seat;
  if (call.parent_ == nullptr) {
    adopt(seat.root, call, deferred);
    if (call.stopped()) return false;
  }
  if (call.cap_) {
    visit.held = held_cap(call, seat);
    if (!call.cap_->enter(visit.held)) return false;
  }
  visit.outer = seat.frame;
  visit.call.store(&call, std::memory_order_relaxed);
  visit.priority = call.priority();
  visit.capped = call.cap_ != nullptr;
  visit.first_fork = seat.forks.size();
  call.visits_.push_back(visit);
  call.visitors_.store(call.visitors() + 1, std::memory_order_relaxed);
  deferred.bells |= call.helpers_.take();

  // This worker takes one unit. The call stays on offer if it has more, counted again after it has been unlisted.
  if (call.ready_units() <= 1) ReadyQueue::withdraw(call);
  if (call.queue_.load(std::memory_order_relaxed) == nullptr && call.ready_units() > 1) offer(call, deferred);
  return true;
}

bool Scheduler::try_to_join(Call& call, Visit& visit) {
  Deferred deferred;
  bool joined = false;
  {
    const SpinGuard guard(call.lock_);
    joined = join(call, visit, deferred);
  }
  finish(deferred);
  return joined;
}

// A call with more units goes to the back of the worker's own queue, so equals in one queue take turns.
bool Scheduler::join_first(ReadyQueue& queue, Urgency least, Visit& visit) OCTAD_HAND_OVER_HAND {
  Call* const call = queue.pop(least);
  if (call == nullptr) return false;
  Deferred deferred;
  const bool joined = join(*call, visit, deferred);
  std::shared_ptr<Cap> cap;
  if (!joined) {
    offer(*call, deferred);
    cap = call->cap_;
  }
  call->lock_.unlock();
  unpark(cap.get(), deferred);
  finish(deferred);
  return joined;
}

Scheduler::Departure Scheduler::work(Visit& visit, const Terms& terms) {
  Call& call = *visit.call.load(std::memory_order_relaxed);
  Seat& seat = visit.seat;
  if (call.cap_) {
    Deferred deferred;
    unpark(call.cap_.get(), deferred);
    finish(deferred);
  }
  Departure departure;
  const std::uint64_t stops_seen = seat.stops_seen;
  seat.frame = &visit;
  try {
    TimeSlice slice(terms.untimed_units);
    while (!departure.cut_short && !call.stopped() && call.run_unit(seat.worker)) {
      LazyFrame::after_unit(seat);
      departure.cut_short = top() > terms.outranked_above || slice.ends_with_this_unit() ||
                            (terms.awaited != nullptr && terms.awaited->done());
    }
  } catch (...) {
    stop(call, std::current_exception());
  }
  LazyFrame::after_unit(seat);
  seat.frame = visit.outer;
  seat.stops_seen = stops_seen;
  departure.released_work = leave(visit, terms.picks_next);
  return departure;
}

// Returns whether it has offered any work.
bool Scheduler::leave(Visit& visit, bool picks_next) {
  Call& call = *visit.call.load(std::memory_order_relaxed);
  Deferred deferred{.offers = picks_next ? -1 : 0};
  const std::shared_ptr<Cap> cap = call.cap_;
  if (cap) deferred.bells = cap->leave(visit.held);
  {
    const SpinGuard guard(call.lock_);
    call.visits_.erase(call.visits_.iterator_to(visit));
    call.visitors_.store(call.visitors() - 1, std::memory_order_relaxed);
    if (call.ready_units() == 0) ReadyQueue::withdraw(call);
    offer(call, deferred);
    settle(call, deferred);
  }
  unpark(cap.get(), deferred);
  finish(deferred);
  return deferred.offers >= 0;
}

}  // namespace octad::detail
