#include "scheduler/lazy_frame.hpp"

#include <utility>

#include "scheduler/scheduler.hpp"

namespace octad::detail {

// The frames around an open one cannot end, so any thread may walk them. The calls are published last, for two reasons:
// by then they have inherited any stop, and from then on another thread may destroy a group.
void LazyFrame::link(Frame& frame, Seat& owner, FunctionRef<void(Call&)> before_publishing) {
  const auto unlinked = [](Frame* each) {
    return each->call.load(std::memory_order_relaxed) == nullptr ? static_cast<LazyFrame*>(each) : nullptr;
  };
  const auto call_for = [&](Frame* each) -> Call& {
    const LazyFrame* const lazy = unlinked(each);
    return lazy != nullptr ? *lazy->unpublished_ : *each->call.load(std::memory_order_relaxed);
  };
  for (LazyFrame* each = unlinked(&frame); each != nullptr; each = unlinked(each->outer))
    each->unpublished_ = &each->make_call();
  for (LazyFrame* each = unlinked(&frame); each != nullptr; each = unlinked(each->outer))
    owner.scheduler.nest(*each->unpublished_, call_for(each->outer));
  before_publishing(call_for(&frame));
  for (LazyFrame* next = unlinked(&frame); next != nullptr;) {
    LazyFrame& each = *std::exchange(next, unlinked(next->outer));
    if (each.unpublished_->ready_units() > each.unpublished_->visitors()) owner.scheduler.announce(*each.unpublished_);
    each.call.store(each.unpublished_, std::memory_order_release);
  }
}

Call& LazyFrame::call_of(Frame& frame, Seat& owner) {
  if (frame.call.load(std::memory_order_acquire) == nullptr) {
    const SpinGuard guard(owner.linking);
    link(frame, owner, [](Call&) {});
  }
  return *frame.call.load(std::memory_order_relaxed);
}

bool LazyFrame::share(ForkDeque::Loot loot, Seat& owner, Visit& thief) {
  bool joined = false;
  link(*loot.frame, owner, [&](Call& call) {
    loot.frame->open(loot.first);
    joined = owner.scheduler.try_to_join(call, thief);
  });
  return joined;
}

void LazyFrame::link_leftovers(Seat& owner) {
  const SpinGuard guard(owner.linking);
  for (; owner.forks.size() != owner.frame->first_fork; owner.forks.pop()) {
    if (LazyFrame* const group = owner.forks.newest()) link(*group, owner, [](Call&) {});
  }
}

}  // namespace octad::detail
