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
  std::vector<double> cells{};  ///< Row by row.
};

/// As fmt's `{}`, with no negative zero.
void append_double(std::string& text, double number);
/// Likewise, with room for `max_number_bytes`. Returns the end.
char* write_double(char* out, double number);
inline constexpr std::size_t max_number_bytes = 32;
/// As a line of CSV.
void append_row(std::string& text, std::span<const double> row);
/// Throws if a result has overflowed.
double finite(double result);

}  // namespace octad::apps
