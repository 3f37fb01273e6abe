#pragma once

#include <array>
#include <memory>
#include <octad/runtime.hpp>
#include <octad/stream_options.hpp>
#include <string_view>

namespace octad::microbench {

/// One of the examples, with random input and the answers of its formula.
class GraphProgram {
 public:
  virtual ~GraphProgram() = default;

  [[nodiscard]] virtual std::size_t input_items() const = 0;
  /// Schedules the graph and builds its kernel, for the calls of `run` that follow.
  virtual stream::Mapping prepare(const stream::Options& options) = 0;
  virtual void run() = 0;
  virtual void run_baseline() = 0;
  /// Whether the last of either agreed with the formula. Spoils their output, so that the next must make its own.
  virtual bool verify() = 0;
};

struct GraphProgramFactory {
  std::string_view name;
  /// Takes about so much input, and at least a steady state.
  std::unique_ptr<GraphProgram> (*make)(Runtime& runtime, std::size_t bytes);
};

extern const std::array<GraphProgramFactory, 5> graph_programs;

}  // namespace octad::microbench
