#pragma once

#include <span>
#include <string>
#include <vector>

namespace octad::apps {

struct Matrix {
  [[nodiscard]] std::size_t rows() const { return columns == 0 ? 0 : cells.size() / columns; }
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return std::span(cells).subspan(index * columns, columns);
  }
  std::span<double> row(std::size_t index) { return std::span(cells).subspan(index * columns, columns); }

  std::size_t columns = 0;
  std::vector<double> cells{};  ///< Stored row by row.
};

/// Appends a number as fmt's `{}` prints it, but never as a negative zero.
void append_double(std::string& text, double number);
/// Writes what `append_double` appends to `out`, which has room for `max_number_bytes`, and returns the end.
char* write_double(char* out, double number);
inline constexpr std::size_t max_number_bytes = 32;
/// Appends a row as a line of CSV.
void append_row(std::string& text, std::span<const double> row);
/// Returns `result`, or throws if it has overflowed.
double finite(double result);

}  // namespace octad::apps
