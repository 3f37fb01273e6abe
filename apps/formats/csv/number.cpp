#include "formats/csv/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "formats/csv/row.hpp"

namespace octad::apps {
namespace {

/// The parts of a written number, without its thousands separators.
struct Spelling {
  bool negative = false;
  std::string whole{};
  std::string_view fraction{};
  std::string_view exponent{};  ///< The exponent includes its e or E.
};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::string_view take_digits(std::string_view& text) {
  const auto size = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  return std::exchange(text, text.substr(size)).substr(0, size);
}

/// Removes one of `choices` from the front of `text`, and returns it, or an empty view if none is there.
std::string_view take_one_of(std::string_view& text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (choice.empty() || !text.starts_with(choice)) continue;
    text.remove_prefix(choice.size());
    return choice;
  }
  return {};
}

// Takes the groups of digits that follow thousands separators, and returns false if they are malformed. Groups have
// three digits or, as in India, two before the last three. Spaces and apostrophes always separate thousands.
bool take_groups(std::string_view& text, std::string& whole, Commas commas) {
  const std::string_view own = std::array{"", ".", ","}.at(static_cast<std::size_t>(commas));
  const std::string_view mark = take_one_of(text, {own, " ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"});
  if (mark.empty()) return true;
  if (whole.empty() || whole.size() > 3 || whole.front() == '0') return false;
  for (;;) {
    const std::string_view group = take_digits(text);
    whole += group;
    if (take_one_of(text, {mark}).empty()) return group.size() == 3;
    if (group.size() != 3 && (group.size() != 2 || mark != ",")) return false;
  }
}

std::optional<Spelling> spelling_of(std::string_view text, Commas commas) {
  text = trimmed(text);
  Spelling spelling;
  const std::string_view sign = take_one_of(text, {"+", "-", "\u2212"});
  spelling.negative = !sign.empty() && sign != "+";
  spelling.whole = take_digits(text);
  if (!take_groups(text, spelling.whole, commas)) return std::nullopt;
  if (!take_one_of(text, {commas == Commas::decimal ? "," : "."}).empty()) spelling.fraction = take_digits(text);
  if (spelling.whole.empty() && spelling.fraction.empty()) return std::nullopt;
  spelling.exponent = text;
  if (text.empty()) return spelling;
  if (take_one_of(text, {"e", "E"}).empty()) return std::nullopt;
  take_one_of(text, {"+", "-"});
  return !take_digits(text).empty() && text.empty() ? std::optional(spelling) : std::nullopt;
}

[[noreturn]] void refuse(std::string_view cell, Commas commas) {
  const bool as_decimal = is_number(cell, Commas::decimal);
  const bool as_thousands = is_number(cell, Commas::thousands);
  if (!as_decimal && !as_thousands) throw BadRow(shown(cell) + " is not a number");
  if (commas == Commas::unsettled) {
    throw BadRow("nothing shows what the marks in " + shown(cell) + " mean; give --decimal , or --thousands ,");
  }
  throw BadRow(shown(cell) + " is not a number where " +
               (as_decimal ? "commas separate thousands" : "the decimal mark is a comma") +
               "; --decimal and --thousands say which they are");
}

double double_of(const Spelling& spelling, std::string_view cell) {
  std::string text = spelling.negative ? "-0" : "0";
  text.append(spelling.whole).append(".").append(spelling.fraction).append(spelling.exponent);
  double number = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (std::isinf(number)) throw BadRow(shown(cell) + " is too large for a double");
  return number;
}

/// Parses the usual spelling of a double in place, without building a `Spelling`.
std::optional<double> plain_double(std::string_view cell, Commas commas) {
  double number = 0;
  const auto [end, error] = fast_float::from_chars(cell.data(), cell.data() + cell.size(), number);
  const bool plain = commas != Commas::decimal && error == std::errc{} && end == cell.data() + cell.size();
  return plain && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<Number> as_written(const Spelling& spelling) {
  const std::string_view fraction = spelling.fraction.substr(0, spelling.fraction.find_last_not_of('0') + 1);
  if (!spelling.exponent.empty() || fraction.size() > Number::usual_scale) return std::nullopt;
  constexpr __int128_t limit = __int128_t{1} << 63;
  __int128_t units = 0;
  for (const std::string_view part : {std::string_view(spelling.whole), fraction}) {
    for (const char digit : part) units = std::min(10 * units + (digit - '0'), 2 * limit);
  }
  const bool too_many_digits = !fraction.empty() && units >= __int128_t{powers_of_ten[9]} * powers_of_ten[9];
  if (spelling.negative) units = -units;
  const __int128_t usual = units * powers_of_ten.at(Number::usual_scale - fraction.size());
  if (too_many_digits || units < -limit || units >= 2 * limit) return std::nullopt;
  if (usual >= -limit && usual < limit) return Number{static_cast<std::int64_t>(usual)};
  if (units < limit) return Number{static_cast<std::int64_t>(units), static_cast<std::uint16_t>(fraction.size())};
  return Number{static_cast<std::int64_t>(units - limit), Number::high_scale};
}

/// Reads a decimal with up to 9 digits on each side of its point, without building a `Spelling`.
std::optional<Number> plain_decimal(std::string_view text, Commas commas) {
  const bool negative = !take_one_of(text, {"-"}).empty();
  const std::string_view whole = take_digits(text);
  const std::string_view fraction =
      take_one_of(text, {commas == Commas::decimal ? "," : "."}).empty() ? "" : take_digits(text);
  if (!text.empty() || whole.empty() || whole.size() > 9 || fraction.size() > Number::usual_scale) return std::nullopt;
  std::int64_t units = 0;
  for (const std::string_view part : {whole, fraction}) {
    for (const char digit : part) units = 10 * units + (digit - '0');
  }
  return Number{(negative ? -units : units) * powers_of_ten.at(Number::usual_scale - fraction.size())};
}

Number as_binary(double number) {
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const std::uint64_t exponent = bits >> 52 & 0x7FF;
  const std::uint64_t shift = exponent != 0 ? exponent - 1 : 0;
  const auto units =
      static_cast<std::int64_t>(((bits & (hidden_bit - 1)) | (exponent != 0 ? hidden_bit : 0)) << shift % 8);
  return {number < 0 ? -units : units, static_cast<std::uint16_t>(Number::first_binary_scale + shift / 8)};
}

}  // namespace

double Number::roughly() const {
  const auto exact = static_cast<long double>(units);
  if (scale >= first_binary_scale)
    return std::ldexp(static_cast<double>(units), 8 * (scale - first_binary_scale) - 1074);
  return static_cast<double>(scale == high_scale ? exact + 0x1p63L
                                                 : exact / static_cast<long double>(powers_of_ten.at(scale)));
}

bool is_number(std::string_view cell, Commas commas) { return spelling_of(cell, commas).has_value(); }

bool is_missing(std::string_view cell) {
  const auto is = [cell = trimmed(cell)](std::string_view word) {
    return std::ranges::equal(cell, word, {},
                              [](char byte) { return byte >= 'A' && byte <= 'Z' ? byte + 'a' - 'A' : byte; });
  };
  return is("") || is("na") || is("n/a") || is("null") || is("nan");
}

Commas commas_shown_by(std::string_view cell) {
  if (is_number(cell, Commas::unsettled)) return Commas::unsettled;
  const bool as_decimal = is_number(cell, Commas::decimal);
  if (as_decimal == is_number(cell, Commas::thousands)) return Commas::unsettled;
  return as_decimal ? Commas::decimal : Commas::thousands;
}

std::optional<Number> read_number(std::string_view cell, Commas commas) {
  if (const std::optional<Number> number = plain_decimal(cell, commas)) return number;
  if (const std::optional<Spelling> spelling = spelling_of(cell, commas)) {
    if (const std::optional<Number> number = as_written(*spelling)) return number;
    const std::optional<double> plain = plain_double(cell, commas);
    return as_binary(plain ? *plain : double_of(*spelling, cell));
  }
  if (is_missing(cell)) return std::nullopt;
  refuse(cell, commas);
}

std::optional<double> read_double(std::string_view cell, Commas commas) {
  if (const std::optional<double> plain = plain_double(cell, commas)) return plain;
  if (const std::optional<Spelling> spelling = spelling_of(cell, commas)) return double_of(*spelling, cell);
  if (is_missing(cell)) return std::nullopt;
  refuse(cell, commas);
}

}  // namespace octad::apps
