// These targets fuzz CSV: its rows, its layout and its numbers.
#include <array>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "cli/options.hpp"
#include "formats/csv/layout.hpp"
#include "formats/csv/row.hpp"
#include "formats/csv/short_numbers.hpp"
#include "fuzz/targets.hpp"
#include "jobs/groupby/pairs.hpp"

namespace octad::fuzz {
namespace {

using apps::Commas;
using Table = std::vector<std::vector<std::string>>;

void append_rows(Table& table, std::string_view text, char separator) {
  std::string storage;
  apps::for_each_row(text, separator, [&](const apps::Row& row) {
    auto& cells = table.emplace_back();
    for (std::size_t cell = 0; cell < row.size(); ++cell) cells.emplace_back(row.cell(cell, storage));
    if (row.unclosed()) cells.back() = "unclosed";
  });
}

/// The reference parser, which follows RFC 4180 without vector code.
Table model_rows(std::string_view text, char separator) {
  Table table;
  for (bool row_ended = true; !text.empty() || !row_ended;) {
    if (row_ended) table.emplace_back();
    std::string& cell = table.back().emplace_back();
    for (bool first = true; text.starts_with('"'); first = false) {
      text.remove_prefix(1);
      if (text.find('"') == std::string_view::npos) {
        cell = "unclosed";
        return table;
      }
      cell.append(first ? "" : "\"").append(take_until('"', text));
    }
    const std::size_t size = std::min({text.find(separator), text.find('\n'), text.size()});
    const std::string_view bare = text.substr(0, size);
    row_ended = size == text.size() || text[size] == '\n';
    cell += row_ended ? bare.substr(0, bare.find_last_not_of('\r') + 1) : bare;
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return table;
}

void check_against_strtod(std::string_view cell, std::optional<double> read) {
  if (cell.empty() || cell.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return;
  const std::string text(cell);
  char* end = nullptr;
  const double expected = std::strtod(text.c_str(), &end);
  require(*end == 0 && std::isfinite(expected) ? read == expected : !read, "numbers are read as strtod reads them");
}

std::int64_t read_short_number(std::string_view cell, Commas commas) {
  const std::string row = "12345678;" + std::string(cell) + ';';
  const auto end = static_cast<std::uint32_t>(row.size());
  const std::array<std::uint32_t, 4> ends{~0U, 8, end - 1, end};
  const std::array<std::uint32_t, 2> firsts{0, 3};
  apps::ShortNumbers numbers;
  apps::read_short_numbers({row.data(), ends.data(), firsts.data(), 1}, 1, commas, numbers);
  return numbers.front();
}

void check_number(std::string_view cell, Commas commas) {
  const auto exact = unless_refused<apps::BadRow>([&] { return apps::read_number(cell, commas); });
  const auto rounded = unless_refused<apps::BadRow>([&] { return apps::read_double(cell, commas); });
  require(exact.has_value() == rounded.has_value(), "both readers refuse alike");
  const auto b = exact.value_or(std::nullopt);
  const auto c = rounded.value_or(std::nullopt);
  if (commas != Commas::decimal) check_against_strtod(cell, c);
  if (const std::int64_t units = read_short_number(cell, commas); units != apps::not_short)
    require(b && b->units == units && b->scale == apps::Number::usual_scale, "vector code agrees with the full reader");
  if (!b || !c) return require(!b && !c && apps::is_missing(cell) == exact.has_value(), "missing is missing");
  require(apps::is_number(cell, commas), "what is read is a number");
  require(std::nextafter(*c, b->roughly()) == b->roughly(), "the exact number is within a rounding of the double");

  std::string key;
  apps::Detail(apps::Detail::Kind::value, 1, *b).append_to(key);
  const apps::Number back = apps::Detail(std::string_view(key).substr(1)).number;
  require(back.units == b->units && back.scale == b->scale, "a number survives a key");
}

}  // namespace

// The input is a byte that chooses the separator, two bytes that place the text within the scan's steps and windows, a
// byte that says where to cut, and then the text.
void fuzz_rows(std::string_view input) {
  const char separator = std::string_view(",;\t| x\0", 7)[take_byte(input) % 7];
  const std::size_t lead = take_byte(input) % 8 == 0 ? apps::cell_window - 128 : 0;
  std::string text(lead + take_byte(input) % 128, 'y');
  const std::size_t cut = text.size() + take_byte(input);
  text += input;

  Table whole;
  append_rows(whole, text, separator);
  require(whole == model_rows(text, separator), "rows are those of RFC 4180");
  const std::string_view view = text;
  const std::size_t split = apps::whole_rows(view.substr(0, cut), separator);
  Table pieces;
  append_rows(pieces, view.substr(0, split), separator);
  append_rows(pieces, view.substr(split), separator);
  require(pieces == whole, "a text gives the same rows wherever it is cut");

  std::string written;
  apps::append_cell(written, input);
  Table read_back;
  append_rows(read_back, written + '\n', ',');
  require(read_back == Table{{std::string(input)}}, "a cell is read as it was written");
}

// The input is a byte of options, a line of column names, and then the file.
void fuzz_layout(std::string_view input) {
  const std::size_t options = take_byte(input);
  apps::Dialect dialect{.has_header = options % 2 == 0, .commas = static_cast<Commas>(options / 4 % 3)};
  if ((options & 2) != 0) dialect.separator = ' ';
  apps::Selection selection{.without_names = static_cast<apps::Selection::Rest>(options / 12 % 3)};
  if (const std::string_view names = take_until('\n', input); !names.empty()) selection = {apps::split_list(names)};

  Reader reader = reader_of(input);
  const auto layout = unless_refused<Error>([&] { return apps::find_layout(reader, dialect, selection); });
  if (!layout) return;
  require(reader.peek(input.size()) == input, "finding a layout consumes nothing");
  require(layout->data_start >= input.size() ||
              apps::whole_rows(input.substr(0, layout->data_start), layout->separator) == layout->data_start,
          "the data starts with a row");
  require(layout->fewest_cells <= layout->most_cells, "some rows fit");
  for (const auto& column : layout->columns) require(column.cell < layout->fewest_cells, "a row has every column");
}

void fuzz_number(std::string_view input) {
  for (const Commas commas : {Commas::unsettled, Commas::decimal, Commas::thousands}) check_number(input, commas);
  const Commas shown = apps::commas_shown_by(input);
  require(shown == Commas::unsettled || apps::is_number(input, shown), "a cell can be read in the way that it shows");
}

}  // namespace octad::fuzz
