#include "scheduler/idle_workers.hpp"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "scheduler/spin.hpp"
#include "scheduler/tuning.hpp"
#include "support/futex.hpp"

namespace octad::detail {

IdleWorkers::IdleWorkers(std::span<const Worker> workers)
    : entries_(workers.size()), cpus_(workers.size()), sleeping_(static_cast<int>(workers.size())) {
  for (const Worker& worker : workers) cpus_[worker.id] = worker.cpu;
}

bool IdleWorkers::change(unsigned worker, State from, State to) {
  std::atomic<State>& state = entries_[worker].state;
  return state.load() == from && state.compare_exchange_strong(from, to);
}

// The order of the seats is that of the pools, so a few workers that are woken again and again stay close together.
void IdleWorkers::wake(unsigned count) {
  for (unsigned worker = 0; worker < entries_.size() && count != 0; ++worker) {
    if (!change(worker, State::asleep, State::searching)) continue;
    ++searching_;
    --sleeping_;
    futex_wake(entries_[worker].state);
    --count;
  }
}

void IdleWorkers::wake_for(std::size_t units) {
  const int missing = static_cast<int>(std::min<std::size_t>(units, tuning::wake_fan_out)) - searching_.load();
  if (missing > 0) wake(static_cast<unsigned>(missing));
}

bool IdleWorkers::await_work(unsigned worker, Look look) {
  Entry& entry = entries_[worker];
  for (State state = entry.state.load(); state != State::closed; state = entry.state.load()) {
    if (state != State::searching) {
      entry.slept = true;
      futex_wait(entry.state, state);
      continue;
    }
    std::optional<Instant> work;
    if (spin_until([&] { return entry.state.load() != State::searching || (work = look()); })) {
      if (work && *work != Instant{} && Clock::now() < *work) {
        while (Clock::now() < *work) relax();
      } else if (work && change(worker, State::searching, State::working)) {
        return entry.counted = true;
      }
    } else if (change(worker, State::searching, State::asleep)) {
      ++sleeping_;
      --searching_;
      if (look()) work_is_ready();
    }
  }
  return false;
}

void IdleWorkers::found_work(unsigned worker, Look look) {
  Entry& entry = entries_[worker];
  if (!std::exchange(entry.counted, false)) return;
  const bool slept = std::exchange(entry.slept, false);
  --searching_;
  if (sleeping_.load() > 0 && look()) slept ? wake(tuning::wake_fan_out) : work_is_ready();
}

void IdleWorkers::found_nothing(unsigned worker) {
  entries_[worker].slept = false;
  if (!std::exchange(entries_[worker].counted, false)) ++searching_;
  change(worker, State::working, State::searching);
}

// The seat of the CPU that this thread is on comes first, so that the guest does not compete with a pinned thread.
std::optional<unsigned> IdleWorkers::lend(Look look) {
  const int cpu = sched_getcpu();
  for (const bool any_cpu : {false, true}) {
    for (const State from : {State::asleep, State::searching}) {
      for (unsigned worker = 0; worker < entries_.size(); ++worker) {
        if ((any_cpu || cpus_[worker] == cpu) && try_to_lend(worker, from, look)) return worker;
      }
    }
  }
  return std::nullopt;
}

bool IdleWorkers::try_to_lend(unsigned worker, State from, Look look) {
  if (!change(worker, from, State::lent)) return false;
  if (from == State::asleep) {
    --sleeping_;
  } else {
    --searching_;
    if (look()) work_is_ready();
  }
  return true;
}

void IdleWorkers::give_back(unsigned worker, Look look) {
  if (!change(worker, State::lent, State::asleep)) return;
  ++sleeping_;
  if (look()) work_is_ready();
}

void IdleWorkers::close() {
  for (Entry& entry : entries_) {
    entry.state = State::closed;
    futex_wake(entry.state);
  }
}

}  // namespace octad::detail
