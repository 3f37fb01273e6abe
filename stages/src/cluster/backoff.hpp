#pragma once

#include <algorithm>
#include <thread>

#include "cluster/tuning.hpp"
#include "scheduler/tuning.hpp"
#include "support/clock.hpp"

namespace octad::detail {

/// Spaces out the polls of an idle network. The network can only be polled, and polling takes a core from the workers.
class Backoff {
 public:
  void reset() { since_ = Clock::now(); }

  [[nodiscard]] Duration pause() const {
    return std::clamp((Clock::now() - since_) / 2, tuning::min_network_pause, tuning::max_network_pause);
  }

  /// Waits before the next poll. It spins at first, so it is only for a thread whose workers have nothing to do.
  void wait() const {
    if (Clock::now() - since_ < tuning::spin_time) return std::this_thread::yield();
    std::this_thread::sleep_for(pause());
  }

 private:
  Instant since_ = Clock::now();
};

}  // namespace octad::detail
