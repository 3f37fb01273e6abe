// The free workers' side of the scheduler: choosing among the work of all seats.
#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "scheduler/checkpoint.hpp"
#include "scheduler/lazy_frame.hpp"
#include "scheduler/time_slice.hpp"

namespace octad::detail {

/// A free worker's way round the sources of work: the queue of each seat, and then the forks of each seat, both from
/// its own pool first. It stays with a source for as long as that has work, and returns to its own queue when it
/// has put work there. Once in each time slice it moves on regardless, so that work of equal priority takes turns.
class Scheduler::Search {
 public:
  Search(Scheduler& scheduler, Seat& own) : scheduler_(scheduler), own_(own), seats_(scheduler.workers()) {}

  bool join_most_urgent(Visit& visit, const Departure& last) {
    const bool new_turn = last.cut_short || slice_.ends_with_this_unit();
    if (new_turn) source_ = turn_ + 1;
    if (!new_turn && last.released_work) source_ = 0;
    for (;;) {
      const int top = scheduler_.top();
      const Urgency found = go_round(top, visit);
      if (visit.call.load(std::memory_order_relaxed) != nullptr) break;
      if (found == no_work) {
        source_ = 0;
        return false;
      }
      if (found < top) scheduler_.lower_top(top, static_cast<int>(found));
    }
    if (new_turn) turn_ = source_;
    return true;
  }

 private:
  // Returns the priority of the most urgent work that it saw.
  Urgency go_round(int least, Visit& visit) {
    Urgency most = no_work;
    const unsigned sources = 2 * seats_;
    for (unsigned step = 0; step < sources; ++step, ++source_) {
      if (source_ >= sources) source_ = 0;
      const bool is_queue = source_ < seats_;
      Seat& seat = neighbour(is_queue ? source_ : source_ - seats_);
      const Urgency urgency = is_queue ? seat.ready.urgency() : seat.forks.urgency(least);
      most = std::max(most, urgency);
      if (urgency < least) continue;
      if (is_queue ? scheduler_.join_first(seat.ready, least, visit) : steal(seat, least, visit)) break;
    }
    return most;
  }

  static bool steal(Seat& victim, int least, Visit& visit) {
    const SpinGuard guard(victim.linking);
    const ForkDeque::Loot loot = victim.forks.steal(0, least);
    return loot.frame != nullptr && LazyFrame::share(loot, victim, visit);
  }

  // The seats in order of distance: this one, the others of its pool, and the rest.
  [[nodiscard]] Seat& neighbour(unsigned distance) const {
    if (distance == 0) return own_;
    const auto [first, size] = own_.pool_places;
    const unsigned place =
        distance < size ? first + (own_.place - first + distance) % size : (first + distance) % seats_;
    return *scheduler_.by_pool_[place];
  }

  Scheduler& scheduler_;
  Seat& own_;
  unsigned seats_;
  unsigned source_ = 0;
  unsigned turn_ = 0;  // The source with which the last time slice began.
  TimeSlice slice_;
};

Scheduler::Scheduler(std::span<const Worker> workers)
    : workers_(static_cast<unsigned>(workers.size())), seats_(workers.size()), idle_(workers) {
  for (const Worker& worker : workers) {
    seats_[worker.id] = std::make_unique<Seat>(*this, worker);
    by_pool_.push_back(seats_[worker.id].get());
    pools_ = std::max(pools_, worker.pool + 1);
  }
  const auto pool_of = [](const Seat* seat) { return seat->worker.pool; };
  std::ranges::sort(by_pool_, {}, [](const Seat* seat) { return std::pair(seat->worker.pool, seat->worker.id); });
  for (unsigned place = 0; place < workers_; ++place) {
    Seat& seat = *by_pool_[place];
    const auto pool = std::ranges::equal_range(by_pool_, seat.worker.pool, {}, pool_of);
    seat.place = place;
    seat.pool_places = {static_cast<unsigned>(pool.begin() - by_pool_.begin()), static_cast<unsigned>(pool.size())};
  }
}

void Scheduler::serve(unsigned worker) {
  Seat& seat = *seats_[worker];
  const Sitting sitting(seat);
  Search search(*this, seat);
  while (idle_.await_work(worker, look())) {
    for (Departure last;;) {
      Visit visit(seat);
      if (!search.join_most_urgent(visit, last)) break;
      idle_.found_work(worker, look());
      // The worker woke nobody for the first call that it released, and may have chosen another after all.
      if (last.released_work && !seat.ready.empty()) idle_.work_is_ready();
      last = work(visit, {.outranked_above = visit.priority, .picks_next = true});
    }
    idle_.found_nothing(worker);
  }
}

// Work that was offered during the search saw the old top, and so did not raise it.
void Scheduler::lower_top(int from, int to) {
  if (!top_.compare_exchange_strong(from, to)) return;
  if (const Urgency missed = most_urgent_work(from); missed > to) raise_top(static_cast<int>(missed));
}

Urgency Scheduler::most_urgent_work(Urgency enough) const {
  Urgency most = no_work;
  for (const auto& seat : seats_) most = std::max({most, seat->ready.urgency(), seat->forks.urgency(enough)});
  return most;
}

std::optional<Instant> Scheduler::look_for_work() const {
  std::optional<Instant> earliest;
  for (const auto& seat : seats_) {
    if (seat->forks.urgency(no_work) != no_work) return Instant{};
    if (seat->ready.empty()) continue;
    earliest = std::min(earliest.value_or(Instant::max()), seat->ready.shared_from());
    if (earliest == Instant{}) break;
  }
  return earliest;
}

// A thread that is no worker always uses the same seat's queue, so the tasks that it spawns keep their order.
Seat& Scheduler::home_seat() {
  if (Seat* const seat = Sitting::seat_in(this)) return *seat;
  static constinit std::atomic<unsigned> outsiders = 0;
  thread_local const unsigned number = outsiders++;
  return *seats_[number % workers_];
}

// A stop reaches the calls of the tree, and a fork that has no call is stopped with the nearest one around it.
[[gnu::noinline]] bool Scheduler::look_for_stop(Seat& seat) const {
  const std::uint64_t stops = stops_.load();
  const Frame* frame = seat.frame;
  while (frame->call.load(std::memory_order_acquire) == nullptr) frame = frame->outer;
  if (frame->call.load(std::memory_order_relaxed)->stopped()) return true;
  seat.stops_seen = stops;
  return false;
}

bool unit_stopped() {
  Seat* const seat = Sitting::innermost_seat();
  return seat != nullptr && seat->scheduler.stopped(*seat);
}

void checkpoint() {
  if (unit_stopped()) std::rethrow_exception(cancelled());
}

}  // namespace octad::detail
