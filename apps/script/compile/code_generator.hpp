// Turns a planned parfor into C source, for the host's compiler, CUDA or OpenCL.
#pragma once

#include <cstdint>
#include <map>

#include "script/compile/kernel.hpp"
#include "script/compile/loop_plan.hpp"

namespace octad::script {

/// A kernel, and what is needed to read its accumulators afterwards.
struct GeneratedLoop {
  struct Check {
    int line;
    std::string diagnostic;
  };

  /// A private variable has two accumulators: a stamp, and then its value. The stamp is the iteration that last set it
  /// times `states`, plus one of these states, so the largest stamp belongs to the value that outlives the loop.
  enum State { holds_number = 1, holds_logical, holds_nothing, states };

  Kernel kernel{};
  /// The run-time checks. Accumulator 0 holds the first failure, as its iteration times `checks.size()`, plus the index
  /// of its check.
  std::vector<Check> checks{};
  /// The index of each variable's first accumulator. An array that is written has two, for the largest subscripts of
  /// its checked writes.
  std::map<Slot, std::size_t> accumulators{};
};

/// Each iteration derives its random numbers from `seed`.
GeneratedLoop generate(const LoopPlan& plan, const Workspace& workspace, std::uint64_t seed, bool for_device);

}  // namespace octad::script
