#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "map/tuning.hpp"

namespace octad::detail {

/// Says which batches a step is tried on that may or may not pay: all while it does, and ever fewer while it does not.
class TrialPace {
 public:
  /// It is asked once for each batch.
  bool is_due() {
    if (rest_ != 0) --rest_;
    return rest_ == 0;
  }
  void succeed() { next_rest_ = tuning::min_resting_batches; }
  void fail() { rest_ = std::exchange(next_rest_, std::min(2 * next_rest_, tuning::max_resting_batches)); }
  [[nodiscard]] bool has_failed_once() const { return next_rest_ == 2 * tuning::min_resting_batches; }

 private:
  std::size_t rest_ = 0;
  std::size_t next_rest_ = tuning::min_resting_batches;
};

}  // namespace octad::detail
