#pragma once

#include <vector>

#include "graph/lanes.hpp"
#include "graph/pass.hpp"

namespace octad::detail::graph {

/// What a stateful filter hands from one execution to the next. A stateless filter repeats its start-up firings in each
/// execution, but that would advance a stateful filter twice. So this class also keeps the filter's latest output,
/// which is what those firings would produce.
class FilterState {
 public:
  explicit FilterState(const Step& step) : step_(&step), state_(step.node->filter->initial_state) {}

  void restart() { *this = FilterState(*step_); }
  /// Fires the filter for each of the pass's executions, in order.
  void fire(const Pass& pass, Area area, bool checked);

 private:
  void fire_lane(std::size_t lane, std::size_t firings, Area area, bool checked);

  const Step* step_;
  bool started_ = false;
  std::vector<std::byte> state_;
  std::vector<std::byte> latest_output_;
};

}  // namespace octad::detail::graph
