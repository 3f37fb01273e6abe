// These targets fuzz what is typed on a command line: options and their values, groupby's query, and sort's keys.
#include "cli/options.hpp"

#include <compare>
#include <cstdlib>
#include <octad/error.hpp>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "cli/data_options.hpp"
#include "formats/csv/layout.hpp"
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

/// Returns the part of a line that `sort -k` compares.
std::string_view model_field(std::string_view line, const apps::SortKey& key, std::optional<char> separator) {
  const auto is_blank = [&](std::size_t at) { return line[at] == ' ' || line[at] == '\t'; };
  std::size_t begin = key.first_field == 1 ? 0 : line.size();
  std::size_t field = 1;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (separator ? line[at] != *separator : at == 0 || !is_blank(at) || is_blank(at - 1)) continue;
    if (field == key.last_field) return begin < at ? line.substr(begin, at - begin) : "";
    if (++field == key.first_field) begin = at + (separator ? 1 : 0);
  }
  return line.substr(begin);
}

/// Returns a number's sign, and its digits padded to `width` on each side of the point.
std::pair<int, std::string> model_number(std::string_view text, std::size_t width) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  text = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view whole = take_until('.', text);
  std::string digits = std::string(width - whole.size(), '0').append(whole).append(take_until('.', text));
  digits.resize(2 * width, '0');
  if (digits.find_first_not_of('0') == std::string::npos) return {};
  return {negative ? -1 : 1, digits};
}

std::strong_ordering model_compare(std::string_view a, std::string_view b, bool numeric, bool reverse) {
  if (reverse) std::swap(a, b);
  if (!numeric) return a <=> b;
  const auto x = model_number(a, a.size() + b.size());
  const auto y = model_number(b, a.size() + b.size());
  return x.first < 0 && y.first < 0 ? y <=> x : x <=> y;
}

std::strong_ordering model_order(const apps::LineOrder& order, std::string_view a, std::string_view b) {
  for (const apps::SortKey& key : order.keys.empty() ? std::vector<apps::SortKey>(1) : order.keys) {
    const bool has_flags = key.numeric || key.reverse;
    const auto result = model_compare(model_field(a, key, order.separator), model_field(b, key, order.separator),
                                      has_flags ? key.numeric : order.numeric, has_flags ? key.reverse : order.reverse);
    if (std::is_neq(result)) return result;
  }
  return order.keeps_ties ? std::strong_ordering::equal : model_compare(a, b, false, order.reverse);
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
  require(dialect.separator != '"' && dialect.separator != '\n', "a separator has no other meaning");
}

// The input is a line of keys, and then a line of aggregates.
void fuzz_query(std::string_view input) {
  const std::string_view keys = take_until('\n', input);
  std::string first;
  std::string second;
  apps::append_escaped(first, keys);
  apps::append_escaped(second, input);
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

// The input is a byte of flags, a line of keys with spaces between them, and two lines to compare.
void fuzz_sort_keys(std::string_view input) {
  const std::size_t flags = take_byte(input);
  apps::LineOrder order{{}, std::nullopt, (flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0};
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
