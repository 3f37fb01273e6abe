#pragma once

#include <cstdint>
#include <vector>

#include "formats/csv/matrix.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

struct Clustering {
  Matrix centres;
  std::vector<std::uint64_t> sizes;
  std::uint64_t iterations = 0;  ///< The count includes the last one, in which no point moved.
  double inertia = 0;
};

/// Returns the rows that k-means++ picks as the first centres.
std::vector<std::size_t> seed_rows(Runtime& runtime, const Matrix& points, std::size_t count, std::uint64_t seed);

/// Runs Lloyd's method. A cluster that falls empty takes the point that is farthest from its centre.
Clustering cluster(Runner& runner, const Matrix& points, Matrix centres, std::uint64_t max_iterations);

}  // namespace octad::apps
