#pragma once

#include <cstdint>
#include <octad/detail/function_ref.hpp>
#include <vector>

#include "graph/flat_graph.hpp"

namespace octad::detail::graph {

/// Where an item lies among the bytes of one execution. With several executions side by side, it is multiplied by
/// their number, and their items follow each other from there.
using Offset = std::uint32_t;

/// For each of some firings or items, how much of the execution's input it depends on. The last execution of a piece
/// has only part of its input, and does what that allows.
struct Needs {
  [[nodiscard]] std::size_t met_by(std::size_t items) const;

  std::vector<std::uint32_t> input_items;  ///< Ascending.
};

struct Move {
  Offset from;
  Offset to;
};

struct Gather {
  std::size_t item_bytes;
  std::vector<Move> moves{};
};

/// All the firings of one filter.
struct Step {
  const Node* node;
  Offset input;
  Offset output;
  Needs needs;
};

/// Filters that depend on none of each other. The gathers come first.
struct Level {
  std::vector<Gather> gathers;
  std::vector<Step> steps;
};

/// What one execution does, and where. Splitters and joiners do not run: however they nest, each filter's input is
/// gathered straight from where it was made, or just read there if it is in order already. A buffer's space goes to
/// another once its last reader is done.
struct Layout {
  /// It points into `graph`.
  Layout(const FlatGraph& graph, std::size_t count);

  /// With the fewest steady states that are `enough` and hide the start-up, or else the most that `fit`; at least one.
  static Layout chosen(const FlatGraph& graph, FunctionRef<bool(const Layout&)> enough,
                       FunctionRef<bool(const Layout&)> fit);

  /// Of a whole stream of so many items.
  [[nodiscard]] std::size_t outputs_of(const FlatGraph& graph, std::size_t items) const {
    const std::size_t whole = graph.steady_states_in(items);
    return whole * graph.push() + output_needs.met_by(items - whole * graph.pop());
  }

  std::size_t steady_states;
  std::size_t bytes = 0;  ///< The input lies at their start.
  std::vector<Level> levels;
  std::vector<Offset> output;
  Needs output_needs;
};

}  // namespace octad::detail::graph
