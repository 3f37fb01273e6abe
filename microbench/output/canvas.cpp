#include "output/canvas.hpp"

#include <fmt/format.h>

#include <array>

namespace octad::microbench {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    safe += std::string_view("&<>\"").find(letter) == std::string_view::npos ? std::string(1, letter)
                                                                             : fmt::format("&#{};", int{letter});
  }
  return safe;
}

Canvas::Canvas(double width, std::string_view title) : width_(width), title_(escaped(title)) {}

void Canvas::text(Position at, std::string_view words, Anchor anchor) {
  constexpr std::array anchors{"start", "middle", "end"};
  elements_ += fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", at.x, at.y + 4.5,
                           anchors.at(static_cast<std::size_t>(anchor)), escaped(words));
}

void Canvas::upright_text(Position at, std::string_view words) {
  elements_ += fmt::format("<text transform='translate({:.1f} {:.1f}) rotate(-90)' text-anchor='middle'>{}</text>\n",
                           at.x + 4.5, at.y, escaped(words));
}

void Canvas::line(std::span<const Position> points, std::string_view colour, double width, bool dashed) {
  elements_ += fmt::format("<polyline fill='none' stroke='{}' stroke-width='{}'{} points='", colour, width,
                           dashed ? " stroke-dasharray='3 5'" : "");
  for (const Position& point : points) elements_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  elements_ += "'/>\n";
}

void Canvas::line(Position from, Position to, std::string_view colour) { line(std::array{from, to}, colour); }

void Canvas::dot(Position at, std::string_view colour) {
  elements_ += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5' fill='{}'/>\n", at.x, at.y, colour);
}

void Canvas::box(Position corner, double width, double height, std::string_view colour, double opacity) {
  elements_ += fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}' opacity='{:.2f}'/>\n",
                           corner.x, corner.y, width, height, colour, opacity);
}

std::string Canvas::finish(double y, std::span<const Key> legend) {
  constexpr double margin = 16;
  const double width = std::max(width_, 2 * margin + 1.1 * width_of(title_));
  double x = margin;
  for (const auto& [name, colour] : legend) {
    const double key_width = 28 + width_of(name);
    if (x != margin && x + key_width > width) {
      x = margin;
      y += line_height;
    }
    box({x, y - 6}, 12, 12, colour);
    text({x + 16, y}, name, Anchor::start);
    x += key_width;
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='{0:.0f}' height='{1:.0f}' viewBox='0 0 {0:.0f} "
      "{1:.0f}' "
      "font-family='sans-serif' font-size='13' fill='#222'>\n<title>{2}</title>\n"
      "<rect width='100%' height='100%' fill='white'/>\n<text x='{3}' y='22' "
      "font-weight='bold'>{2}</text>\n{4}</svg>\n",
      width, y + line_height, title_, margin, elements_);
}

}  // namespace octad::microbench
