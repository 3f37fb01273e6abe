#pragma once

#include "formats/csv/dialect.hpp"
#include "formats/csv/matrix.hpp"
#include "io/input_files.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

enum class Missing { refused, as_nan };

/// Loads the selected columns of all the files' rows, in order. Each rank parses its share, and receives all rows.
Matrix load_matrix(const InputFiles& files, Runner& runner, const Dialect& dialect, const Selection& selection,
                   Missing missing);

/// Drops the rows that hold a NaN.
void drop_incomplete_rows(Matrix& matrix);

}  // namespace octad::apps
