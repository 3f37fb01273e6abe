#pragma once

#include <cuda_runtime.h>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <random>
#include <simulator.hpp>
#include <string>
#include <vector>

#include "memory.hpp"

namespace simulator {

/// A place in a stream.
struct Mark {
  cudaStream_t stream = nullptr;
  bool reached = false;
  unsigned refusals = 0;  ///< How many more queries will be answered "not ready".
};

struct Operation {
  std::function<void()> work{};
  std::shared_ptr<Mark> awaits{};
  std::shared_ptr<Mark> reaches{};
  bool is_kernel = false;
};

}  // namespace simulator

// NOLINTBEGIN(readability-identifier-naming): CUDA's names.
struct CUstream_st {
  int device = 0;
  std::deque<simulator::Operation> operations{};
};

struct CUevent_st {
  int device = 0;
  std::shared_ptr<simulator::Mark> mark{};
};
// NOLINTEND(readability-identifier-naming)

namespace simulator {

/// The state of all the simulated devices. Work waits in its stream until the host waits for something that needs it,
/// so code that lacks a wait runs too early or not at all. Now and then another stream also runs ahead, which exposes a
/// buffer that is reused too soon.
class Machine {
 public:
  static Machine& instance();

  void restart(const Settings& wanted);
  void run_to(const Mark& mark);
  void run_kernel(const Launch& launch);
  [[nodiscard]] bool has_unfinished_kernel() const;

  std::mutex mutex;
  Settings settings;
  Counts counts;
  std::mt19937_64 random;
  Memory memory;
  std::vector<cudaStream_t> streams;
  std::size_t events = 0;
  bool faulted = false;

 private:
  void step(CUstream_st& stream);
  void let_one_run_ahead();
};

}  // namespace simulator
