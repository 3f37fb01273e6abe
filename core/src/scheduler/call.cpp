#include "scheduler/call.hpp"

#include <algorithm>
#include <utility>

#include "scheduler/cap.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

Call::Call(Detached /*unused*/, Scheduler& scheduler, int priority, Kind kind)
    : scheduler_(&scheduler), priority_(priority), kind_(kind) {}

Call::Call(Scheduler& scheduler, int priority, unsigned max_workers, Kind kind)
    : Call(Detached{}, scheduler, priority, kind) {
  scheduler.fork_guard().require_parent();
  if (const Seat* const seat = Sitting::seat_in(&scheduler)) {
    priority_ = std::max(priority_, seat->frame->priority);
    if (seat->frame->capped) cap_ = seat->frame->call.load(std::memory_order_relaxed)->cap_;
  }
  if (max_workers != 0 && max_workers < width()) cap_ = std::make_shared<Cap>(max_workers, cap_);
}

Call::~Call() { delete observers_.load(std::memory_order_relaxed); }

// The runtime's destructor waits for every call, so while this one is not done its scheduler has an owner.
void Call::with_scheduler(FunctionRef<void(Scheduler&)> use) {
  if (done()) return;
  std::shared_ptr<Scheduler> keep;
  if (Sitting::seat_in(scheduler_) == nullptr) {
    const SpinGuard guard(lock_);
    if (done()) return;
    keep = scheduler_->shared_from_this();
  }
  use(*scheduler_);
}

unsigned Call::width() const { return cap_ ? cap_->limit() : scheduler_->workers(); }

Call::Observers& Call::observers() {
  Observers* existing = observers_.load();
  if (existing != nullptr) return *existing;
  auto made = std::make_unique<Observers>();
  return observers_.compare_exchange_strong(existing, made.get()) ? *made.release() : *existing;
}

}  // namespace octad::detail
