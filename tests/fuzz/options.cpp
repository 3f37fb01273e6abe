// These targets fuzz what is typed on a command line: options and their values, groupby's query, and sort's keys.
#include "cli/options.hpp"

#include <cmath>
#include <compare>
#include <cstdlib>
#include <octad/error.hpp>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "cli/data_options.hpp"
#include "formats/text/sort_keys.hpp"
#include "fuzz/targets.hpp"
#include "jobs/groupby/pairs.hpp"
#include "jobs/groupby/query.hpp"

namespace octad::fuzz {
namespace {

void check_size(std::string_view text) {
  const std::size_t size = apps::parse_size(text);
  const std::string copy(text);
  char* unit = nullptr;
  const long double number = std::strtold(copy.c_str(), &unit);
  const std::size_t power = std::string_view("bkmgt").find(*unit == 0 ? 'b' : static_cast<char>(*unit | ' '));
  require(power <= 4 && size >> 10 * power == static_cast<std::size_t>(number) &&
              size % (std::size_t{1} << 10 * power) == 0,
          "a size is its number times its unit");
}

void check_count(std::string_view text) {
  const std::uint64_t count = apps::parse_number(text, 1, 1000);
  require(count >= 1 && count <= 1000 && text.substr(text.find_first_not_of('0')) == std::to_string(count),
          "a whole number is read as written, and within its bounds");
}

void check_real(std::string_view text) {
  const double real = apps::parse_real(text, -1e9, 1e9);
  require(real == std::strtod(std::string(text).c_str(), nullptr), "a real number is read as strtod reads it");
}

/// Returns the offsets at which a field starts and ends.
std::pair<std::size_t, std::size_t> model_field(std::string_view line, std::size_t wanted,
                                                std::optional<char> separator) {
  std::size_t begin = wanted == 1 ? 0 : line.size();
  for (std::size_t at = 0, field = 1; at < line.size(); ++at) {
    if (separator ? line[at] != *separator : at == 0 || !apps::is_blank(line[at]) || apps::is_blank(line[at - 1]))
      continue;
    if (field == wanted) return {begin, at};
    if (++field == wanted) begin = at + (separator ? 1 : 0);
  }
  return {begin, line.size()};
}

/// Returns the part of a line that `sort -k` compares.
std::string model_key(std::string_view line, const apps::SortKey& key, std::optional<char> separator) {
  const auto offset = [&](const apps::SortKey::Position& position, std::size_t characters) {
    std::size_t at = model_field(line, position.field, separator).first;
    if (position.skips_blanks) at = std::min(line.find_first_not_of(" \t", at), line.size());
    return std::min(at + std::min(characters, line.size()), line.size());
  };
  const std::size_t begin = offset(key.first, key.first.character == 0 ? 0 : key.first.character - 1);
  const std::size_t end = key.last.character == 0 ? model_field(line, key.last.field, separator).second
                                                  : offset(key.last, key.last.character);
  std::string text(line.substr(begin, std::max(begin, end) - begin));
  for (char& byte : text) byte = key.folds_case && byte >= 'a' && byte <= 'z' ? static_cast<char>(byte ^ ' ') : byte;
  return text;
}

/// Returns a number's sign, the rank of its unit if it may have one, and its digits padded to `width` on each side of
/// the point.
std::tuple<int, std::size_t, std::string> model_number(std::string_view text, bool has_unit, std::size_t width) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::size_t end =
      std::min({text.find_first_not_of("0123456789."), text.find('.', text.find('.') + 1), text.size()});
  const char unit = has_unit && end != text.size() ? text[end] : ' ';
  text = text.substr(0, end);
  const std::string_view whole = take_until('.', text);
  std::string digits = std::string(width - whole.size(), '0').append(whole).append(text);
  digits.resize(2 * width, '0');
  if (digits.find_first_not_of('0') == std::string::npos) return {};
  return {negative ? -1 : 1, std::string_view("KMGTPEZY").find(unit == 'k' ? 'K' : unit) + 1, digits};
}

std::pair<int, long double> model_general_number(const std::string& text) {
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  if (end == text.c_str()) return {};
  return std::isnan(number) ? std::pair(std::signbit(number) ? 2 : 1, 0.0L) : std::pair(3, number);
}

// Versions have no model here, since another test compares their order with GNU sort's.
std::partial_ordering model_compare(const std::string& a, const std::string& b, apps::Collation collation) {
  if (collation == apps::Collation::bytes) return a <=> b;
  if (collation == apps::Collation::general_numeric) return model_general_number(a) <=> model_general_number(b);
  if (collation == apps::Collation::version) {
    std::string first;
    std::string second;
    apps::collate(a, collation, false, first);
    apps::collate(b, collation, false, second);
    return first <=> second;
  }
  const auto x = model_number(a, collation == apps::Collation::human_numeric, a.size() + b.size());
  const auto y = model_number(b, collation == apps::Collation::human_numeric, a.size() + b.size());
  return std::get<int>(x) < 0 && std::get<int>(y) < 0 ? y <=> x : x <=> y;
}

std::partial_ordering model_order(const apps::LineOrder& order, std::string_view a, std::string_view b) {
  for (const apps::SortKey& given : order.keys.empty() ? std::vector{order.whole_line} : order.keys) {
    apps::SortKey key = given.is_special() || given.reverse ? given : order.whole_line;
    key.first = {given.first.field, given.first.character, key.first.skips_blanks};
    key.last = {given.last.field, given.last.character, key.last.skips_blanks};
    const auto result =
        model_compare(model_key(a, key, order.separator), model_key(b, key, order.separator), key.collation);
    if (std::is_neq(result)) return key.reverse ? 0 <=> result : result;
  }
  if (order.keeps_ties) return std::partial_ordering::equivalent;
  return order.whole_line.reverse ? b <=> a : a <=> b;
}

}  // namespace

// The input has one argument on each line.
void fuzz_options(std::string_view input) {
  std::vector<std::string> words{"command"};
  while (!input.empty()) words.emplace_back(take_until('\n', input));
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());  // NOLINT(performance-inefficient-vector-operation)
  arguments.push_back(nullptr);

  apps::Dialect dialect;
  const apps::Options values{
      {"size", 's', "SIZE", "", check_size}, {"count", 'c', "N", "", check_count}, {"real", 'r', "X", "", check_real}};
  using apps::operator+;
  const auto operands = unless_refused<Error>(
      [&] { return apps::parse(values + apps::table_options(dialect), std::span(arguments).first(words.size())); });
  require(!operands || operands->size() < words.size(), "operands are among the arguments");
  for (const std::optional<char> mark :
       {dialect.separator, dialect.syntax.quote, dialect.syntax.escape, dialect.syntax.comment})
    require(mark != '\n' && mark != '\r', "no mark is a line end");
}

// The input is a line of keys, and then a line of aggregates.
void fuzz_query(std::string_view input) {
  const std::string_view keys = take_until('\n', input);
  const auto escaped = [](std::string_view cell) {
    std::string text(2 * cell.size(), ' ');
    return std::string(text.data(), apps::write_escaped(text.data(), cell));
  };
  const std::string first = escaped(keys);
  const std::string second = escaped(input);
  require(apps::unescaped(first) == keys && first.find('\0') == std::string::npos, "a cell survives a key");
  require((first < second) == (keys < input), "escapes keep the order of cells");

  apps::Query query;
  for (const std::string& key : apps::split_list(keys)) {
    query.add_key(key);
    require(query.names.at(query.keys.back()) == key, "a key names its column");
  }
  for (const std::string& text : apps::split_list(input)) {
    const auto added = unless_refused<std::invalid_argument>([&] {
      apps::parse_aggregate(text, query);
      return query.aggregates.back();
    });
    if (!added || added->function == apps::Function::count) continue;
    const auto& measures = added->function == apps::Function::distinct ? query.counted : query.numeric;
    require(query.names.at(measures.at(added->measure).column) == text.substr(text.find(':') + 1),
            "an aggregate names its column");
  }
}

// The input is two bytes of flags, a line of keys with spaces between them, and two lines to compare.
void fuzz_sort_keys(std::string_view input) {
  const std::size_t flags = take_byte(input);
  apps::LineOrder order{.whole_line = {.collation = static_cast<apps::Collation>(take_byte(input) % 5),
                                       .folds_case = (flags & 1) != 0,
                                       .reverse = (flags & 2) != 0},
                        .keeps_ties = (flags & 4) != 0};
  order.whole_line.first.skips_blanks = order.whole_line.last.skips_blanks = (flags & 32) != 0;
  if ((flags & 8) != 0) order.separator = (flags & 16) != 0 ? ',' : '\0';
  for (std::string_view keys = take_until('\n', input); !keys.empty();) {
    const std::string_view text = take_until(' ', keys);
    if (const auto key = unless_refused<std::invalid_argument>([&] { return apps::parse_sort_key(text); }))
      order.keys.push_back(*key);
  }
  const std::string_view a = take_until('\n', input);
  const std::string_view b = take_until('\n', input);
  std::string first;
  std::string second;
  order.encode(a, first);
  order.encode(b, second);
  require((first <=> second) == model_order(order, a, b), "encoded lines compare as sort compares them");
}

}  // namespace octad::fuzz
