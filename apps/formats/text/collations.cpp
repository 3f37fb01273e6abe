#include "formats/text/collations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <limits>
#include <span>

namespace octad::apps {
namespace {

constexpr auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
constexpr auto is_letter = [](char byte) { return (byte | ' ') >= 'a' && (byte | ' ') <= 'z'; };

char folded(char byte, bool folds_case) {
  return folds_case && byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - ('a' - 'A')) : byte;
}

std::string_view take_while(std::string_view& text, auto test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

bool take_byte(std::string_view& text, char byte) {
  const bool there = text.starts_with(byte);
  if (there) text.remove_prefix(1);
  return there;
}

/// Takes a run of digits, and returns it without its leading zeros.
std::string_view take_whole(std::string_view& text) {
  take_while(text, [](char byte) { return byte == '0'; });
  return take_while(text, is_digit);
}

// The count of digits comes first, so that numbers of any length compare exactly.
void encode_whole(std::string_view digits, std::string& bytes) {
  if (digits.size() >= 255) bytes.append(digits.size() / 255, '\xFF');
  bytes.push_back(static_cast<char>(digits.size() % 255));
  bytes.append(digits);
}

// A zero byte becomes "00 01", and the text ends with "00 00".
void encode_text(std::string_view text, bool folds_case, std::string& bytes) {
  const std::size_t start = bytes.size();
  for (std::size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos; text.remove_prefix(zero + 1)) {
    bytes.append(text.substr(0, zero + 1)).push_back('\1');
  }
  bytes.append(text).append(2, '\0');
  if (!folds_case) return;
  for (char& byte : std::span(bytes).subspan(start)) byte = folded(byte, true);
}

// With `has_unit`, the unit after the number counts for more than its digits, so 2000K comes before 1M.
void encode_number(std::string_view text, bool has_unit, bool folds_case, std::string& bytes) {
  take_while(text, is_blank);
  const bool negative = take_byte(text, '-');
  const std::string_view whole = take_whole(text);
  std::string_view fraction = take_byte(text, '.') ? take_while(text, is_digit) : "";
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (whole.empty() && fraction.empty()) return bytes.push_back('\2');
  bytes.push_back(negative ? '\1' : '\3');
  const std::size_t magnitude = bytes.size();
  if (has_unit) {
    const char unit = text.empty() ? ' ' : folded(text.front(), folds_case || text.front() == 'k');
    bytes.push_back(static_cast<char>(std::string_view("KMGTPEZY").find(unit) + 1));
  }
  encode_whole(whole, bytes);
  bytes.append(fraction).push_back('\0');
  if (negative) invert(bytes, magnitude);
}

void append_big_endian(std::uint32_t number, std::string& bytes) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes.push_back(static_cast<char>(number >> shift));
}

// What is no number comes first, then NaN, and then the numbers, as far as a `long double` tells them apart.
void encode_general_number(std::string_view text, std::string& bytes) {
  const std::size_t start = bytes.size();
  const char* const copy = bytes.append(text).c_str() + start;
  char* end = nullptr;
  const long double number = std::strtold(copy, &end);
  const bool is_number = end != copy;
  bytes.resize(start);
  if (!is_number) return bytes.push_back('\0');
  if (std::isnan(number)) return bytes.push_back(std::signbit(number) ? '\2' : '\1');
  if (number == 0) return bytes.push_back('\5');
  if (std::isinf(number)) return bytes.push_back(number < 0 ? '\3' : '\7');
  bytes.push_back(number < 0 ? '\4' : '\6');
  int exponent = 0;
  long double fraction = std::frexp(std::abs(number), &exponent);
  append_big_endian(static_cast<std::uint32_t>(exponent + (1 << 30)), bytes);
  for (int bits = 0; bits < std::numeric_limits<long double>::digits; bits += 32) {
    const auto word = static_cast<std::uint32_t>(fraction *= 0x1p32L);
    append_big_endian(word, bytes);
    fraction -= word;
  }
  if (number < 0) invert(bytes, start + 1);
}

/// Within a version, a tilde comes first, then the end of a text, then the letters, and then all other bytes.
constexpr char end_of_text = 1;
constexpr auto version_ranks = [] {
  std::array<char, 256> ranks{};
  int next = end_of_text + 1;
  for (const bool letters : {true, false}) {
    for (std::size_t code = 0; code < ranks.size(); ++code) {
      const auto byte = static_cast<char>(code);
      if (is_letter(byte) == letters && !is_digit(byte) && byte != '~') ranks[code] = static_cast<char>(next++);
    }
  }
  return ranks;
}();

// A version is texts and numbers in turn.
void encode_version_part(std::string_view text, bool folds_case, std::string& bytes) {
  do {
    for (const char byte : take_while(text, std::not_fn(is_digit)))
      bytes.push_back(version_ranks[static_cast<unsigned char>(folded(byte, folds_case))]);
    bytes.push_back(end_of_text);
    encode_whole(take_whole(text), bytes);
  } while (!text.empty());
  bytes.push_back(end_of_text);
}

/// Returns a name without its extensions, each of which is a point, a letter or tilde, and more of those or digits.
std::string_view stem_of(std::string_view name) {
  const auto is_in_extension = [](char byte) { return is_letter(byte) || is_digit(byte) || byte == '~'; };
  for (;;) {
    const auto size =
        static_cast<std::size_t>(std::find_if_not(name.rbegin(), name.rend(), is_in_extension) - name.rbegin());
    const std::size_t start = name.size() - size;
    if (size == 0 || start == 0 || name[start - 1] != '.' || is_digit(name[start])) return name;
    name = name.substr(0, start - 1);
  }
}

// The empty name, "." and ".." come first, and then hidden files. Extensions count only between equal stems.
void encode_version(std::string_view name, bool folds_case, std::string& bytes) {
  if (name.empty() || name == "." || name == "..") return bytes.push_back(static_cast<char>(name.size()));
  bytes.push_back(name.front() == '.' ? '\3' : '\4');
  encode_version_part(stem_of(name), folds_case, bytes);
  encode_version_part(name, folds_case, bytes);
}

}  // namespace

void collate(std::string_view key, Collation collation, bool folds_case, std::string& bytes) {
  switch (collation) {
    case Collation::bytes: return encode_text(key, folds_case, bytes);
    case Collation::numeric:
    case Collation::human_numeric: return encode_number(key, collation == Collation::human_numeric, folds_case, bytes);
    case Collation::general_numeric: return encode_general_number(key, bytes);
    case Collation::version: return encode_version(key, folds_case, bytes);
  }
}

void invert(std::string& bytes, std::size_t first) {
  for (char& byte : std::span(bytes).subspan(first)) byte = static_cast<char>(~byte);
}

}  // namespace octad::apps
