// A subset of GNU Octave, whose parfor loops are compiled.
#pragma once

#include <functional>
#include <string_view>

#include "script/compile/jit_loop_compiler.hpp"

namespace octad::script {

struct Settings {
  Compiling compiling = Compiling::automatic;
  /// If this is set, each iteration of an interpreted loop calls it, and the script fails if it returns true.
  std::function<bool()> is_abandoned{};
};

/// Parses, checks and runs a script. If the script fails, this throws an `Error` that starts with "line N: ".
void run_script(std::string_view text, Machine& machine, const Output& output, const Settings& settings,
                LoopCounts& counts);

}  // namespace octad::script
