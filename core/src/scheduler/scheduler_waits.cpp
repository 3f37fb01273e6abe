// Waiting for a call, and meanwhile running what it needs: its own units, those of the calls nested in it, and those
// of its prerequisites. Any other unit might need a lock that the waiting thread holds.
#include <algorithm>
#include <optional>
#include <utility>

#include "scheduler/cap.hpp"
#include "scheduler/lazy_frame.hpp"
#include "scheduler/prerequisites.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {

/// One wait of a thread that has a seat. A helper is a worker that waits inside a unit, and keeps its seat. A guest has
/// borrowed one, and gives it back as soon as it is wanted for other work, or there is nothing to do.
class Scheduler::Wait {
 public:
  enum class Role { helper, guest };

  Wait(Seat& seat, Call& awaited, Role role)
      : scheduler_(seat.scheduler), seat_(seat), awaited_(awaited), guest_(role == Role::guest), sitting_(seat) {}

  /// Returns false if a guest has left early.
  bool run() {
    for (bool urgent_first = false;;) {
      if (guest_ && !awaited_.done() && has_rival()) return false;
      Visit visit(seat_);
      const int top = scheduler_.top();
      urgent_first = urgent_first && top > awaited_.priority() && search(top, visit);
      if (urgent_first || join_awaited(visit) || (!over_ && search_or_listen(visit))) {
        urgent_first |= scheduler_.work(visit, terms(visit, top)).cut_short;
      } else if (over_ || !await_news()) {
        return over_;
      }
    }
  }

 private:
  bool search_or_listen(Visit& visit) {
    rings_seen_ = Bell::of_this_thread().rings();
    return search(no_work, visit);
  }

  // A guest does not sleep in its seat, and returns false instead.
  [[nodiscard]] bool await_news() const {
    Bell& bell = Bell::of_this_thread();
    if (bell.spin(rings_seen_)) return true;
    if (!guest_) bell.sleep(rings_seen_);
    return !guest_;
  }

  // A helper leaves only for work that is more urgent than what it has already passed over.
  [[nodiscard]] Terms terms(const Visit& visit, int top) const {
    const bool in_awaited = visit.call.load(std::memory_order_relaxed) == &awaited_;
    return {.outranked_above = guest_ ? visit.priority : std::max(visit.priority, top),
            .awaited = in_awaited ? nullptr : &awaited_,
            .untimed_units = in_awaited && !guest_ ? tuning::max_untimed_units : 1};
  }

  bool has_rival() {
    const int priority = awaited_.priority();
    if (const int top = scheduler_.top(); top > priority) {
      if (scheduler_.most_urgent_work(top) > priority) return true;
      scheduler_.lower_top(top, priority);
    }
    return std::ranges::any_of(scheduler_.seats_, [&](const auto& seat) {
      return seat->ready.urgency() >= priority && seat->ready.holds_other_than(awaited_);
    });
  }

  bool join_awaited(Visit& visit) {
    Deferred deferred;
    bool joined = false;
    {
      const SpinGuard guard(awaited_.lock_);
      over_ = over(awaited_);
      joined = !over_ && scheduler_.join(awaited_, visit, deferred);
    }
    scheduler_.finish(deferred);
    return joined;
  }

  // If this finds nothing, the thread's bell rings once there is something to find, or the wait is over.
  bool search(Urgency least, Visit& visit) {
    bool blocked = false;
    {
      const SpinGuard guard(awaited_.lock_);
      over_ = over(awaited_);
      if (over_) return false;
      awaited_.waiters_.add(Bell::of_this_thread());
      blocked = awaited_.blockers_ != 0;
    }
    const auto search_under = [&](Call& root) {
      return join_under(root, least, visit) || steal_under(root, least, visit);
    };
    if (blocked && !prerequisites_) prerequisites_.emplace(awaited_);
    return (blocked && prerequisites_->offer_to(search_under)) || search_under(awaited_);
  }

  bool join_under(Call& root, Urgency least, Visit& visit) {
    const Bell& bell = Bell::of_this_thread();
    Deferred deferred;
    bool joined = false;
    {
      const SpinGuard guard(root.lock_);
      joined = walk(root, true, [&](Call& call) {
        call.lock_.assume_held();
        if (call.priority() >= least && scheduler_.join(call, visit, deferred)) return Step::stop;
        call.helpers_.add(bell);
        for (Cap* cap = call.cap_.get(); cap != nullptr; cap = cap->outer()) cap->helpers.add(bell);
        if (call.cap_ && call.cap_->first_full(held_cap(call, seat_)) != nullptr) return Step::skip_children;
        return call.priority() >= least && scheduler_.join(call, visit, deferred) ? Step::stop : Step::descend;
      });
    }
    scheduler_.finish(deferred);
    return joined;
  }

  // This is leapfrogging: a visitor cannot leave while its call is locked, so the forks that it has pushed since it
  // joined are part of that call.
  static bool steal_under(Call& root, Urgency least, Visit& visit) OCTAD_HAND_OVER_HAND {
    for (SpinWait wait;; wait()) {
      Theft theft;
      root.lock_.lock();
      const bool found = walk(root, true, [&](Call& call) {
        call.lock_.assume_held();
        if (call.cap_) return Step::skip_children;  // There are no forks under a cap.
        const auto try_on = [&](const Visit& each) { return theft.try_on(each, visit.seat, least); };
        return std::ranges::any_of(call.visits_, try_on) ? Step::stop : Step::descend;
      });
      root.lock_.unlock();
      if (!found) return false;
      if (theft.locked == nullptr) continue;
      const bool joined = theft.loot.frame != nullptr && LazyFrame::share(theft.loot, *theft.locked, visit);
      theft.locked->linking.unlock();
      if (joined) return true;
    }
  }

  struct Theft {
    // Returns whether `victim` had a fork to take. Its seat's lock comes before those of calls, so it is only tried.
    bool try_on(const Visit& victim, const Seat& own, Urgency least) OCTAD_HAND_OVER_HAND {
      Seat& seat = victim.seat;
      if (&seat == &own) return false;
      seat.forks.helpers.add(Bell::of_this_thread());
      const Urgency urgency = seat.forks.urgency(least, victim.first_fork);
      if (urgency == no_work || urgency < least) return false;
      if (seat.linking.try_lock()) {
        locked = &seat;
        loot = seat.forks.steal(victim.first_fork, least);
      }
      return true;
    }

    Seat* locked = nullptr;
    ForkDeque::Loot loot;
  };

  Scheduler& scheduler_;
  Seat& seat_;
  Call& awaited_;
  bool guest_;
  bool over_ = false;
  std::uint32_t rings_seen_ = 0;
  Sitting sitting_;
  std::optional<Prerequisites> prerequisites_;
};

bool Scheduler::over(const Call& call) {
  if (call.kind_ != Call::Kind::standing || call.concluding_) return call.done();
  return call.visitors() == 0 && call.holds_ == 0 && (call.stopped() || call.ready_units() == 0);
}

void Scheduler::sleep_until_over(Call& call) {
  Bell& bell = Bell::of_this_thread();
  for (std::uint32_t rings = bell.rings();; rings = bell.rings()) {
    {
      const SpinGuard guard(call.lock_);
      if (over(call)) return;
      call.waiters_.add(bell);
    }
    bell.sleep(rings);
  }
}

void Scheduler::run(Call& call) {
  nest(call);
  take_part(call);
  if (call.error_) std::rethrow_exception(call.error_);
}

// A call that nobody has offered yet is offered by whoever joins it, or else here, before this thread sleeps.
void Scheduler::take_part(Call& call) {
  const HandlerQueue::Pause pause;
  if (Seat* const seat = Sitting::seat_in(this)) return void(Wait(*seat, call, Wait::Role::helper).run());
  const std::shared_ptr<Scheduler> keep = shared_from_this();  // Another thread may destroy the runtime.
  if (const std::optional<unsigned> worker = idle_.lend(look())) {
    const bool over = Wait(*seats_[*worker], call, Wait::Role::guest).run();
    idle_.give_back(*worker, look());
    if (over) return;
  }
  announce(call);
  sleep_until_over(call);
}

void Scheduler::wait(Call& call) {
  if (call.done()) return;
  const HandlerQueue::Pause pause;
  Seat* const seat = Sitting::seat_in(call.scheduler_);
  seat != nullptr ? void(Wait(*seat, call, Wait::Role::helper).run()) : sleep_until_over(call);
}

}  // namespace octad::detail
