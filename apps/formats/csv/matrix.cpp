#include "formats/csv/matrix.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <octad/error.hpp>

namespace octad::apps {

char* write_double(char* out, double number) { return fmt::format_to(out, FMT_COMPILE("{}"), number + 0.0); }

void append_double(std::string& text, double number) {
  std::array<char, max_number_bytes> digits;
  text.append(digits.data(), static_cast<std::size_t>(write_double(digits.data(), number) - digits.data()));
}

void append_row(std::string& text, std::span<const double> row) {
  for (const double cell : row) {
    append_double(text, finite(cell));
    text += ',';
  }
  text.back() = '\n';
}

double finite(double result) {
  if (!std::isfinite(result)) throw Error("the numbers are too large: a result does not fit a double");
  return result;
}

}  // namespace octad::apps
