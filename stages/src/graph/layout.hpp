#pragma once

#include <cstdint>
#include <octad/detail/function_ref.hpp>
#include <vector>

#include "graph/flat_graph.hpp"

namespace octad::detail::graph {

/// An item's byte offset in the buffers of one execution. When several executions are interleaved, the offset is
/// multiplied by their number, and their copies of the item follow each other from there.
using Offset = std::uint32_t;

/// The number of input items that each of a list of firings, or of output items, depends on. The last execution of a
/// piece has only part of its input, and uses this to do as much as that part allows.
struct Needs {
  /// The number of entries that `items` items of input satisfy.
  [[nodiscard]] std::size_t met_by(std::size_t items) const;

  std::vector<std::uint32_t> input_items;  ///< In ascending order.
};

struct Move {
  Offset from;
  Offset to;
};

/// Copies items of one size from where they were produced into the contiguous inputs of a level's filters.
struct Gather {
  std::size_t item_bytes;
  std::vector<Move> moves{};
};

/// All the firings of one filter in an execution.
struct Step {
  const Node* node;
  Offset input;
  Offset output;
  Needs needs;
};

/// A set of filters of which none depends on another. The level's gathers run before its steps.
struct Level {
  std::vector<Gather> gathers;
  std::vector<Step> steps;
};

/// What one execution does, and where its buffers lie. Splitters and joiners do not run: however they nest, each
/// filter's input is gathered straight from where it was produced, or read in place if it is already in order. A
/// buffer's space is reused once its last reader is done.
struct Layout {
  /// Lays out an execution of `count` steady states. The layout points into `graph`, which must outlive it.
  Layout(const FlatGraph& graph, std::size_t count);

  /// Doubles the number of steady states, from one, until the layout is large `enough` and hides its start-up, or until
  /// a larger layout would not `fit`.
  static Layout chosen(const FlatGraph& graph, FunctionRef<bool(const Layout&)> enough,
                       FunctionRef<bool(const Layout&)> fit);

  /// The number of output items that a whole input of `items` items produces.
  [[nodiscard]] std::size_t outputs_of(const FlatGraph& graph, std::size_t items) const {
    const std::size_t whole = graph.steady_states_in(items);
    return whole * graph.push() + output_needs.met_by(items - whole * graph.pop());
  }

  std::size_t steady_states;
  std::size_t bytes = 0;  ///< The size of all the buffers. The input lies at offset 0.
  std::vector<Level> levels;
  std::vector<Offset> output;
  Needs output_needs;
};

}  // namespace octad::detail::graph
