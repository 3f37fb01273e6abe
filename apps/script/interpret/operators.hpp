#pragma once

#include "script/interpret/context.hpp"
#include "script/interpret/matrix.hpp"

namespace octad::script {

/// For a unary operator, pass the operand as both `left` and `right`. The functions below follow the same rule.
Matrix operate(Operator op, const Matrix& left, const Matrix& right, Context& context);

/// Applies the function with broadcasting: a dimension of length 1 is repeated to match the other operand's.
Matrix elementwise(const ScalarFunction& function, const Matrix& left, const Matrix& right);

/// Throws if the function does not take operands of these kinds.
Kind kind_of_result(const ScalarFunction& function, Kind left, Kind right);

/// A matrix is true as a condition if it has elements, and none of them is 0.
bool is_true(const Matrix& matrix);

Matrix transposed(const Matrix& matrix);
Matrix identity_matrix(Shape shape);
/// Returns a diagonal matrix with the same diagonal as `matrix`.
Matrix diagonal_of(const Matrix& matrix);

}  // namespace octad::script
