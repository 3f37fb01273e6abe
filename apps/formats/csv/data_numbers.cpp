// The part of `DataScanner` that reads cells as numbers.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/csv/data_scanner.hpp"
#include "formats/csv/decimal_scan.hpp"

namespace octad::apps {
namespace {

/// Finishes a cell of which vector code has read the digits.
Number number_of(std::string_view cell, std::int64_t digits, std::size_t places, Commas commas) {
  for (; places != 0 && digits % 10 == 0; digits /= 10) --places;
  if (const std::optional<Number> exact = Number::of_decimal(digits, places)) return *exact;
  return Number::of_double(plain_double(cell, commas).value_or(0));
}

bool has_thousands_point(std::string_view cell) {
  return std::ranges::count(cell, '.') != 0 && is_number(cell, Commas::decimal);
}

}  // namespace

// A cell that the user has called missing is empty, since such a mark may look like a number.
std::string_view DataScanner::numeric_text(const ColumnView& cells, std::size_t row) {
  const std::string_view cell = cells.is_odd(row) ? read_slowly(row, cells.cell) : cells[row];
  const auto is_this = [cell](const std::string& mark) { return trimmed(cell) == mark; };
  return std::ranges::any_of(layout_.missing_marks, is_this) ? cell.substr(0, 0) : cell;
}

void DataScanner::check_points(const ColumnView& cells, std::size_t column) {
  if (!layout_.columns[column].doubts_points) return;
  for (std::size_t row = 0; row != size_ && is_first(Remarks::doubtful_point, row_at(row)); ++row) {
    const std::string_view cell = numeric_text(cells, row);
    if (!has_thousands_point(cell)) continue;
    remark(Remarks::doubtful_point, row_at(row),
           fmt::format("column {}: the point in {} was read as a decimal mark; give --thousands . if it is not, or "
                       "--decimal . if it is",
                       shown(layout_.columns[column].name), shown(cell)));
  }
}

template <auto read>
auto DataScanner::read_in_full(std::size_t row, std::size_t column, std::string_view cell) {
  std::string_view sign;
  decltype(read(cell, {}, sign)) number;
  try {
    if (!cell.empty()) number = read(cell, layout_.columns[column].commas, sign);
  } catch (const BadRow& error) {
    refuse(row, column, error.what());
  }
  const auto is_this = [&](const Remarks::Currency& known) { return known.column == column && known.sign == sign; };
  if (!sign.empty() && std::ranges::none_of(remarks_.currencies, is_this))
    remarks_.currencies.push_back({origin_ + row_at(row).start(), column, std::string(sign)});
  return number;
}

void DataScanner::read_numbers(std::size_t column, NumberColumn& numbers) {
  const ColumnView cells = view_of(column);
  check_points(cells, column);
  const Commas commas = layout_.columns[column].commas;
  RemainingColumn remaining;
  numbers.is_usual = true;
  const bool is_finished = scan_decimals(cells, commas == Commas::decimal ? ',' : '.', numbers, remaining);
  const bool may_be_marks = std::ranges::any_of(layout_.missing_marks, may_be_number);
  if (is_finished && !may_be_marks) return;

  numbers.scales.fill(Number::usual_scale);
  for (std::size_t row = 0; row != size_; ++row) {
    if (may_be_marks && numeric_text(cells, row).empty()) remaining[row] = Remaining::everything;
    if (remaining[row] == Remaining::nothing) continue;
    const Number number =
        remaining[row] == Remaining::everything
            ? read_in_full<read_number>(row, column, numeric_text(cells, row))
                  .value_or(Number{0, Number::missing_scale})
            : number_of(cells[row], numbers.units[row], static_cast<std::size_t>(remaining[row]), commas);
    numbers.units[row] = number.units;
    numbers.scales[row] = number.scale;
    numbers.is_usual &= number.scale == Number::usual_scale;
  }
}

void DataScanner::read_doubles(std::size_t column, std::span<double> numbers) {
  const ColumnView cells = view_of(column);
  check_points(cells, column);
  for (std::size_t row = 0; row != size_; ++row)
    numbers[row] = read_in_full<read_double>(row, column, numeric_text(cells, row)).value_or(NAN);
}

}  // namespace octad::apps
