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
    std::string complaint;
  };

  /// A private variable's mark is its iteration times `marks`, plus one of these. Its value is the next tally.
  enum Mark { holds_number = 1, holds_logical, holds_nothing, marks };

  Kernel kernel{};
  /// The first tally is that of the first to fail: its iteration times their number, plus its own.
  std::vector<Check> checks{};
  /// Each scalar's first. An array's two are the largest subscripts of its checked writes.
  std::map<Slot, std::size_t> tallies{};
};

/// `seed` is that of the iterations' random numbers.
GeneratedLoop generate(const LoopPlan& plan, const Workspace& workspace, std::uint64_t seed, bool for_device);

}  // namespace octad::script
