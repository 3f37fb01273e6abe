#pragma once

#include <vector>

#include "graph/lanes.hpp"
#include "graph/pass.hpp"

namespace octad::detail::graph {

/// What a filter with state hands from one execution to the next. It cannot repeat its start-up as the others do, so
/// beside its state it keeps its latest output, which is what that would give.
class FilterState {
 public:
  explicit FilterState(const Step& step) : step_(&step), state_(step.node->filter->initial_state) {}

  void restart() { *this = FilterState(*step_); }
  /// Fires the filter in each lane in turn.
  void fire(const Pass& pass, Area area, bool checked);

 private:
  void fire_lane(std::size_t lane, std::size_t firings, Area area, bool checked);

  const Step* step_;
  bool started_ = false;
  std::vector<std::byte> state_;
  std::vector<std::byte> latest_output_;
};

}  // namespace octad::detail::graph
