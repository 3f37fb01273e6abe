#pragma once

#include <octad/stream_options.hpp>

#include "device/device.hpp"
#include "graph/layout.hpp"

namespace octad::detail::graph {

/// How one thread block (an OpenCL work-group) runs a graph. In each *round*, it runs its executions side by side.
struct Block {
  /// Fills in what `wanted` leaves open. Throws if the graph has state, or does not fit.
  Block(const FlatGraph& flat_graph, const BlockLimits& limits, const stream::Mapping& wanted);

  [[nodiscard]] std::size_t threads() const {
    return std::size_t{mapping.executions} * mapping.compute_threads + mapping.memory_threads;
  }
  [[nodiscard]] std::size_t round_steady_states() const { return mapping.executions * layout.steady_states; }

  const FlatGraph& graph;
  Layout layout;
  stream::Mapping mapping;
};

/// The sizes of a block's three arrays in shared memory.
struct SharedArrays {
  SharedArrays(const FlatGraph& graph, const Layout& layout, std::size_t executions);

  std::size_t arriving_items;
  std::size_t leaving_items;
  std::size_t buffer_words;
  std::size_t bytes;
};

}  // namespace octad::detail::graph
