#include "cli/data_options.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <string>

namespace octad::apps {

Options table_options(Dialect& dialect, bool may_have_header) {
  const auto set_separator = [&dialect](std::string_view text) {
    if (text == "\\t" || text == "tab") text = "\t";
    if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || (text[0] & 0x80) != 0)
      throw std::invalid_argument("expected one ASCII character, or tab");
    dialect.separator = text.front();
  };
  const auto setter = [&dialect](Commas for_comma, Commas for_point) {
    return [=, &dialect](std::string_view text) {
      const Commas meant = parse_choice(text, std::array<std::string_view, 2>{",", "."}) == 0 ? for_comma : for_point;
      if (dialect.commas != Commas::unsettled && dialect.commas != meant)
        throw std::invalid_argument("one mark cannot be both");
      dialect.commas = meant;
    };
  };
  Options all{
      {"delimiter", 'd', "SEP", "between cells (default: whichever of , ; tab | fits)", set_separator},
      {"decimal", 0, ",", "commas are decimal marks, as in 1.234,5", setter(Commas::decimal, Commas::thousands)},
      {"thousands", 0, ",", "commas separate thousands, as in 1,234.5", setter(Commas::thousands, Commas::decimal)}};
  if (may_have_header)
    all.push_back({"no-header", 0, "", "the columns are named 1, 2, 3...",
                   [&dialect](std::string_view) { dialect.has_header = false; }});
  return all;
}

void parse_aggregate(std::string_view text, Query& query) {
  const std::size_t colon = text.find(':');
  const bool has_column = colon != std::string_view::npos;
  const auto function = static_cast<Function>(parse_choice(text.substr(0, colon), function_names));
  if (function == Function::count && has_column) throw std::invalid_argument("count counts rows, and takes no column");
  if (function != Function::count && !has_column) throw std::invalid_argument(fmt::format("expected {}:COL", text));
  query.add_aggregate(function, has_column ? std::string(text.substr(colon + 1)) : "");
}

SortKey parse_sort_key(std::string_view text) {
  const auto refuse = [] {
    throw std::invalid_argument("expected a key such as 2, 2,2 or 3,3nr; fields count from 1");
  };
  const auto take_all_of = [&](std::string_view bytes) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(bytes));
    text.remove_prefix(taken.size());
    return taken;
  };
  SortKey key;
  const auto take_field = [&] {
    const std::string_view digits = take_all_of("0123456789");
    if (digits.find_first_not_of('0') == std::string_view::npos) refuse();
    const std::string_view flags = take_all_of("nr");
    key.numeric |= flags.find('n') != std::string_view::npos;
    key.reverse |= flags.find('r') != std::string_view::npos;
    return parse_number(digits, 1);
  };
  key.first_field = take_field();
  if (text.starts_with(',')) {
    text.remove_prefix(1);
    key.last_field = take_field();
  }
  if (!text.empty()) refuse();
  return key;
}

}  // namespace octad::apps
