// Linear algebra, by BLAS and LAPACK. The shapes must agree.
#pragma once

#include "script/interpret/context.hpp"
#include "script/interpret/matrix.hpp"

namespace octad::script {

Matrix product_of(const Matrix& left, const Matrix& right, Executor& executor);
/// `matrix \ right_sides`. Unless there is just one, it is the shortest of those with the least squared error.
Matrix solution_of(const Matrix& matrix, const Matrix& right_sides, const Context& context);
Matrix inverse_of(const Matrix& matrix, const Context& context);

/// A length, as those libraries take it.
int blas_length(std::size_t length);

}  // namespace octad::script
