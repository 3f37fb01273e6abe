#pragma once

#include <cstddef>

#include "map/tuning.hpp"

namespace octad::detail {

/// Says when an early table should stop taking keys. If they are skewed, a table that fits the private cache already
/// has the frequent ones; the many rare ones would push those out, and hardly ever repeat. The sign of it is that
/// doubling the table does little for its misses.
class SkewWatch {
 public:
  /// Whether the table should only fold the keys that it has.
  [[nodiscard]] bool closed() const { return state_ == State::closed; }

  /// It is called after each batch. `may_close` says that the table is as large as it should get for skewed keys.
  void observe(std::size_t pairs, std::size_t misses, std::size_t keys, bool may_close) {
    pairs_ += pairs;
    misses_ += misses;
    if (state_ == State::reopened || 2 * misses_ < keys || pairs_ == 0) return;
    const double rate = static_cast<double>(misses_) / static_cast<double>(pairs_);
    pairs_ = misses_ = 0;
    if (closed()) {
      if (rate > miss_rate_ + tuning::skewed_miss_change) state_ = State::reopened;  // Other keys are frequent now.
      return;
    }
    const bool skewed = rate > tuning::min_skewed_misses && rate < tuning::max_skewed_misses &&
                        miss_rate_ - rate < tuning::skewed_miss_change;
    if (may_close && skewed) state_ = State::closed;
    miss_rate_ = rate;
  }

 private:
  enum class State { open, closed, reopened };

  State state_ = State::open;
  // The pairs and misses of the current period, which ends when the misses reach half of the table's keys.
  std::size_t pairs_ = 0;
  std::size_t misses_ = 0;
  double miss_rate_ = 1;  // The last period's rate, from while the table was open.
};

}  // namespace octad::detail
