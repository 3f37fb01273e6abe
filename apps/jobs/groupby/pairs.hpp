// The pairs of `groupby`'s jobs. Only integers are ever added, so every aggregate is exact, and the same in any order.
//
// A row gives one integer for each of the query's *lanes*. A pair carries up to three, so a row is one pair for each
// *part* of the lanes, and one more for each column whose distinct cells are counted. A pair's key is its group, which
// is the row's key cells, and then a tag. In sorted order, a group's pairs are therefore neighbours.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "formats/csv/number.hpp"

namespace octad::apps {

inline constexpr std::size_t max_lanes = 3;

/// The sum of the `units` of numbers that have the same scale.
struct Sum {
  [[gnu::always_inline]] static Sum of(std::int64_t units) { return {static_cast<std::uint64_t>(units), units >> 63}; }

  Sum& operator+=(const Sum& other) {
    low += other.low;
    high += other.high + std::int64_t{low < other.low};
    return *this;
  }

  [[nodiscard]] __int128_t sum() const { return __int128_t{high} << 64 | low; }

  // It is kept in halves, because g++ copies a 128-bit member as a vector, which stalls on the stores to each half.
  std::uint64_t low = 0;
  std::int64_t high = 0;
};

/// Their sum and their extremes. Only a query that needs those has them, since smaller totals let more keys fit the
/// cache.
struct Summary : Sum {
  [[gnu::always_inline]] static Summary of(std::int64_t units) { return {Sum::of(units), units, units}; }

  Summary& operator+=(const Summary& other) {
    Sum::operator+=(other);
    least = std::min(least, other.least);
    most = std::max(most, other.most);
    return *this;
  }

  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = std::numeric_limits<std::int64_t>::min();
};

/// `Lane` is `Sum` or `Summary`. Rows with a missing value have a tag of their own, so one count serves all lanes.
template <class Lane, std::size_t width>
struct Totals {
  [[no_unique_address]] std::array<Lane, width> lanes{};
  std::uint64_t rows = 1;
};

/// A square takes two lanes: one for its low 63 bits, and one for the rest, negated so that 2^126 fits too.
inline std::array<std::int64_t, 2> square_of(std::int64_t units) {
  const __int128_t square = __int128_t{units} * units;
  return {static_cast<std::int64_t>(square & INT64_MAX), static_cast<std::int64_t>(-(square >> 63))};
}

/// The part of `key` that is its group, which has so many `cells`.
std::string_view group_in(std::string_view key, std::size_t cells);

/// Tells apart the pairs of one group that must not be folded together. In a key, a zero byte comes before it, and the
/// zeros at its end are left out. So the key of the usual pair is its group alone.
struct Tag {
  /// What `write` may overwrite.
  static constexpr std::size_t room = 13;

  /// `bytes` are those of a key that follow its group.
  static Tag read(std::string_view bytes);
  char* write(char* out) const;

  [[nodiscard]] std::uint16_t scale(std::size_t lane) const { return unusual_scales.at(lane) ^ Number::usual_scale; }
  void set_scale(std::size_t lane, std::uint16_t scale) { unusual_scales[lane] = scale ^ Number::usual_scale; }

  std::uint16_t part = 0;
  std::array<std::uint16_t, max_lanes> unusual_scales{};
  /// A job that keeps its values counts its rows off in *sections*, so that one key's values always fit in memory.
  std::uint32_t section = 0;
};

/// A distinct cell's key is its group, a zero, its part in these bytes, the cell, and a tag with just the section.
inline constexpr std::size_t part_bytes = sizeof(Tag::part);

/// Zero bytes separate a key's cells, so the bytes 0 and 1 inside a cell are escaped, in a way that keeps their order.
inline bool needs_escapes(std::string_view text) {
  return text.find('\0') != std::string_view::npos || text.find('\1') != std::string_view::npos;
}
/// Writes up to twice the cell's size, and returns the end.
char* write_escaped(char* out, std::string_view cell);
std::string unescaped(std::string_view cell);

}  // namespace octad::apps
