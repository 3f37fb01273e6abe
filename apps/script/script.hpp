// A subset of GNU Octave, whose parfor loops are compiled.
#pragma once

#include <functional>
#include <string_view>

#include "script/compile/jit_loop_compiler.hpp"

namespace octad::script {

struct Settings {
  Compiling compiling = Compiling::automatic;
  /// If there is one, each pass of an interpreted loop asks it, and fails if it says so.
  std::function<bool()> is_abandoned{};
};

/// Throws an `Error` that starts with "line N: ".
void run_script(std::string_view text, Machine& machine, const Output& output, const Settings& settings,
                LoopCounts& counts);

}  // namespace octad::script
