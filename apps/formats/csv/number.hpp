// Reads numbers as people write them in tables.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace octad::apps {

/// What a column's commas mean.
enum class Commas { unsettled, decimal, thousands };

/// Returns what this cell shows about the meaning of commas, or `unsettled` if it shows nothing.
Commas commas_shown_by(std::string_view cell);

/// A cell's exact value, as a whole number of units. Numbers of the same scale add and compare as integers.
struct Number {
  /// Scales up to 9 count decimal places. Every decimal that fits gets this scale, so most columns need no other.
  static constexpr std::uint16_t usual_scale = 9;
  /// This scale is for whole numbers from 2^63 up, whose `units` are the number less 2^63.
  static constexpr std::uint16_t high_scale = 10;
  /// In a column of numbers, this one marks a missing value.
  static constexpr std::uint16_t missing_scale = 11;
  /// The scales from here on are for doubles, in units of 2^(8 × (scale - first_binary_scale) - 1074).
  static constexpr std::uint16_t first_binary_scale = 12;

  /// Returns the number that has these digits, and so many of them after its point, unless it must be a double.
  static std::optional<Number> of_decimal(__int128_t digits, std::size_t places);
  static Number of_double(double number);

  /// Returns a double near the number. A greater number never gives a smaller double.
  [[nodiscard]] double roughly() const;

  std::int64_t units = 0;
  std::uint16_t scale = usual_scale;
};

/// Both readers return nothing for a missing value, and throw `BadRow` for a cell that is not a number. If the cell has
/// a currency sign, they set `currency` to it.
std::optional<Number> read_number(std::string_view cell, Commas commas, std::string_view& currency);
std::optional<double> read_double(std::string_view cell, Commas commas, std::string_view& currency);
/// Reads only the usual spelling of a double, but quickly.
std::optional<double> plain_double(std::string_view cell, Commas commas);

/// A missing value does not count as a number.
bool is_number(std::string_view cell, Commas commas);
/// Whether it is one in either meaning of commas.
bool may_be_number(std::string_view cell);
bool is_missing(std::string_view cell);

inline constexpr std::array<std::int64_t, 10> powers_of_ten{1,       10,        100,        1'000,       10'000,
                                                            100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

}  // namespace octad::apps
