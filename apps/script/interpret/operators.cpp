#include "script/interpret/operators.hpp"

#include <algorithm>
#include <climits>

#include "script/interpret/algebra.hpp"

namespace octad::script {
namespace {

[[noreturn]] void refuse_sizes(std::string_view name, const Matrix& left, const Matrix& right) {
  refuse("mismatched sizes: `{}` cannot take {} and {}", name, left.shape().text(), right.shape().text());
}

Shape broadcast(std::string_view name, const Matrix& left, const Matrix& right) {
  const auto common = [&](std::size_t first, std::size_t second) {
    if (first != second && first != 1 && second != 1) refuse_sizes(name, left, right);
    return first == 1 ? second : first;
  };
  return {common(left.rows(), right.rows()), common(left.columns(), right.columns())};
}

bool keeps_diagonal(Operator op, const Matrix& left, const Matrix& right) {
  using enum Operator;
  if (op == matrix_times) return left.is_diagonal() || right.is_diagonal();
  if (op == matrix_divide) return left.is_diagonal();
  if (op == matrix_left_divide) return right.is_diagonal();
  return (op == add || op == subtract || op == negate) && left.is_diagonal() && right.is_diagonal();
}

Matrix matrix_product(const Matrix& left, const Matrix& right, Context& context) {
  if (left.columns() != right.rows()) refuse_sizes("*", left, right);
  return product_of(left, right, *context.executor);
}

Matrix power_of_matrix(const Matrix& base, const Matrix& exponent, Context& context) {
  if (!exponent.is_scalar()) refuse("a matrix as the exponent of `^` is outside the subset; `.^` takes each element");
  if (base.rows() != base.columns())
    refuse("mismatched sizes: `^` needs a square matrix, not {}; `.^` takes each element", base.shape().text());
  if (base.is_diagonal()) return diagonal_of(elementwise(scalar_function(Operator::power), base, exponent));
  if (!is_whole(exponent[0]) || fabs(exponent[0]) >= INT_MAX)
    refuse("a matrix to the power of {} is outside the subset", exponent[0]);
  if (exponent[0] == 0) return identity_matrix(base.shape());
  Matrix square = exponent[0] < 0 ? inverse_of(base, context) : base;
  square.kind = Kind::number;
  Matrix result = square;
  for (auto left = static_cast<unsigned>(fabs(exponent[0])) - 1; left != 0; left /= 2) {
    if (left % 2 != 0) result = product_of(result, square, *context.executor);
    if (left > 1) square = product_of(square, square, *context.executor);
  }
  return result;
}

}  // namespace

Matrix operate(Operator op, const Matrix& left, const Matrix& right, Context& context) {
  using enum Operator;
  if (op == transpose) return transposed(left);
  const ScalarFunction& function = scalar_function(op);
  if (left.is_scalar() && right.is_scalar())
    return Matrix(function(left[0], right[0]), kind_of_result(function, left.kind, right.kind));

  if (op == matrix_power) return power_of_matrix(left, right, context);
  if (op == matrix_times && !left.is_scalar() && !right.is_scalar()) return matrix_product(left, right, context);
  if (op == matrix_left_divide && !left.is_scalar()) {
    if (left.rows() != right.rows()) refuse_sizes("\\", left, right);
    return solution_of(left, right, context);
  }
  if (op == matrix_divide && !right.is_scalar()) {
    if (left.columns() != right.columns()) refuse_sizes("/", left, right);
    return transposed(solution_of(transposed(right), transposed(left), context));
  }
  if (op == unary_plus && left.kind == Kind::number) return left;
  if ((op == add || op == subtract) && (left.is_diagonal() || right.is_diagonal()) && !left.is_scalar() &&
      !right.is_scalar() && left.shape() != right.shape())
    refuse_sizes(function.name, left, right);
  const Matrix result = elementwise(function, left, right);
  return keeps_diagonal(op, left, right) ? diagonal_of(result) : result;
}

Matrix elementwise(const ScalarFunction& function, const Matrix& left, const Matrix& right) {
  const Shape shape = broadcast(function.name, left, right);
  Matrix result(shape, kind_of_result(function, left.kind, right.kind));
  const auto is_flat = [&](const Matrix& operand) { return operand.is_scalar() || operand.shape() == shape; };
  const std::size_t length = is_flat(left) && is_flat(right) ? shape.size() : shape.rows;
  const auto column_of = [&](const Matrix& operand, std::size_t column) {
    const bool repeats = operand.is_scalar() || (operand.rows() == 1 && shape.rows != 1);
    return Strided{operand.data() + (operand.columns() == 1 ? 0 : column * operand.rows()), repeats ? 0U : 1U};
  };
  double* const values = result.mutable_elements().data();
  for (std::size_t column = 0; column * length < shape.size(); ++column) {
    if (!function.apply(column_of(left, column), column_of(right, column), values + column * length, length))
      function.refuse_operands();
  }
  return result;
}

Kind kind_of_result(const ScalarFunction& function, Kind left, Kind right) {
  using enum ScalarFunction::Result;
  if (function.result == of_numbers && (left != Kind::number || right != Kind::number))
    refuse("`{}` takes numbers, not logical values", function.name);
  if (function.result == as_operands) return left == right ? left : Kind::number;
  return function.result == logical ? Kind::logical : Kind::number;
}

bool is_true(const Matrix& matrix) {
  bool all = matrix.size() != 0;
  for (const double element : matrix.elements()) {
    if (is_nan(element)) scalar_function(Operator::logical_not).refuse_operands();
    all &= element != 0;
  }
  return all;
}

Matrix transposed(const Matrix& matrix) {
  Matrix result = matrix;
  result.reshape({matrix.columns(), matrix.rows()});
  if (matrix.is_diagonal()) result.form = Form::diagonal;
  if (matrix.rows() <= 1 || matrix.columns() <= 1) return result;
  double* next = result.mutable_elements().data();
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t column = 0; column < matrix.columns(); ++column) *next++ = matrix.at(row, column);
  }
  return result;
}

Matrix identity_matrix(Shape shape) {
  Matrix result(shape);
  result.form = Form::diagonal;
  for (std::size_t i = 0; i < std::min(shape.rows, shape.columns); ++i)
    result.mutable_elements()[i + i * shape.rows] = 1;
  return result;
}

Matrix diagonal_of(const Matrix& matrix) {
  Matrix result = identity_matrix(matrix.shape());
  for (std::size_t i = 0; i < std::min(matrix.rows(), matrix.columns()); ++i)
    result.mutable_elements()[i + i * matrix.rows()] = matrix.at(i, i);
  return result;
}

}  // namespace octad::script
