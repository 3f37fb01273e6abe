// Fields keep their order, new ones go last, and each has a default, so that designated initializers keep compiling.
#pragma once

#include <cstddef>
#include <octad/options.hpp>
#include <string>
#include <vector>

namespace octad::stream {

/// How a graph is spread over a device's threads. What is 0 is chosen from the schedule and the device's limits.
struct Mapping {
  unsigned compute_threads = 0;  ///< S, for each execution.
  unsigned memory_threads = 0;   ///< F, for each block.
  unsigned executions = 0;       ///< Side by side in a block.
  unsigned steady_states = 0;    ///< In each execution. The CPU heeds only this.
};

struct Options {
  Backend backend = Backend::automatic;  ///< `cpu`, `cuda` or `opencl`; `automatic` is the CPU.
  Mapping mapping{};
  int priority = 0;      ///< Of its units on the CPU.
  bool checked = false;  ///< On the CPU, holds every firing to its rates, and not only those of the first steady state.
};

struct Schedule {
  /// How often a filter fires.
  struct Filter {
    std::string name{};
    std::size_t start_up = 0;  ///< Before the first steady state, to fill the windows of those that peek.
    std::size_t steady = 0;
  };

  std::size_t start_up_pop = 0;   ///< The input that the start-up takes.
  std::size_t pop = 0;            ///< The input of each steady state.
  std::size_t push = 0;           ///< Its output.
  std::size_t buffer_bytes = 0;   ///< For the start-up and one steady state, where buffers take turns in one space.
  std::vector<Filter> filters{};  ///< In the order in which they were written.
};

}  // namespace octad::stream
