#pragma once

#include <span>
#include <string>
#include <string_view>

namespace octad::microbench {

/// Escapes text for use in the content or the attributes of HTML and SVG.
std::string escaped(std::string_view text);

/// An SVG picture with a title. y grows downwards.
class Canvas {
 public:
  enum class Anchor { start, middle, end };
  struct Position {
    double x = 0;
    double y = 0;
  };
  struct Key {
    std::string name;
    std::string_view colour;
  };
  static constexpr double line_height = 18;

  Canvas(double width, std::string_view title);
  /// A generous estimate of the text's width, since the viewer chooses the font.
  static double width_of(std::string_view text) { return 7.2 * static_cast<double>(text.size()); }

  /// `at` is level with the middle of the letters.
  void text(Position at, std::string_view words, Anchor anchor = Anchor::middle);
  void upright_text(Position at, std::string_view words);
  void line(std::span<const Position> points, std::string_view colour, double width = 1, bool dashed = false);
  void line(Position from, Position to, std::string_view colour);
  void dot(Position at, std::string_view colour);
  void box(Position corner, double width, double height, std::string_view colour, double opacity = 1);
  /// Ends the picture with a legend that starts at `y`.
  std::string finish(double y, std::span<const Key> legend);

 private:
  double width_;
  std::string title_;
  std::string elements_;
};

}  // namespace octad::microbench
