#include "cli/data_options.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <stdexcept>
#include <string>

#include "formats/csv/row.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {

namespace {

char parse_mark(std::string_view text) {
  if (text == "\\t" || text == "tab") text = "\t";
  if (text.size() != 1 || text.find_first_of("\r\n") == 0 || (text[0] & 0x80) != 0)
    throw std::invalid_argument("expected one ASCII character, or tab");
  return text.front();
}

/// The options that say what the bytes of a table cannot.
Options reading_options(Dialect& dialect) {
  Syntax& syntax = dialect.syntax;
  const auto mark_setter = [](std::optional<char>& mark) {
    return [&mark](std::string_view text) {
      mark = text == "none" ? std::nullopt : std::optional(parse_mark(text));
      if (mark == ' ' || mark == '\t') throw std::invalid_argument("a blank can only separate cells");
    };
  };
  return {
      {"quote", 0, "CHAR|none", "around cells that hold separators (default: \")", mark_setter(syntax.quote)},
      {"escape", 0, "CHAR", "makes text of a quote or a separator after it, as in \\\"", mark_setter(syntax.escape)},
      {"comment", 0, "CHAR", "lines that start with it are skipped", mark_setter(syntax.comment)},
      {"skip-last", 0, "N", "each file's last N rows are a footer or totals",
       [&dialect](std::string_view text) { dialect.skip_last = parse_number(text, 0, 1'000'000); }},
      flag("short-rows", 0, "a row may leave out its last cells, which are then empty", dialect.short_rows),
      flag("row-names", 0, "rows have a first column that the header does not name", dialect.row_names),
      {"missing", 0, "TEXT", "a further mark of a missing value; may be repeated",
       [&dialect](std::string_view text) { dialect.missing_marks.push_back(to_utf8(trimmed(text))); }},
      flag("aligned", 0, "runs of spaces and tabs separate the cells", syntax.aligned)};
}

/// Takes "F[.C]" and its flags from the front of `text`.
SortKey::Position take_position(std::string_view& text, std::size_t least_character, SortKey& key) {
  const auto take_count = [&](std::size_t least) {
    // Like GNU sort, it takes a number that is too large for the largest one.
    std::size_t count = SortKey::line_end;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error == std::errc::invalid_argument || count < least)
      throw std::invalid_argument("expected a key such as 2, 2,2 or 3.2,3nr; fields and characters count from 1");
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return count;
  };
  SortKey::Position position{.field = take_count(1)};
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    position.character = take_count(least_character);
  }
  for (; text.find_first_of("bfghnrV") == 0; text.remove_prefix(1))
    text.front() == 'b' ? void(position.skips_blanks = true) : key.set_flag(text.front());
  return position;
}

}  // namespace

Options table_options(Dialect& dialect, bool may_have_header) {
  const auto set_separator = [&dialect](std::string_view text) { dialect.separator = parse_mark(text); };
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
  return all + since_release(1, reading_options(dialect));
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
  SortKey key;
  key.first = take_position(text, 1, key);
  if (text.starts_with(',')) {
    text.remove_prefix(1);
    key.last = take_position(text, 0, key);
  }
  if (!text.empty()) throw std::invalid_argument("expected F[.C][FLAGS][,F[.C][FLAGS]], with flags among bfghnrV");
  return key;
}

}  // namespace octad::apps
