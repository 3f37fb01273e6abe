// The pairs of `groupby`'s job. Only integers are ever added, so every aggregate is exact, and the same in any order.
// Each row emits one *usual pair*, whose key is the row's group. Whatever that pair cannot hold goes in *details*:
// pairs whose keys start with the group and go on, so that in sorted order they follow the usual pair.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "formats/csv/number.hpp"

namespace octad::apps {

/// The sum, count and extremes of the `units` of numbers that have the same scale.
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

  // The sum is kept in halves, because g++ copies a 128-bit member as a vector, which stalls on the stores to each
  // half.
  std::uint64_t low_sum = 0;
  std::int64_t high_sum = 0;
  std::uint64_t count = 0;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = std::numeric_limits<std::int64_t>::min();
};

/// A pair's value. The usual pair has a summary for each of the first `width` numeric columns. A detail uses only the
/// first summary.
template <std::size_t width>
struct Totals {
  std::uint64_t rows = 1;
  [[no_unique_address]] std::array<Summary, width> summaries{};
};

inline constexpr std::size_t max_totals_width = 3;

/// The part of a detail's key that follows the group and a zero byte.
struct Detail {
  enum class Kind : char {
    numbers,       ///< The summary of the numbers of one scale.
    low_squares,   ///< The low 63 bits of those numbers' squares.
    high_squares,  ///< The squares' higher bits, negated, since for the least integer they are 2^63.
    value,         ///< One number, for a median. Its key sorts in numeric order.
    text           ///< One distinct cell, whose text follows in the key.
  };

  Detail(Kind what, std::size_t which, Number of = {}) : kind(what), measure(which), number(of) {}
  /// Decodes the bytes of a key that follow the group's zero.
  explicit Detail(std::string_view bytes);

  void append_to(std::string& key) const;

  Kind kind;
  std::size_t measure = 0;
  Number number;  ///< Only a `value` has units; the other kinds use the scale.
};

/// Zero bytes separate a key's cells, so the bytes 0 and 1 inside a cell are escaped, in a way that keeps their order.
inline bool needs_escapes(std::string_view text) {
  return text.find('\0') != std::string_view::npos || text.find('\1') != std::string_view::npos;
}
void append_escaped(std::string& key, std::string_view cell);
std::string unescaped(std::string_view cell);

}  // namespace octad::apps
