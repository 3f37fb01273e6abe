#pragma once

#include <functional>

#include "formats/csv/matrix.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

/// Some rows of a product, and its columns from `first_column` on.
struct Band {
  std::size_t first_row = 0;
  std::size_t first_column = 0;
  Matrix cells{};
};

enum class Wanted { all, upper_triangle };

Matrix transposed(const Matrix& matrix);

/// Multiplies each row of `left` with each of `right`, a band at a time and in order, so the product need not fit in
/// memory.
void multiply_rows(Runner& runner, const Matrix& left, const Matrix& right, Wanted wanted,
                   const std::function<void(const Band&)>& take);

}  // namespace octad::apps
