#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "scheduler/tuning.hpp"
#include "support/clock.hpp"

namespace octad::detail {

struct IndexRange {
  std::size_t first;
  std::size_t last;
};

/// Takes up to `items` of the indices from `next` to `end`. The range is empty if none is left.
inline IndexRange claim(std::atomic<std::size_t>& next, std::size_t end, std::size_t items) {
  for (std::size_t first = next.load(std::memory_order_relaxed);;) {
    const std::size_t last = first + std::min(items, end - first);
    if (first == last || next.compare_exchange_weak(first, last, std::memory_order_relaxed)) return {first, last};
  }
}

/// How many items to put in a unit, learnt from how long the last one took.
class Grain {
 public:
  Grain() = default;
  Grain(std::size_t least, std::size_t most) : least_(least), most_(std::max(least, most)), items_(least) {}

  /// Makes the grain for an input of known size, which should reach each of the `workers` unless its items take next to
  /// no time.
  static Grain for_input(std::size_t size, unsigned workers, std::size_t least, std::size_t most) {
    Grain grain(least, most);
    grain.fair_ = size / (workers * tuning::units_per_worker);
    return grain;
  }

  [[nodiscard]] std::size_t items() const { return items_; }

  void observe(std::size_t items, Duration took, Duration aim = tuning::unit_time) {
    constexpr double fastest_growth = 16;  // A few items say little about the next thousand.
    const double scale = std::min(fastest_growth, double(aim.count()) / double(took.count() + 1));
    const auto fitting = static_cast<std::size_t>(double(items) * scale);
    // A unit that was cut short, and quick, is no reason to shrink.
    const std::size_t wanted = scale >= 1 ? std::max(fitting, items_) : fitting;
    // Past the fair size it only doubles, since the next items may be the expensive ones.
    const std::size_t allowed = took < tuning::trivial_unit_time ? std::max(fair_, 2 * items) : fair_;
    items_ = std::clamp(std::min(wanted, allowed), least_, most_);
  }

 private:
  std::size_t least_ = 1;
  std::size_t most_ = 1;
  std::size_t fair_ = SIZE_MAX;
  std::size_t items_ = 1;
};

}  // namespace octad::detail
