// Stream graphs in the style of StreamIt: filters with fixed rates, joined into pipelines and split-joins, which run on
// the workers or on a device. docs/streams.md describes them.
//
//   OCTAD_FILTER(Difference,
//     typedef int In;
//     typedef int Out;
//     OCTAD_RATES(.pop = 1, .peek = 2, .push = 1)
//     OCTAD_WORK() { push(peek(1) - peek(0)); }
//   );
//
//   octad::Runtime runtime;
//   octad::stream::Runner runner(runtime, octad::stream::pipeline(Difference{}, Difference{}));
//   const std::vector<int> output = runner.push(std::vector{0, 1, 4, 9, 16});  // 2, 2, 2
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): a filter calls `sqrt`, not `std::sqrt`, and on a float too.

#include <cstddef>
#include <cstdint>
#include <octad/detail/graph/run.hpp>
#include <octad/detail/graph/shape.hpp>
#include <octad/detail/graph/typed_filter.hpp>
#include <octad/error.hpp>
#include <octad/portable.hpp>
#include <octad/runtime.hpp>
#include <octad/stream_options.hpp>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

/// Defines a filter, as a struct whose members are its parameters. The text is written like that of a portable job (see
/// <octad/portable.hpp>), and must have `typedef`s for `In` and `Out`, an OCTAD_RATES and an OCTAD_WORK.
#define OCTAD_FILTER(Name, ...)                                  \
  struct Name {                                                  \
    using uchar = std::uint8_t;                                  \
    using ushort = std::uint16_t;                                \
    using uint = std::uint32_t;                                  \
    using ulong = std::uint64_t;                                 \
    static constexpr std::string_view octad_name = #Name;        \
    static constexpr std::string_view octad_text = #__VA_ARGS__; \
    __VA_ARGS__                                                  \
  }

/// Declares how many items each firing consumes, can read and produces, as in
/// `.pop = 1, .peek = this->taps, .push = 1`. Without `.peek`, a firing can read only the items that it pops.
#define OCTAD_RATES(...) \
  [[nodiscard]] ::octad::detail::graph::Rates octad_rates() const { return {__VA_ARGS__}; }

/// Declares variables that are kept from one firing to the next, as the members of `state`. They start as zero, unless
/// they have initialisers.
#define OCTAD_STATE(...) \
  struct OctadState {    \
    __VA_ARGS__          \
  };

/// Starts the body of one firing, which may call `pop()`, `peek(index)` and `push(item)`.
#define OCTAD_WORK()                                                                              \
  [[gnu::always_inline]] void octad_work([[maybe_unused]] auto& pop, [[maybe_unused]] auto& peek, \
                                         [[maybe_unused]] auto& push, [[maybe_unused]] auto& state) const

namespace octad::stream {

/// A graph that turns a sequence of `InItem` into a sequence of `OutItem`. It is a value, and owns copies of its
/// filters and their arrays.
template <class InItem, class OutItem = InItem>
class Graph {
 public:
  using In = InItem;
  using Out = OutItem;

  template <detail::graph::FilterOf<In, Out> Filter>
  Graph(const Filter& filter) : shape_(detail::graph::erase_type(filter)) {}  // NOLINT(google-explicit-constructor)
  explicit Graph(detail::graph::Shape shape) : shape_(std::move(shape)) {}

  /// Computes how often each filter fires. Throws if the rates cannot balance.
  [[nodiscard]] Schedule schedule() const { return shape_.schedule(); }

 private:
  friend const detail::graph::Shape& shape_of_graph(const Graph& graph) { return graph.shape_; }

  detail::graph::Shape shape_;
};

template <class Filter>
Graph(const Filter&) -> Graph<typename Filter::In, typename Filter::Out>;

/// A graph that passes its items on unchanged, at no cost.
template <class Item>
Graph<Item> identity() {
  return Graph<Item>(detail::graph::Shape(detail::graph::item_bytes<Item>()));
}

/// A graph in which each stage feeds the next. A stage is a filter or a graph.
template <class First, class... Rest>
auto pipeline(const First& first, const Rest&... rest) {
  using Types = detail::graph::PipelineTypes<First, Rest...>;
  detail::graph::Shape shape = shape_of_graph(Graph(first));
  (shape.append(shape_of_graph(Graph(rest))), ...);
  return Graph<typename First::In, typename Types::Out>(std::move(shape));
}

template <class Item>
Graph<Item> pipeline(const std::vector<Graph<Item>>& stages) {
  detail::graph::Shape shape = shape_of_graph(identity<Item>());
  for (const Graph<Item>& stage : stages) shape.append(shape_of_graph(stage));
  return Graph<Item>(std::move(shape));
}

/// A splitter that gives each branch every item.
inline constexpr detail::graph::Duplicate duplicate;

/// A splitter or a joiner that takes the branches in turn, and gives or takes each branch's weight in items.
inline detail::graph::RoundRobin round_robin(std::size_t weight = 1) { return {{weight}}; }
inline detail::graph::RoundRobin round_robin(std::vector<std::size_t> weights) { return {std::move(weights)}; }

/// A graph in which `splitter` hands the input to the branches, and `joiner` merges their output.
template <class In, class Out>
Graph<In, Out> split_join(const detail::graph::Splitter& splitter, const detail::graph::RoundRobin& joiner,
                          const std::vector<Graph<In, Out>>& branches) {
  std::vector<const detail::graph::Shape*> shapes;
  shapes.reserve(branches.size());
  for (const Graph<In, Out>& branch : branches) shapes.push_back(&shape_of_graph(branch));
  return Graph<In, Out>(detail::graph::Shape(splitter, joiner, shapes));
}

/// A split-join whose branches are given one by one. A branch is a filter or a graph.
template <class First, class... Rest>
auto split_join(const detail::graph::Splitter& splitter, const detail::graph::RoundRobin& joiner, const First& first,
                const Rest&... rest) {
  using Branch = decltype(Graph(first));
  static_assert((std::is_same_v<Branch, decltype(Graph(rest))> && ...),
                "octad: the branches of a split-join must all have the same In and the same Out");
  return split_join(splitter, joiner, std::vector<Branch>{Graph(first), Graph(rest)...});
}

/// Runs one sequence of items through a graph, a piece at a time. The runtime must outlive the runner, and only one
/// thread may use the runner at a time.
template <class In, class Out = In>
class Runner {
 public:
  /// Schedules the graph, and builds its kernel if it is to run on a device.
  Runner(Runtime& runtime, const Graph<In, Out>& graph, const Options& options = {})
      : run_(runtime, shape_of_graph(graph), options) {}

  /// Takes the next piece of the input, and returns all further output that the input so far allows.
  std::vector<Out> push(std::span<const In> input) {
    auto output = detail::as_library([&] { return std::vector<Out>(output_size(input.size())); });
    push(input, output);
    return output;
  }

  /// Takes the next piece of the input, and writes the further output to the start of `output`, which must not overlap
  /// the input. Returns how many items it wrote.
  std::size_t push(std::span<const In> input, std::span<Out> output) {
    return run_.push(std::as_bytes(input), std::as_writable_bytes(output));
  }

  /// The number of items that the next `push` would produce for a piece of `input_size` items.
  [[nodiscard]] std::size_t output_size(std::size_t input_size) const { return run_.output_size(input_size); }
  /// Forgets the input so far and the filters' state. It must be called after a `push` that failed part of the way.
  void restart() { run_.restart(); }
  /// The mapping in use, including the values that the options left to be chosen.
  [[nodiscard]] Mapping mapping() const { return run_.mapping(); }

 private:
  detail::graph::Run run_;
};

template <class Part>
Runner(Runtime&, const Part&, const Options& = {}) -> Runner<typename Part::In, typename Part::Out>;

}  // namespace octad::stream
