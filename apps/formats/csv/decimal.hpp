// Prints whole numbers and decimals. The CPU cannot predict how many digits a number has, so this code avoids branching
// on that.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "formats/csv/number.hpp"

namespace octad::apps {

inline constexpr std::int64_t billion = powers_of_ten[Number::usual_scale];

/// The eight decimal digits of a number below the `limit`, as bytes from 0 to 9, with the first one lowest.
class EightDigits {
 public:
  static constexpr std::uint64_t limit = 100'000'000;

  explicit EightDigits(std::uint64_t number) {
    const std::uint64_t fours = number / 10'000 | number % 10'000 << 32;
    const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x7F'0000'007F;
    const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const std::uint64_t tens = twos * 103 >> 10 & 0x000F'000F'000F'000F;
    bytes_ = tens | (twos - 10 * tens) << 8;
  }

  // Both of these write eight bytes, and return the end of the digits that they keep.
  char* write_without_leading_zeros(char* out) const {
    const int zeros = std::countr_zero(bytes_ | std::uint64_t{1} << 56) / 8;
    return write(out, bytes_ >> 8 * zeros) - zeros;
  }
  char* write_without_trailing_zeros(char* out) const { return write(out, bytes_) - std::countl_zero(bytes_) / 8; }

 private:
  static char* write(char* out, std::uint64_t bytes) {
    static_assert(std::endian::native == std::endian::little);
    bytes |= 0x3030'3030'3030'3030;
    std::memcpy(out, &bytes, sizeof bytes);
    return out + sizeof bytes;
  }

  std::uint64_t bytes_;
};

inline char* write_whole(char* out, std::uint64_t number) {
  if (number < EightDigits::limit) return EightDigits(number).write_without_leading_zeros(out);
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

/// Whether this many billionths, written digit for digit, are what fmt would print for their double. That holds for up
/// to 15 digits, unless fmt would use an exponent. Whole numbers are always written digit for digit.
inline bool is_shortest_form(std::int64_t units) {
  constexpr std::int64_t least_without_exponent = billion / 10'000;
  constexpr std::int64_t limit = billion * 1'000'000;
  return (units > -limit && units < limit && std::abs(units) >= least_without_exponent) || units % billion == 0;
}

/// Writes a number of billionths for which `is_shortest_form` holds, and returns the end.
inline char* write_decimal(char* out, std::int64_t units) {
  *out = '-';
  const auto size = static_cast<std::uint64_t>(std::abs(units));
  out = write_whole(out + std::size_t{units < 0}, size / billion);
  const std::uint64_t fraction = size % billion;
  if (fraction == 0) return out;
  *out++ = '.';
  *out++ = static_cast<char>('0' + fraction / EightDigits::limit);
  return EightDigits(fraction % EightDigits::limit).write_without_trailing_zeros(out);
}

}  // namespace octad::apps
