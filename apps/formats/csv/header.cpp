#include "formats/csv/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <octad/error.hpp>
#include <tuple>

#include "formats/csv/row.hpp"
#include "formats/text/unicode.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {
namespace {

/// Returns 3 for "#3", and 0 for a name that is no position.
std::size_t position_in(std::string_view name) {
  std::size_t position = 0;
  const char* const end = name.data() + name.size();
  return name.starts_with('#') && std::from_chars(name.data() + 1, end, position).ptr == end ? position : 0;
}

bool holds(const Names& header, const Names& wanted) {
  return std::ranges::none_of(wanted, [&](const std::string& name) { return cells_named(name, header).empty(); });
}

/// 1 if the rows of data have a first cell that this header does not name.
std::size_t unnamed_cells(const SampledRow& header, const Dialect& dialect) {
  return dialect.row_names && !trimmed(header.cells.front()).empty() ? 1 : 0;
}

std::optional<std::size_t> first_row_with(const Names& wanted, const Sample& sample) {
  const auto& rows = sample.rows;
  std::optional<std::size_t> lone_name;  // A row of one cell may be a title that repeats a column's name.
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const SampledRow& row = rows[index];
    if (!holds(row.cells, wanted)) continue;
    const bool is_data = std::ranges::all_of(wanted, may_be_number) &&
                         std::ranges::count(std::span(rows).first(index), row.width(), &SampledRow::width) != 0;
    if (is_data) break;
    if (row.filled() > 1) return index;
    lone_name = lone_name.value_or(index);
  }
  return lone_name;
}

// A spreadsheet's title may end in the last column too. Above numbers, the header is the one with fewer gaps.
std::size_t first_usual_row(const Sample& sample, const Dialect& dialect, bool has_numbers) {
  const std::size_t least = sample.usual(&SampledRow::width);
  const std::size_t most = dialect.short_rows ? SIZE_MAX : sample.usual(&SampledRow::size);
  std::optional<std::size_t> header;
  for (std::size_t index = 0; index < sample.rows.size(); ++index) {
    const SampledRow& row = sample.rows[index];
    if (header && (!has_numbers || row.has_number())) break;
    const std::size_t width = row.width() + unnamed_cells(row, dialect);
    // A table that pandas has written has no name for its first column.
    const bool is_fuller = !header || row.filled() > sample.rows[*header].filled() + 1;
    if (width >= least && width <= most && is_fuller) header = index;
  }
  return header.value_or(0);
}

/// A header that holds numbers may be data, if the row above it has as many `names`, or lacks only that of R's rows.
std::string doubt_of_header(std::size_t width, std::size_t names) {
  const std::string doubt = "this row was taken for the header, though the one above may be; ";
  if (names == width) return doubt + "'#2' names a column by its position";
  return names > 1 && names + 1 == width ? doubt + "give --row-names if it leaves out the first column" : "";
}

/// The share of all rows that are the first or follow it, and have its cells, apart from empty ones at their ends.
double regularity(const Reading& reading) {
  const auto fits = [&](const SampledRow& row) {
    return row.size() >= reading.width && row.width() <= reading.names.size();
  };
  const auto fitting = std::ranges::count_if(reading.data(), fits) + (reading.first_data != reading.first ? 1 : 0);
  return static_cast<double>(fitting) / static_cast<double>(reading.sample.rows.size());
}

// Higher is better. Commas that cut decimals in two give columns as well: below a header of one name, or where the user
// has said that they are decimal marks.
auto score(const Reading& reading, const Dialect& dialect) {
  const Names& cells = reading.first_row().cells;
  const auto has_comma = [](const std::string& cell) { return cell.find(',') != std::string::npos; };
  const bool cuts_numbers = reading.sample.syntax.separator == ',' &&
                            (dialect.has_header ? reading.first != 0 && std::ranges::all_of(cells, may_be_number)
                                                : dialect.commas == Commas::decimal) &&
                            std::ranges::none_of(cells, has_comma);
  return std::tuple(reading.has_columns, reading.names.size() > 1 && !cuts_numbers,
                    cuts_numbers ? 0 : regularity(reading));
}

bool separates_only_digits(const SampledRow& row) {
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  const auto are_apart = [&](const std::string& left, const std::string& right) {
    return left.empty() || right.empty() || !is_digit(left.back()) || !is_digit(right.front());
  };
  return std::ranges::adjacent_find(row.cells, are_apart) == row.cells.end();
}

// Without a header, a list inside a cell, such as "a|b", fits as well as the commas between the cells do.
bool commas_win_tie(const Reading& commas, const Reading& other) {
  return other.sample.syntax.separator != '\t' && commas.names.size() > other.names.size() &&
         !std::ranges::all_of(commas.sample.rows, separates_only_digits);
}

Syntax checked_syntax(const Dialect& dialect) {
  Syntax syntax = dialect.syntax;
  if (syntax.aligned && dialect.separator.value_or(' ') != ' ') throw Error("--aligned and -d do not go together");
  if (syntax.comment && (syntax.comment == syntax.quote || syntax.comment == syntax.escape))
    throw Error("--comment must differ from --quote and --escape");
  if (syntax.escape == syntax.quote) syntax.escape.reset();  // A doubled quote always stands for one.
  return syntax;
}

/// Excel's first line "sep=;".
struct SeparatorLine {
  explicit SeparatorLine(Reader& reader) {
    std::string_view line = reader.peek(sizeof "\"sep=;\"\r\n");
    const std::size_t end = line.find('\n');
    if (end == std::string_view::npos) return;
    line = line.substr(0, line.find_first_of("\r\n"));
    if (line.size() > 2 && line.front() == '"' && line.back() == '"') line = line.substr(1, line.size() - 2);
    if (line.size() != 5 || !(line.starts_with("sep=") || line.starts_with("SEP="))) return;
    separator = line.back();
    bytes = end + 1;
  }

  std::optional<char> separator;
  std::size_t bytes = 0;
};

}  // namespace

std::vector<std::size_t> cells_named(const std::string& name, const Names& names) {
  const auto where = [&](const auto& matches) {
    std::vector<std::size_t> cells;
    for (std::size_t cell = 0; cell < names.size(); ++cell) {
      if (matches(names[cell])) cells.push_back(cell);
    }
    return cells;
  };
  const std::string exact = to_utf8(name);
  std::vector<std::size_t> cells = where([&](const std::string& cell) { return cell == exact; });
  if (!cells.empty()) return cells;
  // Neither case nor composition makes a text over three times as long, so most cells need not be converted.
  cells = where([loose = to_lower_nfc(trimmed(exact))](const std::string& cell) {
    return trimmed(cell).size() <= 3 * loose.size() && to_lower_nfc(trimmed(cell)) == loose;
  });
  if (const std::size_t position = position_in(name); cells.empty() && position != 0 && position <= names.size())
    cells.push_back(position - 1);
  return cells;
}

Reading::Reading(Sample cut, const Dialect& dialect, const Selection& selection) : sample(std::move(cut)) {
  if (dialect.has_header) {
    Names by_name;
    std::ranges::remove_copy_if(selection.names, std::back_inserter(by_name), position_in);
    const std::optional<std::size_t> named = by_name.empty() ? std::nullopt : first_row_with(by_name, sample);
    first = named ? *named : first_usual_row(sample, dialect, selection.without_names == Selection::Rest::numeric);
    first_data = first + 1;
    names.resize(unnamed_cells(first_row(), dialect));
    width = names.size() + first_row().width();
    std::ranges::copy(first_row().cells, std::back_inserter(names));
    const SampledRow& above = sample.rows[first - std::min<std::size_t>(first, 1)];
    if (!above.has_number() && first_row().has_number()) doubt = doubt_of_header(first_row().width(), above.filled());
  } else {
    const SampledRow& model =
        dialect.short_rows ? *std::ranges::max_element(sample.rows, {}, &SampledRow::size) : sample.rows.front();
    while (names.size() < model.size()) names.push_back(std::to_string(names.size() + 1));
    width = model.width();
  }
  has_columns = holds(names, selection.names);
}

// A tie goes to the earlier separator, since the later ones are likelier to stand inside cells.
std::optional<Reading> best_reading(Reader& reader, const Dialect& dialect, const Selection& selection,
                                    std::size_t memory) {
  const SeparatorLine line(reader);
  Syntax syntax = checked_syntax(dialect);
  const std::optional<char> given = syntax.aligned ? ' ' : dialect.separator ? dialect.separator : line.separator;
  std::optional<Reading> best;
  for (const char separator : given ? std::string(1, *given) : "\t;|,") {
    syntax.separator = separator;
    if (separator == syntax.quote || separator == syntax.escape || separator == syntax.comment) {
      if (!given) continue;
      throw Error(fmt::format("{}: {} cannot both separate the cells and be the --quote, --escape or --comment",
                              reader.name(), shown({&separator, 1})));
    }
    Sample sample(reader, syntax, line.bytes, dialect.skip_last, memory);
    if (sample.rows.empty()) continue;
    Reading reading(std::move(sample), dialect, selection);
    if (best && separator == ',' && !dialect.has_header && score(reading, dialect) == score(*best, dialect) &&
        commas_win_tie(reading, *best)) {
      reading.doubt = fmt::format("commas were taken to separate the cells; if '{0}' does, give -d '{0}'",
                                  best->sample.syntax.separator);
      return reading;
    }
    if (!best || score(reading, dialect) > score(*best, dialect)) best = std::move(reading);
  }
  return best;
}

}  // namespace octad::apps
