#include "formats/text/sort_keys.hpp"

#include <algorithm>
#include <span>

namespace octad::apps {
namespace {

constexpr auto is_blank = [](char byte) { return byte == ' ' || byte == '\t'; };
constexpr auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };

std::string_view take_while(std::string_view& text, auto test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char byte) {
  const bool there = text.starts_with(byte);
  if (there) text.remove_prefix(1);
  return there;
}

// Returns where the first `fields` fields end. Without a separator, a field is a run of blanks and the text after it.
std::size_t end_of_fields(std::string_view line, std::size_t fields, std::optional<char> separator) {
  std::string_view rest = line;
  for (std::size_t field = 0; field < fields && !rest.empty(); ++field) {
    if (separator) {
      if (field != 0) rest.remove_prefix(1);
      rest.remove_prefix(std::min(rest.find(*separator), rest.size()));
    } else {
      take_while(rest, is_blank);
      take_while(rest, [](char byte) { return !is_blank(byte); });
    }
  }
  return line.size() - rest.size();
}

std::string_view field_of(std::string_view line, const SortKey& key, std::optional<char> separator) {
  const std::size_t begin =
      end_of_fields(line, key.first_field - 1, separator) + (separator && key.first_field > 1 ? 1 : 0);
  const std::size_t end =
      key.last_field == SortKey::line_end ? line.size() : end_of_fields(line, key.last_field, separator);
  return begin < end ? line.substr(begin, end - begin) : std::string_view();
}

void invert(std::string& bytes, std::size_t from) {
  for (char& byte : std::span(bytes).subspan(from)) byte = static_cast<char>(~byte);
}

// A zero byte becomes "00 01", and the text ends with "00 00". No encoding is then a prefix of another, so encodings
// keep their order when they are joined, and reverse it when they are inverted.
void encode_text(std::string_view text, std::string& bytes) {
  for (std::size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos; text.remove_prefix(zero + 1)) {
    bytes.append(text.substr(0, zero + 1)).push_back('\1');
  }
  bytes.append(text).append(2, '\0');
}

// Writes the sign, the count of whole digits, and then all the digits, so that numbers of any length compare exactly.
void encode_number(std::string_view text, std::string& bytes) {
  take_while(text, is_blank);
  const bool negative = take(text, '-');
  take_while(text, [](char byte) { return byte == '0'; });
  const std::string_view whole = take_while(text, is_digit);
  std::string_view fraction = take(text, '.') ? take_while(text, is_digit) : "";
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (whole.empty() && fraction.empty()) return bytes.push_back('\2');
  bytes.push_back(negative ? '\1' : '\3');
  const std::size_t magnitude = bytes.size();
  bytes.append(whole.size() / 255, '\xFF').push_back(static_cast<char>(whole.size() % 255));
  bytes.append(whole).append(fraction).push_back('\0');
  if (negative) invert(bytes, magnitude);
}

void encode_field(std::string_view field, bool numeric, bool reverse, std::string& bytes) {
  const std::size_t start = bytes.size();
  numeric ? encode_number(field, bytes) : encode_text(field, bytes);
  if (reverse) invert(bytes, start);
}

}  // namespace

bool LineOrder::encode(std::string_view line, std::string& bytes, std::size_t most) const {
  bytes.clear();
  for (const SortKey& key : keys) {
    const bool inherits = !key.numeric && !key.reverse;
    encode_field(field_of(line, key, separator), inherits ? numeric : key.numeric, inherits ? reverse : key.reverse,
                 bytes);
    if (bytes.size() > most) return false;
  }
  if (keys.empty() && numeric) encode_field(line, true, reverse, bytes);
  if (!keeps_ties || (keys.empty() && !numeric)) encode_field(line, false, reverse, bytes);
  return bytes.size() <= most;
}

}  // namespace octad::apps
