#include "scheduler/ready_queue.hpp"

namespace octad::detail {

bool ReadyQueue::push(Call& call) {
  const Instant shared_from = call.visitors() != 0 ? call.shared_from() : Instant{};
  const SpinGuard guard(lock_);
  if (closed_) return false;
  const bool goes_last = calls_.empty() || calls_.rbegin()->priority() >= call.priority();
  goes_last ? calls_.push_back(call) : void(calls_.insert(call));
  call.queue_.store(this, std::memory_order_relaxed);
  publish(shared_from);
  return true;
}

void ReadyQueue::erase(Call& call) {
  const SpinGuard guard(lock_);
  unlist(call);
}

// A call in the queue cannot go while the queue is locked. Its own lock comes first in the order, so it is only tried.
Call* ReadyQueue::pop(Urgency least) OCTAD_HAND_OVER_HAND {
  for (SpinWait wait; !empty(); wait()) {
    const SpinGuard guard(lock_);
    if (calls_.empty() || calls_.begin()->priority() < least) break;
    Call& first = *calls_.begin();
    if (!first.lock_.try_lock()) continue;
    unlist(first);
    return &first;
  }
  return nullptr;
}

void ReadyQueue::close() {
  const SpinGuard guard(lock_);
  closed_ = true;
}

void ReadyQueue::unlist(Call& call) {
  calls_.erase(calls_.iterator_to(call));
  call.queue_.store(nullptr);  // `Scheduler::announce` relies on the order of this and the next look at its units.
  publish({});
}

// A queue whose urgency stays the same was not empty before, so no worker can have gone to sleep on it.
void ReadyQueue::publish(Instant shared_from) {
  const bool sole = calls_.size() == 1;
  sole_.store(sole ? &*calls_.begin() : nullptr, std::memory_order_relaxed);
  shared_from_.store(sole ? shared_from : Instant{}, std::memory_order_relaxed);
  const Urgency urgency = calls_.empty() ? no_work : calls_.begin()->priority();
  if (urgency != urgency_.load(std::memory_order_relaxed)) urgency_.store(urgency);
}

}  // namespace octad::detail
