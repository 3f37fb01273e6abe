// A subset of GNU Octave, whose parfor loops are compiled.
#pragma once

#include <atomic>
#include <string_view>

#include "script/compile/machine.hpp"

namespace octad::script {

enum class Compiling {
  automatic,  ///< When the loop is long enough to repay it, or a device was asked for.
  always,
  never
};

struct Settings {
  Compiling compiling = Compiling::automatic;
  /// If there is one, each pass of an interpreted loop asks it, and fails if it says so.
  std::function<bool()> is_abandoned{};
};

/// How often parfor loops ran in each way.
struct LoopCounts {
  std::atomic<std::size_t> compiled = 0;
  std::atomic<std::size_t> interpreted = 0;
};

/// Throws an `Error` that starts with "line N: ".
void run_script(std::string_view text, Machine& machine, const Output& output, const Settings& settings,
                LoopCounts& counts);

}  // namespace octad::script
