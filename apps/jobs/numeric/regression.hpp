#pragma once

#include "formats/csv/matrix.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

struct Line {
  double slope = 0;
  double intercept = 0;
  double r2 = 1;
};

/// Fits a line by least squares through rows of x and y. Throws if x is constant.
Line fit_line(Runner& runner, const Matrix& points);

}  // namespace octad::apps
