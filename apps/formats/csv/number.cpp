#include "formats/csv/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "formats/csv/row.hpp"
#include "formats/text/unicode.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {
namespace {

/// The parts of a written number, without its thousands separators.
struct Spelling {
  bool negative = false;
  std::string whole{};
  std::string_view fraction{};
  std::string_view exponent{};  ///< The exponent includes its e or E.
  std::string_view currency{};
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

// The length of the currency sign that `text` starts with, or 0. Capitals may tell one dollar from another, as in US$.
std::size_t currency_size(std::string_view text) {
  const std::size_t capitals = text.substr(0, 4).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (capitals == std::string_view::npos) return 0;
  if (text[capitals] == '$') return capitals + 1;
  const Decoded first = decode_utf8(text);
  return first.bytes > 1 && is_currency_sign(first.code) ? first.bytes : 0;
}

// Takes one layer from around a number's digits: its sign, its currency, or the parentheses of accountants.
bool take_outer_mark(std::string_view& text, Spelling& spelling, bool& has_sign) {
  if (text.empty() || (is_digit(text.front()) && is_digit(text.back()))) return false;
  if (const std::string_view sign = has_sign ? "" : take_one_of(text, {"+", "-", "\u2212"}); !sign.empty()) {
    spelling.negative = sign != "+";
    return has_sign = true;
  }
  if (!has_sign && text.size() > 1 && text.front() == '(' && text.back() == ')') {
    text = trimmed(text.substr(1, text.size() - 2));
    return spelling.negative = has_sign = true;
  }
  if (!spelling.currency.empty()) return false;
  if (const std::size_t size = currency_size(text); size != 0) {
    spelling.currency = text.substr(0, size);
    text = trimmed(text.substr(size));
    return true;
  }
  for (std::size_t size = std::min<std::size_t>(text.size(), 4); size != 0; --size) {
    if (currency_size(text.substr(text.size() - size)) != size) continue;
    spelling.currency = text.substr(text.size() - size);
    text = trimmed(text.substr(0, text.size() - size));
    return true;
  }
  return false;
}

std::optional<Spelling> spelling_of(std::string_view text, Commas commas) {
  text = trimmed(text);
  Spelling spelling;
  for (bool has_sign = false; take_outer_mark(text, spelling, has_sign);) continue;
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
  if (!as_decimal && !as_thousands)
    throw BadRow(shown(cell) + " is not a number; --missing names other marks of no value");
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

constexpr __int128_t two_to_63 = __int128_t{1} << 63;

std::optional<Number> as_written(const Spelling& spelling) {
  if (!spelling.exponent.empty()) return std::nullopt;
  const std::string_view fraction = spelling.fraction.substr(0, spelling.fraction.find_last_not_of('0') + 1);
  __int128_t digits = 0;
  for (const std::string_view part : {std::string_view(spelling.whole), fraction}) {
    for (const char digit : part) digits = std::min(10 * digits + (digit - '0'), 2 * two_to_63);
  }
  return Number::of_decimal(spelling.negative ? -digits : digits, fraction.size());
}

}  // namespace

std::optional<Number> Number::of_decimal(__int128_t digits, std::size_t places) {
  constexpr std::int64_t too_many_digits = powers_of_ten[9] * powers_of_ten[9];
  if (places > usual_scale || (places != 0 && (digits >= too_many_digits || digits <= -too_many_digits)))
    return std::nullopt;
  if (digits < -two_to_63 || digits >= 2 * two_to_63) return std::nullopt;
  const __int128_t usual = digits * powers_of_ten[usual_scale - places];
  if (usual > -two_to_63 && usual < two_to_63) return Number{static_cast<std::int64_t>(usual)};
  if (digits < two_to_63) return Number{static_cast<std::int64_t>(digits), static_cast<std::uint16_t>(places)};
  return Number{static_cast<std::int64_t>(digits - two_to_63), high_scale};
}

Number Number::of_double(double number) {
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const std::uint64_t exponent = bits >> 52 & 0x7FF;
  const std::uint64_t shift = exponent != 0 ? exponent - 1 : 0;
  const auto units =
      static_cast<std::int64_t>(((bits & (hidden_bit - 1)) | (exponent != 0 ? hidden_bit : 0)) << shift % 8);
  return {number < 0 ? -units : units, static_cast<std::uint16_t>(first_binary_scale + shift / 8)};
}

double Number::roughly() const {
  const auto exact = static_cast<long double>(units);
  if (scale >= first_binary_scale)
    return std::ldexp(static_cast<double>(units), 8 * (scale - first_binary_scale) - 1074);
  return static_cast<double>(scale == high_scale ? exact + 0x1p63L
                                                 : exact / static_cast<long double>(powers_of_ten.at(scale)));
}

bool is_number(std::string_view cell, Commas commas) { return spelling_of(cell, commas).has_value(); }

bool may_be_number(std::string_view cell) {
  return is_number(cell, Commas::thousands) || is_number(cell, Commas::decimal);
}

bool is_missing(std::string_view cell) {
  const auto is = [cell = trimmed(cell)](std::string_view word) {
    return std::ranges::equal(cell, word, {},
                              [](char byte) { return byte >= 'A' && byte <= 'Z' ? byte + 'a' - 'A' : byte; });
  };
  return is("") || is("na") || is("n/a") || is("#n/a") || is("\\n") || is("null") || is("nan");
}

Commas commas_shown_by(std::string_view cell) {
  if (cell.find_first_of(",.") == std::string_view::npos || is_number(cell, Commas::unsettled))
    return Commas::unsettled;
  const bool as_decimal = is_number(cell, Commas::decimal);
  if (as_decimal == is_number(cell, Commas::thousands)) return Commas::unsettled;
  return as_decimal ? Commas::decimal : Commas::thousands;
}

std::optional<double> plain_double(std::string_view cell, Commas commas) {
  double number = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, commas == Commas::decimal ? ',' : '.');
  const auto [end, error] = fast_float::from_chars_advanced(cell.data(), cell.data() + cell.size(), number, options);
  const bool plain = error == std::errc{} && end == cell.data() + cell.size();
  return plain && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<Number> read_number(std::string_view cell, Commas commas, std::string_view& currency) {
  if (is_missing(cell)) return std::nullopt;
  const std::optional<Spelling> spelling = spelling_of(cell, commas);
  if (!spelling) refuse(cell, commas);
  currency = spelling->currency;
  if (const std::optional<Number> number = as_written(*spelling)) return number;
  const std::optional<double> plain = plain_double(cell, commas);
  return Number::of_double(plain ? *plain : double_of(*spelling, cell));
}

std::optional<double> read_double(std::string_view cell, Commas commas, std::string_view& currency) {
  if (const std::optional<double> plain = plain_double(cell, commas)) return plain;
  if (is_missing(cell)) return std::nullopt;
  const std::optional<Spelling> spelling = spelling_of(cell, commas);
  if (!spelling) refuse(cell, commas);
  currency = spelling->currency;
  return double_of(*spelling, cell);
}

}  // namespace octad::apps
