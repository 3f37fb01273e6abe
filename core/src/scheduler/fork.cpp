#include "scheduler/fork.hpp"

#include <algorithm>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <utility>

#include "scheduler/checkpoint.hpp"
#include "scheduler/grain.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

[[gnu::noinline]] void run_shared(Scheduler& scheduler, const LoopWork& work, int priority, unsigned max_workers) {
  Loop loop = as_library([&] { return Loop(scheduler, work, priority, max_workers); });
  scheduler.run(loop);
}

}  // namespace

inline Fork::Fork(Seat& owner, const LoopWork& work, int least_priority)
    : LazyFrame(owner.frame, std::max(least_priority, owner.frame->priority)), owner_(owner), work_(work) {}

// Returns when no index is left, or a thief has taken the rest.
[[gnu::always_inline]] inline void Fork::run_alone(auto next_grain) {
  Seat& seat = owner_;
  const auto check = [&] {
    if (seat.scheduler.stopped(seat)) [[unlikely]]
      checkpoint();
  };
  const std::size_t count = work_.count;
  std::size_t next = std::min(next_grain(0), count);
  first_fork = seat.forks.size();
  check();
  if (next != count) {
    seat.forks.push(*this, unclaimed_ = next, priority);
    ++first_fork;
    seat.scheduler.announce_fork(seat, priority);
  }
  for (std::size_t first = 0;;) {
    work_.body(first, next);
    after_unit(seat);
    check();
    if (next == count) return;
    const std::size_t items = next_grain(next - first);
    first = next;
    next += std::min(items, count - first);
    // The last unit takes the fork off the deque. Arithmetic does that, since a branch would often be mispredicted.
    const auto is_last = std::size_t{next == count};
    const std::size_t rest = next & (is_last - 1);
    if (!seat.forks.claim(first, rest)) [[unlikely]]
      return;
    unclaimed_ = rest;
    seat.forks.shrink_to(first_fork -= is_last);
  }
}

// It is inlined since each level of a recursion then takes one entry less of the processor's return stack.
[[gnu::always_inline]] inline void Fork::run() {
  owner_.frame = this;
  try {
    if (work_.grain != 0 || work_.count <= tuning::untimed_loop) {
      run_alone([grain = std::max<std::size_t>(work_.grain, 1)](std::size_t /*items_done*/) { return grain; });
    } else {
      Grain grain = Grain::for_input(work_.count, owner_.scheduler.workers(), 1, tuning::max_unit_items);
      run_alone([&grain, start = Instant{}](std::size_t items_done) mutable {
        const Instant now = Clock::now();
        if (items_done != 0) grain.observe(items_done, now - start);
        start = now;
        return grain.items();
      });
    }
  } catch (...) {
    return join(std::current_exception());
  }
  if (unclaimed_ != 0 || call.load(std::memory_order_acquire) != nullptr) [[unlikely]]
    return join(nullptr);
  owner_.frame = outer;
}

void Scheduler::run_loop(std::size_t count, LoopBody body, const LoopOptions& options, unsigned max_workers) {
  Seat* const seat = seat_for_forks();
  if (seat == nullptr || (max_workers != 0 && max_workers < workers())) [[unlikely]]
    return run_shared(*this, {count, body, options.grain}, options.priority, max_workers);
  Fork(*seat, {count, body, options.grain}, options.priority).run();
}

[[gnu::noinline]] void Fork::join(std::exception_ptr error) {
  after_unit(owner_);
  if (unclaimed_ != 0) {
    const SpinGuard after_any_thief(owner_.linking);
    owner_.forks.vacate(first_fork - 1);
    owner_.forks.pop();
  }
  owner_.frame = outer;
  if (call.load(std::memory_order_acquire) != nullptr) {
    Scheduler& scheduler = owner_.scheduler;
    if (error) scheduler.stop(loop_, error);
    scheduler.release(loop_);
    scheduler.take_part(loop_);
    error = loop_.error();
    std::destroy_at(&loop_);
  }
  if (error) std::rethrow_exception(std::move(error));
}

Call& Fork::make_call() {
  Scheduler::hold(*std::construct_at(&loop_, owner_.scheduler, work_, priority));
  return loop_;
}

}  // namespace octad::detail
