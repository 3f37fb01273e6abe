// The pairs of `groupby`'s job. Any aggregate is exact, and so the same in any order, because all that is ever added is
// integers. A row's usual pair has its group as the key. What that cannot hold goes in *details*: pairs whose keys go
// on after the group, so that in sorted order they follow it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "formats/csv/number.hpp"

namespace octad::apps {

/// Of the units of numbers that have one scale.
struct Summary {
  static Summary of(std::int64_t units) { return {static_cast<std::uint64_t>(units), units >> 63, 1, units, units}; }

  Summary& operator+=(const Summary& other) {
    low_sum += other.low_sum;
    high_sum += other.high_sum + std::int64_t{low_sum < other.low_sum};
    count += other.count;
    least = std::min(least, other.least);
    most = std::max(most, other.most);
    return *this;
  }

  [[nodiscard]] __int128_t sum() const { return __int128_t{high_sum} << 64 | low_sum; }

  // In halves: g++ copies a 128-bit member as a vector, which stalls on the stores to each half.
  std::uint64_t low_sum = 0;
  std::int64_t high_sum = 0;
  std::uint64_t count = 0;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = std::numeric_limits<std::int64_t>::min();
};

/// The usual pair has a summary for each of the first `width` numeric columns, and a detail uses only the first.
template <std::size_t width>
struct Totals {
  std::uint64_t rows = 1;
  [[no_unique_address]] std::array<Summary, width> summaries{};
};

inline constexpr std::size_t max_totals_width = 3;

/// In a key, it follows the group and a zero.
struct Detail {
  enum class Kind : char {
    numbers,       ///< Of one scale.
    low_squares,   ///< The low 63 bits of their squares.
    high_squares,  ///< The rest, negated: for the least integer it is 2^63.
    value,         ///< One number, in order.
    text           ///< One distinct cell, which follows.
  };

  Detail(Kind what, std::size_t which, Number of = {}) : kind(what), measure(which), number(of) {}
  /// From what follows the zero.
  explicit Detail(std::string_view bytes);

  void append_to(std::string& key) const;

  Kind kind;
  std::size_t measure = 0;
  Number number;  ///< Only a `value` has its units.
};

/// Zeros separate a key's cells, so zeros and ones inside them are escaped, in a way that keeps their order.
inline bool needs_escapes(std::string_view text) {
  return text.find('\0') != std::string_view::npos || text.find('\1') != std::string_view::npos;
}
void append_escaped(std::string& key, std::string_view cell);
std::string unescaped(std::string_view cell);

}  // namespace octad::apps
