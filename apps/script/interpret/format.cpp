#include "script/interpret/format.hpp"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <vector>

#include "script/interpret/limits.hpp"
#include "script/interpret/scalar.hpp"
#include "script/parse/error.hpp"
#include "script/parse/lexer.hpp"

namespace octad::script {
namespace {

/// Hands out the elements of `printf`'s arguments, in order. An empty argument counts as one element.
class Data {
 public:
  explicit Data(std::span<const Matrix> arguments) : arguments_(arguments) {}

  [[nodiscard]] bool exhausted() const { return arguments_.empty(); }

  /// Takes one element, or all that is left of the current argument if `whole` is true.
  Matrix take(bool whole) {
    const Matrix& argument = arguments_.front();
    const std::span<const double> left = argument.elements().subspan(taken_);
    Matrix part(Shape{1, whole ? left.size() : std::min<std::size_t>(left.size(), 1)});
    std::copy_n(left.begin(), part.size(), part.mutable_elements().begin());
    taken_ += part.size();
    if (taken_ == argument.size()) arguments_ = arguments_.subspan(1), taken_ = 0;
    return part;
  }

 private:
  std::span<const Matrix> arguments_;
  std::size_t taken_ = 0;
};

/// Literal text, and the conversion that follows it.
struct Piece {
  static constexpr int absent = -1;
  static constexpr int from_data = -2;

  [[nodiscard]] bool has_flag(char flag) const { return flags.find(flag) != std::string::npos; }

  std::string text{};
  std::string flags{};
  int width = absent;
  int precision = absent;
  char letter = 0;  ///< The conversion's letter, or 0 for the text at the format's end.
};

std::string_view take_any_of(std::string_view letters, std::string_view& format) {
  const std::string_view taken = format.substr(0, format.find_first_not_of(letters));
  format.remove_prefix(taken.size());
  return taken;
}

int checked_width(double width) {
  if (width != 0 && !is_index(width, limits::field_width))
    refuse("a width or precision must be a whole number from 0 to {}", limits::field_width);
  return static_cast<int>(width);
}

int take_width(std::string_view& format, int otherwise) {
  if (format.starts_with('*')) return format.remove_prefix(1), Piece::from_data;
  const std::string digits(take_any_of("0123456789", format));
  return digits.empty() ? otherwise : checked_width(std::atof(digits.c_str()));
}

void take_conversion(std::string_view& format, Piece& piece) {
  piece.flags = take_any_of("-+ 0#", format);
  piece.width = take_width(format, Piece::absent);
  if (format.starts_with('.')) format.remove_prefix(1), piece.precision = take_width(format, 0);
  if (format.starts_with("ld") || format.starts_with("li") || format.starts_with("lu")) format.remove_prefix(1);
  if (format.find_first_of("diuoxXfeEgGcs") != 0)
    refuse("`%{}` is not a conversion of the subset", format.substr(0, 1));
  piece.letter = format.front();
  format.remove_prefix(1);
}

std::vector<Piece> pieces_of(std::string_view format) {
  std::vector<Piece> pieces(1);
  while (!format.empty()) {
    const char letter = format.front();
    const bool is_percent_sign = format.starts_with("%%");
    format.remove_prefix(is_percent_sign ? 2 : 1);
    if (letter != '%' || is_percent_sign) {
      pieces.back().text += letter;
    } else {
      take_conversion(format, pieces.back());
      pieces.emplace_back();
    }
  }
  return pieces;
}

std::string padded(const Piece& piece, std::string text) {
  const std::size_t width = std::max(text.size(), static_cast<std::size_t>(std::max(piece.width, 0)));
  return text.insert(piece.has_flag('-') ? text.size() : 0, width - text.size(), ' ');
}

/// The format for `snprintf` is built here, never taken from the script, so it always fits the number's type.
std::string by_c_library(const Piece& piece, std::string_view conversion, auto number) {
  const std::string format = fmt::format("%{}*.*{}", piece.flags, conversion);
  const auto print = [&](char* text, std::size_t size) {
    return static_cast<std::size_t>(
        std::snprintf(text, size, format.c_str(), std::max(piece.width, 0), piece.precision, number));
  };
  std::string text(print(nullptr, 0), ' ');
  print(text.data(), text.size() + 1);
  return text;
}

std::string name_of_special(const Piece& piece, double x) {
  if (x < 0) return "-Inf";
  return std::string(piece.has_flag('+') ? "+" : "") + (is_nan(x) ? "NaN" : "Inf");
}

/// A number that an integer conversion cannot show is shown as by `%g`.
std::string converted_number(const Piece& piece, double x) {
  const std::string_view letter(&piece.letter, 1);
  if (letter.find_first_of("feEgG") == 0) return by_c_library(piece, letter, x);
  const std::string as_long = fmt::format("ll{}", letter);
  if (letter.find_first_of("di") == 0) {
    if (is_whole(x) && x <= 0x1p63)
      return by_c_library(piece, as_long, x == 0x1p63 ? LLONG_MAX : static_cast<long long>(std::max(x, -0x1p63)));
  } else if (is_whole(x) && x >= 0 && x <= 0x1p64) {
    return by_c_library(piece, as_long, x == 0x1p64 ? ULLONG_MAX : static_cast<unsigned long long>(x));
  }
  return by_c_library(piece, "g", x);
}

std::string converted(const Piece& piece, const Matrix& datum) {
  if (datum.is_scalar() && !is_finite(datum[0])) return padded(piece, name_of_special(piece, datum[0]));
  if (piece.letter != 's' && piece.letter != 'c') return datum.size() == 0 ? "" : converted_number(piece, datum[0]);
  return padded(piece, datum.text().substr(0, static_cast<std::size_t>(piece.precision)));
}

/// Returns false if the data run out before the piece's conversion.
bool append_piece(Piece piece, Data& data, std::string& text) {
  text += piece.text;
  if (piece.letter == 0) return true;
  for (int* const field : {&piece.width, &piece.precision}) {
    if (*field == Piece::from_data && !data.exhausted()) *field = checked_width(data.take(false).scalar("a width"));
  }
  if (data.exhausted()) return false;
  text += converted(piece, data.take(piece.letter == 's'));
  return true;
}

}  // namespace

std::string formatted(std::span<const Matrix> arguments) {
  const Matrix& format = arguments.front();
  if (!format.is_text() || format.rows() > 1) refuse("a format must be a string");
  const std::vector<Piece> pieces =
      pieces_of(format.kind == Kind::single_quoted ? unescaped(format.text()) : format.text());
  Data data(arguments.subspan(1));
  std::string text;
  do {
    if (!std::ranges::all_of(pieces, [&](const Piece& piece) { return append_piece(piece, data, text); })) break;
  } while (pieces.size() > 1 && !data.exhausted());
  return text;
}

}  // namespace octad::script
