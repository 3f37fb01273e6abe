// The tuning constants of jobs on OpenCL. They have been tried on PoCL only, with `octad-microbench tune`.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail::tuning {

using namespace std::chrono_literals;

/// A work-group's table in local memory has this size, so that a GPU's compute unit has room for two or more.
inline constexpr std::size_t local_table_bytes = 24 * KiB;
/// A local table starts each launch empty, so it is judged only once it has been offered this many pairs for each slot.
inline constexpr std::size_t local_trial_pairs_per_slot = 16;
/// The cost model picks the simplest configuration that it puts within this factor of the best, since the model is no
/// more exact than that.
inline constexpr double cost_model_tolerance = 1.1;
/// A thread that has lost this many races for a value keeps its pair for later. A whole work-group may be in the race.
inline constexpr std::size_t most_atomic_attempts = 256;
/// Each figure of a device's profile is the best of this many runs, of this length, on a table of this size.
inline constexpr unsigned probe_trials = 5;
inline constexpr Duration probe_time = 2ms;
inline constexpr std::size_t probed_bytes = 16 * MiB;

}  // namespace octad::detail::tuning
