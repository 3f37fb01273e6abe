#pragma once

#include <memory>
#include <octad/runtime.hpp>
#include <octad/stream_options.hpp>

#include "graph/flat_graph.hpp"

namespace octad::detail::graph {

/// Runs a graph on the workers or on a device. The `FlatGraph` must outlive the executor.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Writes all the output that `items` items of input allow. The input must begin with the first steady state that no
  /// earlier call completed.
  virtual void run(const std::byte* input, std::size_t items, std::byte* output) = 0;
  /// Resets the filters' state, so that the next `run` begins a new sequence of items.
  virtual void restart() {}
  [[nodiscard]] virtual stream::Mapping mapping() const = 0;
};

std::unique_ptr<Executor> make_cpu_executor(Runtime& runtime, const FlatGraph& graph, const stream::Options& options);
std::unique_ptr<Executor> make_device_executor(Runtime& runtime, const FlatGraph& graph,
                                               const stream::Options& options);

}  // namespace octad::detail::graph
