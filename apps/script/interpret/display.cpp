#include "script/interpret/display.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "script/interpret/scalar.hpp"
#include "script/parse/error.hpp"

namespace octad::script {
namespace {

constexpr int significant_digits = 5;
constexpr int widest_fixed = 9;
constexpr int widest_whole = 7;
constexpr std::size_t terminal_width = 80;

/// How all the numbers of a matrix are written.
struct Layout {
  [[nodiscard]] std::string text(double x) const {
    if (x == 0) return "0";
    if (is_nan(x)) return "NaN";
    if (!is_finite(x)) return x < 0 ? "-Inf" : "Inf";
    return fmt::format(fmt::runtime(fmt::format("{{:.{}{}}}", precision, notation)), x);
  }

  int width;  ///< The width includes room for a sign.
  int precision;
  char notation;
};

/// The number of digits before the point. Below 1, it is minus the number of zeros that follow the point.
int digits_of(double magnitude) { return magnitude == 0 ? 0 : static_cast<int>(floor(std::log10(magnitude))) + 1; }

int decimals_for(int digits) {
  if (digits == 0) return significant_digits - 1;
  return digits < significant_digits ? significant_digits - digits : significant_digits;
}

/// Octave decides in single precision whether a matrix's elements are whole, unless it is a scalar or a range.
bool looks_whole(double x, const Matrix& matrix) {
  const bool is_plain = !matrix.is_scalar() && matrix.form != Form::range;
  return is_whole(is_plain && fabs(x) < std::numeric_limits<float>::max() ? static_cast<float>(x) : x);
}

Layout layout_of(const Matrix& matrix) {
  if (matrix.kind == Kind::logical) return {1, 0, 'f'};
  double least = std::numeric_limits<double>::max();
  double most = 0;
  bool all_whole = true;
  bool all_finite = true;
  for (const double x : matrix.elements()) {
    all_finite &= is_finite(x);
    if (!is_finite(x)) continue;
    least = std::min(least, fabs(x));
    most = std::max(most, fabs(x));
    all_whole &= looks_whole(x, matrix);
  }
  const int digits = digits_of(most);
  const int margin = matrix.form == Form::range ? 1 : 0;
  if (all_whole && digits + (matrix.is_scalar() ? 0 : 1) <= widest_whole) {
    const int width = std::max(digits + 1, all_finite ? 2 : 4);
    return {width, width, 'g'};
  }
  const int decimals = std::max(decimals_for(digits), decimals_for(digits_of(least)));
  const int width = 2 + std::max(digits, 1) + decimals;
  if (!all_whole && width <= widest_fixed) return {width + margin, decimals, 'f'};
  const bool has_long_exponent = all_whole ? digits > 100 : std::max(digits, -digits_of(least)) >= 100;
  return {(has_long_exponent ? 12 : 11) + margin, significant_digits - 1, 'e'};
}

std::string column_heading(std::size_t first, std::size_t last) {
  if (first == last) return fmt::format(" Column {}:\n\n", first);
  return fmt::format(" Columns {} {} {}:\n\n", first, last == first + 1 ? "and" : "through", last);
}

std::string table_of(const Matrix& matrix) {
  const Layout layout = layout_of(matrix);
  const auto width = static_cast<std::size_t>(layout.width);
  // When it splits a logical matrix that is all false, Octave counts each column as narrower than it prints it.
  const bool is_all_false = matrix.kind == Kind::logical && std::ranges::max(matrix.elements()) == 0;
  const std::size_t at_once = terminal_width / (is_all_false ? 2 : width + 2);
  std::string text;
  for (std::size_t first = 0; first < matrix.columns(); first += at_once) {
    const std::size_t last = std::min(first + at_once, matrix.columns());
    if (matrix.columns() > at_once) text.append(first == 0 ? "" : "\n").append(column_heading(first + 1, last));
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      for (std::size_t column = first; column < last; ++column)
        text += fmt::format("  {:>{}}", layout.text(matrix.at(row, column)), width);
      text += '\n';
    }
  }
  return text;
}

std::string lines_of(const Matrix& text) {
  if (text.rows() > 1 && text.columns() == 0) refuse("showing several empty lines of text is outside the subset");
  const std::string bytes = text.text();
  std::string lines;
  for (std::size_t row = 0; row < std::max<std::size_t>(text.rows(), 1); ++row) {
    for (std::size_t place = row; place < bytes.size(); place += text.rows()) lines += bytes[place];
    lines += '\n';
  }
  return lines;
}

}  // namespace

std::string displayed(const Matrix& matrix) {
  if (matrix.is_text()) return lines_of(matrix);
  if (matrix.size() == 0) return fmt::format("[]({})\n", matrix.shape().text());
  if (matrix.is_scalar()) return layout_of(matrix).text(matrix[0]) + '\n';
  return matrix.is_diagonal() ? fmt::format("Diagonal Matrix\n\n{}\n", table_of(matrix)) : table_of(matrix);
}

std::string displayed(std::string_view name, const Matrix& matrix) {
  if ((matrix.is_text() ? matrix.rows() : matrix.size()) <= 1) return fmt::format("{} = {}", name, displayed(matrix));
  return fmt::format("{} =\n\n{}{}", name, displayed(matrix), matrix.is_diagonal() ? "" : "\n");
}

}  // namespace octad::script
