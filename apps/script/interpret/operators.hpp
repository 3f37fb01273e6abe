#pragma once

#include "script/interpret/context.hpp"
#include "script/interpret/matrix.hpp"

namespace octad::script {

/// For an operator or function of one operand, `left` is `right`.
Matrix operate(Operator op, const Matrix& left, const Matrix& right, Context& context);

/// A dimension of length 1 is repeated to match the other operand's.
Matrix elementwise(const ScalarFunction& function, const Matrix& left, const Matrix& right);

/// Throws if it does not take such operands.
Kind kind_of_result(const ScalarFunction& function, Kind left, Kind right);

/// As a condition: whether it has elements, and none is 0.
bool is_true(const Matrix& matrix);

Matrix transposed(const Matrix& matrix);
Matrix identity_matrix(Shape shape);
/// With all that is off the diagonal cleared.
Matrix diagonal_of(const Matrix& matrix);

}  // namespace octad::script
