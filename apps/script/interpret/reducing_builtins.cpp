// The functions that work along a dimension.
#include <algorithm>
#include <array>
#include <functional>

#include "script/interpret/builtins.hpp"
#include "script/interpret/operators.hpp"

namespace octad::script {
namespace {

/// Views a matrix as the vectors that a function such as `sum` works along: its columns, or its rows.
class DimensionView {
 public:
  /// The dimension is given by the call's argument at index `argument`. Without that, it is the first whose length is
  /// not 1.
  DimensionView(const Call& call, std::size_t argument, Shape shape) : shape_(shape), across_(shape.rows == 1) {
    if (call.size() <= argument) return;
    const double dimension = call[argument].scalar("a dimension");
    if (!is_index(dimension, 2)) refuse("`{}` takes the dimension 1 or 2", call.name);
    across_ = dimension == 2;
  }

  [[nodiscard]] std::size_t length() const { return across_ ? shape_.columns : shape_.rows; }
  [[nodiscard]] Shape shortened(std::size_t length) const {
    return across_ ? Shape{shape_.rows, length} : Shape{length, shape_.columns};
  }

  /// Calls `visit(place, vector, step)` for each element, in the order of memory. `place` is the element's offset in
  /// the matrix, `vector` is the index of its vector, and `step` is its index in that vector.
  void for_each(const auto& visit) const {
    for (std::size_t column = 0, place = 0; place < shape_.size(); ++column) {
      for (std::size_t row = 0; row < shape_.rows; ++row)
        visit(place++, across_ ? row : column, across_ ? column : row);
    }
  }

 private:
  Shape shape_;
  bool across_;
};

/// Folds each vector into one number. `[]` counts as an empty column, so `sum([])` is 0.
Matrix folded(const Call& call, double start, Kind kind, const auto& fold) {
  const Matrix& matrix = call[0];
  const DimensionView view(call, 1, matrix.shape() == Shape{} ? Shape{0, 1} : matrix.shape());
  Matrix result(view.shortened(1), kind);
  const std::span<double> totals = result.mutable_elements();
  std::ranges::fill(totals, start);
  view.for_each([&](std::size_t place, std::size_t vector, std::size_t) {
    totals[vector] = fold(totals[vector], matrix[place]);
  });
  return result;
}

Matrix sum_of(Call& call) { return folded(call, 0, Kind::number, std::plus{}); }

Matrix any_of(Call& call) {
  return folded(call, 0, Kind::logical, [](double any, double x) { return truth(any != 0 || fabs(x) > 0); });
}

Matrix all_of(Call& call) {
  return folded(call, 1, Kind::logical, [](double all, double x) { return truth(all != 0 && x != 0); });
}

Matrix mean_of(Call& call) {
  if (call[0].size() == 0) refuse("the `mean` of nothing is outside the subset");
  const auto count = static_cast<double>(DimensionView(call, 1, call[0].shape()).length());
  return elementwise(scalar_function(Operator::divide), sum_of(call), Matrix(count));
}

Matrix running_sum(Call& call) {
  const DimensionView view(call, 1, call[0].shape());
  Matrix result(call[0].shape());
  Matrix totals(view.shortened(std::min<std::size_t>(view.length(), 1)));
  view.for_each([&, sums = result.mutable_elements(), so_far = totals.mutable_elements()](
                    std::size_t place, std::size_t vector, std::size_t step) {
    sums[place] = so_far[vector] = step == 0 ? call[0][place] : so_far[vector] + call[0][place];
  });
  return result;
}

/// Finds each vector's first best element, and gives its index as the second result. NaN loses to any number.
Matrix extreme_of(Call& call, bool (*is_better)(double, double)) {
  if (call.size() == 3 && call[1].size() != 0)
    refuse("with a dimension, the second argument of `{}` must be []", call.name);
  const Matrix& matrix = call[0];
  const DimensionView view(call, 2, matrix.shape());
  Matrix result(view.shortened(std::min<std::size_t>(view.length(), 1)), matrix.kind);
  call.second = Matrix(result.shape());
  view.for_each([&, best = result.mutable_elements(), indices = call.second.mutable_elements()](
                    std::size_t place, std::size_t vector, std::size_t step) {
    const double x = matrix[place];
    if (step != 0 && !is_better(x, best[vector]) && (!is_nan(best[vector]) || is_nan(x))) return;
    best[vector] = x;
    indices[vector] = static_cast<double>(step + 1);
  });
  return result;
}

/// The sum of squares is rescaled as it grows, so that no square overflows.
Matrix norm_of(Call& call) {
  if (std::min(call[0].rows(), call[0].columns()) > 1 || call[0].kind != Kind::number)
    refuse("`norm` takes a vector of numbers");
  double scale = 0;
  double sum = 1;
  for (const double x : call[0].elements()) {
    const double ratio = fabs(x) == scale ? 1 : std::min(fabs(x), scale) / std::max(fabs(x), scale);
    sum = fabs(x) > scale ? 1 + sum * (ratio * ratio) : sum + ratio * ratio;
    scale = larger(scale, fabs(x));
  }
  return Matrix(scale * std::sqrt(sum));
}

}  // namespace

std::span<const Builtin> reducing_builtins() {
  using enum Builtin::Category;
  static constexpr auto builtins = std::to_array<Builtin>({
      {"sum", 1, 2, numeric, sum_of},
      {"prod", 1, 2, numeric, [](Call& call) { return folded(call, 1, Kind::number, std::multiplies{}); }},
      {"any", 1, 2, numeric, any_of},
      {"all", 1, 2, numeric, all_of},
      {"mean", 1, 2, numeric, mean_of},
      {"cumsum", 1, 2, numeric, running_sum},
      {"min", 1, 3, numeric, [](Call& call) { return extreme_of(call, [](double x, double y) { return x < y; }); }},
      {"max", 1, 3, numeric, [](Call& call) { return extreme_of(call, [](double x, double y) { return x > y; }); }},
      {"norm", 1, 1, numeric, norm_of},
  });
  return builtins;
}

}  // namespace octad::script
