#pragma once

#include <memory>
#include <octad/detail/graph/shape.hpp>
#include <vector>

namespace octad::detail::graph {

/// Its rates are items for each firing of the nodes at its ends.
struct Channel {
  std::size_t from = 0;
  std::size_t push = 1;
  std::size_t to = 0;
  std::size_t pop = 1;
  std::size_t peek = 1;
};

/// A splitter or a joiner fires a whole round at a time.
struct Node {
  enum class Kind { source, filter, duplicate, split, join, sink };

  [[nodiscard]] std::size_t firings(std::size_t steady_states) const { return start_up + steady_states * steady; }

  Kind kind;
  std::shared_ptr<const Filter> filter{};
  std::vector<std::size_t> inputs{};  ///< Channels, in the order of the branches.
  std::vector<std::size_t> outputs{};
  std::size_t start_up = 0;
  std::size_t steady = 0;
};

/// A graph as nodes and channels, with its schedule. Every channel leads to a later node.
///
/// An *execution* is the start-up and then some steady states. The start-up gives no output, so an execution can begin
/// at any steady state of the stream, and only filters with state need anything from the one before.
struct FlatGraph {
  /// Throws if the rates cannot balance, or only in a steady state that is too large.
  explicit FlatGraph(const Shape& shape);

  [[nodiscard]] std::size_t pop() const { return nodes.front().steady; }
  [[nodiscard]] std::size_t push() const { return nodes.back().steady; }
  /// The input that an execution shares with the next.
  [[nodiscard]] std::size_t overlap() const { return nodes.front().start_up; }
  /// The input of an execution.
  [[nodiscard]] std::size_t window(std::size_t steady_states) const { return nodes.front().firings(steady_states); }
  /// How many a stream of so many items completes.
  [[nodiscard]] std::size_t steady_states_in(std::size_t items) const {
    return items > overlap() ? (items - overlap()) / pop() : 0;
  }

  /// The items that the filters of an execution see or give.
  [[nodiscard]] double work(std::size_t steady_states) const;
  /// Whether such an execution can be laid out.
  [[nodiscard]] bool has_room_for(std::size_t steady_states) const;
  /// The first, if there is one.
  [[nodiscard]] const Filter* filter_with_state() const;

  std::vector<Node> nodes;
  std::vector<Channel> channels;
  std::size_t in_bytes;
  std::size_t out_bytes;
};

}  // namespace octad::detail::graph
