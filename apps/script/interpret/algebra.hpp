// Linear algebra through BLAS and LAPACK. The caller checks that the operands' shapes agree.
#pragma once

#include "script/interpret/context.hpp"
#include "script/interpret/matrix.hpp"

namespace octad::script {

Matrix product_of(const Matrix& left, const Matrix& right, Executor& executor);
/// Computes `matrix \ right_sides`. If there is no unique solution, it gives the least-squares one of least norm.
Matrix solution_of(const Matrix& matrix, const Matrix& right_sides, const Context& context);
Matrix inverse_of(const Matrix& matrix, const Context& context);

/// Converts a length to the `int` that BLAS and LAPACK take, and throws if it is too large.
int blas_length(std::size_t length);

}  // namespace octad::script
