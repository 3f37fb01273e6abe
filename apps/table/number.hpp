// Numbers as people write them in tables.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace octad::apps {

/// What a column's commas mean.
enum class Commas { unsettled, decimal, thousands };

/// What this cell shows of them, if anything.
Commas commas_shown_by(std::string_view cell);

/// Exactly what a cell says: a whole number of some unit. Numbers of one scale add and compare as integers.
struct Number {
  /// Scales up to 9 count decimal places. This one holds every decimal that it can, so most columns need no other.
  static constexpr std::uint16_t usual_scale = 9;
  /// Whole numbers from 2^63, less that.
  static constexpr std::uint16_t high_scale = 10;
  /// The scales from here on are for doubles, in units of 2^(8 × (scale - first_binary_scale) - 1074).
  static constexpr std::uint16_t first_binary_scale = 11;

  /// Close to it, and never out of order.
  [[nodiscard]] double roughly() const;

  std::int64_t units = 0;
  std::uint16_t scale = usual_scale;
};

/// These return nothing for a missing value, and throw `BadRow` for a cell that is no number.
std::optional<Number> read_any_number(std::string_view cell, Commas commas);
std::optional<double> read_double(std::string_view cell, Commas commas);

/// A missing value is none.
bool is_number(std::string_view cell, Commas commas);
bool is_missing(std::string_view cell);

inline constexpr std::array<std::int64_t, 10> powers_of_ten{1,       10,        100,        1'000,       10'000,
                                                            100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

/// The value of 1 to 8 digits with at most one `point` among them, in units of `usual_scale`; negative if it is not
/// that. It works on all of them at once, since their number is unpredictable.
[[gnu::always_inline]] inline std::int64_t read_short_decimal(std::string_view text, char point) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  const std::size_t size = text.size();
  const auto bytes_at = [&](std::size_t at, std::size_t count) {
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, text.data() + at, count);
    return std::uint64_t{bytes} << 8 * at;
  };
  std::uint64_t word = size >= 4 ? bytes_at(0, 4) | bytes_at(size - 4, 4)
                                 : bytes_at(0, 1) | bytes_at(size / 2, 1) | bytes_at(size - 1, 1);
  word = (word ^ '0' * each_byte) << 8 * (8 - size);  // The last digit is now the highest byte.

  const std::uint64_t unlike_point = word ^ static_cast<std::uint8_t>(point ^ '0') * each_byte;
  const std::uint64_t points = (unlike_point - each_byte) & ~unlike_point & 0x80 * each_byte;
  const std::uint64_t through_point = (points ^ (points - 1)) & -std::uint64_t{points != 0};
  word = (word << 8 & through_point) | (word & ~through_point);
  const auto places = static_cast<std::size_t>(7 - std::countr_zero(points | std::uint64_t{1} << 63) / 8);
  if (((word | (word + 0x76 * each_byte)) & 0x80 * each_byte) != 0 || (size == 1 && points != 0)) return -1;

  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<std::uint32_t>(word * 10'000 + (word >> 32)) * powers_of_ten[Number::usual_scale - places];
}

/// The same as `read_any_number`, and quicker for what most cells hold.
[[gnu::always_inline]] inline std::optional<Number> read_number(std::string_view cell, Commas commas) {
  if (cell.empty()) return std::nullopt;
  const bool negative = cell.front() == '-';
  const std::string_view digits(cell.data() + std::size_t{negative}, cell.data() + cell.size());
  if (digits.size() - 1 < 8) [[likely]] {
    const std::int64_t units = read_short_decimal(digits, commas == Commas::decimal ? ',' : '.');
    if (units >= 0) return Number{units * (1 - 2 * std::int64_t{negative})};
  }
  return read_any_number(cell, commas);
}

}  // namespace octad::apps
