#pragma once

#include <memory>
#include <octad/detail/graph/shape.hpp>
#include <vector>

namespace octad::detail::graph {

/// An edge of the graph. Each firing of node `from` pushes `push` items. Each firing of node `to` can read `peek`
/// items, and consumes `pop` of them.
struct Channel {
  std::size_t from = 0;
  std::size_t push = 1;
  std::size_t to = 0;
  std::size_t pop = 1;
  std::size_t peek = 1;
};

/// A filter, a splitter, a joiner or an end of the graph. One firing of a splitter or a joiner is a whole round of its
/// branches. `start_up` and `steady` count the firings in the start-up and in one steady state.
struct Node {
  enum class Kind { source, filter, duplicate, split, join, sink };

  [[nodiscard]] std::size_t firings(std::size_t steady_states) const { return start_up + steady_states * steady; }

  Kind kind;
  std::shared_ptr<const Filter> filter{};
  std::vector<std::size_t> inputs{};  ///< Indices of channels, in the order of the branches.
  std::vector<std::size_t> outputs{};
  std::size_t start_up = 0;
  std::size_t steady = 0;
};

/// A graph as nodes and channels, with its schedule. Every channel leads to a later node.
///
/// An *execution* is the start-up followed by some steady states. The start-up produces no output, so an execution can
/// begin at any steady state of the input. Only stateful filters need anything from the execution before.
struct FlatGraph {
  /// Throws if the rates cannot balance, or if they balance only in a steady state that is too large.
  explicit FlatGraph(const Shape& shape);

  [[nodiscard]] std::size_t pop() const { return nodes.front().steady; }
  [[nodiscard]] std::size_t push() const { return nodes.back().steady; }
  /// The number of input items that an execution shares with the next.
  [[nodiscard]] std::size_t overlap() const { return nodes.front().start_up; }
  /// The number of input items that an execution reads.
  [[nodiscard]] std::size_t window(std::size_t steady_states) const { return nodes.front().firings(steady_states); }
  /// The number of steady states that `items` items of input complete.
  [[nodiscard]] std::size_t steady_states_in(std::size_t items) const {
    return items > overlap() ? (items - overlap()) / pop() : 0;
  }

  /// Estimates an execution's work, as the number of items that its filters read or produce.
  [[nodiscard]] double work(std::size_t steady_states) const;
  /// Whether an execution of this many steady states is small enough to be laid out.
  [[nodiscard]] bool has_room_for(std::size_t steady_states) const;
  /// The first stateful filter, or null if there is none.
  [[nodiscard]] const Filter* filter_with_state() const;

  std::vector<Node> nodes;
  std::vector<Channel> channels;
  std::size_t in_bytes;
  std::size_t out_bytes;
};

}  // namespace octad::detail::graph
