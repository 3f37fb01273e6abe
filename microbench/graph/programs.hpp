#pragma once

#include <array>
#include <memory>
#include <octad/runtime.hpp>
#include <octad/stream_options.hpp>
#include <string_view>

namespace octad::microbench {

/// One of the example graphs, with its serial baseline, random input, and the output that a direct formula gives.
class GraphProgram {
 public:
  virtual ~GraphProgram() = default;

  [[nodiscard]] virtual std::size_t input_items() const = 0;
  /// Schedules the graph and builds its kernel, for the calls of `run` that follow.
  virtual stream::Mapping prepare(const stream::Options& options) = 0;
  virtual void run() = 0;
  virtual void run_baseline() = 0;
  /// Whether the output of the latest `run` or `run_baseline` agrees with the formula. It then overwrites that output,
  /// so that the next run cannot pass without writing its own.
  virtual bool verify() = 0;
};

struct GraphProgramFactory {
  std::string_view name;
  /// Makes the program with about `bytes` of input, and at least one steady state.
  std::unique_ptr<GraphProgram> (*make)(Runtime& runtime, std::size_t bytes);
};

extern const std::array<GraphProgramFactory, 5> graph_programs;

}  // namespace octad::microbench
