#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "script/interpret/executor.hpp"
#include "script/interpret/scalar.hpp"
#include "script/parse/error.hpp"

namespace octad::script {

enum class Channel { text, warning, plot };
/// Receives a script's output, in order. A plot is SVG text.
using Output = std::function<void(Channel, std::string_view)>;

/// The state that operators and functions use beside their operands. Each section of a parsec has its own copy.
struct Context {
  void warn(std::string_view text) const { output(Channel::warning, fmt::format("line {}: {}", line, text)); }

  double next_random() { return fraction_from(random = advanced(random, 1)); }
  /// Draws the seed of a parfor's iterations or a parsec's sections. It has 53 bits, so that a double can hold it.
  std::uint64_t next_seed() { return scrambled(random = advanced(random, 1)) >> 11; }

  Executor* executor;
  Output output;
  int line = 0;  ///< The line that is being interpreted.
  std::uint64_t random = 0;
  std::optional<std::chrono::steady_clock::time_point> tic{};
};

}  // namespace octad::script
