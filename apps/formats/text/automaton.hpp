#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace octad::apps {

/// Aho and Corasick's automaton for "does a line hold any of these strings?", as plain arrays that a device can use.
/// A state is the index of its row in `moves`, which has a column for each class of bytes. State 0 is a match.
struct Automaton {
  Automaton(std::span<const std::string> patterns, bool ignore_case);

  std::array<std::uint16_t, 256> classes{};
  std::vector<std::uint32_t> moves;
  std::uint32_t start = 0;
};

}  // namespace octad::apps
