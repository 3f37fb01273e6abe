#include "scheduler/group_frame.hpp"

#include <algorithm>
#include <memory>
#include <octad/detail/out_of_memory.hpp>

#include "scheduler/scheduler.hpp"

namespace octad::detail {

GroupFrame::GroupFrame(Scheduler& scheduler, int least_priority)
    : LazyFrame(nullptr, least_priority), owner_(scheduler.seat_for_forks()) {
  if (owner_ != nullptr && owner_->frame != &owner_->outermost) [[likely]] {
    outer = owner_->frame;
    priority = std::max(priority, outer->priority);
    slot_ = owner_->forks.size();
    owner_->forks.push(*this, 0, priority);
    return;
  }
  owner_ = nullptr;
  scheduler.nest(*std::construct_at(&group_, scheduler, priority, tasks_));
  call.store(&group_, std::memory_order_relaxed);
}

// A seat that is not this thread's may have gone with its runtime, but only if the group has a call.
GroupFrame::~GroupFrame() {
  const bool own_seat = owner_ != nullptr && owner_ == Sitting::innermost_seat();
  if (own_seat || !linked()) {
    const SpinGuard guard(owner_->linking);
    ForkDeque& forks = owner_->forks;
    if (!linked()) forks.vacate(slot_);
    while (own_seat && forks.size() != owner_->frame->first_fork && forks.newest() == nullptr) forks.pop();
  }
  if (linked()) std::destroy_at(&group_);
}

Call& GroupFrame::make_call() {
  owner_->forks.vacate(slot_);
  std::construct_at(&group_, owner_->scheduler, priority, tasks_, owner_->worker);
  if (running_) Scheduler::hold(group_);
  return group_;
}

void GroupFrame::add(GroupTask& task) {
  try {
    fork_guard_.require_parent();
    if (add_alone(task) || group_.add(task)) return;
  } catch (...) {
    task.drop();
    throw;
  }
  task.drop();
}

inline bool GroupFrame::add_alone(const GroupTask& task) {
  if (linked()) return false;
  {
    const SpinGuard guard(owner_->linking);
    if (linked()) return false;
    const bool on_offer = !tasks_.empty();
    tasks_.push(task);
    if (on_offer) return true;
    owner_->forks.reopen(slot_);
  }
  owner_->scheduler.announce_fork(*owner_, priority);
  return true;
}

// Returns whether all the functions have run, and the group still has no call.
inline bool GroupFrame::run_alone() {
  Seat& seat = *owner_;
  std::exception_ptr error;
  first_fork = seat.forks.size();
  seat.frame = this;
  while (!error && !seat.scheduler.stopped(seat)) {
    GroupTask task;
    {
      const SpinGuard guard(seat.linking);
      if (linked()) break;
      running_ = !tasks_.empty();
      if (!running_) {
        seat.frame = outer;
        return true;
      }
      task = tasks_.take(TaskDeque::End::newest);
      if (tasks_.empty()) seat.forks.close(slot_);
    }
    try {
      as_user([&] { task.run(); });
    } catch (...) {
      error = std::current_exception();
    }
    after_unit(seat);
  }
  seat.frame = outer;
  call_of(*this, seat);
  if (error) seat.scheduler.stop(group_, error);
  if (running_) seat.scheduler.release(group_);
  return false;
}

void GroupFrame::wait() {
  fork_guard_.require_parent();
  if (!linked()) {
    if (owner_ == Sitting::innermost_seat() && owner_->frame == outer && run_alone()) return;
    call_of(*this, *owner_);
  }
  group_.wait();
}

void GroupFrame::cancel() {
  if (inherited()) return;
  if (!linked()) call_of(*this, *owner_);
  group_.with_scheduler([this](Scheduler& scheduler) { scheduler.cancel(group_); });
}

}  // namespace octad::detail
