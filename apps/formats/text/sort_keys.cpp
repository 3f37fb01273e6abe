#include "formats/text/sort_keys.hpp"

#include <algorithm>
#include <stdexcept>

namespace octad::apps {
namespace {

std::size_t after_blanks(std::string_view line, std::size_t at) {
  while (at < line.size() && is_blank(line[at])) ++at;
  return at;
}

// Returns where the first `fields` fields end. Without a separator, a field is a run of blanks and the text after it.
std::size_t end_of_fields(std::string_view line, std::size_t fields, std::optional<char> separator) {
  std::size_t at = 0;
  for (std::size_t field = 0; field < fields && at < line.size(); ++field) {
    if (separator) {
      at = std::min(line.find(*separator, field == 0 ? 0 : at + 1), line.size());
    } else {
      for (at = after_blanks(line, at); at < line.size() && !is_blank(line[at]);) ++at;
    }
  }
  return at;
}

/// Returns the offset that lies so many characters into a field, or beyond it.
std::size_t offset_of(std::string_view line, const SortKey::Position& position, std::size_t characters,
                      std::optional<char> separator) {
  std::size_t at = end_of_fields(line, position.field - 1, separator);
  if (separator && position.field > 1 && at < line.size()) ++at;
  if (position.skips_blanks) at = after_blanks(line, at);
  return at + std::min(characters, line.size() - at);
}

std::string_view part_of(std::string_view line, const SortKey& key, std::optional<char> separator) {
  const std::size_t begin = offset_of(line, key.first, std::max<std::size_t>(key.first.character, 1) - 1, separator);
  const std::size_t end = key.last.field == SortKey::line_end ? line.size()
                          : key.last.character == 0           ? end_of_fields(line, key.last.field, separator)
                                                    : offset_of(line, key.last, key.last.character, separator);
  return begin < end ? line.substr(begin, end - begin) : std::string_view();
}

void encode_key(std::string_view line, const SortKey& key, std::optional<char> separator, std::string& bytes) {
  const std::size_t start = bytes.size();
  collate(part_of(line, key, separator), key.collation, key.folds_case, bytes);
  if (key.reverse) invert(bytes, start);
}

}  // namespace

void SortKey::set_flag(char letter) {
  if (letter == 'f' || letter == 'r') return void((letter == 'f' ? folds_case : reverse) = true);
  const auto wanted = static_cast<Collation>(1 + std::string_view("nghV").find(letter));
  if (collation != Collation::bytes && collation != wanted)
    throw std::invalid_argument("only one of g, h, n and V can apply");
  collation = wanted;
}

bool LineOrder::encode(std::string_view line, std::string& bytes, std::size_t most) const {
  bytes.clear();
  for (SortKey key : keys) {
    if (!key.is_special() && !key.reverse) {
      key = {{key.first.field, key.first.character, whole_line.first.skips_blanks},
             {key.last.field, key.last.character, whole_line.last.skips_blanks},
             whole_line.collation,
             whole_line.folds_case,
             whole_line.reverse};
    }
    encode_key(line, key, separator, bytes);
    if (bytes.size() > most) return false;
  }
  if (keys.empty()) encode_key(line, whole_line, separator, bytes);
  if (!keeps_ties && (!keys.empty() || whole_line.is_special()))
    encode_key(line, {.reverse = whole_line.reverse}, separator, bytes);
  return bytes.size() <= most;
}

}  // namespace octad::apps
