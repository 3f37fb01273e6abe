#pragma once

#include <algorithm>
#include <cstdint>

#include "device/stream_tuning.hpp"
#include "scheduler/grain.hpp"

namespace octad::detail {

/// How many items to map in one launch. Nothing can interrupt a launch, and nothing is known of the items at first, so
/// it starts with one warp's, and grows while launches are quick.
class LaunchSize {
 public:
  LaunchSize(unsigned warp_size, Duration aim) : grain_(warp_size, UINT32_MAX), aim_(aim) {}

  [[nodiscard]] std::size_t items() const { return grain_.items(); }
  /// How many of the items that are `left` in a batch to map next. A few more are not worth a launch of their own.
  [[nodiscard]] std::uint32_t part_of(std::uint32_t left) const {
    return left <= 2 * items() ? left : static_cast<std::uint32_t>(items());
  }

  void observe(std::size_t items, Duration took) {
    quickest_ = std::min(quickest_, took);
    grain_.observe(items, took, std::max(aim_, tuning::launch_time_over_quickest * quickest_));
  }

 private:
  Grain grain_;
  Duration aim_;
  Duration quickest_ = Duration::max();
};

}  // namespace octad::detail
