#pragma once

#include <atomic>
#include <cstdint>
#include <octad/detail/function_ref.hpp>
#include <optional>
#include <span>
#include <vector>

#include "scheduler/worker.hpp"
#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail {

/// Puts workers without work to sleep, wakes them, and lends their seats to guests.
///
/// No work is left waiting while a worker sleeps, by two rules:
///
/// 1. A thread that makes work ready first publishes it, and then wakes a sleeper unless some worker is searching.
/// 2. A thread that lowers the number of searchers, or raises the number of sleepers, first changes the count, and then
///    looks for work. If it sees any, it acts as in rule 1.
///
/// All these steps are sequentially consistent. So either the publisher sees the new counts, or the other thread sees
/// the work; and a publisher that leaves its work to a searcher leaves it to one that has yet to follow rule 2. A count
/// changes after the state that it counts, which can cause a needless wake-up, but not a lost one: the thread that is
/// behind with a count also has rule 2 ahead of it. tests/model/wake.pml checks this for every interleaving.
class IdleWorkers {  // NOLINT(clang-analyzer-optin.performance.Padding): it keeps cache lines apart.
 public:
  /// Says whether there is work, and from when an idle worker may take it.
  using Look = FunctionRef<std::optional<Instant>()>;

  explicit IdleWorkers(std::span<const Worker> workers);

  /// Rule 1.
  void work_is_ready() {
    if (sleeping_.load() > 0 && searching_.load() <= 0) wake(1);
  }

  [[nodiscard]] bool any_asleep() const { return sleeping_.load(std::memory_order_relaxed) > 0; }
  /// Wakes workers until there is a searcher for each of `units`, or as many as one thread should wake.
  void wake_for(std::size_t units);

  /// Spins or sleeps until there may be work, and takes the seat for its own thread. Returns false after `close`. The
  /// worker counts as a searcher until it calls `found_work`.
  bool await_work(unsigned worker, Look look);
  void found_work(unsigned worker, Look look);
  void found_nothing(unsigned worker);

  /// Takes an idle worker's seat for the calling thread, if there is one.
  std::optional<unsigned> lend(Look look);
  void give_back(unsigned worker, Look look);

  void close();

 private:
  enum class State : std::uint32_t { working, searching, asleep, lent, closed };

  struct alignas(cache_line) Entry {
    std::atomic<State> state = State::asleep;
    // These two belong to the seat's own thread.
    bool counted = false;  // Whether it is working, and still counts as a searcher.
    bool slept = false;
  };

  bool change(unsigned worker, State from, State to);
  bool try_to_lend(unsigned worker, State from, Look look);
  void wake(unsigned count);

  std::vector<Entry> entries_;
  std::vector<int> cpus_;
  alignas(cache_line) std::atomic<int> searching_ = 0;
  std::atomic<int> sleeping_;
};

}  // namespace octad::detail
