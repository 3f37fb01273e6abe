#include "script/interpret/plot.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "script/interpret/limits.hpp"
#include "script/interpret/operators.hpp"
#include "script/parse/error.hpp"

namespace octad::script {
namespace {

constexpr int picture_width = 640;
constexpr int picture_height = 360;
constexpr int frame_left = 64;
constexpr int frame_right = picture_width - 20;
constexpr int frame_top = 12;
constexpr int frame_bottom = picture_height - 28;
constexpr std::array colours{"#2a78d6", "#e8642c", "#1b9e77", "#9a5fd0", "#d4a017", "#d6407f"};

struct Point {
  double x;
  double y;
};
/// A point that is not finite is a gap.
using Curve = std::vector<Point>;

bool is_drawn(Point point) { return is_finite(point.x) && is_finite(point.y); }

/// A long curve is cut into bins, and keeps only the lowest point, the highest point and one gap of each.
Curve curve_of(std::size_t count, const auto& point_at) {
  Curve curve;
  const std::size_t bin_size = count / limits::plot_bins + 1;
  for (std::size_t first = 0; first < count; first += bin_size) {
    std::array kept{first, first, first};
    auto& [lowest, highest, gap] = kept;
    for (std::size_t i = first; i < std::min(first + bin_size, count); ++i) {
      if (!is_drawn(point_at(i))) {
        gap = i;
        continue;
      }
      if (!is_drawn(point_at(lowest)) || point_at(i).y < point_at(lowest).y) lowest = i;
      if (!is_drawn(point_at(highest)) || point_at(i).y > point_at(highest).y) highest = i;
    }
    for (const std::size_t i : std::set(kept.begin(), kept.end())) curve.push_back(point_at(i));
  }
  return curve;
}

/// Adds a curve for each column of `y`. If `x` is null, the points are numbered from 1.
void add_curves(std::vector<Curve>& curves, const Matrix* x, Matrix y) {
  if (y.is_text() || (x != nullptr && x->is_text())) refuse("styles of `plot` are outside the subset");
  if (y.rows() == 1 || (x != nullptr && x->size() != y.rows())) y = transposed(y);
  if (x != nullptr && (x->size() != y.rows() || std::min(x->rows(), x->columns()) > 1))
    refuse("mismatched sizes: `plot` needs a vector x as long as y, not {} and {}", x->shape().text(),
           y.shape().text());
  for (std::size_t column = 0; y.rows() != 0 && column < y.columns(); ++column) {
    curves.push_back(curve_of(y.rows(), [&](std::size_t i) {
      return Point{x != nullptr ? (*x)[i] : static_cast<double>(i + 1), y.at(i, column)};
    }));
  }
}

/// An axis starts and ends at round numbers. It computes in long double, which holds the distance between any two
/// doubles.
class Axis {
 public:
  Axis(const std::vector<Curve>& curves, double Point::*coordinate, int start, int end) : start_(start), end_(end) {
    long double low = std::numeric_limits<double>::max();
    long double high = -low;
    for (const Curve& curve : curves) {
      for (const Point point : curve) {
        if (is_drawn(point)) low = std::min<long double>(low, point.*coordinate);
        if (is_drawn(point)) high = std::max<long double>(high, point.*coordinate);
      }
    }
    if (low > high) low = high = 0;
    if (high - low <= std::abs(high) * 1e-9L) {
      const long double margin = high == 0 ? 1 : std::abs(high) / 10;
      low -= margin, high += margin;
    }
    step_ = round_step((high - low) / 7);
    first_ = std::floor(low / step_);
    steps_ = static_cast<int>(std::ceil(high / step_) - first_);
  }

  [[nodiscard]] double place_of(long double value) const {
    return static_cast<double>(start_ + (value / step_ - first_) / steps_ * (end_ - start_));
  }

  /// Formats `pattern` with each tick's position and value.
  [[nodiscard]] std::string ticks(const std::string& pattern) const {
    std::string text;
    for (int i = 0; i <= steps_; ++i) {
      const long double value = (first_ + i) * step_;
      text += fmt::format(fmt::runtime(pattern), place_of(value), static_cast<double>(value));
    }
    return text;
  }

 private:
  static long double round_step(long double least) {
    const long double power = std::pow(10.0L, std::floor(std::log10(least)));
    for (const int factor : {1, 2, 5}) {
      if (factor * power >= least) return factor * power;
    }
    return 10 * power;
  }

  int start_;
  int end_;
  long double step_ = 1;
  long double first_ = 0;  // The value of the first tick, divided by `step_`.
  int steps_ = 1;
};

/// A point between gaps shows as a dot.
std::string path_of(const Curve& curve, const Axis& across, const Axis& up) {
  std::string path;
  bool after_gap = true;
  for (const Point point : curve) {
    if (is_drawn(point))
      path += fmt::format(fmt::runtime(after_gap ? "M{:.1f} {:.1f}h0" : "L{:.1f} {:.1f}"), across.place_of(point.x),
                          up.place_of(point.y));
    after_gap = !is_drawn(point);
  }
  return path;
}

}  // namespace

std::string plot_of(std::span<const Matrix> arguments) {
  std::vector<Curve> curves;
  if (arguments.size() == 1) add_curves(curves, nullptr, arguments.front());
  if (arguments.size() != 1 && arguments.size() % 2 != 0) refuse("`plot` takes y, or pairs of x and y, and no styles");
  for (std::size_t i = 1; i < arguments.size(); i += 2) add_curves(curves, &arguments[i - 1], arguments[i]);

  const Axis across(curves, &Point::x, frame_left, frame_right);
  const Axis up(curves, &Point::y, frame_bottom, frame_top);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" font-size="11" )"
      R"(font-family="sans-serif" fill="#555"><rect width="{0}" height="{1}" fill="#fff"/>)",
      picture_width, picture_height);
  svg += across.ticks(fmt::format(R"(<path d="M{{0:.1f}} {}V{}" stroke="#e3e3e3"/>)"
                                  R"(<text x="{{0:.1f}}" y="{}" text-anchor="middle">{{1:.10g}}</text>)",
                                  frame_top, frame_bottom, frame_bottom + 17));
  svg += up.ticks(fmt::format(R"(<path d="M{} {{0:.1f}}H{}" stroke="#e3e3e3"/>)"
                              R"(<text x="{}" y="{{0:.1f}}" dy="4" text-anchor="end">{{1:.10g}}</text>)",
                              frame_left, frame_right, frame_left - 7));
  for (std::size_t i = 0; i < curves.size(); ++i) {
    svg += fmt::format(
        R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.6" stroke-linecap="round" stroke-linejoin="round"/>)",
        path_of(curves[i], across, up), colours.at(i % colours.size()));
  }
  return svg + "</svg>\n";
}

}  // namespace octad::script
