// The workers' side of the scheduler: choosing a call, running its units, spinning and sleeping.
#include "scheduler/scheduler.hpp"

#include <sched.h>

#include <algorithm>
#include <limits>
#include <thread>
#include <utility>

#include "scheduler/checkpoint.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

class Scheduler::Frame {
 public:
  Frame(const Scheduler& owner, const Worker& place) : scheduler(owner), worker(place) { innermost = this; }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { innermost = outer; }

  static const Frame* of(const Scheduler& owner) {
    const Frame* frame = innermost;
    while (frame != nullptr && &frame->scheduler != &owner) frame = frame->outer;
    return frame;
  }

  static inline thread_local const Frame* innermost = nullptr;

  const Scheduler& scheduler;
  const Worker& worker;
  const Frame* outer = innermost;
  Call* call = nullptr;
};

Scheduler::Scheduler(std::span<const Worker> workers) : seats_(workers.size()) {
  for (const Worker& worker : workers) {
    seats_[worker.id].worker = worker;
    pools_ = std::max(pools_, worker.pool + 1);
  }
  publish_ready_calls();
}

Call* Scheduler::current_call() const {
  const Frame* frame = Frame::of(*this);
  return frame != nullptr ? frame->call : nullptr;
}

const Worker* Scheduler::current_worker() const {
  const Frame* frame = Frame::of(*this);
  return frame != nullptr ? &frame->worker : nullptr;
}

bool unit_stopped() {
  const Scheduler::Frame* frame = Scheduler::Frame::innermost;
  return frame != nullptr && frame->call != nullptr && frame->call->stopped();
}

void checkpoint() {
  if (unit_stopped()) std::rethrow_exception(cancelled());
}

// The lock is usually free again sooner than a thread could sleep on it and be woken, so it is tried a few times first.
Scheduler::Lock Scheduler::acquire() {
  Lock lock(mutex_, std::defer_lock);
  relock(lock);
  return lock;
}

void Scheduler::relock(Lock& lock) {
  for (int attempt = 0; attempt < tuning::lock_attempts; ++attempt) {
    if (lock.try_lock()) return;
    relax();
  }
  lock.lock();
}

void Scheduler::serve(unsigned worker) {
  Seat& seat = seats_[worker];
  Frame frame(*this, seat.worker);
  Lock lock = acquire();
  while (!closed_) {
    if (seat.taken) {
      if (!ready_.empty()) wake_workers(1);  // The wake-up that this thread got may have been meant for that work.
      sleep(seat, lock);
    } else if (Call* call = most_urgent(nullptr)) {
      if (sat_out_head_start(*call, lock)) continue;
      seat.taken = true;
      work_on(*call, frame, lock);
      seat.taken = false;
    } else if (!spin(nullptr, lock)) {
      sleep(seat, lock);
    }
  }
}

// Making work known.

void Scheduler::announce(Call& call) {
  // A worker delists a call before it last looks at its units, so one of the two sees the other.
  if (call.listed_.load() && sleepers_.load() == 0) return;
  const Lock lock = acquire();
  offer(call);
}

void Scheduler::offer(Call& call) {
  if (call.stopped()) return;
  if (!call.listed_.load(std::memory_order_relaxed)) list(call);
  signal_new_work();
  if (!call.cap_ || call.cap_->workers < call.cap_->limit) wake_workers(1);
}

void Scheduler::list(Call& call) {
  ready_.insert(call);
  call.listed_.store(true);
  publish_ready_calls();
}

void Scheduler::delist(Call& call) {
  if (!call.listed_.load(std::memory_order_relaxed)) return;
  ready_.erase(ready_.iterator_to(call));
  call.listed_.store(false);
  publish_ready_calls();
}

void Scheduler::publish_ready_calls() {
  ready_calls_.store(ready_.size(), std::memory_order_relaxed);
  top_priority_.store(ready_.empty() ? std::numeric_limits<int>::min() : ready_.begin()->priority(),
                      std::memory_order_relaxed);
}

void Scheduler::signal_new_work() {
  epoch_.store(epoch_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  for (Waiter& waiter : waiters_) {
    if (waiter.helps) waiter.wake.notify_one();
  }
}

void Scheduler::wake_workers(std::size_t count) {
  for (Seat& seat : seats_) {
    if (count == 0 || sleepers_.load(std::memory_order_relaxed) == 0) return;
    if (!seat.asleep || seat.taken) continue;
    seat.asleep = false;
    seat.wake.notify_one();
    --sleepers_;
    --count;
  }
}

// Choosing work.

bool Scheduler::holds(const Cap& cap) {
  for (const Frame* frame = Frame::innermost; frame != nullptr; frame = frame->outer) {
    if (frame->call == nullptr) continue;
    for (const Cap* held = frame->call->cap_.get(); held != nullptr; held = held->outer.get()) {
      if (held == &cap) return true;
    }
  }
  return false;
}

bool Scheduler::has_room(const Call& call) {
  if (call.workers_ >= call.narrowed_to_.load(std::memory_order_relaxed)) return false;
  for (const Cap* cap = call.cap_.get(); cap != nullptr && !holds(*cap); cap = cap->outer.get()) {
    if (cap->workers >= cap->limit) return false;
  }
  return true;
}

// Delists `call` if it has run dry.
bool Scheduler::still_ready(Call& call) {
  if (!call.listed_.load(std::memory_order_relaxed)) return false;
  if (call.ready_units() != 0) return true;
  delist(call);
  if (call.ready_units() == 0) return false;
  list(call);
  return true;
}

Call* Scheduler::most_urgent(const WaitScope* scope) {
  for (auto next = ready_.begin(); next != ready_.end();) {
    Call& call = *next++;
    if ((scope == nullptr || scope->covers(call)) && still_ready(call) && has_room(call)) return &call;
  }
  return nullptr;
}

void Scheduler::work_on(Call& call, Frame& frame, Lock& lock) {
  ++call.workers_;
  for (Cap* cap = call.cap_.get(); cap != nullptr && !holds(*cap); cap = cap->outer.get()) ++cap->workers;
  if (ready_.size() > 1) {  // The call moves behind the others of its priority, so that they take turns.
    ready_.erase(ready_.iterator_to(call));
    ready_.insert(call);
  }
  if (const std::size_t ready = call.ready_units(); ready > 1 && call.workers_ < call.width()) {
    wake_workers(std::min(ready - 1, tuning::wake_fan_out));
  }
  const std::uint64_t epoch = epoch_.load(std::memory_order_relaxed);

  frame.call = &call;
  lock.unlock();
  run_units(call, frame.worker, epoch);
  relock(lock);
  frame.call = nullptr;

  bool made_room = call.workers_-- == call.narrowed_to_.load(std::memory_order_relaxed);
  for (Cap* cap = call.cap_.get(); cap != nullptr && !holds(*cap); cap = cap->outer.get()) {
    made_room |= cap->workers-- == cap->limit;
  }
  if (!call.stopped() && call.ready_units() != 0) {
    if (!call.listed_.load(std::memory_order_relaxed)) offer(call);  // A unit was left unannounced.
  } else {
    still_ready(call);
  }
  if (made_room && !ready_.empty()) {
    signal_new_work();
    wake_workers(1);
  }
  settle(call);
  retire_settled(lock);
}

void Scheduler::run_units(Call& call, const Worker& worker, std::uint64_t epoch) {
  try {
    Instant slice_end{};
    const auto narrowed = [&, before = call.narrowed_to_.load(std::memory_order_relaxed)] {
      return call.narrowed_to_.load(std::memory_order_relaxed) != before;
    };
    while (!call.stopped() && call.run_unit(worker) && !narrowed() && !has_rival(call, epoch, slice_end)) {
    }
  } catch (...) {
    stop(call, std::current_exception());
  }
}

// Whether a worker that joined `call` at `epoch` should choose again.
bool Scheduler::has_rival(const Call& call, std::uint64_t epoch, Instant& slice_end) const {
  const bool news = epoch_.load(std::memory_order_acquire) != epoch;
  const int top = top_priority_.load(std::memory_order_relaxed);
  if (top > call.priority() && news) return true;
  const std::size_t own = call.listed_.load(std::memory_order_relaxed) ? 1 : 0;
  if (top < call.priority() || ready_calls_.load(std::memory_order_relaxed) <= own) return false;
  const Instant now = Clock::now();
  if (slice_end == Instant{}) slice_end = now + tuning::time_slice;
  return now >= slice_end;
}

// Waiting for a call.

void Scheduler::await(Call& call, Seat* seat, Lock& lock) {
  if (const Worker* worker = current_worker()) return help(call, *worker, lock);
  if (seat != nullptr) sit_in(call, *seat, lock);
  while (!call.done()) sleep(&call, false, lock);
}

// Prefers the seat of the CPU that this thread is on, so that it does not compete with a pinned thread.
Scheduler::Seat* Scheduler::take_free_seat() {
  if (current_worker() != nullptr) return nullptr;
  const int cpu = sched_getcpu();
  Seat* best = nullptr;
  for (Seat& seat : seats_) {
    if (seat.taken) continue;
    if (best == nullptr || seat.worker.cpu == cpu || (seat.asleep && !best->asleep)) best = &seat;
    if (seat.worker.cpu == cpu) break;
  }
  if (best == nullptr) return nullptr;
  best->taken = true;
  if (best->asleep) --sleepers_;
  return best;
}

// A guest gives the seat back as soon as the worker would serve a call that the guest must not.
void Scheduler::sit_in(Call& call, Seat& seat, Lock& lock) {
  Frame frame(*this, seat.worker);
  const WaitScope scope(call);
  while (!call.done()) {
    Call* next = most_urgent(nullptr);
    if (next != nullptr && scope.covers(*next)) {
      work_on(*next, frame, lock);
    } else if (next != nullptr || !spin(&call, lock)) {
      break;
    }
  }
  seat.taken = false;
  if (seat.asleep) ++sleepers_;
  if (!ready_.empty()) wake_workers(1);
}

// A worker that waits inside a unit keeps its seat.
void Scheduler::help(Call& call, const Worker& worker, Lock& lock) {
  Frame frame(*this, worker);
  const WaitScope scope(call);
  while (!call.done()) {
    Call* next = &call;
    if (!scope.covers_only_awaited()) {
      next = most_urgent(&scope);
    } else if (!still_ready(call) || !has_room(call)) {
      next = nullptr;
    }
    if (next != nullptr) {
      work_on(*next, frame, lock);
    } else if (!spin(&call, lock)) {
      sleep(&call, true, lock);
    }
  }
}

// Idling.

// Returns whether there is news. If not, the caller can sleep: it holds the lock, so nothing will slip past it.
bool Scheduler::spin(const Call* awaited, Lock& lock) {
  const std::uint64_t epoch = epoch_.load(std::memory_order_relaxed);
  const auto news = [&] {
    return epoch_.load(std::memory_order_relaxed) != epoch || (awaited != nullptr && awaited->done());
  };
  lock.unlock();
  const Instant deadline = Clock::now() + tuning::spin_time;
  for (unsigned turn = 1; !news(); ++turn) {
    relax();
    if (turn % tuning::spins_per_yield != 0) continue;
    if (Clock::now() >= deadline) break;
    std::this_thread::yield();  // The thread that it waits for may need this CPU.
  }
  relock(lock);
  return news();
}

// This waits without the lock, so `call` may be gone afterwards.
bool Scheduler::sat_out_head_start(const Call& call, Lock& lock) {
  const Instant end = call.shared_from_;
  if (end == Instant{} || call.workers_ == 0 || ready_.size() != 1 || Clock::now() >= end) return false;
  lock.unlock();
  while (Clock::now() < end) relax();
  relock(lock);
  return true;
}

void Scheduler::sleep(const Call* awaited, bool helps, Lock& lock) {
  Waiter waiter;
  waiter.awaited = awaited;
  waiter.helps = helps;
  waiters_.push_back(waiter);
  waiter.wake.wait(lock);
  waiters_.erase(waiters_.iterator_to(waiter));
}

void Scheduler::sleep(Seat& seat, Lock& lock) {
  seat.asleep = true;
  if (!seat.taken) ++sleepers_;
  seat.wake.wait(lock, [&] { return !seat.asleep || closed_; });
}

}  // namespace octad::detail
