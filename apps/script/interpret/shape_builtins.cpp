// The functions that make, measure and rearrange matrices.
#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "script/interpret/algebra.hpp"
#include "script/interpret/builtins.hpp"
#include "script/interpret/indexing.hpp"
#include "script/interpret/operators.hpp"

namespace octad::script {
namespace {

/// Reads a shape from no argument, `n`, `[rows columns]` or `rows, columns`.
Shape shape_from(std::span<const Matrix> lengths) {
  if (lengths.empty()) return {1, 1};
  if (lengths.size() == 1 && lengths[0].size() == 2 && !lengths[0].is_text())
    return {extent_of(lengths[0][0]), extent_of(lengths[0][1])};
  return {extent_of(lengths.front().scalar("a size")), extent_of(lengths.back().scalar("a size"))};
}

Matrix filled(const Call& call, double value, Kind kind = Kind::number) {
  Matrix matrix(shape_from(call.arguments), kind);
  if (value != 0) std::ranges::fill(matrix.mutable_elements(), value);
  return matrix;
}

Matrix infinities(Call& call) { return filled(call, std::numeric_limits<double>::infinity()); }
Matrix not_numbers(Call& call) { return filled(call, std::numeric_limits<double>::quiet_NaN()); }

Matrix random_matrix(Call& call) {
  Matrix matrix(shape_from(call.arguments));
  for (double& element : matrix.mutable_elements()) element = call.context.next_random();
  return matrix;
}

/// `linspace` fills its result from both ends, so that the points are symmetric.
Matrix evenly_spaced(Call& call) {
  const double first = call[0].scalar("an end");
  const double last = call[1].scalar("an end");
  if (!is_finite(last - first)) refuse("`linspace` needs finite ends");
  Matrix points(Shape{1, call.size() == 3 ? extent_of(floor(call[2].scalar("a count"))) : 100});
  const std::span<double> values = points.mutable_elements();
  const double step = (last - first) / (static_cast<double>(values.size()) - 1);
  for (std::size_t i = 0; 2 * i < values.size(); ++i) {
    const double distance = i == 0 ? 0 : static_cast<double>(i) * step;
    const bool is_middle = i != 0 && 2 * i + 1 == values.size();
    values[i] = first + distance;
    values[values.size() - 1 - i] = last - distance;
    if (is_middle) values[i] = first == -last ? 0 : (first + last) / 2;
  }
  return points;
}

Matrix length_value(std::size_t length) { return Matrix(static_cast<double>(length)); }

Matrix size_of(Call& call) {
  const std::array lengths{length_value(call[0].rows()), length_value(call[0].columns())};
  if (call.size() == 1 && call.wanted < 2) return concatenate(lengths, Direction::across);
  if (call.size() == 1) return call.second = lengths[1], lengths[0];
  const std::size_t dimension = extent_of(call[1].scalar("a dimension"));
  if (dimension == 0) refuse("dimensions count from 1");
  return dimension <= 2 ? lengths.at(dimension - 1) : Matrix(1.0);
}

Matrix length_of(Call& call) {
  return length_value(call[0].size() == 0 ? 0 : std::max(call[0].rows(), call[0].columns()));
}

/// One of the lengths may be `[]`, and is then worked out from the other.
Matrix reshaped(Call& call) {
  Matrix matrix = call[0];
  std::vector lengths(call.arguments.begin() + 1, call.arguments.end());
  for (std::size_t i = 0; lengths.size() == 2 && i < 2; ++i) {
    if (lengths[i].size() == 0)
      lengths[i] = length_value(matrix.size() / std::max<std::size_t>(extent_of(lengths[1 - i].scalar("a size")), 1));
  }
  const Shape shape = shape_from(lengths);
  if (static_cast<double>(shape.rows) * static_cast<double>(shape.columns) != static_cast<double>(matrix.size()) ||
      (lengths.size() == 1 && lengths[0].is_scalar()))
    refuse("mismatched sizes: `reshape` cannot make {} of {}", shape.text(), matrix.shape().text());
  matrix.reshape(shape);
  return matrix;
}

Matrix repeated(Call& call) {
  const Matrix& tile = call[0];
  const Shape times = shape_from(call.arguments.subspan(1));
  const auto length = [](std::size_t one, std::size_t count) {
    return extent_of(static_cast<double>(one) * static_cast<double>(count));
  };
  Matrix whole(Shape{length(tile.rows(), times.rows), length(tile.columns(), times.columns)}, tile.kind);
  const std::span<double> elements = whole.mutable_elements();
  for (std::size_t place = 0; place < elements.size(); ++place)
    elements[place] = tile.at(place % tile.rows(), place / whole.rows() % tile.columns());
  return whole;
}

Matrix as_full(Call& call) {
  Matrix matrix = call[0];
  matrix.form = Form::full;
  return matrix;
}

}  // namespace

std::span<const Builtin> shape_builtins() {
  using enum Builtin::Category;
  static constexpr auto builtins = std::to_array<Builtin>({
      {"zeros", 0, 2, numeric, [](Call& call) { return filled(call, 0); }},
      {"ones", 0, 2, numeric, [](Call& call) { return filled(call, 1); }},
      {"true", 0, 2, numeric, [](Call& call) { return filled(call, 1, Kind::logical); }},
      {"false", 0, 2, numeric, [](Call& call) { return filled(call, 0, Kind::logical); }},
      {"pi", 0, 2, numeric, [](Call& call) { return filled(call, std::numbers::pi); }},
      {"e", 0, 2, numeric, [](Call& call) { return filled(call, std::numbers::e); }},
      {"eps", 0, 0, numeric, [](Call& call) { return filled(call, std::numeric_limits<double>::epsilon()); }},
      {"Inf", 0, 2, numeric, infinities},
      {"inf", 0, 2, numeric, infinities},
      {"NaN", 0, 2, numeric, not_numbers},
      {"nan", 0, 2, numeric, not_numbers},
      {"eye", 0, 2, numeric, [](Call& call) { return identity_matrix(shape_from(call.arguments)); }},
      {"rand", 0, 2, side_effect, random_matrix},
      {"linspace", 2, 3, numeric, evenly_spaced},
      {"size", 1, 2, shape_query, size_of},
      {"numel", 1, 1, shape_query, [](Call& call) { return length_value(call[0].size()); }},
      {"rows", 1, 1, shape_query, [](Call& call) { return length_value(call[0].rows()); }},
      {"columns", 1, 1, shape_query, [](Call& call) { return length_value(call[0].columns()); }},
      {"length", 1, 1, shape_query, length_of},
      {"isempty", 1, 1, shape_query, [](Call& call) { return Matrix(truth(call[0].size() == 0), Kind::logical); }},
      {"reshape", 2, 3, general, reshaped},
      {"repmat", 2, 3, general, repeated},
      {"full", 1, 1, general, as_full},
      {"find", 1, 1, numeric, [](Call& call) { return find_nonzero(call[0]); }},
      {"inv", 1, 1, numeric, [](Call& call) { return inverse_of(call[0], call.context); }},
  });
  return builtins;
}

}  // namespace octad::script
