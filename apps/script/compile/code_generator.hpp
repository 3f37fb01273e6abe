// The code generator.
#pragma once

#include <cstdint>
#include <map>

#include "script/compile/kernel.hpp"
#include "script/compile/loop_plan.hpp"

namespace octad::script {

/// A kernel, and what its tallies mean.
struct GeneratedLoop {
  struct Check {
    int line;
    std::string diagnostic;
  };

  /// A private variable's mark is its iteration times `states`, plus one of these. Its value is the next tally.
  enum State { holds_number = 1, holds_logical, holds_nothing, states };

  Kernel kernel{};
  /// The first tally is that of the first to fail: its iteration times their number, plus its own.
  std::vector<Check> checks{};
  /// Each scalar's first. An array's two are the largest subscripts of its checked writes.
  std::map<Slot, std::size_t> accumulators{};
};

/// `seed` is that of the iterations' random numbers.
GeneratedLoop generate(const LoopPlan& plan, const Workspace& workspace, std::uint64_t seed, bool for_device);

}  // namespace octad::script
