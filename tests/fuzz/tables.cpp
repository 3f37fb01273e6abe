// These targets fuzz CSV: its rows, its layout, its data and its numbers.
#include <cmath>
#include <cstdlib>
#include <functional>
#include <vector>

#include "cli/options.hpp"
#include "formats/csv/data_scanner.hpp"
#include "formats/csv/footer.hpp"
#include "formats/csv/layout.hpp"
#include "fuzz/targets.hpp"
#include "support/csv_model.hpp"

namespace octad::fuzz {
namespace {

using apps::Commas;
using test::append_rows;
using test::CsvModel;
using test::Table;

void check_against_strtod(std::string_view cell, std::optional<double> read) {
  if (cell.empty() || cell.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return;
  const std::string text(cell);
  char* end = nullptr;
  const double expected = std::strtod(text.c_str(), &end);
  require(*end == 0 && std::isfinite(expected) ? read == expected : !read, "numbers are read as strtod reads them");
}

/// Reads the cell as `groupby` does, in a column, where vector code has the first try.
std::optional<apps::Number> read_in_column(std::string_view cell, Commas commas) {
  std::string row = "a,";
  apps::append_cell(row, cell);
  const apps::Layout layout{.fewest_cells = 2, .most_cells = 2, .usual_cells = 2, .columns = {{"x", 1, commas}}};
  apps::DataScanner rows(row += '\n', layout);
  require(rows.next(), "a row is found");
  apps::NumberColumn numbers;
  rows.read_numbers(0, numbers);
  const apps::Number number{numbers.units[0], numbers.is_usual ? apps::Number::usual_scale : numbers.scales[0]};
  return number.scale == apps::Number::missing_scale ? std::nullopt : std::optional(number);
}

void check_number(std::string_view cell, Commas commas) {
  std::string_view currency;
  const auto exact = unless_refused<apps::BadRow>([&] { return apps::read_number(cell, commas, currency); });
  const auto rounded = unless_refused<apps::BadRow>([&] { return apps::read_double(cell, commas, currency); });
  require(exact.has_value() == rounded.has_value(), "both readers refuse alike");
  const auto b = exact.value_or(std::nullopt);
  const auto c = rounded.value_or(std::nullopt);
  if (commas != Commas::decimal) check_against_strtod(cell, c);
  const std::optional<apps::Number> quick = read_in_column(cell, commas);
  require(quick && b ? b->units == quick->units && b->scale == quick->scale : !quick && !b,
          "vector code agrees with the full reader");
  if (!b || !c) return require(!b && !c && apps::is_missing(cell) == exact.has_value(), "missing is missing");
  require(apps::is_number(cell, commas), "what is read is a number");
  require(std::nextafter(*c, b->roughly()) == b->roughly(), "the exact number is within a rounding of the double");
}

bool is_filled(const std::vector<std::string>& row) {
  return std::ranges::any_of(row, [](const std::string& cell) { return !apps::trimmed(cell).empty(); });
}

Table filled_rows(std::string_view text, const apps::Syntax& syntax) {
  Table rows = CsvModel(text, syntax).rows;
  std::erase_if(rows, std::not_fn(is_filled));
  return rows;
}

void check_footer(std::string_view text, const apps::Syntax& syntax, std::size_t footer_rows) {
  Reader body = apps::without_footer(reader_of(text, 7), syntax, footer_rows, SIZE_MAX);
  Table expected = filled_rows(text, syntax);
  const bool is_closed = CsvModel(std::string(text) + '\n', syntax).whole > text.size();
  if (is_closed) expected.resize(expected.size() - std::min(expected.size(), footer_rows));
  require(filled_rows(body.peek(text.size()), syntax) == expected, "a footer is the last rows, and no more");
}

void check_data(std::string_view text, const apps::Layout& layout) {
  Table read;
  apps::DataScanner rows(text, layout);
  while (rows.next()) {
    read.resize(read.size() + rows.size());
    for (std::size_t column = 0; column < rows.columns(); ++column) {
      apps::TextColumn cells;
      rows.read_text(column, cells);
      for (std::size_t row = 0; row < rows.size(); ++row)
        read[read.size() - rows.size() + row].emplace_back(cells.at(row));
    }
  }
  if (rows.remarks().first[apps::Remarks::bad_row] || text.find("\uFEFF") != std::string_view::npos) return;
  Table expected;
  for (std::vector<std::string>& row : filled_rows(text, layout.syntax)) {
    const bool is_header = !layout.header.empty() && row.size() >= layout.header.size() &&
                           std::equal(layout.header.begin(), layout.header.end(), row.begin()) &&
                           !is_filled({row.begin() + std::ssize(layout.header), row.end()});
    if (is_header) continue;
    require(layout.short_rows || row.size() >= layout.fewest_cells, "a short row is refused");
    row.resize(std::max(row.size(), layout.fewest_cells));
    std::vector<std::string>& cells = expected.emplace_back();
    for (const apps::Layout::Column& column : layout.columns) cells.push_back(row[column.cell]);
  }
  require(read == expected, "every row of data is read once, and as it was written");

  for (apps::DataScanner again(text, layout); again.next();) {
    apps::NumberColumn numbers;
    for (std::size_t column = 0; column < again.columns(); ++column) again.read_numbers(column, numbers);
  }
}

}  // namespace

// The input is two bytes that choose the separator and the other marks, two that place the text within the scan's steps
// and windows, a byte that says where to cut, and then the text.
void fuzz_rows(std::string_view input) {
  const char separator = std::string_view(",;\t| x\0", 7)[take_byte(input) % 7];
  const apps::Syntax syntax = test::chosen_syntax(take_byte(input), separator);
  const std::size_t lead = take_byte(input) % 8 == 0 ? apps::cell_window - 128 : 0;
  std::string text(lead + take_byte(input) % 128, 'y');
  const std::size_t cut = text.size() + take_byte(input);
  text += input;

  Table whole;
  append_rows(whole, text, syntax);
  require(whole == CsvModel(text, syntax).rows, "rows are those of the reference parser");
  const std::string_view view = text;
  const std::size_t split = apps::whole_rows(view.substr(0, cut), syntax);
  Table pieces;
  append_rows(pieces, view.substr(0, split), syntax);
  append_rows(pieces, view.substr(split), syntax);
  require(pieces == whole, "a text gives the same rows wherever it is cut");
  check_footer(input, syntax, 1 + cut % 3);

  std::string written;
  apps::append_cell(written, input);
  Table read_back;
  append_rows(read_back, written + '\n', {});
  require(read_back == Table{{std::string(input)}}, "a cell is read as it was written");
}

// The input is three bytes of options, a line of column names, and then the file.
void fuzz_layout(std::string_view input) {
  const std::size_t options = take_byte(input);
  apps::Dialect dialect{.has_header = options % 2 == 0, .commas = static_cast<Commas>(options / 4 % 3)};
  if ((options & 2) != 0) dialect.separator = ' ';
  dialect.syntax = test::chosen_syntax(take_byte(input), ',');
  const std::size_t more = take_byte(input);
  dialect.short_rows = (more & 1) != 0;
  dialect.row_names = (more & 2) != 0;
  dialect.skip_last = more / 4 % 4;
  if ((more & 64) != 0) dialect.missing_marks = {"-", "0"};
  apps::Selection selection{.without_names = static_cast<apps::Selection::Rest>(options / 12 % 3)};
  if (const std::string_view names = take_until('\n', input); !names.empty()) selection = {apps::split_list(names)};

  Reader reader = reader_of(input);
  const auto layout =
      unless_refused<Error>([&] { return apps::find_layout(reader, dialect, selection); }).value_or(std::nullopt);
  if (!layout) return;
  require(reader.peek(input.size()) == input, "finding a layout consumes nothing");
  require(layout->data_start >= input.size() ||
              apps::whole_rows(input.substr(0, layout->data_start), layout->syntax) == layout->data_start,
          "the data starts with a row");
  require(layout->fewest_cells <= layout->most_cells, "some rows fit");
  for (const auto& column : layout->columns) require(column.cell < layout->fewest_cells, "a row has every column");
  check_data(input.substr(std::min(layout->data_start, input.size())), *layout);
}

void fuzz_number(std::string_view input) {
  for (const Commas commas : {Commas::unsettled, Commas::decimal, Commas::thousands}) check_number(input, commas);
  const Commas shown = apps::commas_shown_by(input);
  require(shown == Commas::unsettled || apps::is_number(input, shown), "a cell can be read in the way that it shows");
}

}  // namespace octad::fuzz
