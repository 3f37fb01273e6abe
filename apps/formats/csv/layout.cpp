#include "formats/csv/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <octad/error.hpp>
#include <span>

#include "formats/csv/header.hpp"
#include "formats/csv/row.hpp"

namespace octad::apps {
namespace {

std::string listed(const Names& names) {
  constexpr std::size_t most = 100;
  std::string list;
  for (const std::string& name : std::span(names).first(std::min(names.size(), most)))
    list.append(list.empty() ? "" : ", ").append(shown(name));
  return names.size() > most ? list + ", ..." : list;
}

class ColumnFinder {
 public:
  ColumnFinder(const Reading& reading, const Dialect& dialect, std::string place)
      : names_(reading.names),
        dialect_(dialect),
        place_(std::move(place)),
        data_(reading.data()),
        separator_(reading.sample.syntax.separator) {}

  [[nodiscard]] std::vector<Layout::Column> selected(const Selection& selection, std::size_t width) const {
    std::vector<Layout::Column> columns;
    columns.reserve(selection.names.size());
    for (const std::string& name : selection.names) columns.push_back(named(name));
    if (selection.names.empty() && selection.without_names == Selection::Rest::numeric) columns = numeric();
    for (std::size_t cell = first_cell(); cell < width && selection.without_names == Selection::Rest::all; ++cell)
      columns.push_back(at(cell));
    std::optional<bool> expects_commas;
    for (Layout::Column& column : columns) {
      if (column.commas != Commas::unsettled || shows_decimal_points(column.cell)) continue;
      if (!expects_commas) expects_commas = separator_ == ';' || has_decimal_commas();
      column.doubts_points = *expects_commas;
    }
    return columns;
  }

 private:
  [[nodiscard]] std::size_t first_cell() const { return dialect_.row_names ? 1 : 0; }

  [[nodiscard]] Layout::Column named(const std::string& name) const {
    const std::vector<std::size_t> cells = cells_named(name, names_);
    if (cells.size() == 1) return at(cells.front());
    if (!cells.empty()) {
      throw Error(fmt::format("{}: several columns are named {}; choose one by its position, '#{}' or '#{}'", place_,
                              shown(name), cells[0] + 1, cells[1] + 1));
    }
    const bool is_position = dialect_.has_header && name.find_first_not_of("0123456789") == std::string::npos;
    throw Error(fmt::format("{}: no column is named {}; the columns are {}{}", place_, shown(name), listed(names_),
                            is_position ? "; --no-header numbers them instead" : advice_on_spaces()));
  }

  [[nodiscard]] std::string_view advice_on_spaces() const {
    const auto has_space = [](const std::string& name) { return trimmed(name).find(' ') != std::string_view::npos; };
    return (names_.size() == 1 && has_space(names_.front())) || (separator_ == ' ' && !dialect_.syntax.aligned)
               ? "; if runs of spaces separate them, give --aligned"
               : "";
  }

  [[nodiscard]] std::vector<Layout::Column> numeric() const {
    std::vector<Layout::Column> columns;
    for (std::size_t cell = first_cell(); cell < names_.size(); ++cell) {
      if (!trimmed(names_[cell]).empty() && is_mostly_numeric(cell)) columns.push_back(at(cell));
    }
    if (columns.empty())
      throw Error(
          fmt::format("{}: no column holds numbers; the columns are {}{}", place_, listed(names_), advice_on_spaces()));
    if (dialect_.has_header && looks_like_data(columns))
      throw Error(place_ + ": the header holds numbers; give --no-header or --row-names, or name the columns");
    return columns;
  }

  [[nodiscard]] Layout::Column at(std::size_t cell) const {
    Commas commas = dialect_.commas;
    for (auto row = data_.begin(); row != data_.end() && commas == Commas::unsettled; ++row) {
      if (cell < row->cells.size()) commas = commas_shown_by(row->cells[cell]);
    }
    return {names_[cell], cell, commas};
  }

  [[nodiscard]] bool shows_decimal_points(std::size_t cell) const {
    return std::ranges::any_of(data_, [&](const SampledRow& row) {
      return cell < row.size() && row.cells[cell].find('.') != std::string::npos &&
             is_number(row.cells[cell], Commas::unsettled) && !is_number(row.cells[cell], Commas::decimal);
    });
  }

  [[nodiscard]] bool has_decimal_commas() const {
    for (std::size_t cell = 0; cell < names_.size(); ++cell) {
      if (at(cell).commas == Commas::decimal) return true;
    }
    return false;
  }

  // A header's names may be whole numbers that rise, such as years beside a label, or a count from 0. Other numbers
  // there look like data.
  [[nodiscard]] bool looks_like_data(const std::vector<Layout::Column>& columns) const {
    if (!std::ranges::all_of(columns, may_be_number, &Layout::Column::name)) return false;
    std::string_view last;
    for (const Layout::Column& column : columns) {
      const std::string_view name = trimmed(column.name);
      if (name.find_first_not_of("0123456789") != std::string::npos ||
          std::pair(name.size(), name) <= std::pair(last.size(), last))
        return true;
      last = name;
    }
    return columns.size() == names_.size() && trimmed(names_.front()) != "0";
  }

  // A majority is enough, because a mistyped cell should be an error, and not drop its whole column.
  [[nodiscard]] bool is_mostly_numeric(std::size_t cell) const {
    std::ptrdiff_t lead = 0;
    for (const SampledRow& row : data_) {
      if (cell >= row.cells.size() || is_missing(row.cells[cell]) ||
          std::ranges::count(dialect_.missing_marks, trimmed(row.cells[cell])) != 0)
        continue;
      lead += may_be_number(row.cells[cell]) ? 1 : -1;
    }
    return lead > 0;
  }

  const Names& names_;
  const Dialect& dialect_;
  std::string place_;
  std::span<const SampledRow> data_;
  char separator_;
};

}  // namespace

std::optional<Layout> find_layout(Reader& reader, const Dialect& dialect, const Selection& selection,
                                  std::size_t memory) {
  const std::optional<Reading> reading = best_reading(reader, dialect, selection, memory);
  if (!reading) return std::nullopt;
  const SampledRow& first = reading->first_row();
  const std::string place =
      fmt::format("{}: line {}", reader.name(), 1 + std::ranges::count(reader.peek(first.start), '\n'));
  if (first.unclosed) throw Error(place + ": a quote is not closed; see --quote and --escape");

  const bool wants_all = selection.without_names == Selection::Rest::all;
  const bool wants_numbers = selection.names.empty() && selection.without_names != Selection::Rest::none;
  if (wants_numbers && !dialect.has_header && !dialect.separator && first.width() == 1 &&
      trimmed(first.cells.front()).find(' ') != std::string::npos) {
    throw Error(place +
                ": if spaces separate the cells, give -d ' ' or --aligned; if they separate thousands, give -d ';'");
  }

  Layout layout{.syntax = reading->sample.syntax,
                .data_start = dialect.has_header ? first.end : first.start,
                .fewest_cells = reading->width,
                .short_rows = dialect.short_rows,
                .missing_marks = dialect.missing_marks,
                .columns = ColumnFinder(*reading, dialect, place).selected(selection, reading->width),
                .warning = reading->doubt.empty() ? "" : place + ": " + reading->doubt};
  for (const Layout::Column& column : layout.columns)
    layout.fewest_cells = std::max(layout.fewest_cells, column.cell + 1);
  layout.most_cells = dialect.has_header || wants_all ? layout.fewest_cells : reading->names.size();
  // Some programs end each row with a separator, but not the header.
  const auto data = reading->data();
  const std::size_t shortest = data.empty() ? 0 : std::ranges::min_element(data, {}, &SampledRow::size)->size();
  layout.usual_cells = std::max(reading->names.size(), shortest);
  if (dialect.has_header && reading->width > 1)
    layout.header.assign(first.cells.begin(), first.cells.begin() + static_cast<std::ptrdiff_t>(first.width()));
  return layout;
}

}  // namespace octad::apps
