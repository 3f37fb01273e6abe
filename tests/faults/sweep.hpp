#pragma once

#include <functional>
#include <octad/runtime.hpp>

namespace octad::test {

/// Uses the runtime, and returns whether the answer was right. What it allocates for itself must be `spared`.
using Scenario = std::function<bool(Runtime&)>;

/// Runs `scenario` under each fault, with the first call failing, then the second, and so on. It must give the right
/// answer, or an `Error` that names the fault; and leave the runtime usable and no descriptor open.
///
/// If the scenario makes very many calls, only a sample of them fail, which $OCTAD_TEST_SEED chooses. The sample's size
/// is $OCTAD_FAULT_TRIALS divided by `cost`.
void check_under_every_fault(const Scenario& scenario, const RuntimeOptions& options = {.workers = 2},
                             unsigned cost = 1);

}  // namespace octad::test
