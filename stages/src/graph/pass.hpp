#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "graph/flat_graph.hpp"

namespace octad::detail::graph {

/// One trip through a staging area. It holds one execution, or `vector_lanes` executions of consecutive input.
struct Pass {
  std::size_t first;  ///< The index of the pass's first steady state.
  std::size_t lanes;
  std::size_t steady_states;  ///< The number in each lane, or 0 for a last pass that has only part of one.
  std::size_t items;          ///< The number of input items in each lane.
};

/// Cuts an input into passes. Full passes come first. What is left goes into a shorter pass with as many lanes, then
/// into passes of one execution, and last, if `has_tail`, into a pass with an incomplete steady state.
class Passes {
 public:
  Passes(const FlatGraph& graph, std::size_t items, std::size_t lanes, std::size_t steady_states, bool has_tail)
      : full_{0, lanes, steady_states, graph.window(steady_states)} {
    const std::size_t whole = graph.steady_states_in(items);
    full_count_ = whole / (lanes * steady_states);
    std::size_t first = full_count_ * lanes * steady_states;
    while (first != whole) {
      const std::size_t width = whole - first >= lanes ? lanes : 1;
      const std::size_t count = std::min((whole - first) / width, steady_states);
      rest_[rest_count_++] = {first, width, count, graph.window(count)};
      first += width * count;
    }
    if (has_tail) rest_[rest_count_++] = {whole, 1, 0, items - whole * graph.pop()};
  }

  [[nodiscard]] std::size_t size() const { return full_count_ + rest_count_; }

  Pass operator[](std::size_t index) const {
    if (index >= full_count_) return rest_[index - full_count_];
    return {index * full_.lanes * full_.steady_states, full_.lanes, full_.steady_states, full_.items};
  }

 private:
  Pass full_;
  std::size_t full_count_ = 0;
  std::array<Pass, vector_lanes + 1> rest_{};
  std::size_t rest_count_ = 0;
};

}  // namespace octad::detail::graph
