#pragma once

#include <thread>

#include "scheduler/tuning.hpp"
#include "support/clock.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// Watches `condition` for as long as an idle thread may before it sleeps. Returns whether it came true.
bool spin_until(auto condition) {
  Instant deadline{};
  for (unsigned turn = 1; !condition(); ++turn) {
    relax();
    if (turn % tuning::spins_per_yield != 0) continue;
    const Instant now = Clock::now();
    if (deadline == Instant{}) deadline = now + tuning::spin_time;
    if (now >= deadline) return false;
    std::this_thread::yield();  // The thread that it waits for may need this CPU.
  }
  return true;
}

}  // namespace octad::detail
