#include "formats/text/automaton.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <octad/error.hpp>

namespace octad::apps {

namespace {

constexpr std::uint32_t matched = 0;
constexpr std::uint32_t no_move = std::numeric_limits<std::uint32_t>::max();

/// Gives each byte of the patterns a class, and returns the number of classes. All other bytes share class 0.
std::uint32_t classify(std::span<const std::string> patterns, bool ignore_case,
                       std::array<std::uint16_t, 256>& classes) {
  std::uint16_t count = 1;
  for (const std::string& pattern : patterns) {
    for (const char letter : pattern) {
      const auto byte = static_cast<unsigned char>(letter);
      if (classes[byte] != 0) continue;
      if (ignore_case && (byte | ' ') >= 'a' && (byte | ' ') <= 'z') classes[byte ^ ' '] = count;
      classes[byte] = count++;
    }
  }
  return count;
}

}  // namespace

Automaton::Automaton(std::span<const std::string> patterns, bool ignore_case) {
  const std::uint32_t width = classify(patterns, ignore_case, classes);
  moves.assign(width, matched);
  if (std::ranges::any_of(patterns, &std::string::empty)) return;
  const auto new_state = [&] {
    if (moves.size() >= no_move - width) throw Error("the patterns are too long");
    moves.resize(moves.size() + width, no_move);
    return static_cast<std::uint32_t>(moves.size() - width);
  };
  start = new_state();
  for (const std::string& pattern : patterns) {
    std::uint32_t state = start;
    for (std::size_t at = 0; at < pattern.size() && state != matched; ++at) {
      const std::size_t move = state + classes[static_cast<unsigned char>(pattern[at])];
      const std::uint32_t next = at + 1 == pattern.size() ? matched : moves[move];
      state = moves[move] = next == no_move ? new_state() : next;
    }
  }

  // Each state stands for a prefix of a pattern. In breadth-first order, it takes the moves that it lacks from the
  // state of its longest suffix that is also a prefix.
  std::deque<std::pair<std::uint32_t, std::uint32_t>> with_suffix{{start, start}};
  for (; !with_suffix.empty(); with_suffix.pop_front()) {
    const auto [state, suffix] = with_suffix.front();
    for (std::uint32_t column = 0; column < width; ++column) {
      const std::uint32_t inherited = state == start ? start : moves[suffix + column];
      std::uint32_t& next = moves[state + column];
      if (next == no_move || inherited == matched) {
        next = inherited;
      } else if (next != matched) {
        with_suffix.emplace_back(next, inherited);
      }
    }
  }
}

}  // namespace octad::apps
