#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "script/compile/machine.hpp"
#include "script/interpret/scalar.hpp"
#include "script/parse/error.hpp"

namespace octad::script {

/// What operators and functions use beside their operands. Each section has its own.
struct Context {
  void warn(std::string_view text) const { output(Channel::warning, fmt::format("line {}: {}", line, text)); }

  double next_random() { return fraction_from(random = advanced(random, 1)); }
  /// For the streams of iterations or sections. A double holds it.
  std::uint64_t next_seed() { return scrambled(random = advanced(random, 1)) >> 11; }

  Machine* machine;
  Output output;
  int line = 0;  ///< Of what is being evaluated.
  std::uint64_t random = 0;
  std::optional<std::chrono::steady_clock::time_point> tic{};
};

}  // namespace octad::script
