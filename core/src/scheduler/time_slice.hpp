#pragma once

#include <algorithm>
#include <utility>

#include "scheduler/tuning.hpp"
#include "support/clock.hpp"

namespace octad::detail {

/// Counts units into time slices, and reads the clock less and less often while the units are short.
class TimeSlice {
 public:
  /// The first slice begins after so many units.
  explicit TimeSlice(unsigned untimed_units = 1) : countdown_(untimed_units) {}

  bool ends_with_this_unit() { return --countdown_ == 0 && read_clock(); }

 private:
  bool read_clock() {
    const Instant now = Clock::now();
    const bool short_units = now - std::exchange(last_, now) < tuning::unit_time / 4;
    countdown_ = stride_ = short_units ? std::min(4 * stride_, tuning::max_untimed_units) : 1;
    if (now < end_) return false;
    return std::exchange(end_, now + tuning::time_slice) != Instant{};
  }

  unsigned countdown_;
  unsigned stride_ = 1;
  Instant last_{};
  Instant end_{};
};

}  // namespace octad::detail
