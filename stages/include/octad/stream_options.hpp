// The options of a `stream::Runner`, and the schedule of a `stream::Graph`. Both classes are in <octad/stream.hpp>.
//
//   const octad::stream::Options options{.backend = octad::Backend::cpu, .mapping = {.steady_states = 64}};
//   octad::stream::Runner runner(runtime, graph, options);
//   const std::size_t items_per_steady_state = graph.schedule().pop;
//
// Fields keep their order, new ones go last, and each has a default, so that designated initializers keep compiling.
#pragma once

#include <cstddef>
#include <octad/options.hpp>
#include <string>
#include <vector>

namespace octad::stream {

/// How a graph is spread over a device's threads. A field that is 0 is chosen from the schedule and the device's
/// limits. An execution is an independent run of the schedule on one part of the input.
struct Mapping {
  unsigned compute_threads = 0;  ///< The threads that fire filters (the paper's S), in each execution.
  unsigned memory_threads = 0;   ///< The threads that fetch input and store output (the paper's F), in each block.
  unsigned executions = 0;       ///< The executions that run side by side in a block.
  unsigned steady_states = 0;    ///< The steady states in each execution. The CPU heeds only this field.
};

struct Options {
  Backend backend = Backend::automatic;  ///< `cpu`, `cuda` or `opencl`; `automatic` is the CPU.
  Mapping mapping{};
  int priority = 0;  ///< The priority of the graph's units on the CPU.
  /// Checks every firing against its filter's rates, and not only those of the first steady state. It needs the CPU.
  bool checked = false;
};

/// What `Graph::schedule` computes. A steady state is the fewest firings that leave every channel as full as before.
struct Schedule {
  /// How often a filter fires.
  struct Filter {
    std::string name{};
    std::size_t start_up = 0;  ///< Firings before the first steady state, which fill the windows of filters that peek.
    std::size_t steady = 0;
  };

  std::size_t start_up_pop = 0;   ///< The items that the start-up consumes.
  std::size_t pop = 0;            ///< The items that each steady state consumes.
  std::size_t push = 0;           ///< The items that each steady state produces.
  std::size_t buffer_bytes = 0;   ///< The buffer space of the start-up and one steady state, with space reused.
  std::vector<Filter> filters{};  ///< The filters, in the order in which they were written.
};

}  // namespace octad::stream
