#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace octad::apps {

/// Aho and Corasick's automaton for "does a line hold any of these strings?", as plain arrays that a device can use.
///
/// A state stands for a prefix of a pattern, and state 0 for a match. The shortest prefixes, where a search spends most
/// of its time, have a row in `moves` with a column for each class of bytes, and their state is the index of that row.
/// If memory does not allow that for all, the state of each other one is `moves.size()` plus its index in `nodes`.
struct Automaton {
  /// The fields of a node, from its lowest bits: the class of its last byte; the index of its first child, which the
  /// others follow up to the first child of the next node; and the state of its longest suffix that is also a prefix.
  static constexpr unsigned class_bits = 8;
  static constexpr unsigned child_bits = 28;

  /// No pattern may hold a line feed. It throws if the automaton does not fit `memory`.
  Automaton(std::span<const std::string_view> patterns, bool ignore_case, std::size_t memory = SIZE_MAX);

  [[nodiscard]] std::uint32_t step(std::uint32_t state, std::uint32_t byte_class) const;
  [[nodiscard]] std::size_t bytes() const { return std::span(moves).size_bytes() + std::span(nodes).size_bytes(); }

  std::array<std::uint16_t, 256> classes{};
  std::vector<std::uint32_t> moves;
  std::vector<std::uint64_t> nodes;  ///< In breadth-first order.
  std::uint32_t start = 0;
};

}  // namespace octad::apps
